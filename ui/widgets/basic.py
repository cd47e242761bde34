"""These small widgets and their makers keep the look uniform, and the user's text plain."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent, QPaintEvent, QStandardItem, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

from ..style.look import px, styled
from ..style.theme import icon

Part = QWidget | QLayout | None
"""None stands for a stretch."""
Margins = tuple[int, int, int, int]
_HANDLE = 14
_NO_MARGINS = (0, 0, 0, 0)


def tip(text: str) -> str:
    """Make a tooltip that wraps, and shows its text as it is."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def describe(control: QWidget, name: str, help: str) -> None:
    """Describe a control for the pointer, and for a screen reader."""
    control.setAccessibleName(name)
    control.setAccessibleDescription(help)
    control.setToolTip(tip(help))


def label(text: str = "", style: str = "", wrap: bool = False, parent: QWidget | None = None) -> QLabel:
    made = QLabel(text, parent, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def heading(text: str) -> QLabel:
    made = label(text.upper(), "heading")
    styled(made.setContentsMargins, 0, 5, 0, 0)
    return made


def button(
    text: str, help: str, clicked: Callable[[], object], *, picture: str = "", style: str = "", checkable: bool = False
) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(checkable)
    made.setObjectName(style)
    describe(made, text or help, help)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if picture:
        styled(made.setIcon, partial(icon, picture, on_ink=style == "primary"))
    made.clicked.connect(lambda: clicked())
    return made


def switch(text: str, help: str) -> QCheckBox:
    made = QCheckBox(text)
    describe(made, text, help)
    # After a click, Space must still play.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def discard(widget: QWidget | None) -> None:
    """Its own signal may be under way, so it is only hidden for now."""
    if widget:
        widget.hide()
        widget.deleteLater()


def keys_of(action: QAction) -> str:
    return " or ".join(keys.toString(keys.SequenceFormat.NativeText) for keys in action.shortcuts()[:2])


def action_button(action: QAction, text: str, picture: str) -> QPushButton:
    def follow() -> None:
        made.setEnabled(action.isEnabled())
        made.setChecked(action.isChecked())

    help = f"{action.iconText()} ({keys_of(action)})"
    made = button(text, help, action.trigger, picture=picture, checkable=action.isCheckable())
    made.clicked.connect(follow)
    action.changed.connect(follow)
    follow()
    return made


def _filled(layout: QBoxLayout, parts: Iterable[Part], spacing: int, margins: Margins) -> None:
    styled(layout.setContentsMargins, *margins)
    styled(layout.setSpacing, spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, spacing: int = 4, on: QWidget | None = None, margins: Margins = _NO_MARGINS) -> QHBoxLayout:
    layout = QHBoxLayout(on) if on else QHBoxLayout()
    _filled(layout, parts, spacing, margins)
    return layout


def column(*parts: Part, spacing: int = 4, on: QWidget | None = None, margins: Margins = _NO_MARGINS) -> QVBoxLayout:
    layout = QVBoxLayout(on) if on else QVBoxLayout()
    _filled(layout, parts, spacing, margins)
    return layout


def scrolling(*parts: Part) -> QScrollArea:
    page = QWidget()
    page.setObjectName("page")
    column(*parts, on=page, margins=(12, 0, 5, 0))
    area = QScrollArea(widgetResizable=True)
    # The bar always has its place in the right margin. If it took room from the page, the page's height could change
    # so that the bar is no longer needed, and Qt would go back and forth until it crashed.
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # The page takes the column's width, whatever its widest part would like.
    page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(page)
    return area


class Paper(QFrame):
    """This is the rounded rectangle that a part of the window lies on."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")


class ProgressLine(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False, maximum=100)
        styled(self.setFixedHeight, 3)

    def show_share(self, share: float) -> None:
        self.setValue(int(100 * share))


class Slider(QSlider):
    """It jumps to a click, and leaves the wheel to the column that it stands in."""

    def __init__(self, name: str, help: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        describe(self, name, help)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.setSliderDown(True)
        if self.property("blank") or abs(self.pixel_of(self.value()) - event.position().x()) > px(_HANDLE) / 2:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along = round(event.position().x() - px(_HANDLE) / 2)
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, self.width() - px(_HANDLE))
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def pixel_of(self, value: int) -> float:
        return (
            QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), value, self.width() - px(_HANDLE))
            + px(_HANDLE) / 2
        )

    def set_blank(self, blank: bool) -> None:
        """A blank slider shows no handle, since it has no value. A click still gives it one."""
        if blank != bool(self.property("blank")):
            self.setProperty("blank", blank)
            self.style().polish(self)
            self.update()

    def set_quietly(self, value: int, low: int, high: int) -> None:
        self.blockSignals(True)
        self.setRange(low, high)
        self.setValue(value)
        self.blockSignals(False)


class Picker(QComboBox):
    """A picker is a drop-down list of texts, each with a string key."""

    def __init__(self, name: str, chosen: Callable[[str], object], help: str = "") -> None:
        super().__init__()
        describe(self, name, help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(30)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda index: chosen(self.itemData(index)))
        self._options: dict[str, str] = {}

    def offer(self, options: dict[str, str], current: str, headings: Mapping[str, str] = {}) -> None:
        """An option whose key is among the `headings` has that heading above it."""
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            for key, text in options.items():
                if key in headings:
                    self._add_heading(headings[key])
                self.addItem(text, key)
        self.setCurrentIndex(self.findData(current))

    def _add_heading(self, text: str) -> None:
        heading = QStandardItem(text.upper())
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        model.appendRow(heading)

    def needed_width(self) -> int:
        """Return the width that the text on view needs."""
        self.ensurePolished()
        return self.fontMetrics().horizontalAdvance(self.currentText()) + px(32)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A text that is too long ends in an ellipsis, where Qt would cut it off."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText or self.placeholderText(), Qt.TextElideMode.ElideRight, room.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + px(16), px(490)))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Field(QWidget):
    """A field is a control with its name to the left."""

    def __init__(self, name: str, control: QWidget, width: int = 96) -> None:
        super().__init__()
        title = label(name, wrap=True)
        styled(title.setFixedWidth, width)
        row(title, control, on=self)

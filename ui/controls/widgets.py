"""Small widgets and makers that keep the look uniform, and the user's text plain."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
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

from ..theme import icon

_HANDLE = 14


def tip(text: str) -> str:
    """A tooltip that wraps, and shows its text as it is."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def label(text: str = "", style: str = "", wrap: bool = False, parent: QWidget | None = None) -> QLabel:
    made = QLabel(text, parent, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def heading(text: str) -> QLabel:
    made = label(text.upper(), "heading")
    made.setContentsMargins(0, 5, 0, 0)
    return made


def button(
    text: str, help: str, clicked: Callable[[], object], *, picture: str = "", style: str = "", checkable: bool = False
) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(checkable)
    made.setObjectName(style)
    made.setToolTip(tip(help))
    made.setAccessibleName(text or help)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if picture:
        made.setIcon(icon(picture, light=style == "primary"))
        made.setIconSize(QSize(14, 14))
    made.clicked.connect(lambda: clicked())
    return made


def action_button(action: QAction, text: str, picture: str, style: str = "") -> QPushButton:
    keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
    made = button(text, f"{action.iconText()} ({keys})", action.trigger, picture=picture, style=style)
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: QWidget | QLayout | None, spacing: int = 4, on: QWidget | None = None) -> QHBoxLayout:
    """None stands for a stretch."""
    layout = QHBoxLayout(on) if on else QHBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def column(*parts: QWidget | QLayout | None, spacing: int = 4, on: QWidget | None = None) -> QVBoxLayout:
    layout = QVBoxLayout(on) if on else QVBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def scrolling(*parts: QWidget | QLayout | None) -> QScrollArea:
    page = QWidget()
    page.setObjectName("page")
    column(*parts, on=page).setContentsMargins(12, 0, 12, 0)
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # The page takes the column's width, whatever its widest part would like.
    page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(page)
    return area


class Card(QFrame):
    """A white rounded rectangle."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")


class Slider(QSlider):
    """Jumps to a click, and leaves the wheel to the column that it stands in."""

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        if abs(self.pixel_of(self.value()) - event.position().x()) > _HANDLE / 2:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along = round(event.position().x() - _HANDLE / 2)
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, self.width() - _HANDLE))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def pixel_of(self, value: int) -> float:
        return (
            QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), value, self.width() - _HANDLE) + _HANDLE / 2
        )

    def set_quietly(self, value: int, low: int, high: int) -> None:
        self.blockSignals(True)
        self.setRange(low, high)
        self.setValue(value)
        self.blockSignals(False)


class Picker(QComboBox):
    """A drop-down list of texts, each with a string key."""

    def __init__(self, name: str, chosen: Callable[[str], object], help: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda index: chosen(self.itemData(index)))
        self._options: dict[str, str] = {}

    def offer(self, options: dict[str, str], current: str) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            for key, text in options.items():
                self.addItem(text, key)
        self.setCurrentIndex(self.findData(current))

    def paintEvent(self, event: QPaintEvent) -> None:
        """A text that is too long ends in an ellipsis, where Qt would cut it off."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText or self.placeholderText(), Qt.TextElideMode.ElideRight, self.width() - 28
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 16, 490))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Field(QWidget):
    """A control with its name to the left."""

    def __init__(self, name: str, control: QWidget, width: int = 96) -> None:
        super().__init__()
        title = label(name)
        title.setFixedWidth(width)
        row(title, control, on=self)

"""This section chooses the tool, the class or value, and the size of the brush."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from mllab.base.parameters import Number, real, whole
from mllab.data.labels import MOST_CLASSES, UNLABELLED
from mllab.scene.plane import value_range

from ..canvas.tools import BRUSHES, TOOLS, Tools
from ..document.document import Document
from ..plot.dots import class_icon
from ..style.look import styled
from ..widgets.basic import button, column, heading, row, tip
from ..widgets.number_row import NumberRow

_BRUSH: Number = whole("Brush size", 24, (4, 60), "The brush's radius, in pixels.").metadata["parameter"]
_VALUE: Number = real("Value", 1, (-3, 3), "The value that new points get.", limits=(-1e99, 1e99)).metadata["parameter"]
_IN_A_ROW = 6


class DrawSection(QWidget):
    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__()
        self._document = document
        self._tools = tools
        self.tool_buttons = {
            key: button(
                name, f"{help} ({shortcut})", partial(tools.choose, key), picture=key, style="tool", checkable=True
            )
            for key, (name, shortcut, help) in TOOLS.items()
        }
        tool_grid = QGridLayout()
        self._class_grid = QGridLayout()
        styled(tool_grid.setSpacing, 4)
        styled(self._class_grid.setSpacing, 4)
        *usual, box = self.tool_buttons.values()
        for index, tool_button in enumerate(usual):
            tool_grid.addWidget(tool_button, *divmod(index, 3))
        self.reset_start = button(
            "Automatic start",
            "Forget what was dragged or drawn, and let the method choose its start.",
            tools.reset_start,
            picture="reset",
            style="tool",
        )
        for place in range(_IN_A_ROW):
            self._class_grid.setColumnStretch(place, 1)
        self.class_buttons: list[QPushButton] = []
        self.add_class = button("", "Add a class.", self._add_class, picture="plus", style="swatch")
        self.no_label = button("", "No label.", self._toggle_no_label, style="swatch", checkable=True)
        styled(self.no_label.setIcon, partial(class_icon, "muted"))
        self._shown: object = None
        self.brush = NumberRow(_BRUSH, self._set_radius)
        self.value = NumberRow(_VALUE, self._set_value)
        column(
            heading("Draw"),
            tool_grid,
            row(box, self.reset_start),
            self._class_grid,
            self.value,
            self.brush,
            spacing=3,
            on=self,
        )
        tools.changed.connect(self._show_choices)
        tools.offer_changed.connect(self._show_offer)
        document.edited.connect(self._show_classes)
        document.edited.connect(self._show_offer)
        document.replaced.connect(self._fit_value_range)
        self._fit_value_range()
        self._show_classes()
        self._show_offer()

    def choose_class(self, number: int) -> None:
        if number < len(self._document.experiment.points.classes):
            self._tools.chosen_class = number
            # Choosing a class shows a wish to draw.
            self._tools.choose(self._tools.tool if self._tools.tool in ("point", "spray", "relabel") else "spray")

    def _toggle_no_label(self) -> None:
        """In regression a second click goes back to the value."""
        if self._tools.chosen_class == UNLABELLED and not self._document.experiment.points.classes:
            self._set_value(self._tools.value, None)
        else:
            self.choose_class(UNLABELLED)

    def _show_offer(self) -> None:
        tools = self._tools
        box = self.tool_buttons["box"]
        box.setVisible(tools.takes_a_box)
        box.setEnabled(tools.takes_a_box)
        self.reset_start.setVisible(tools.has_grips or tools.takes_a_box)
        self.reset_start.setEnabled(bool(self._document.experiment.method.start))
        if tools.tool == "box" and not tools.takes_a_box:
            tools.choose("move")

    def _add_class(self) -> None:
        now = self._document.experiment
        self._document.edit(replace(now, points=now.points.with_new_class()), "Add class")
        self.choose_class(len(now.points.classes))

    def _set_radius(self, radius: object, gesture: object) -> None:
        assert isinstance(radius, int)
        self._tools.set_radius(radius)
        self._show_choices()

    def _set_value(self, value: object, gesture: object) -> None:
        assert isinstance(value, int | float)
        self._tools.value = value
        self._tools.chosen_class = 0
        self._show_choices()

    def _fit_value_range(self) -> None:
        points = self._document.experiment.points
        low, high = (float(f"{end:.6g}") for end in value_range(points))
        if high > low:
            self.value.set_parameter(replace(_VALUE, low=low, high=high))
        self._tools.value = float(f"{high:.3g}") if high - low > abs(high) / 10 else high
        self._shown = None

    def _show_classes(self) -> None:
        points = self._document.experiment.points
        classes = points.classes
        paints = points.supervised and not points.is_curve
        if (classes, paints) == self._shown:
            return
        self._shown = classes, paints
        while len(self.class_buttons) < len(classes):
            number = len(self.class_buttons)
            swatch = button("", "", partial(self.choose_class, number), style="swatch", checkable=True)
            styled(swatch.setIcon, partial(class_icon, number))
            self._class_grid.addWidget(swatch, *divmod(number, _IN_A_ROW))
            self.class_buttons.append(swatch)
        for number, swatch in enumerate(self.class_buttons):
            swatch.setVisible(number < len(classes))
            name = f"Class {classes[number]}" if number < len(classes) else ""
            swatch.setAccessibleName(name)
            swatch.setToolTip(tip(f"{name} ({number + 1})" if number < 9 else name))
        for place, extra in enumerate((self.no_label, self.add_class), len(classes)):
            self._class_grid.removeWidget(extra)
            self._class_grid.addWidget(extra, *divmod(place, _IN_A_ROW))
        self.no_label.setVisible(paints)
        self.add_class.setVisible(0 < len(classes) < MOST_CLASSES)
        self.value.setVisible(not classes and paints)
        self.tool_buttons["relabel"].setEnabled(paints)
        self._tools.chosen_class = min(self._tools.chosen_class, max(len(classes) - 1, 0)) if paints else 0
        tool = "move" if not paints and self._tools.tool == "relabel" else self._tools.tool
        # On an empty plane only two tools do anything.
        self._tools.choose(tool if len(points) or tool == "point" else "spray")

    def _show_choices(self) -> None:
        for key, tool_button in self.tool_buttons.items():
            tool_button.setChecked(key == self._tools.tool)
        for number, swatch in enumerate(self.class_buttons):
            swatch.setChecked(number == self._tools.chosen_class)
        self.no_label.setChecked(self._tools.chosen_class == UNLABELLED)
        self.brush.setEnabled(self._tools.tool in BRUSHES)
        self.brush.show_value(self._tools.radius, default=_BRUSH.default)
        self.value.show_value(self._tools.value)

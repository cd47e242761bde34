"""This row has a slider with its name, and a value that can be typed."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Number
from mllab.tables.typed_numbers import typed_number

from ..style.look import styled
from .basic import Slider, button, column, describe, label, row, tip
from .message import Refusal

Changed = Callable[[object, object], object]
"""Such a function takes the new value, and the gesture that it belongs to."""


class NumberBox(QLineEdit):
    """A click selects all of it, so that typing replaces the value."""

    def __init__(self, name: str, help: str) -> None:
        super().__init__(maxLength=60)
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        describe(self, name, help)
        self.refusal = Refusal(self)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self._select)

    def _select(self) -> None:
        if self.hasFocus() and not self.isModified():
            self.selectAll()


class NumberRow(QWidget):
    def __init__(self, parameter: Number, changed: Changed) -> None:
        super().__init__()
        self._changed = changed
        self._gesture = object()
        self._value: float = parameter.low
        self._shown_text = ""
        self.slider = Slider(parameter.label, parameter.help)
        self.box = NumberBox(parameter.label, "Type an exact value.")
        self._default: object = None
        self.reset = button(
            "",
            f"Reset {parameter.label} to its default.",
            lambda: changed(self._default, None),
            picture="default",
            style="tiny",
        )
        self.auto = button("auto", "Choose the value from the data.", self._toggle_auto, style="chip", checkable=True)
        name = label(f"{parameter.label} {parameter.symbol}".strip())
        column(row(name, self.reset, None, self.auto, self.box, spacing=2), self.slider, spacing=0, on=self)
        self.reset.hide()
        self.auto.setVisible(parameter.automatic)
        self.setToolTip(tip(parameter.help))
        self.set_parameter(parameter)
        self.slider.sliderPressed.connect(self._begin)
        self.slider.valueChanged.connect(self._slid)
        self.box.editingFinished.connect(self._typed)
        self.box.returnPressed.connect(self.slider.setFocus)

    def set_parameter(self, parameter: Number) -> None:
        self._parameter = parameter
        self._stops = _stops(parameter)
        self.slider.set_quietly(0, 0, len(self._stops) - 1)

    def show_value(self, value: float | str, automatic: float | None = None, default: object = None) -> None:
        """`automatic` is what `AUTO` came to, if that is known."""
        self._default = default
        if default in (None, value) and self.reset.hasFocus():
            self.slider.setFocus()
        self.reset.setVisible(default not in (None, value))
        self.auto.setChecked(value == AUTO)
        shown = automatic if isinstance(value, str) else value
        self._shown_text = "" if shown is None else f"{shown:.10g}"
        if not self.box.isModified():
            self.box.setText(self._shown_text)
            styled(self.box.setFixedSize, min(max(9 * len(self.box.text()) + 8, 48), 120), 17)
        if shown is not None:
            self._value = shown
            nearest = min(range(len(self._stops)), key=lambda stop: abs(self._stops[stop] - shown))
            self.slider.set_quietly(nearest, 0, len(self._stops) - 1)

    def _begin(self) -> None:
        self._gesture = object()

    def _slid(self, stop: int) -> None:
        self._changed(self._stops[stop], self._gesture if self.slider.isSliderDown() else None)

    def _toggle_auto(self) -> None:
        self._changed(AUTO if self.auto.isChecked() else self._value, None)

    def _typed(self) -> None:
        if not self.box.isModified():
            return
        text = self.box.text().strip()
        self.box.setText(self._shown_text)
        try:
            value = self._read(text)
        except InputError as error:
            self.box.refusal.say(str(error))
        else:
            self.box.refusal.withdraw()
            self._changed(value, None)

    def _read(self, text: str) -> object:
        parameter = self._parameter
        number = typed_number(text, count=parameter.integer)
        return parameter.checked(parameter.label, text if number is None else f"{number!r}".removesuffix(".0"), "")


def _stops(parameter: Number) -> list[float]:
    """List the round values that the slider steps through. A logarithmic one starts at zero if that is allowed."""
    low, high = parameter.low, parameter.high
    if parameter.log:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        leading = [*range(10, 20), *range(20, 50, 2), *range(50, 100, 5), 25, 35, 45]
        values = [float(f"{digits}e{power - 1}") for power in powers for digits in leading]
    else:
        step = 10.0 ** math.floor(math.log10((high - low) / 40))
        step = max(step, 1) if parameter.integer else step
        values = [float(f"{k * step:.12g}") for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    inside = {low, high, *(value for value in values if low <= value <= high)}
    inside |= {0.0} if parameter.log and parameter.least == 0 else set()
    return sorted({round(value) for value in inside} if parameter.integer else inside)

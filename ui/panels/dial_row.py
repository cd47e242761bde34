"""A figure's own slider, such as the one that lifts the points, with the names of its ends."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mllab.figures.figure import Dial

from ..widgets.basic import Slider, label, row

_NOTCHES = 50


class DialRow(QWidget):
    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = Slider("Dial", "Change the picture from one state to the next.")
        self._first = label("", "caption")
        self._last = label("", "caption")
        self._start = 0.0
        self._notch = 1 / _NOTCHES
        row(self._first, self.slider, self._last, spacing=8, on=self).setStretch(1, 1)
        self.slider.valueChanged.connect(lambda notch: self.moved.emit(round(self._start + notch * self._notch, 12)))
        self.hide()

    def show_dial(self, dial: Dial | None) -> None:
        self.setVisible(dial is not None)
        # A figure that arrives during a drag is older than the slider.
        if dial and not self.slider.isSliderDown():
            self._start, end, self._notch = dial.span or (0, len(dial.stops) - 1, 1 / _NOTCHES)
            notches = round((end - self._start) / self._notch)
            self._first.setText(dial.stops[0])
            self._last.setText(dial.stops[-1])
            self.slider.setPageStep(max(notches // 10, 1) if dial.span else _NOTCHES)
            self.slider.set_quietly(round((dial.value - self._start) / self._notch), 0, notches)

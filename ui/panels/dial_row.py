"""A figure's own slider, such as the one that lifts the points, with the names of its ends."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from mllab.figures.figure import Dial

from ..widgets.basic import Slider, button, label, row

_NOTCHES = 50
_PLAYING_MILLISECONDS = 10_000


class DialRow(QWidget):
    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = Slider("Dial", "Change the picture from one state to the next.")
        self.play = button("", "Play or pause.", self._toggle, picture="play", style="quiet", checkable=True)
        self._first = label("", "caption")
        self._last = label("", "caption")
        self._start = 0.0
        self._notch = 1 / _NOTCHES
        self._clock = QTimer(self)
        self._clock.timeout.connect(self._advance)
        row(self.play, self._first, self.slider, self._last, spacing=8, on=self).setStretch(2, 1)
        self.slider.valueChanged.connect(lambda notch: self.moved.emit(round(self._start + notch * self._notch, 12)))
        self.slider.sliderPressed.connect(self._pause)
        self.hide()

    def show_dial(self, dial: Dial | None) -> None:
        self.setVisible(dial is not None)
        # A figure that arrives during a drag or a play is older than the slider.
        if dial and not self.slider.isSliderDown() and not self._clock.isActive():
            self._start, end, self._notch = dial.span or (0, len(dial.stops) - 1, 1 / _NOTCHES)
            notches = round((end - self._start) / self._notch)
            self._first.setText(dial.stops[0])
            self._last.setText(dial.stops[-1])
            self.play.setVisible(dial.plays)
            self.slider.setPageStep(max(notches // 10, 1) if dial.span else _NOTCHES)
            self.slider.set_quietly(round((dial.value - self._start) / self._notch), 0, notches)

    def hideEvent(self, event: object) -> None:
        self._pause()

    def _toggle(self) -> None:
        if self._clock.isActive():
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._clock.start(_PLAYING_MILLISECONDS // max(self.slider.maximum(), 1))
        self.play.setChecked(True)

    def _pause(self) -> None:
        self._clock.stop()
        self.play.setChecked(False)

    def _advance(self) -> None:
        if self.slider.value() + 1 >= self.slider.maximum():
            self._pause()
        self.slider.setValue(self.slider.value() + 1)

"""Play, pause, step and scrub through training, and read what each step did."""

import re
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.base.errors import InputError
from mllab.figures.figure import with_hint
from mllab.scene.messages import Picture
from mllab.tables.typed_numbers import typed_number

from ..document.document import Document
from ..style.look import px, styled
from ..style.theme import icon
from ..widgets.basic import Picker, Slider, button, column, row
from ..widgets.lines import Lines
from ..widgets.number_row import NumberBox

if TYPE_CHECKING:
    from mllab.scene.studies.study import Moment

_SPEEDS = ("0.02", "0.1", "0.25", "0.5", "1", "2", "4")
_SECONDS_FOR_A_RUN = 8
_SLOWEST_STEPS_A_SECOND = 1.5


def _step_in(text: str) -> int:
    """The number may stand alone, or among the counter's own words."""
    typed = re.sub(r"^\s*step|of .*", "", text).strip()
    step = typed_number(typed, count=True)
    if step is None or step < 0 or not step.is_integer():
        raise InputError(f"A step is a whole number from 0, not {typed!r}.")
    return int(step)


class _Controls(QWidget):
    """Where the row is narrow, some controls leave their room to the slider."""

    def __init__(self, least_widths: dict[QWidget, int]) -> None:
        super().__init__()
        self._least_widths = least_widths
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for control, width in self._least_widths.items():
            control.setVisible(self.width() >= px(width))


class TimelineBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._picture = self._training_picture = Picture()
        self._set_moment: Callable[[int], None] | None = None
        """While the timeline follows a study, this function moves the study."""
        self._moment = 0
        self._total_length = 0
        self._position = self._ticked = 0.0
        self._clock = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self.first = button("", "To the start (Home)", self.to_start, picture="first")
        self.back = button("", "One step back (,)", lambda: self.step_by(-1), picture="back")
        self.play = button("Play", "Play or pause (Space)", self.toggle, picture="play", style="primary")
        self.forward = button("", "One step on (.)", lambda: self.step_by(1), picture="forward")
        self.last = button("", "To the end (End)", self.to_end, picture="last")
        self.slider = Slider("Step", "Drag through the steps.")
        self.counter = NumberBox("Step number", "Type a step to go to it.")
        self.speed = Picker("Speed", lambda speed: None, "How fast training plays.")
        self.speed.offer({speed: f"{speed}×" for speed in _SPEEDS}, "1")
        styled(self.play.setFixedWidth, 74)
        styled(self.speed.setFixedWidth, 72)
        self.sentence = Lines("sentence", 2, 3)
        buttons = self.first, self.back, self.play, self.forward, self.last
        self._controls = _Controls({self.first: 480, self.last: 480, self.speed: 400})
        self._spare = False
        row(*buttons, self.slider, self.counter, self.speed, on=self._controls)
        column(self._controls, self.sentence, spacing=3, on=self)
        self.slider.valueChanged.connect(self._go_to)
        self.counter.editingFinished.connect(self._typed)
        self.counter.returnPressed.connect(self.slider.setFocus)
        self.show_picture(self._picture)

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    def playing_at(self) -> int | None:
        """Tell at which step training is being played, if it is."""
        return self._step if self.playing and not self._set_moment else None

    @property
    def _step(self) -> int:
        """Tell where the user has put the timeline, which the picture may not have reached yet."""
        step = self._moment if self._set_moment else self._document.experiment.step
        last = self._picture.last_step
        return last if step is None else step if self._picture.training else min(step, last)

    def set_spare(self, spare: bool) -> None:
        """Set whether the controls give their room to the canvas for a model that has no steps."""
        self._spare = spare
        self.sentence.set_least_lines(1 if spare else 2)
        self._controls.show()
        self._show(self._picture)

    def follow(self, moment: "Moment | None", wanted: int, set_moment: Callable[[int], None]) -> None:
        """Run through a study's moments, or with None through the steps of training again.

        The user has asked for the step `wanted`, which the moment on view may not have reached yet.
        """
        if bool(moment) != bool(self._set_moment):
            self.pause()
        self._set_moment = set_moment if moment else None
        self._moment = wanted
        if moment:
            # The study is of the fully trained model, so the canvas should show that.
            self._document.set_step(None)
            self._show(
                Picture(step=moment.step, last_step=moment.last_step, sentence=moment.sentence, hint=moment.hint)
            )
        else:
            self._show(self._training_picture)

    def show_picture(self, picture: Picture) -> None:
        self._training_picture = picture
        if not self._set_moment:
            self._show(picture)

    def _set_step(self, step: int | None) -> None:
        if self._set_moment:
            self._moment = self._picture.last_step if step is None else step
            self._set_moment(self._moment)
        else:
            self._document.set_step(step)

    def _show(self, picture: Picture) -> None:
        self._picture = picture
        has_steps = picture.last_step > picture.first_step
        self._controls.setEnabled(has_steps)
        if self._spare and (has_steps or not picture.training):
            self._controls.setVisible(has_steps)
        if not has_steps and not picture.training:
            self.pause()
        self.slider.set_quietly(self._step, picture.first_step, picture.last_step)
        self.sentence.say(with_hint(picture.sentence, picture.hint))
        total = f"{picture.last_step:,}…" if picture.training else f"{picture.last_step:,}"
        if len(total) != self._total_length:
            self._total_length = len(total)
            styled(self.counter.setFixedSize, 60 + 17 * len(total), 24)
        otherwise = "training…" if picture.training else "no steps" if picture.backdrop else ""
        count = f"step {picture.step:,} of {total}" if has_steps else otherwise
        if not self.counter.isModified() and count != self.counter.text():
            self.counter.setText(count)

    def to_start(self) -> None:
        self._go_to(self._picture.first_step)

    def to_end(self) -> None:
        self._go_to(self._picture.last_step)

    def step_by(self, steps: int) -> None:
        self._go_to(self._step + steps)

    def _go_to(self, step: int) -> None:
        self.pause()
        self._set_step(None if step >= self._picture.last_step else max(step, self._picture.first_step))

    def _typed(self) -> None:
        if self.counter.isModified():
            self.counter.setModified(False)
            try:
                self._go_to(_step_in(self.counter.text()))
                self.counter.refusal.withdraw()
            except InputError as error:
                self.counter.refusal.say(str(error))
            self._show(self._picture)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.play.isEnabled():
            self._position = self._step if self._step < self._picture.last_step else self._picture.first_step
            self._ticked = perf_counter()
            self._clock.start()
            self._show_playing()
            self._set_step(int(self._position))

    def pause(self) -> None:
        if self.playing:
            self._clock.stop()
            self._show_playing()

    def _show_playing(self) -> None:
        self.play.setText("Pause" if self.playing else "Play")
        styled(self.play.setIcon, partial(icon, "pause" if self.playing else "play", on_ink=True))

    def _tick(self) -> None:
        elapsed = perf_counter() - self._ticked
        self._ticked = perf_counter()
        # Slow at first, where each step changes most.
        pace = 3 + self._position
        if not self._picture.training:
            pace = min(pace, max(self._picture.last_step / _SECONDS_FOR_A_RUN, _SLOWEST_STEPS_A_SECOND))
        self._position += pace * float(self.speed.currentData()) * elapsed
        if self._position < self._picture.last_step:
            self._set_step(int(self._position))
        elif self._picture.training:
            self._position = max(self._picture.last_step, self._step)
        else:
            self.to_end()

"""When the worker trains, and when it stops to draw.

Training goes in turns, and a picture follows each. The first turn lasts one frame. Every later one lasts twice as
long as the picture before it took, so that drawing never has more than a third of the time. The panels are the
costliest to paint, so while the picture keeps changing they come only once a glance, and have a quarter of the time at
most. A newer request ends the work, but not before one picture has gone out. Once the user rests, the exact map
follows.
"""

from collections.abc import Callable
from time import perf_counter

FRAME = 1 / 60
GLANCE = 5 * FRAME
REST = 0.15
CATCHING_UP = 0.6
"""Training may take this long to reach a step that was asked for, before an earlier one is shown."""

Superseded = Callable[[float], bool]
"""This tells whether a newer request has come, or comes within so many seconds."""


class SupersededError(Exception):
    """It ends long work that a newer request has made pointless."""


class Scheduler:
    """A scheduler lasts through many requests, since a drag is a stream of them."""

    def __init__(self) -> None:
        self._panels_due = 0.0
        self._panels_started = 0.0
        self._errors_were_late = False
        self.begin(lambda seconds: False, is_edit=False, seeks_step=False)

    def begin(self, superseded: Superseded, is_edit: bool, seeks_step: bool) -> None:
        """Start on a request. An edit may be one event of a drag, whose next comes in a moment."""
        self._superseded = superseded
        self._is_edit = is_edit
        self._seeks_step = seeks_step
        self._started = perf_counter()
        self._last_model = self._started
        # Showing earlier steps on the way to the one asked for would make the picture jump back.
        self._picture_due = self._started + (CATCHING_UP if seeks_step else FRAME)
        self._step_is_reached = False

    def is_superseded(self) -> bool:
        return self._superseded(0)

    def turn_is_over(self, step_is_reached: bool) -> bool:
        """Ask after each model. The turn ends at the one that is nearest to the picture's time, not the one after."""
        if step_is_reached and not self._step_is_reached:
            self._step_is_reached = True
            self._picture_due = min(self._picture_due, self._started + FRAME / 2)
        now = perf_counter()
        model_took = now - self._last_model
        self._last_model = now
        return now + model_took / 2 > self._picture_due

    def begin_next_turn(self) -> None:
        now = perf_counter()
        drawing_took = now - self._last_model
        self._picture_due = now + max(FRAME, 2 * drawing_took)
        self._last_model = now

    def count_errors(self, count: Callable[[Callable[[], bool]], bool]) -> bool:
        """The first picture waits a frame for the errors. `count` is told when to stop, and tells if it finished."""
        # After one miss it waits less, or errors that take just a frame would blink throughout a drag.
        due = perf_counter() + (FRAME / 3 if self._errors_were_late else FRAME)
        finished = count(lambda: perf_counter() > due)
        self._errors_were_late = not finished
        return finished

    def panels_are_due(self, is_training: bool) -> bool:
        now = perf_counter()
        if is_training:
            # A short run would be over before its panels could be seen.
            has_just_begun = not self._seeks_step and now < self._started + GLANCE
            return now >= self._panels_due and not has_just_begun
        # The panels of the last request of a drag must not be left out.
        return now >= self._panels_due or not self._superseded(2 * FRAME if self._is_edit else 0)

    def begin_panels(self) -> None:
        self._panels_started = perf_counter()

    def check_in(self) -> None:
        """A slow panel calls this as it works, and is stopped once it has had half a glance and a request waits."""
        if perf_counter() > self._panels_started + GLANCE / 2 and self.is_superseded():
            raise SupersededError

    def end_panels(self) -> None:
        panels_took = perf_counter() - self._panels_started
        self._panels_due = self._panels_started + max(GLANCE if self._is_edit else 0, 4 * panels_took)

    def user_rests(self) -> bool:
        return not self._superseded(REST)

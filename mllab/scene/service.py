"""Answers requests: trains as far as needed, and sends what can be drawn as soon as it can be."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import perf_counter

from mllab.base.errors import InputError
from mllab.data.sample import Sample
from mllab.evaluation.run import Run
from mllab.model.unsupervised import Clustering
from mllab.scene.backdrop import exact_backdrop, live_backdrop
from mllab.scene.context import Memo, RenderContext
from mllab.scene.messages import Backdrop, Panels, Picture, Reply, Request
from mllab.scene.palette import Palette
from mllab.scene.panels.chooser import draw_panels
from mllab.scene.picture import picture
from mllab.scene.presenting import presented
from mllab.scene.statement import statement

_FIRST_PICTURE, _BETWEEN_PICTURES, _CATCHING_UP, _REST = 0.02, 0.02, 0.6, 0.15
_EARLY, _SLOW_PANEL, _ERRORS, _BETWEEN_EVENTS, _PANELS_IN_DRAG = 0.1, 0.04, 0.015, 0.025, 0.08

Superseded = Callable[[float], bool]
"""Whether a newer request has come, or comes within so many seconds."""


class SupersededError(Exception):
    """Ends long work that a newer request has made pointless."""


class SceneService:
    def __init__(self) -> None:
        self._run: Run | None = None
        self._memo, self._lasting, self._palette = Memo(), Memo(), Palette()
        self._panels_due, self._in_time = 0.0, True

    @property
    def sample(self) -> Sample | None:
        return self._run.sample if self._run else None

    def serve(self, request: Request, superseded: Superseded = lambda seconds: False) -> Iterator[Reply]:
        """There is always a `Picture` before this gives way, so that a drag never starves the canvas."""
        try:
            yield from filter(None, (presented(reply, request.view) for reply in self._replies(request, superseded)))
        except InputError as error:
            # A run that raised an error cannot go on.
            self._run = None
            yield from (Picture(notice=str(error)), Panels())
            if request.view.card:
                yield statement(request.experiment)

    def _replies(self, request: Request, superseded: Superseded) -> Iterator[Reply]:
        experiment, started = request.experiment, perf_counter()
        lull = 0.0
        if not (self._run and self._run.experiment.trains_like(experiment)):
            # An edit may be one event of a drag, whose next comes in a moment.
            lull = _BETWEEN_EVENTS
            if not (self._run and self._run.experiment.splits_like(experiment)):
                self._lasting = Memo()
            self._run, self._memo = Run(experiment), Memo()
        run, timeline, step = self._run, self._run.timeline, experiment.step
        # Showing earlier steps on the way to the one asked for would make the picture jump back.
        due = started + (_FIRST_PICTURE if step is None else _CATCHING_UP)
        reached = pictured = False
        while True:
            while not timeline.finished:
                began, before = perf_counter(), timeline.last
                timeline.advance()
                if timeline.last.step == 0 and timeline.last is not before:
                    # A slow start may improve on itself, and the memo tells models apart only by their steps.
                    self._memo = Memo()
                if step is not None and not reached and timeline.last.step >= step:
                    reached, due = True, min(due, started + _BETWEEN_PICTURES / 2)
                # It stops at the model that is nearest to being due, and not at the one after.
                if (now := perf_counter()) + (now - began) / 2 > due:
                    break
            drawing = perf_counter()
            model = timeline.at(step)
            palette = self._palette.inks(run, model)
            context = RenderContext(
                experiment, request.view, run, self._memo, model, lasting=self._lasting, palette=palette
            )
            backdrop = self._backdrop(context)
            assessed = context.scoring.proceed(lambda: superseded(0)) if pictured else self._assessed_in_time(context)
            if pictured and not assessed:
                return
            yield picture(context, backdrop, assessed)
            pictured = True
            if request.view.card:
                yield statement(experiment, run.sample)
            # Early in a run, or while requests crowd in, the panels would only hold up the pictures.
            early = not timeline.finished and step is None and perf_counter() < started + _EARLY
            crowded = perf_counter() < self._panels_due and (not timeline.finished or superseded(lull))
            if request.view.panels and assessed and not (early or crowded):
                # Painting three panels costs the window more than the canvas does, which a drag would feel.
                yield from self._panels(context, superseded, _PANELS_IN_DRAG if lull else 0.0)
            if (timeline.finished and assessed) or superseded(0):
                break
            now = perf_counter()
            due = now + max(_BETWEEN_PICTURES, 2 * (now - drawing))
        if not (backdrop.exact or superseded(_REST)):
            yield from self._exact_backdrop(context, superseded)

    def _assessed_in_time(self, context: RenderContext) -> bool:
        """A request's first picture waits only so long for the errors. A clustering's colours it cannot do without."""
        # After one miss it waits less, or errors that take just this long would blink throughout a drag.
        wait = inf if isinstance(context.model, Clustering) else _ERRORS / (1 if self._in_time else 3)
        due = perf_counter() + wait
        self._in_time = context.scoring.proceed(lambda: perf_counter() > due)
        return self._in_time

    def _exact_backdrop(self, context: RenderContext, superseded: Superseded) -> Iterator[Backdrop]:
        for exact in exact_backdrop(context.plane, context.mapped, context.view):
            if superseded(0):
                return
            if exact:
                self._memo.put("backdrop", _backdrop_key(context), exact)
                yield exact

    def _backdrop(self, context: RenderContext) -> Backdrop:
        return self._memo.get(
            "backdrop", _backdrop_key(context), lambda: live_backdrop(context.plane, context.mapped, context.view)
        )

    def _panels(self, context: RenderContext, superseded: Superseded, interval: float) -> Iterator[Panels]:
        started = perf_counter()

        def check_in() -> None:
            if perf_counter() > started + _SLOW_PANEL and superseded(0):
                raise SupersededError

        with suppress(SupersededError):
            yield draw_panels(replace(context, check_in=check_in))
        # While requests crowd in, the panels get a quarter of the time at most.
        self._panels_due = started + max(interval, 4 * (perf_counter() - started))


def _backdrop_key(context: RenderContext) -> Hashable:
    view, member = context.view, context.view.part if context.member else None
    return context.model.step, context.plane, member, view.window, view.pixels, view.band, context.experiment.threshold

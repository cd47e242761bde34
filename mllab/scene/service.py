"""Answering a request: train as far as needed, and send what can be drawn as soon as it can be."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial

from mllab.base.errors import InputError
from mllab.data.sample import Sample
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.model.partition import Partition
from mllab.model.unsupervised import Clustering
from mllab.scene.backdrop import LIVE_PIXELS, exact_backdrop, live_backdrop
from mllab.scene.context import Memo, RenderContext
from mllab.scene.messages import Backdrop, Panels, Picture, Reply, Request
from mllab.scene.palette import Palette
from mllab.scene.panels.chooser import draw_panels
from mllab.scene.picture import picture
from mllab.scene.pinned import Pinned
from mllab.scene.presenting import presented
from mllab.scene.scheduler import Scheduler, Superseded, SupersededError
from mllab.scene.statement import statement


class SceneService:
    """The service keeps the run between requests, so that moving along the timeline trains nothing again."""

    def __init__(self, live_pixels: int = LIVE_PIXELS) -> None:
        self._live_pixels = live_pixels
        self._run: Run | None = None
        self._memo = Memo()
        self._lasting = Memo()
        self._palette = Palette()
        self._scheduler = Scheduler()
        self._pinned = Pinned()
        self._race_waits = False
        """A race that could not keep up with a drag is left out of the panels until the user rests."""

    @property
    def sample(self) -> Sample | None:
        return self._run.sample if self._run else None

    def serve(self, request: Request, superseded: Superseded = lambda seconds: False) -> Iterator[Reply]:
        """There is always a `Picture` before this gives way, so that a drag never starves the canvas."""
        experiment = request.experiment
        is_edit = not (self._run and self._run.experiment.trains_like(experiment))
        self._pinned.follow(request.view, self._run)
        self._scheduler.begin(superseded, is_edit, seeks_step=experiment.step is not None)
        try:
            run = self._run if self._run and not is_edit else self._new_run(experiment)
            yield from filter(None, (presented(reply, request.view) for reply in self._replies(request, run)))
        except InputError as error:
            # A run that raised an error cannot go on.
            self._run = None
            yield Picture(notice=str(error))
            yield Panels()
            if request.view.card:
                yield statement(experiment)

    def _new_run(self, experiment: Experiment) -> Run:
        if not (self._run and self._run.experiment.splits_like(experiment)):
            self._lasting = Memo()
        self._memo = Memo()
        self._run = Run(experiment)
        return self._run

    def _replies(self, request: Request, run: Run) -> Iterator[Reply]:
        """The replies come in order of urgency: the canvas, the card, the panels, and at last the exact map."""
        scheduler = self._scheduler
        is_first = True
        while True:
            self._train_for_a_turn(run, request.experiment.step)
            context = self._context(request, run)
            backdrop = self._backdrop(context)
            has_errors = self._count_errors(context, is_first)
            if not (has_errors or is_first):
                return
            yield picture(context, backdrop, has_errors)
            is_first = False
            if request.view.card:
                yield statement(request.experiment, run.sample)
            if request.view.panels and has_errors and scheduler.panels_are_due(not run.timeline.finished):
                yield from self._panels(context)
            if (run.timeline.finished and has_errors) or scheduler.is_superseded():
                break
            scheduler.begin_next_turn()
        if self._race_waits and has_errors and scheduler.user_rests():
            self._race_waits = False
            yield from self._panels(context)
        if not backdrop.exact and scheduler.user_rests():
            yield from self._exact_backdrop(context)

    def _train_for_a_turn(self, run: Run, wanted_step: int | None) -> None:
        timeline = run.timeline
        while not timeline.finished:
            before = timeline.last
            timeline.advance()
            if timeline.last.step == 0 and timeline.last is not before:
                # A slow start may improve on itself, and the memo tells models apart only by their steps.
                self._memo = Memo()
            if self._scheduler.turn_is_over(wanted_step is not None and timeline.last.step >= wanted_step):
                return

    def _context(self, request: Request, run: Run) -> RenderContext:
        model = run.timeline.at(request.experiment.step)
        inks = self._palette.inks(run, model)
        return RenderContext(
            request.experiment, request.view, run, self._memo, model, lasting=self._lasting, palette=inks
        )

    def _count_errors(self, context: RenderContext, is_first: bool) -> bool:
        """Score all the points, and tell whether there was time for that."""
        if isinstance(context.model, Partition):
            # It answers without scores.
            return True
        if not is_first:
            return context.scoring.proceed(self._scheduler.is_superseded)
        if isinstance(context.model, Clustering):
            # The points take their colours from the scores, so this picture cannot do without them.
            return context.scoring.proceed(lambda: False)
        return self._scheduler.count_errors(context.scoring.proceed)

    def _backdrop(self, context: RenderContext) -> Backdrop:
        draw = partial(live_backdrop, context.plane, context.mapped, context.view, self._live_pixels)
        return self._memo.get("backdrop", _backdrop_key(context), draw)

    def _exact_backdrop(self, context: RenderContext) -> Iterator[Backdrop]:
        for exact in exact_backdrop(context.plane, context.mapped, context.view):
            if self._scheduler.is_superseded():
                return
            if exact:
                self._memo.put("backdrop", _backdrop_key(context), exact)
                yield exact

    def _panels(self, context: RenderContext) -> Iterator[Panels]:
        self._scheduler.begin_panels()
        racing = context.experiment.racing
        if racing and self._race_waits:
            context = replace(context, experiment=replace(context.experiment, racing=False, pinned=()))
        try:
            check_in = self._scheduler.check_in
            yield draw_panels(replace(context, check_in=check_in), self._pinned.context(context.view, check_in))
        except SupersededError:
            self._race_waits = racing
        self._scheduler.end_panels()


def _backdrop_key(context: RenderContext) -> Hashable:
    view = context.view
    member = view.part if context.member else None
    return context.model.step, context.plane, member, view.window, view.pixels, view.band, context.experiment.threshold

"""The run of a pinned experiment, which the panels show as a ghost while the user changes the present one."""

from collections.abc import Callable
from dataclasses import replace

from mllab.base.errors import InputError
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.scene.context import Memo, RenderContext
from mllab.scene.messages import ViewState


class Pinned:
    def __init__(self) -> None:
        self._experiment: Experiment | None = None
        self._run: Run | None = None
        self._memo = Memo()

    def follow(self, view: ViewState, latest: Run | None) -> None:
        """What is pinned is usually the latest run, which is then kept and not trained again."""
        wanted = view.pinned if view.ghost else None
        if wanted == self._experiment:
            return
        self._experiment = wanted
        self._run = latest if wanted and latest and latest.experiment.trains_like(wanted) else None
        self._memo = Memo()

    def context(self, view: ViewState, check_in: Callable[[], None]) -> RenderContext | None:
        """Return None if nothing is pinned, or if what is pinned has no model."""
        if self._experiment is None:
            return None
        try:
            self._run = run = self._run or Run(self._experiment)
            while not run.timeline.finished:
                check_in()
                run.timeline.advance()
        except InputError:
            self._run = None
            return None
        # The numbers of objects and parts belong to the present experiment.
        unchosen = replace(view, picked=None, selected=(), part=None)
        model = run.timeline.at(self._experiment.step)
        return RenderContext(self._experiment, unchosen, run, self._memo, model, check_in)

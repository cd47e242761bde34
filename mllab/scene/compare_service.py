"""Several methods on the same points, side by side."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

from mllab.evaluation.experiment import MOST_COMPARED
from mllab.scene.backdrop import LIVE_PIXELS
from mllab.scene.messages import Backdrop, Picture, Placed, Request, Statement
from mllab.scene.scheduler import FRAME, Superseded
from mllab.scene.service import SceneService
from mllab.scene.statement import statement

# These canvases are small, so a quarter of the pixels makes a live map about as fine as the lone canvas's.
_LIVE_PIXELS = LIVE_PIXELS // 4


class CompareService:
    def __init__(self) -> None:
        self._scene_services = [SceneService(_LIVE_PIXELS) for _ in range(MOST_COMPARED)]
        self._quick: dict[int, object] = {}
        """The canvas in each of these places last had its picture within a frame, for this method and sample size."""

    def serve(self, request: Request, superseded: Superseded = lambda seconds: False) -> Iterator[Placed | Statement]:
        """The canvases take turns, so that a slow method holds up the others by one picture at most."""
        experiment = request.experiment
        view = replace(request.view, panels=(), card=False, part=None)
        methods = experiment.contestants
        work = {place: (method, experiment.points.X.shape) for place, method in enumerate(methods)}
        turns = {
            place: self._scene_services[place].serve(Request(experiment.turned_to(method), view), superseded)
            for place, method in enumerate(methods)
        }
        is_first_round = True
        while turns:
            for place, replies in list(turns.items()):
                started = perf_counter()
                reply = next(replies, None)
                if is_first_round:
                    self._quick[place] = work[place] if perf_counter() < started + FRAME else None
                if reply is None:
                    del turns[place]
                if isinstance(reply, Picture) and methods[place] != experiment.method:
                    # A drag on a canvas changes the chosen method, so only its canvas offers one.
                    reply = replace(reply, grips=(), box_units=None)
                if isinstance(reply, Picture | Backdrop):
                    next_is_quick = place + 1 in work and self._quick.get(place + 1) == work[place + 1]
                    yield Placed(place, reply, next_is_near=is_first_round and next_is_quick)
            if is_first_round:
                yield statement(experiment, self._scene_services[0].sample)
            is_first_round = False

"""Several methods on the same points, side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mllab.evaluation.experiment import MOST_COMPARED
from mllab.scene.messages import Backdrop, Picture, Request, Statement
from mllab.scene.scheduler import Superseded
from mllab.scene.service import SceneService
from mllab.scene.statement import statement


@dataclass(frozen=True, eq=False)
class Placed:
    place: int
    reply: Picture | Backdrop


class CompareService:
    def __init__(self) -> None:
        self._scene_services = [SceneService() for _ in range(MOST_COMPARED)]

    def serve(self, request: Request, superseded: Superseded = lambda seconds: False) -> Iterator[Placed | Statement]:
        """The canvases take turns, so that a slow method holds up the others by one picture at most."""
        experiment, view = request.experiment, replace(request.view, panels=(), card=False, part=None)
        turns = {
            place: service.serve(Request(experiment.turned_to(method), view), superseded)
            for (place, method), service in zip(enumerate(experiment.contestants), self._scene_services, strict=False)
        }
        card_due = True
        while turns:
            for place, replies in list(turns.items()):
                if (reply := next(replies, None)) is None:
                    del turns[place]
                elif isinstance(reply, Picture) and experiment.contestants[place] != experiment.method:
                    # A drag on a canvas changes the chosen method, so only its canvas offers one.
                    yield Placed(place, replace(reply, grips=(), box_units=None))
                elif isinstance(reply, Picture | Backdrop):
                    yield Placed(place, reply)
            if card_due:
                yield statement(experiment, self._scene_services[0].sample)
            card_due = False

"""Compare's quick pictures travel together, and none is held back."""

import pytest

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds
from mllab.scene import compare_service
from mllab.scene.compare_service import CompareService
from mllab.scene.messages import Picture, Placed, Request, ViewState
from mllab.worker.process import Outbox
from mllab.worker.wire import GREETING, read_frame, unpack_reply

METHODS = tuple(mllab.method(id) for id in ("naive_bayes", "fisher", "knn"))


def waiting(service, methods):
    """Tell for each canvas whether its first picture waits for the next one's."""
    experiment = Experiment(Recipe(generator="moons", size=30).points(), methods[0], compared=methods)
    request = Request(experiment, ViewState(Bounds(-3, 3, -3, 3), (20, 20)), comparing=True)
    replies = [reply for reply in service.serve(request) if isinstance(reply, Placed)]
    assert not any(reply.next_is_near for reply in replies[len(methods) :])
    return [reply.next_is_near for reply in replies[: len(methods)]]


@pytest.mark.parametrize(("frame", "expected"), [(1e9, [True, True, False]), (0, [False, False, False])])
def test_a_picture_waits_only_for_a_method_that_was_quick(monkeypatch, frame, expected):
    monkeypatch.setattr(compare_service, "FRAME", frame)
    service = CompareService()
    assert waiting(service, METHODS) == [False, False, False]
    assert waiting(service, METHODS) == expected
    assert waiting(service, (*METHODS[:2], mllab.method("tree"))) == [expected[0], False, False]


@pytest.mark.parametrize("last", [Placed(1, Picture()), None])
def test_a_waiting_picture_leaves_with_whatever_comes_next(tmp_path, last):
    path = tmp_path / "pipe"
    with path.open("wb") as pipe:
        outbox = Outbox(pipe)
        outbox.send(7, Placed(0, Picture(notice="first"), next_is_near=True))
        assert path.read_bytes() == GREETING
        outbox.send(7, last)
        with path.open("rb") as sent:
            sent.seek(len(GREETING))
            (_, first), (_, second) = (unpack_reply(frame) for frame in iter(lambda: read_frame(sent), None))
    assert first.reply.notice == "first"
    assert type(second) is type(last)

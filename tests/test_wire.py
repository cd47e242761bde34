"""Points cross to the worker once, whichever requests it passes over."""

import os
from dataclasses import replace
from io import BytesIO

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.worker.process import Inbox
from mllab.worker.wire import PIPE_BYTES, RequestCoder, read_frame


def test_points_are_sent_once_and_outlive_a_request_that_is_passed_over(monkeypatch):
    first, second = (Experiment(Recipe(generator="moons", seed=seed).points(), mllab.method("knn")) for seed in (1, 2))
    monkeypatch.setattr(Inbox, "_listen", lambda self, pipe: None)
    with open(os.devnull, "rb") as pipe:
        inbox, coder, sizes = Inbox(pipe), RequestCoder(), []

    def taken_after(*requests):
        for request in requests:
            sent = BytesIO(b"".join(coder.pack(len(sizes), request)))
            points, rest = read_frame(sent), read_frame(sent)
            inbox._arrivals.put((points, rest))
            sizes.append(len(points))
        return inbox.take()[1]

    kept = taken_after(first).points
    assert taken_after(replace(first, step=1)).points is kept
    assert taken_after(second, replace(second, step=2)) == replace(second, step=2)
    assert taken_after("no points", second) == second
    assert [size > 1000 for size in sizes] == [True, False, True, False, False, True]


def test_many_points_cross_whole_in_pieces_no_larger_than_the_pipe():
    points = Recipe(generator="moons", size=100_000).points()
    pieces = RequestCoder().pack(7, points)
    assert max(map(len, pieces)) == PIPE_BYTES
    sent = BytesIO(b"".join(pieces))
    assert RequestCoder().unpack(read_frame(sent), read_frame(sent)) == (7, points)

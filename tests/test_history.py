"""Undo gives back exactly what there was, and keeps little to do so."""

import gc
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
from mllab.ui.document import history
from mllab.ui.document.document import Document

import mllab
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import Workspace
from mllab.tables.point_cells import with_cell


def document_of(rows):
    rng = np.random.default_rng(0)
    X = np.asfortranarray(rng.normal(size=(rows, 2)))
    X[::7, 0] = np.nan
    points = Points.from_arrays(X, rng.integers(0, 2, rows), classify=True, gaps=True)
    return Document(Workspace(Experiment(replace(points, spare={"z": rng.normal(size=rows)}), mllab.method("knn"))))


def edit(document, change, gesture=None):
    now = document.experiment
    document.edit(now.with_points(change(now.points)), "Edit", gesture)


def test_any_walk_through_the_history_meets_the_states_that_were_left(qapp):
    rng, document = np.random.default_rng(1), document_of(60)
    changes = [
        lambda points: points.added(rng.normal(size=(3, 2)), 1),
        lambda points: points.moved(1, rng.normal(size=2)),
        lambda points: points.without(np.arange(len(points)) == rng.integers(len(points))),
        lambda points: points.relabelled(np.arange(len(points)) == 2, 1 - points.y[2]),
        lambda points: with_cell(points, 3, next(iter(points.spare)), str(rng.random())),
        lambda points: replace(points, spare={f"z{rng.random()}": points.tickets + 1}),
    ]
    line, place = [document.experiment], 0
    for action in rng.integers(0, 13, 400):
        if action < 7:
            if action == 6:
                document.edit(replace(document.experiment, seed=document.experiment.seed + 1), "Seed")
            else:
                edit(document, changes[action])
            place += 1
            line[place:] = [document.experiment]
        elif action < 11:
            document.history.undo()
            place = max(place - 1, 0)
        else:
            document.history.redo()
            place = min(place + 1, len(line) - 1)
        assert document.experiment == line[place]
    for expected in reversed(line[:place]):
        document.history.undo()
        assert document.experiment == expected


def test_clicks_on_a_large_table_keep_no_copies_of_it(qapp):
    document = document_of(50_000)
    first, table_bytes = document.experiment, 50_000 * 5 * 8
    tracemalloc.start()
    for click in range(20):
        edit(document, lambda points: points.added(np.array([[1.0, 2.0]]), 1))
        edit(document, lambda points, row=click: points.moved(row, np.array([3.0, 4.0])))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 3 * table_bytes
    for _ in range(40):
        document.history.undo()
    assert document.experiment == first


def test_points_that_were_sent_to_a_worker_go_without_the_garbage_collector(qapp):
    document = document_of(20)
    edit(document, lambda points: replace(points, spare={}))
    sent = weakref.ref(document.experiment.bare.points.bare)
    gc.disable()
    try:
        for row in range(2):
            edit(document, lambda points, row=row: points.moved(row, np.array([3.0, 4.0])))
        assert sent() is None
    finally:
        gc.enable()


def test_past_the_limit_the_oldest_steps_are_forgotten_and_that_is_told(qapp, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 100_000)
    document, told = document_of(1000), []
    document.history.shortened.connect(told.append)
    for _ in range(10):
        edit(document, lambda points: points.without(np.arange(len(points)) == 0))
    for _ in range(10):
        document.history.undo()
    # A copy takes 40,000 bytes, so two fit beneath the newest step.
    assert (told[-1], len(document.experiment.points)) == (3, 993)

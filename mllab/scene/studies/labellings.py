"""Every labelling of a few points: shattering, and no free lunch."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.tasks import CLASSIFY
from mllab.base.words import class_name, counted, percent
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, Listing
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Regions, rectangles, xy
from mllab.model.trained import Trained
from mllab.scene.backdrop import live_backdrop
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, true_ratio
from mllab.scene.studies.study import Progress, Study, StudyContext, StudyResult, TitledFigure
from mllab.schools.registry import method

_MOST_POINTS = 7
_PIXELS = (48, 48)
_SIDE = 0.88


class Cell(NamedTuple):
    """A cell is the small picture of one labelling."""

    labels: Ints
    model: Sequence[Mark]
    """These marks draw the model's map and boundary on the unit square."""
    wrong: Bools
    framed: bool


def _labellings(classes: Ints, count: int) -> Ints:
    return np.array(list(product(classes, repeat=count)))


def _frame(experiment: Experiment, places: Floats) -> Bounds:
    """Return a frame that holds the places, and looks square to the model."""
    return Bounds.around(places, 0).widened(1 / (true_ratio(experiment) or 1)).zoomed(1.5)


def _places(experiment: Experiment, chosen: Bools) -> Floats:
    places = experiment.points.places[chosen]
    if np.isnan(places).any():
        raise InputError("A point with a gap has no place in the pictures. Erase it, or choose other columns.")
    return places


def _small_map(experiment: Experiment, trained: Trained, frame: Bounds) -> list[Mark]:
    plane = Plane(experiment, trained.model.sample, trained.classes)
    backdrop = live_backdrop(plane, trained.model, ViewState(frame, _PIXELS, band=False))
    assert backdrop.shades is not None
    lines = [Line((mark.points - frame.low) / frame.size, width=1.1) for mark in backdrop.marks]
    return [Regions(xy([0, 1], [0, 1]), shades=backdrop.shades), *lines]


def _grid_of_cells(cells: Sequence[Cell], spots: Floats, aspect: float, filled: bool) -> Figure:
    """Lay the cells out in a grid with room for every labelling of the spots, which lie on the unit square."""
    total = 2 ** len(spots)
    rows = max(range(1, 9), key=lambda rows: min(1 / rows, aspect / math.ceil(total / rows)))
    columns = math.ceil(total / rows)
    down, across = np.divmod(np.arange(len(cells)), columns)
    corners = xy(across, rows - 1 - down) + (1 - _SIDE) / 2
    marks: list[Mark] = [
        replace(mark, points=corner + _SIDE * mark.points)
        for corner, cell in zip(corners, cells, strict=True)
        for mark in cell.model
    ]
    labels, _, wrong, framed = zip(*cells, strict=True)
    places = corners[:, None] + _SIDE * spots
    ringed = corners[np.array(framed)]
    size = 2.5 + 11 * min(1 / rows, aspect / columns)
    marks += [Line(rectangles(corners, corners + _SIDE), "faint")]
    marks += [Line(rectangles(ringed, ringed + _SIDE), "truth", width=2.4)]
    for k in np.unique(labels).tolist():
        marks.append(Dots(places[np.array(labels) == k], k, size=size, shape="class", filled=filled))
    marks.append(Dots(places[np.array(wrong)], size=size, shape="cross"))
    return Figure(marks, Bounds(0, columns, 0, rows), ratio=1.0)


def _spelled(experiment: Experiment, labellings: Ints) -> Array:
    return np.array([" ".join(str(experiment.points.classes[k]) for k in labels) for labels in labellings])


def _shattering(context: StudyContext) -> Progress:
    validator = context.validator
    experiment = context.experiment
    everyone = np.ones(len(validator.points), dtype=bool)
    count = len(validator.points)
    if count > _MOST_POINTS:
        raise InputError(
            f"Every labelling is fitted, so this study takes up to {_MOST_POINTS} points, and there are {count:,}. "
            "Press Clear, and draw a few of two classes."
        )
    if not getattr(context.method, "intercept", True):
        raise InputError("Without an intercept the model cannot answer one class everywhere. Turn the intercept on.")
    places = _places(experiment, everyone)
    frame = _frame(experiment, places)
    labellings = _labellings(np.arange(2), count)
    cells: list[Cell] = []
    troubles: list[str] = []

    def fitted_to(labels: Ints) -> Cell:
        if (labels == labels[0]).all():
            # No method trains on one class. The constant answer stands for it.
            everywhere = Area(rectangles(np.zeros((1, 2)), np.ones((1, 2))), int(labels[0]), 0.25)
            return Cell(labels, [everywhere], ~everyone, False)
        trained = validator.fit(context.method, everyone, replace(validator.points, y=labels))
        wrong = trained.answers(validator.points.X) != labels
        return Cell(labels, _small_map(experiment, trained, frame), wrong, bool(wrong.any()))

    def draw_result() -> StudyResult:
        fits = np.array([not cell.framed for cell in cells])
        caption = f"{fits.sum()} of {len(labellings)} labellings are fitted"
        if len(cells) < len(labellings):
            caption += " so far"
        else:
            caption += f": the {count} points are shattered" if fits.all() else "; the others are framed in red"
        if troubles:
            caption += f". In {len(troubles)}, no model was found"
        numbers = {"labelling": _spelled(experiment, labellings[: len(cells)]), "fitted": fits.astype(np.int64)}
        figure = _grid_of_cells(cells, (places - frame.low) / frame.size, 2.0, filled=True)
        return StudyResult([TitledFigure("Labellings", replace(figure, caption=caption, numbers=numbers))])

    for labels in labellings:
        try:
            cells.append(validator.kept(("labelling", context.method, labels.tobytes()), partial(fitted_to, labels)))
        except InputError as error:
            troubles.append(str(error))
            cells.append(Cell(labels, [], ~everyone, True))
            if len(troubles) == len(labellings) - 2:
                raise
        yield len(cells) / len(labellings), draw_result


def _no_free_lunch(context: StudyContext) -> Progress:
    validator = context.validator
    experiment = context.experiment
    count = int(validator.testing.sum())
    X = validator.points.X[validator.testing]
    if not 0 < count <= _MOST_POINTS:
        raise InputError(
            f"The held-out points take every labelling, so this study needs from 1 to {_MOST_POINTS} of them, and "
            f"there are {count:,}. Change the number of points, or the share held out."
        )
    if len(validator.sample.classes) != 2:
        raise InputError("This study is for two classes. Relabel or erase the points of the others.")
    trained = context.fitted(context.method)
    places = _places(experiment, validator.testing)
    frame = _frame(experiment, places)
    labellings = _labellings(trained.classes, count)
    small_map = _small_map(experiment, trained, frame)
    wrong = labellings != trained.answers(X)
    actual = validator.points.y[validator.testing]
    cells = [
        Cell(labels, small_map, errs, bool((labels == actual).all()))
        for labels, errs in zip(labellings, wrong, strict=True)
    ]
    figure = replace(
        _grid_of_cells(cells, (places - frame.low) / frame.size, 2.4, filled=False),
        caption=f"{counted(len(cells), 'labelling')} of the held-out points; the actual one is framed in red",
        numbers={"labelling": _spelled(experiment, labellings), "error": wrong.mean(axis=1)},
    )
    answers = {context.method.name: trained.answers(X)}
    for rival in (method("knn", k=1), method("linear"), method("tree")):
        with suppress(InputError):
            answers.setdefault(rival.name, context.fitted(rival).answers(X))
    answers[f"Always {class_name(validator.sample.classes[0])}"] = np.full(count, trained.classes[0])
    rows = [
        (name, percent((given != actual).mean()), percent((given != labellings).mean()))
        for name, given in answers.items()
    ]
    listing = Listing(("method", "actual", "mean"), rows, "On the actual labelling, and over all", highlighted=[0])
    yield 1.0, lambda: StudyResult([TitledFigure("Labellings", figure, 5), TitledFigure("Held-out error", listing, 3)])


SHATTERING = Study("Shattering", _shattering, lambda experiment: [], tasks=(CLASSIFY,))
NO_FREE_LUNCH = Study("No free lunch", _no_free_lunch, lambda experiment: [], tasks=(CLASSIFY,))

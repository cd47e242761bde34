"""A gallery shows what selection chose from: the winner, the overfitted one beside it, and other rejected ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.words import number
from mllab.data.sample import Sample
from mllab.figures.contours import level_lines
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, Tile, rectangles, xy
from mllab.model.boundaries import grid_boundary

WINNER = "Winner"
OVERFITTED = "Overfitted"
RUNNER_UP = "Runner-up"
REJECTED = "Rejected"
INKS: dict[str, Ink] = {WINNER: "third", OVERFITTED: "fourth", RUNNER_UP: "ink", REJECTED: "muted"}
OTHERS_SHOWN = 4

_LARGE_GRID = 48
_SMALL_GRID = 24
_SMALL_HEIGHT = 0.23
_UNIT = Bounds(0, 1, 0, 1)


class Candidate(NamedTuple):
    verdict: str
    structure: str
    """A few words say what it is made of, such as "layer 3"."""
    error: float
    """This is its error on the points that it was fitted to."""
    criterion: float
    """Selection goes by this: the less, the better."""
    scores: Callable[[Floats], Floats]


def is_low(focus: Focus) -> bool:
    """A low panel has room for few lines of text."""
    return focus.height < 240


def line_height(focus: Focus) -> float:
    """A line of text takes this share of the panel's height."""
    return 15 / max(focus.height, 60)


def gallery(
    sample: Sample,
    candidates: Sequence[Candidate],
    criterion: str,
    caption: str,
    focus: Focus,
    control: Bools | None = None,
    telling: Sequence[int] = (),
) -> Figure:
    """Draw the first two candidates large, among the objects, and the others small. Control objects are hollow.

    The maps show the first two features, unless others are named as `telling`.
    """
    axes = sorted(list(dict.fromkeys([*telling, 0, 1]))[:2])
    line = line_height(focus)
    has_others = len(candidates) > 2 and not is_low(focus)
    bottom = _SMALL_HEIGHT + 2.8 * line if has_others else 0.01
    top = 1 - line * (1.2 if is_low(focus) else 3.3)
    frames = [Bounds(left, left + 0.48, bottom, top) for left in (0.01, 0.51)]
    plane = _plane(sample, axes, frames[0], focus)
    objects = _within(plane, _places(sample, axes))
    marks: list[Mark] = []
    spots = []
    for candidate, frame in zip(candidates, frames, strict=False):
        ink = INKS[candidate.verdict]
        spots.append(frame.low + objects * frame.size)
        marks += _picture(sample, axes, candidate, plane, frame, _LARGE_GRID)
        marks += _objects(sample, spots[-1], control, 2.5 if is_low(focus) else 5)
        marks.append(Line(rectangles(frame.low[None], frame.high[None]), ink, width=2.5))
        facts = [f"learning error {number(candidate.error)}", f"{criterion} {number(candidate.criterion)}"]
        lines = [candidate.verdict] if is_low(focus) else [f"{candidate.verdict}: {candidate.structure}", *facts]
        for row, text in enumerate(lines):
            marks.append(Text(xy(frame.centre[0], 1 - line * (row + 0.5)), "ink" if row else ink, text=text))
    if has_others:
        marks += _others(sample, axes, candidates[2:], criterion, focus)
    if is_low(focus):
        caption = f"Their {criterion}: {' against '.join(number(each.criterion) for each in candidates[:2])}"
    if sample.features > 2:
        caption += ". Slices along {} and {}".format(*(sample.feature_names[j] for j in axes))
    numbers = {
        "verdict": np.array([candidate.verdict for candidate in candidates]),
        "structure": np.array([candidate.structure for candidate in candidates]),
        "learning error": np.array([candidate.error for candidate in candidates]),
        criterion: np.array([candidate.criterion for candidate in candidates]),
    }
    linked = Spots("object", np.concatenate(spots), np.tile(sample.rows, len(spots)))
    has_squares = control is not None and control.any() and not is_low(focus)
    legend: list[tuple[str, Ink]] = [("squares: control points", "muted")] if has_squares else []
    return Figure(marks, _UNIT, caption=caption, legend=legend, spots=linked, numbers=numbers)


def named_points(named: dict[str, Floats], window: Bounds) -> list[Mark]:
    """Ring the winner and its rival in a plot. Their names go to opposite sides, so that they never meet."""
    highest = max(named, key=lambda verdict: named[verdict][1])
    marks: list[Mark] = []
    for verdict, point in named.items():
        side = 1 if verdict == highest and len(named) > 1 else -1
        label = point + side * window.size * (0, 0.01)
        marks.append(Dots(point[None], INKS[verdict], size=11))
        marks.append(
            Text(label[None], INKS[verdict], text=verdict, anchor="above" if side > 0 else "below", boxed=True)
        )
    return marks


def _others(sample: Sample, axes: list[int], others: Sequence[Candidate], criterion: str, focus: Focus) -> list[Mark]:
    line = line_height(focus)
    marks: list[Mark] = [
        Text(xy(0.5, _SMALL_HEIGHT + 1.8 * line), "muted", text=f"Also rejected, with their {criterion}")
    ]
    for place, candidate in enumerate(others):
        frame = Bounds(
            (place + 0.04) / OTHERS_SHOWN, (place + 0.96) / OTHERS_SHOWN, 1.2 * line, _SMALL_HEIGHT + 1.2 * line
        )
        marks += _picture(sample, axes, candidate, _plane(sample, axes, frame, focus), frame, _SMALL_GRID)
        marks.append(Line(rectangles(frame.low[None], frame.high[None]), "muted"))
        marks.append(Text(xy(frame.centre[0], line / 2), "muted", text=number(candidate.criterion)))
    return marks


def _places(sample: Sample, axes: list[int]) -> Floats:
    """Classes with a single feature lie along a line."""
    return sample.places[:, axes] if sample.places.shape[1] > 1 else xy(sample.X[:, 0], 0)


def _plane(sample: Sample, axes: list[int], frame: Bounds, focus: Focus) -> Bounds:
    """Two features of a like range get equal scales, so that a circle stays round."""
    plane = Bounds.around(_places(sample, axes), 0.15 if sample.is_curve else 0.05)
    if sample.is_curve or is_low(focus) or plane.size.max() > 3 * plane.size.min():
        return plane
    return plane.widened(focus.aspect * frame.size[0] / frame.size[1])


def _within(plane: Bounds, places: Floats) -> Floats:
    return (places - plane.low) / plane.size


def _objects(sample: Sample, places: Floats, control: Bools | None, size: float) -> list[Mark]:
    hollow = np.zeros(len(sample), dtype=bool) if control is None else control
    groups: list[tuple[Ink, Bools]] = [(k, sample.y == k) for k in range(len(sample.classes))]
    marks: list[Mark] = []
    for ink, own in groups or [("ink", np.ones(len(sample), dtype=bool))]:
        marks.append(Dots(places[own & ~hollow], ink, size=size))
        marks.append(Dots(places[own & hollow], ink, size=size, shape="square", filled=False))
    return marks


def _picture(
    sample: Sample, axes: list[int], candidate: Candidate, plane: Bounds, frame: Bounds, side: int
) -> list[Mark]:
    """Draw a candidate's curve, heat map or regions. Features off the two axes are held at their means."""
    if sample.is_curve:
        xs = np.linspace(plane.left, plane.right, 4 * side)
        curve = _within(plane, xy(xs, candidate.scores(xs[:, None])[:, 0]))
        curve[np.abs(curve[:, 1] - 0.5) > 0.5] = np.nan
        return [Line(frame.low + curve * frame.size, INKS[candidate.verdict], width=2)]
    xs, ys = np.linspace(plane.low, plane.high, side).T
    grid = np.tile(sample.X.mean(axis=0), (side**2, 1))
    grid[:, axes[: sample.features]] = xy(xs, ys[:, None]).reshape(-1, 2)[:, : sample.features]
    scores = candidate.scores(grid).reshape(side, side, -1)
    if sample.classes:
        return _regions(scores, frame)
    middle = (sample.y.max() + sample.y.min()) / 2
    values = np.nan_to_num(scores[..., 0] - middle) / (np.ptp(sample.y) / 2 or 1)
    return [Tile(np.array([frame.low, frame.high]), values=values)]


def _regions(scores: Floats, frame: Bounds) -> list[Mark]:
    """Shade where each class leads. Where there is no answer, the paper stays blank."""
    side, _, classes = scores.shape
    # As on the canvas, a tie goes to the first class.
    scores = scores - 1e-9 * np.arange(classes)
    ordered = np.sort(scores, axis=2)
    marks: list[Mark] = []
    for k in range(classes):
        lead = scores[..., k] - np.where(scores[..., k] == ordered[..., -1], ordered[..., -2], ordered[..., -1])
        # A rim of lost cells closes every outline.
        closed = np.pad(np.nan_to_num(lead, nan=-1.0).clip(-1e6, 1e6), 1, constant_values=-1e12)
        outline = ((level_lines(closed, 0.0) - 1) / (side - 1)).clip(0, 1)
        marks.append(Area(frame.low + outline * frame.size, k, 0.22))
    return [*marks, Line(grid_boundary(scores, frame), "ink", width=1.3)]

"""A linear programme beside its dual. With two variables and two constraints, each is a picture in a plane."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.tasks import EVERY_TASK
from mllab.base.words import number, vector, weighted_sum
from mllab.figures.clipping import clipped_line, clipped_polygons
from mllab.figures.figure import UNDER, Figure, Listing
from mllab.figures.handle import OptionHandle, Options
from mllab.figures.labels import labels_apart
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, segments, straight_line
from mllab.optimisers.linear_programme import LinearProgramme, Solution
from mllab.scene.studies.study import Menu, Progress, Study, StudyContext, StudyResult, TitledFigure

EXAMPLES: dict[str, tuple[str, list[list[float]], list[float], list[float]]] = {
    "tight": ("Both constraints tight", [[1, 1], [0.5, 2]], [4, 5], [2, 5]),
    "slack": ("One constraint slack", [[1, 1], [0.5, 2]], [4, 5], [4, 2]),
    "unbounded": ("Unbounded", [[-1, 1], [0.5, -2]], [3, 1], [3, 2]),
    "infeasible": ("Infeasible", [[1, 1], [-0.5, -0.25]], [1, -1], [2, 3]),
    "neither": ("Both infeasible", [[1, -1], [-1, 1]], [-1, -1], [1, 1]),
}
"""Each has a name, and then A, b and c."""

# The window never moves, or a line would slip from under the hand.
_WINDOW = Bounds(-1.5, 6.5, -1.5, 6.5)
_FAR = _WINDOW.zoomed(6)
_REACH = 0.4
_NOTCH = 0.05
_LARGEST = 1000
_KEYS = ("A", "b", "c")
_DIGITS = "₁₂"


def _snapped(values: Floats) -> Floats:
    return np.round(values / _NOTCH) * _NOTCH + 0.0


def _chord(normal: Floats, limit: float) -> Floats:
    """Find the ends of the part of a constraint's line that is well inside the window. There may be none."""
    line = straight_line(-limit, normal, _WINDOW)
    inner = _WINDOW.zoomed(0.9)
    for axis in range(2):
        for side, bound in ((1, inner.low[axis]), (-1, inner.high[axis])):
            line = clipped_line(line, side * (line[:, axis] - bound))
            line = line[np.isfinite(line[:, 0])]
    return line


@dataclass(frozen=True, eq=False)
class Side(OptionHandle):
    """This is the primal or the dual as it is written and drawn, and what a drag does to it."""

    programme: LinearProgramme
    is_dual: bool
    held: tuple[Literal["objective", "slide", "turn"], int] | None = None
    """The pointer holds the objective's arrow, or the line or a knob of the constraint with this number."""
    pivot: Floats | None = None

    @property
    def written(self) -> tuple[Floats, Floats, Floats]:
        """Give the constraints' normals, their limits and the objective. In the dual, b and c change places."""
        A, b, c = self.programme.A, self.programme.b, self.programme.c
        return (A.T, c, b) if self.is_dual else (A, b, c)

    @property
    def as_maximum(self) -> LinearProgramme:
        return self.programme.dual() if self.is_dual else self.programme

    @property
    def letter(self) -> str:
        return "y" if self.is_dual else "x"

    @property
    def inks(self) -> tuple[Ink, Ink]:
        return ("fourth", "fifth") if self.is_dual else ("second", "third")

    def sum_of(self, weights: Floats) -> str:
        terms = weighted_sum(weights, [self.letter + digit for digit in _DIGITS])
        # A weight of 1 is not written.
        return f" {terms}".replace(" 1 ", " ").replace(" − ", "−", int(terms.startswith("−"))).strip()

    def constraint(self, index: int) -> str:
        normals, limits, _ = self.written
        return f"{self.sum_of(normals[index])} {'≥' if self.is_dual else '≤'} {number(limits[index])}"

    def grabbed(self, place: Floats) -> Self:
        normals, limits, objective = self.written
        if np.hypot(*(place - _tip(objective))) < _REACH:
            return replace(self, held=("objective", 0))
        for index in range(2):
            ends = _chord(normals[index], limits[index])
            for knob, other in zip(ends, ends[::-1], strict=True):
                if np.hypot(*(place - knob)) < _REACH:
                    return replace(self, held=("turn", index), pivot=other)
        distances = np.abs(normals @ place - limits) / np.maximum(np.hypot(*normals.T), 1e-12)
        return replace(self, held=("slide", int(distances.argmin()))) if distances.min() < _REACH else self

    def dragged(self, options: Options, place: Floats) -> Options:
        if not self.held:
            return options
        action, index = self.held
        normals, limits, objective = (each.copy() for each in self.written)
        place = np.clip(place, _WINDOW.low, _WINDOW.high)
        if action == "objective":
            objective = _snapped(place)
        if self.pivot is not None:
            along = place - self.pivot
            if np.hypot(*along) < _REACH:
                return options
            ends = _chord(normals[index], limits[index])
            before = ends.sum(axis=0) - 2 * self.pivot
            # The normal turns as the line does, so the allowed side stays the same.
            turn = complex(*along) / complex(*before)
            normal = complex(*normals[index]) * turn / abs(turn)
            normals[index] = _snapped(np.array([normal.real, normal.imag]))
        if action != "objective":
            limits[index] = _snapped(normals[index] @ place)
        changed = (normals.T, objective, limits) if self.is_dual else (normals, limits, objective)
        texts = [" ".join(f"{value:g}" for value in each.flat) for each in changed]
        return {**options, **dict(zip(_KEYS, texts, strict=True))}

    def reset(self, options: Options) -> Options:
        return {key: value for key, value in options.items() if key not in _KEYS}


def _tip(objective: Floats) -> Floats:
    """An arrow too long for the window is shortened, so that its tip can be reached."""
    return objective / max(1.0, objective.max() / _WINDOW.right, objective.min() / _WINDOW.left)


def _region(programme: LinearProgramme) -> Floats:
    polygons = np.array([[[0, 0, 0], [_FAR.right, 0, 0], [_FAR.right, _FAR.top, 0], [0, _FAR.top, 0]]], dtype=float)
    for normal, limit in zip(programme.A, programme.b, strict=True):
        polygons, _ = clipped_polygons(polygons, limit - polygons[..., :2] @ normal)
    return polygons[..., :2].reshape(-1, 2)


def _constraint_marks(side: Side, index: int, solution: Solution) -> list[Mark]:
    """Draw the line with a fringe on its forbidden side. A tight one is bold, and a slack one shows its slack."""
    programme = side.as_maximum
    normal = programme.A[index]
    limit = programme.b[index]
    ink = side.inks[index]
    if not normal.any():
        return []
    line = straight_line(-limit, normal, _WINDOW.zoomed(3))
    fringe = np.vstack([line, line[::-1] + 0.18 * normal / np.hypot(*normal)])
    slack = programme.slacks(solution.x)[index] if solution.status == "optimal" else np.nan
    marks: list[Mark] = [
        Area(fringe, ink, 0.18),
        Line(line, ink, width=3 if slack == 0 else 1.5),
        Dots(_chord(normal, limit), ink, size=9, shape="square"),
    ]
    if slack > 0:
        foot = solution.x + slack * normal / (normal @ normal)
        price = ("x" if side.is_dual else "y") + _DIGITS[index]
        marks.append(Line(np.array([solution.x, foot]), ink, width=1.5, dashed=True))
        marks.append(Text(foot[None], ink, text=f"slack, so {price} = 0", anchor="right", boxed=True))
    return marks


def _outcome(side: Side, solution: Solution) -> str:
    if solution.status == "infeasible":
        return f"It is infeasible: no {side.letter} is allowed."
    if solution.status == "unbounded":
        return f"It is unbounded: there is no {'least' if side.is_dual else 'greatest'} value."
    value = number(-solution.value if side.is_dual else solution.value, 4)
    beyond = ", beyond the picture" if (solution.x > _WINDOW.high).any() else ""
    return f"The {'least' if side.is_dual else 'most'} is {value}, at {side.letter} = {vector(solution.x)}{beyond}."


def _figure(side: Side, solution: Solution) -> Figure:
    normals, limits, objective = side.written
    tip = _tip(objective)[None]
    marks: list[Mark] = [
        Area(_region(side.as_maximum), "terrain", 0.22),
        Line(segments(np.diag(_FAR.low), np.diag(_FAR.high)), "muted"),
        *_constraint_marks(side, 0, solution),
        *_constraint_marks(side, 1, solution),
        Line(np.vstack([[0, 0], tip]), "accent", width=1.5, arrow=bool(objective.any())),
        Dots(tip, "accent", size=14, filled=False),
        Text(tip, "accent", text="  b" if side.is_dual else "  c", anchor="right"),
    ]
    if solution.status == "optimal":
        value = float(objective @ solution.x)
        product = "bᵀy" if side.is_dual else "cᵀx"
        marks.append(Line(straight_line(-value, objective, _WINDOW.zoomed(3)), "accent", width=1.5, dashed=True))
        marks.append(Dots(solution.x[None], "ink", size=15, shape="star"))
        if (solution.x <= _WINDOW.high).all():
            label = f"{product} = {number(round(value, 9), 4)}"
            marks.append(Text(solution.x[None] + [0, 0.15], "ink", text=label, anchor="above", boxed=True))
    if solution.status == "unbounded":
        end = solution.x + 2.5 * solution.ray
        marks.append(Line(np.array([solution.x, end]), "ink", width=2.5, arrow=True))
        marks.append(Text(end[None], "ink", text="to −∞" if side.is_dual else "to +∞", anchor="above", boxed=True))
    aim = f"{'Minimise' if side.is_dual else 'Maximise'} {side.sum_of(objective)}, with {side.letter} ≥ 0."
    names = [side.letter + digit for digit in _DIGITS]
    numbers = {
        "row": np.array(["constraint 1", "constraint 2", "objective", solution.status]),
        **dict(zip(names, np.vstack([normals, objective, solution.x]).T, strict=True)),
        "limit or value": np.append(limits, [np.nan, -solution.value if side.is_dual else solution.value]),
    }
    return Figure(
        labels_apart(marks, _WINDOW, 280),
        _WINDOW,
        names[0],
        names[1],
        f"{aim}\n{_outcome(side, solution)}",
        [(side.constraint(index), side.inks[index]) for index in range(2)],
        ratio=1.0,
        handle=side,
        numbers=numbers,
    )


_VERDICTS = {
    ("optimal", "optimal"): "The two optima are equal. Of a constraint's slack and its price, one is always 0.",
    ("unbounded", "infeasible"): "Any allowed y would cap the primal, since cᵀx ≤ bᵀy. It has no cap, so no y exists.",
    ("infeasible", "unbounded"): "Any allowed x would put a floor under the dual. It has no floor, so no x exists.",
    ("infeasible", "infeasible"): "Neither has an allowed point: the dual need not be unbounded.",
}


def _slackness(sides: list[Side], solutions: list[Solution]) -> Listing:
    statuses = solutions[0].status, solutions[1].status
    if statuses not in _VERDICTS:
        raise InputError("The constraints are too nearly parallel to be solved. Change A a little.")
    rows = []
    for side, own, other, letter in zip(sides, solutions, solutions[::-1], "yx", strict=True):
        for index in range(2):
            slack = side.as_maximum.slacks(own.x)[index]
            price = other.x[index]
            cells = number(slack), f"{letter}{_DIGITS[index]} = {number(price)}", number(slack * price)
            rows.append((side.constraint(index), *(cells if own.status == "optimal" else "–––")))
    hint = "Drag a line to move it, a square to turn it, or an arrow's tip."
    return Listing(("constraint", "slack", "its price", "slack × price"), rows, _VERDICTS[statuses], hint=hint)


def _linear_programme(context: StudyContext) -> Progress:
    _, A, b, c = EXAMPLES[context.choices["programme"]]
    parts = context.numbers("A", A), context.numbers("b", b), context.numbers("c", c)
    if max(np.abs(part).max() for part in parts) > _LARGEST:
        raise InputError(f"The numbers in A, b and c must lie between −{_LARGEST} and {_LARGEST}.")
    sides = [Side(LinearProgramme(*parts), is_dual) for is_dual in (False, True)]
    solutions = [side.as_maximum.solve() for side in sides]
    figures = [
        TitledFigure("Primal", _figure(sides[0], solutions[0])),
        TitledFigure("Dual", _figure(sides[1], solutions[1])),
        TitledFigure("Complementary slackness", _slackness(sides, solutions), UNDER),
    ]
    yield 1.0, lambda: StudyResult(figures)


_MENU = Menu("programme", "Start from", {key: example[0] for key, example in EXAMPLES.items()})
LINEAR_PROGRAMME = Study(
    "Linear programme", _linear_programme, lambda experiment: [_MENU], tasks=EVERY_TASK, by_hand=_KEYS, takes_stage=True
)

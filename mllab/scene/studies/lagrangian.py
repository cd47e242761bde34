"""Lagrangian duality in three pictures, which follow one multiplier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial

from mllab.base.arrays import Floats
from mllab.base.tasks import EVERY_TASK
from mllab.base.words import number
from mllab.figures.figure import UNDER, Dial, Figure
from mllab.figures.handle import OptionHandle, Options
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, rectangles, xy
from mllab.optimisers.lagrangian import ConstrainedProblem
from mllab.scene.studies.study import Menu, Progress, Study, StudyContext, StudyResult, TitledFigure

_MULTIPLIER = "multiplier"
_FIRST_MULTIPLIER = 0.5
_MOST_MULTIPLIER = 4
_NOTCH = 0.02
_X = Polynomial([0, 1])


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    statement: str
    problem: ConstrainedProblem
    window: Bounds
    geometry: str
    """This says what the lines under the curve of (g, f) can reach."""
    verdict: str

    @cached_property
    def dual_curve(self) -> Floats:
        multipliers = np.linspace(0, _MOST_MULTIPLIER, round(_MOST_MULTIPLIER / _NOTCH) + 1)
        return xy(multipliers, [self.problem.dual_function(each).value for each in multipliers])


CASES = {
    "convex": Case(
        "Convex: no gap",
        "Minimise f = (x − 2)², with g = x − 1 ≤ 0.",
        ConstrainedProblem((_X - 2) ** 2, _X - 1),
        Bounds(-0.6, 3.4, -0.8, 3.2),
        "The curve is convex, so one such line reaches p*.",
        "The problem is convex, and some x has g(x) < 0, which is Slater's condition. So there is no gap, "
        "and the best λ makes x* the lowest point of L.",
    ),
    "slack": Case(
        "Convex, with a slack constraint",
        "Minimise f = (x − 2)², with g = x − 3 ≤ 0.",
        ConstrainedProblem((_X - 2) ** 2, _X - 3),
        Bounds(-0.2, 4.2, -3, 2),
        "The lowest point of the curve is allowed, so the level line reaches p*.",
        "There is no gap. The constraint is not tight at x*, so its best multiplier is 0: "
        "λg(x*) = 0 is complementary slackness.",
    ),
    "nonconvex": Case(
        "Not convex: a gap",
        "Minimise f = (x² − 1)² − x + 1, with g = x ≤ 0.",
        ConstrainedProblem((_X**2 - 1) ** 2 - _X + 1, _X),
        Bounds(-1.8, 1.8, -0.8, 3.6),
        "No such line can enter the dent, so none reaches p*.",
        "Here f is not convex. At λ = 1 the lowest point of L leaps from one valley to the other, past x*, "
        "and a gap remains.",
    ),
    "slater": Case(
        "Slater fails: no best λ",
        "Minimise f = x, with g = x² ≤ 0.",
        ConstrainedProblem(_X, _X**2),
        Bounds(-1.6, 1.6, -1.5, 1.3),
        "Only an upright line would touch the curve at p*, and no λ gives one.",
        "The problem is convex, but no x has g(x) < 0, so Slater's condition fails. Here q = −1/(4λ) nears p* "
        "and never reaches it: there is no gap, yet no λ meets the KKT conditions.",
    ),
    "slater_gap": Case(
        "Slater fails: a gap",
        "For x > 0, f = (x − 1)², and f(0) = 2. Minimise it over x ≥ 0, with g = x ≤ 0.",
        ConstrainedProblem((_X - 1) ** 2, _X, edge=0.0, jump=1.0),
        Bounds(-0.6, 2.6, -0.6, 3),
        "Every such line must pass under the curve's open end, so none reaches p*.",
        "With its jump at the edge, f is still convex. But no x of its domain has g(x) < 0, so Slater's condition "
        "fails, and convexity alone does not close the gap.",
    ),
}


class MultiplierHandle(OptionHandle):
    def dragged(self, options: Options, place: Floats) -> Options:
        multiplier = _NOTCH * round(float(np.clip(place[0], 0, _MOST_MULTIPLIER)) / _NOTCH)
        return {**options, _MULTIPLIER: f"{multiplier:g}"}


def _text(value: float) -> str:
    return "−∞" if np.isinf(value) else number(round(value, 9))


def _grid(case: Case) -> Floats:
    return np.linspace(max(case.window.left, case.problem.edge), case.window.right, 241)


def _band(left: float, right: float, window: Bounds) -> Area:
    return Area(rectangles(xy(left, window.bottom), xy(right, window.top)), "third", 0.12)


def _optimum_marks(problem: ConstrainedProblem, across: float) -> list[Mark]:
    """Mark p*. Under a jump, a hollow dot ends the curve."""
    best = xy(across, problem.primal.value)
    open_end = [Dots(best - [0, problem.jump], "ink", size=8, filled=False)] if problem.jump else []
    return [*open_end, Dots(best, "third", size=14, shape="star"), Text(best, "third", text="p*   ", anchor="left")]


def _lagrangian_figure(case: Case, multiplier: float) -> Figure:
    problem = case.problem
    window = case.window
    xs = _grid(case)
    L = problem.lagrangian(multiplier)
    x, q = problem.dual_function(multiplier)
    allowed = np.append(xs[problem.g(xs) <= 0], problem.primal.place)
    ends = allowed.min(), allowed.max()
    marks: list[Mark] = [
        _band(*ends, window) if np.ptp(allowed) > 1e-9 else Line(xy(ends, window[2:]), "third", 0.35, width=4),
        Line(xy(xs, problem.f(xs)), "ink", width=1.5),
        Line(xy(xs, L(xs)), "accent", width=2.5),
        *_optimum_marks(problem, problem.primal.place),
    ]
    lowest = "L falls without end, so q(λ) = −∞."
    if np.isfinite(q):
        marks.append(Line(xy(window[:2], q), "accent", 0.7, dashed=True))
        marks.append(Dots(xy(x, q), "accent", size=9, filled=x != problem.edge))
        marks.append(Text(xy(x, q), "accent", text="q(λ)", anchor="below"))
        lowest = f"L is lowest at x = {_text(x)}, which is {'allowed' if problem.g(x) <= 1e-9 else 'not allowed'}."
        if x == problem.edge:
            lowest = f"L falls towards {_text(q)} as x nears {_text(x)}."
    return Figure(
        marks,
        window,
        "x",
        "value",
        f"{case.statement} {lowest}",
        [("f", "ink"), ("L = f + λg", "accent"), ("allowed", "third")],
        numbers={"x": xs, "f": problem.f(xs) + _jumps(problem, xs), "L": L(xs) + _jumps(problem, xs)},
    )


def _jumps(problem: ConstrainedProblem, xs: Floats) -> Floats:
    return np.asarray(problem.jump * (xs == problem.edge))


def _geometry_figure(case: Case, multiplier: float) -> Figure:
    """Each x is the point (g, f). Then L is constant along lines of slope −λ."""
    problem = case.problem
    xs = _grid(case)
    gs = problem.g(xs)
    window = case.window._replace(left=min(gs.min(), -0.6), right=gs.max())
    x, q = problem.dual_function(multiplier)
    marks: list[Mark] = [
        _band(window.left, 0, window),
        Line(xy(0, window[2:]), "muted"),
        Line(xy(gs, problem.f(xs)), "ink", width=1.5),
        *_optimum_marks(problem, float(problem.g(problem.primal.place))),
    ]
    line = "No level line stays under the curve."
    if np.isfinite(q):
        ends = np.array(window[:2])
        marks.append(Line(xy(ends, q - multiplier * ends), "accent", width=2.5))
        marks.append(Dots(xy(problem.g(x), problem.f(x)), "accent", size=6, filled=x != problem.edge))
        marks.append(Dots(xy(0, q), "accent", size=9, shape="square"))
        marks.append(Text(xy(0, q - 0.04 * window.size[1]), "accent", text="q(λ) ", anchor="left"))
        line = "The highest line of slope −λ under the curve meets g = 0 at q(λ)."
    numbers = {"x": xs, "g": gs, "f": problem.f(xs) + _jumps(problem, xs)}
    return Figure(marks, window, "g(x)", "f(x)", f"{line} {case.geometry}", numbers=numbers)


def _dual_figure(case: Case, multiplier: float) -> Figure:
    problem = case.problem
    p = problem.primal.value
    best, d = problem.dual
    q = problem.dual_function(multiplier).value
    window = Bounds(-0.05, _MOST_MULTIPLIER + 0.05, min(d - 1.6, case.window.bottom), p + 0.4)
    curve = case.dual_curve[np.isfinite(case.dual_curve[:, 1])]
    marks: list[Mark] = [
        Line(xy(window[:2], p), "third", width=1.5),
        Line(curve, "accent", width=2.5),
        Line(xy(multiplier, [max(q, window.bottom), p]), "ink", dashed=True),
        Dots(xy(multiplier, max(q, window.bottom)), "accent", size=11, filled=q >= window.bottom),
    ]
    if np.isfinite(best):
        marks.append(Dots(xy(best, d), "ink", size=6))
        marks.append(Text(xy(max(best, 0.2), d), "ink", text="d*", anchor="below"))
    if p - d > 1e-9:
        marks.insert(0, Area(rectangles(xy(window.left, d), xy(window.right, p)), "fourth", 0.14))
    shortfall = "which equals p*" if abs(p - q) < 1e-9 else f"which is {_text(p - q)} under p*"
    bound = f"is {_text(q)}, {shortfall}" if np.isfinite(q) else "is −∞"
    return Figure(
        marks,
        window,
        "multiplier λ",
        "q(λ)",
        f"At λ = {_text(multiplier)} the lower bound {bound}. {case.verdict}",
        [(f"p* = {_text(p)}", "third"), (f"d* = {_text(d)}", "accent"), (f"gap = {_text(p - d)}", "fourth")],
        handle=MultiplierHandle(),
        numbers={"λ": case.dual_curve[:, 0], "q": case.dual_curve[:, 1]},
        dial=Dial(("0", str(_MOST_MULTIPLIER)), multiplier, _MULTIPLIER, (0, _MOST_MULTIPLIER, _NOTCH)),
    )


def _lagrangian(context: StudyContext) -> Progress:
    case = CASES[context.choices["case"]]
    multiplier = float(np.clip(context.numbers(_MULTIPLIER, _FIRST_MULTIPLIER), 0, _MOST_MULTIPLIER))
    figures = [
        TitledFigure("Lagrangian", _lagrangian_figure(case, multiplier)),
        TitledFigure("Each x as a point (g, f)", _geometry_figure(case, multiplier)),
        TitledFigure("Dual function", _dual_figure(case, multiplier), UNDER),
    ]
    yield 1.0, lambda: StudyResult(figures)


_MENU = Menu("case", "Problem", {key: case.name for key, case in CASES.items()})
LAGRANGIAN = Study(
    "Lagrangian", _lagrangian, lambda experiment: [_MENU], tasks=EVERY_TASK, by_hand=(_MULTIPLIER,), takes_stage=True
)

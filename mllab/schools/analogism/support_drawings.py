"""The views of the support vector methods share these marks, figures and words."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.words import counted, number
from mllab.figures.figure import Figure
from mllab.figures.marks import Dots, Ink, Line, Mark
from mllab.schools.common.drawings import curves


def support_marks(places: Floats, alphas: Floats, C: float | Floats) -> list[Mark]:
    """Put rings on the free support vectors, and squares on the bound ones."""
    # The more support vectors, the lighter their marks, or they would hide the points.
    strength = float(np.clip(60 / (np.count_nonzero(alphas) or 1), 0.12, 1))
    free = places[(alphas > 0) & (alphas < C)]
    bound = places[alphas >= C]
    return [
        Dots(free, "ink", round(strength**0.5, 1), size=10 + 6 * strength, filled=False),
        Dots(bound, "ink", round(0.55 * strength + 0.05, 1), size=8 + 6 * strength, shape="square", filled=False),
    ]


def kkt_sentence(violation: float, tolerance: float) -> str:
    return (
        f"The optimum's KKT conditions are missed by {number(violation, 2)}."
        if violation >= tolerance
        else "KKT holds: this is the optimum."
    )


def kkt_caption(broken: Bools) -> str:
    return f"{counted(int(broken.sum()), 'object')} off the line, on which all lie at the optimum"


def kkt_marks(line: Floats, places: Floats, broken: Bools) -> list[Mark]:
    """Draw the line on which the KKT conditions hold, and the objects on and off it."""
    return [Line(line, "muted"), Dots(places[~broken], "ink", 0.7, size=5), Dots(places[broken], "accent", size=6)]


def duality_figure(steps: Ints, primal: Floats, dual: Floats) -> Figure:
    named: list[tuple[str, Ink, Floats]] = [("primal", "accent", primal), ("dual", "ink", dual)]
    figure = curves(steps, named, "step", "objective", ceiling=max(4 * dual[-1], 1.2 * primal.min()))
    gap = number(max(primal[-1] - dual[-1], 0)) if np.isfinite(primal[-1]) else "infinite until w separates"
    return replace(figure, caption=f"The gap is {gap}")

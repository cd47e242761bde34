"""The dual of the support vector machine, seen as the nearest points of two convex hulls.

Each class's α add up to the same S, so u = Σ₊ αᵢxᵢ / S and v = Σ₋ αᵢxᵢ / S lie in the classes' hulls, and w = S(u − v).
The dual is then 2S − ½S²‖u − v‖², so for any S it wants u and v as near as can be. The bound α ≤ C caps each weight
at μ = C / S, which reduces the hulls.

At the optimum ‖w‖² = 2S − C·Σ slack. So ‖u − v‖ is the margin's width 2/‖w‖, times 1 − μ·Σ slack / 2.
"""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number, scaling_note
from mllab.criteria.kernels import LINEAR
from mllab.criteria.one_against_rest import signs
from mllab.figures.figure import Figure, Spots, nothing_to_show
from mllab.figures.labels import labels_apart
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, segments, straight_line, xy
from mllab.optimisers.reduced_hull import reduced_hull
from mllab.optimisers.smo import VIOLATION
from mllab.schools.analogism.svm import BinaryMachine, SupportModel

_LANDMARKS = 60
_MOST_SPOKES = 12


def _shadow(model: SupportModel, machine: BinaryMachine) -> Floats:
    """Project the feature space on w, and on a direction at right angles to w in which the objects spread widely.

    Since u − v is parallel to w, it keeps its length, and the nearest points of the hulls stay the nearest.
    """
    X = model.sample.X
    along = model.kernel.sums(X, X, machine.coefficients[:, None])[:, 0] / machine.squared_norm**0.5
    landmarks = evenly_chosen(len(X), _LANDMARKS)
    # These are the inner products of what is left of the objects once their parts along w are taken off.
    products = model.kernel.gram(X, X[landmarks]) - np.outer(along, along[landmarks])
    products -= products.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(products[landmarks] - products[landmarks].mean(axis=0))
    is_flat = spreads[-1] <= 1e-12 * (along @ along)
    across = 0 * along if is_flat else products @ directions[:, -1] / spreads[-1] ** 0.5
    across -= across.mean()
    # An eigenvector's sign is arbitrary, and would flip the picture from step to step.
    return xy(along, across if across @ X.sum(axis=1) >= 0 else -across)


def _hull_marks(places: Floats, caps: Floats, ink: Ink) -> list[Mark]:
    corners = reduced_hull(places, caps)
    marks: list[Mark] = [Area(corners, ink, 0.25), Line(np.vstack([corners, corners[:1]]), ink, width=1.5)]
    if caps.min() < 1:
        whole = reduced_hull(places, np.ones(len(places)))
        marks.append(Line(np.vstack([whole, whole[:1]]), ink, 0.4, dashed=True))
    return [*marks, Dots(places, ink, 0.55, size=5 if len(places) < 500 else 3)]


def _caption(distance: float, width: float, caps: Floats, is_optimal: bool) -> str:
    cap = f"C/Σ₊α = {number(caps[0], 2)}" if np.ptp(caps) == 0 else "its class's C over Σ₊α"
    hulls = "the hulls" if caps.min() == 1 else f"hulls reduced so that no object weighs more than {cap}"
    if not is_optimal:
        return f"The α average each class into u and v, {number(distance)} apart in {hulls}. They are not final yet."
    if np.isinf(width):
        return f"Here u and v meet, in {hulls}. So w = 0, and there is no margin."
    nearest = f"The optimal α make u and v the nearest points of {hulls}. They are {number(distance)} apart"
    if abs(width - distance) <= 0.002 * width:
        return f"{nearest}, which is the margin's width 2/‖w‖."
    return f"{nearest}. The margin's width, {number(width)}, equals that only without slack."


def hulls_figure(model: SupportModel, index: int, name: str, height: float) -> Figure:
    """Draw the machine with this index. The panel is so many pixels high."""
    sample = model.sample
    machine = model.machine(index)
    in_plane = model.kernel.code == LINEAR and sample.features == 2
    if not (in_plane or machine.squared_norm):
        return nothing_to_show("Here w = 0, so there is nothing to look along.")
    places = sample.X if in_plane else _shadow(model, machine)
    window = Bounds.around(places)
    is_own = signs(sample.y, sample.outputs)[:, index] > 0
    inks: tuple[Ink, Ink] = (1, 0) if sample.outputs == 2 else (index, "muted")
    alphas = np.abs(machine.coefficients)
    total = float(alphas.sum() / 2)
    weights = alphas / (total or 1)
    # While no α has reached C, the cap holds nothing back.
    caps = np.minimum(model.prices / total, 1) if (alphas >= model.prices).any() else np.ones(len(sample))
    marks = [*_hull_marks(places[is_own], caps[is_own], inks[0]), *_hull_marks(places[~is_own], caps[~is_own], inks[1])]
    caption = "Every α is zero, so no point of either hull is chosen yet."
    if total:
        ends = np.array([weights[side] @ places[side] for side in (is_own, ~is_own)])
        w = total * (ends[0] - ends[1])
        marks += _margin_marks(w, machine.intercept, window)
        marks += _pair_marks(ends, places[alphas > 0], np.where(is_own, 0, 1)[alphas > 0])
        updates = model.machines[index]
        is_optimal = updates.log[min(model.step, updates.count), VIOLATION] < model.tolerance
        distance = float(np.hypot(*w)) / total
        width = 2 / (total * distance) if distance > 1e-12 * window.size[0] else np.inf
        caption = _caption(distance, width, caps, is_optimal)
    across, up = (each + scaling_note(sample.scaler.name) for each in (*sample.feature_names, "")[:2])
    if not in_plane:
        across, up = "along w", "across w"
        caption += " This is a shadow of the feature space, which keeps that distance."
    numbers = {"object": sample.rows + 1, across: places[:, 0], up: places[:, 1], "weight in u or v": weights}
    return Figure(
        labels_apart(marks, window, height),
        window,
        across,
        up,
        name + caption,
        ratio=1.0 if in_plane else None,
        spots=Spots("object", places, sample.rows),
        numbers=numbers,
    )


def _margin_marks(w: Floats, intercept: float, window: Bounds) -> list[Mark]:
    boundary, *edges = (straight_line(intercept - level, w, window.zoomed(2)) for level in (0, -1, 1))
    return [Line(boundary, "ink", 0.8), *(Line(edge, "muted", dashed=True) for edge in edges)]


def _pair_marks(ends: Floats, support: Floats, sides: Ints) -> list[Mark]:
    """Join u to v, and each to the support vectors that it averages, if those are few."""
    spokes = [Line(segments(support, ends[sides]), "ink", 0.3), Dots(support, "ink", size=11, filled=False)]
    is_u_left = ends[0, 0] < ends[1, 0]
    return [
        *(spokes if len(support) <= _MOST_SPOKES else []),
        Line(ends, "accent", width=3),
        Dots(ends, "ink", size=8),
        Text(ends[:1], "ink", text="u", anchor="left" if is_u_left else "right", boxed=True),
        Text(ends[1:], "ink", text="v", anchor="right" if is_u_left else "left", boxed=True),
    ]

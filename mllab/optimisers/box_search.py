"""A local search for an informative box moves one face at a time to its best place.

A box has the shape (2, features): its lower faces, and then its upper ones. It asks that low < x ≤ high on each
feature, and it covers an object that fails no more than `misses` of these conditions. An open face is infinite.
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.informativeness import informativeness
from mllab.optimisers.tree_grower import cut_between

LOWER, UPPER = range(2)
# Too little support is worse than any merit, and the less the worse.
_PRICE_OF_LACKING_SUPPORT = 1e30


class BoxProblem(NamedTuple):
    """This is all that the search for one box reads, and two arrays that it works in."""

    columns: Floats
    """The shape is (features, objects)."""
    order: Ints
    """Each row lists the objects by their value of one feature."""
    own: Bools
    """These objects are of the box's class."""
    weights: Floats
    P: float
    N: float
    criterion: int
    most_terms: int
    support: int
    misses: int
    failed: Ints
    """Each object fails so many conditions beyond those allowed. The box covers it if this is not above 0."""
    slab: Ints
    """The objects that the moving face decides are listed here, from the opposite face outwards."""


class Cover(NamedTuple):
    """A box covers the weight p of its class and n of the others, and the criterion gives that this merit."""

    merit: float
    p: float
    n: float


def improve_box(box: Floats, problem: BoxProblem) -> Cover:
    """Move each face of the box in turn to its best place, until no face gains."""
    cover = Cover(-np.inf, 0.0, 0.0)
    face = idle = 0
    while idle < box.size:
        feature, side = divmod(face, 2)
        before = cover.merit
        if other_terms(box, feature) < problem.most_terms:
            cover = move_face(box, side, feature, cover, problem)
        idle = 1 if is_gain(cover.merit, before) else idle + 1
        face = (face + 1) % box.size
    return cover


def is_gain(merit: float, before: float) -> bool:
    """Tell a real gain from one that is only rounding."""
    return merit > before + 1e-9 * abs(merit)


def other_terms(box: Floats, feature: int) -> int:
    """Count the features besides this one that the box bounds."""
    terms = 0
    for other in range(box.shape[1]):
        terms += other != feature and (box[LOWER, other] > -np.inf or box[UPPER, other] < np.inf)
    return terms


def move_face(box: Floats, side: int, feature: int, cover: Cover, problem: BoxProblem) -> Cover:
    """Lift one face, try it at every place, and put it down at the best."""
    _count_failures_at_face(box, side, feature, -1, problem)
    cover = _best_place(box, side, feature, cover, problem)
    _count_failures_at_face(box, side, feature, +1, problem)
    return cover


def _best_place(box: Floats, side: int, feature: int, cover: Cover, problem: BoxProblem) -> Cover:
    """Sweep a lifted face outwards, so that it takes in one object after another."""
    column = problem.columns[feature]
    size, p, n, covered = _list_slab(box, side, feature, problem)
    # The face stays unless another place is as good, up to rounding.
    best = Cover(cover.merit - 1e-12 * abs(cover.merit), cover.p, cover.n)
    best_place = -1
    for place in range(size):
        i = problem.slab[place]
        own = problem.own[i]
        p += problem.weights[i] * own
        n += problem.weights[i] * (not own)
        covered += own
        can_cut = place == size - 1 or column[problem.slab[place + 1]] != column[i]
        if covered and can_cut:
            if covered < problem.support:
                merit = -_PRICE_OF_LACKING_SUPPORT * (problem.support - covered)
            else:
                merit = informativeness(problem.criterion, p, n, problem.P, problem.N)
            if merit >= best.merit:
                best = Cover(merit, p, n)
                best_place = place
    if best_place >= 0:
        box[side, feature] = _bound_after(best_place, problem.slab[:size], column, side)
    return best


def _bound_after(place: int, slab: Ints, column: Floats, side: int) -> float:
    """A face stands between the last object inside it and the next. With no next object, it is open."""
    if place == len(slab) - 1:
        return np.inf if side == UPPER else -np.inf
    inside = column[slab[place]]
    outside = column[slab[place + 1]]
    return cut_between(min(inside, outside), max(inside, outside))


def _list_slab(box: Floats, side: int, feature: int, problem: BoxProblem) -> tuple[int, float, float, int]:
    """List the objects that a lifted face decides. Give their number, and the p, n and support that need no face."""
    column = problem.columns[feature]
    order = problem.order[feature]
    opposite = box[1 - side, feature]
    count = len(column)
    size = covered = 0
    p = n = 0.0
    for place in range(count):
        i = order[place if side == UPPER else count - 1 - place]
        # A syndrome covers some objects wherever this face stands.
        if problem.misses and problem.failed[i] < _is_beyond(column[i], opposite, 1 - side):
            own = problem.own[i]
            p += problem.weights[i] * own
            n += problem.weights[i] * (not own)
            covered += own
        else:
            # The next object overwrites this one unless it counts, which is faster than a branch.
            problem.slab[size] = i
            size += problem.failed[i] == 0
    return size, p, n, covered


def _is_beyond(value: float, bound: float, side: int) -> bool:
    return value > bound if side == UPPER else value <= bound


def _count_failures_at_face(box: Floats, side: int, feature: int, change: int, problem: BoxProblem) -> None:
    """Add a face's failures to the objects' counts, or with a change of −1 take them away."""
    column = problem.columns[feature]
    failed = problem.failed
    bound = box[side, feature]
    if np.isfinite(bound):
        for i in range(len(column)):
            failed[i] += change * _is_beyond(column[i], bound, side)


def _class_totals(own: Bools, weights: Floats) -> tuple[float, float, int]:
    """Give P, N and the number of the class's objects that still have a weight."""
    P = N = 0.0
    members = 0
    for i in range(len(own)):
        P += weights[i] * own[i]
        N += weights[i] * (not own[i])
        members += own[i] and weights[i] > 0
    return P, N, members


@compiled("f8[:, ::1](f8[:, ::1], i8[:, ::1], i8[::1], f8[::1], UniTuple(i8, 3), i8[::1], f8[:, :, ::1], i8[::1])")
def improve_boxes(
    columns: Floats,
    order: Ints,
    y: Ints,
    weights: Floats,
    settings: tuple[int, int, int],
    labels: Ints,
    boxes: Floats,
    misses: Ints,
) -> Floats:
    """Improve each box in place, and give rows (merit, p, n). A box with too little support has a merit of −∞."""
    criterion, most_terms, support = settings
    covers = np.empty((len(boxes), 3))
    failed = np.empty(len(y), dtype=np.int64)
    slab = np.empty(len(y), dtype=np.int64)
    own = np.empty(len(y), dtype=np.bool_)
    for b in range(len(boxes)):
        for i in range(len(y)):
            own[i] = y[i] == labels[b]
            # An object that is set aside always fails.
            failed[i] = 1 if weights[i] == 0 else -misses[b]
        P, N, members = _class_totals(own, weights)
        problem = BoxProblem(
            columns, order, own, weights, P, N, criterion, most_terms, min(support, members), misses[b], failed, slab
        )
        for face in range(boxes[b].size):
            feature, side = divmod(face, 2)
            _count_failures_at_face(boxes[b], side, feature, +1, problem)
        cover = improve_box(boxes[b], problem)
        covers[b, 0] = cover.merit if cover.merit > -_PRICE_OF_LACKING_SUPPORT else -np.inf
        covers[b, 1] = cover.p
        covers[b, 2] = cover.n
    return covers

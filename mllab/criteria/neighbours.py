"""Finding the nearest objects: by a k-d tree, or for the many places of a map by ruling objects out for whole boxes.

The places are halved again and again, and each box of them keeps only the objects that may be among the k nearest
somewhere within it. Both ways give the same neighbours, since the tree settles every tie.
"""

from functools import cached_property
from typing import Any

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.compiled import compiled

_FEWEST_PLACES = 200
_MOST_NEIGHBOURS = 50
_PLACES_IN_A_BOX = 32
_MOST_CANDIDATES = 500
_SECONDS_SAVED_ON_A_PLACE = 3e-7
_SLOT = 2**20 - 1
_LAST = 2**63 - 1
_ROUNDING = 1e-9


class NeighbourIndex:
    def __init__(self, objects: Floats) -> None:
        self._objects = objects

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._objects)

    def query(self, X: Floats, k: int, p: float = 2.0) -> tuple[Floats, Ints]:
        """Give the distances to the k nearest objects, and their numbers. Both are (places, k), nearest first."""
        count, features = self._objects.shape
        suits_boxes = features == 2 and p == 2 and k <= min(count, _MOST_NEIGHBOURS) and len(X) >= count / 2
        has_many_places = len(X) >= _FEWEST_PLACES
        if not (suits_boxes and has_many_places and _by_boxes.is_worth_loading(len(X) * _SECONDS_SAVED_ON_A_PLACE)):
            return self._by_tree(X, k, p)
        squares, numbers, is_unsettled = _by_boxes(_numbered(X), _numbered(self._objects), k)
        # The places stay adjacent in memory, which makes sums over the neighbours fast.
        distances = np.sqrt(squares, out=squares).T
        nearest = numbers.T
        if is_unsettled.any():
            distances[is_unsettled], nearest[is_unsettled] = self._by_tree(X[is_unsettled], k, p)
        return distances, nearest

    def _by_tree(self, X: Floats, k: int, p: float) -> tuple[Floats, Ints]:
        distances, nearest = self._tree.query(X, k, p=p)
        return distances.reshape(len(X), k), nearest.reshape(len(X), k)


def _numbered(points: Floats) -> Floats:
    """Make a table of the points that may be reordered. Its rows hold x, y and each point's number."""
    table = np.empty((3, len(points)))
    table[:2] = points.T
    table[2] = np.arange(len(points))
    return table


@compiled("Tuple((f8[:, ::1], i8[:, ::1], b1[::1]))(f8[:, ::1], f8[:, ::1], i8)")
def _by_boxes(places: Floats, objects: Floats, k: int) -> tuple[Floats, Ints, Bools]:
    """Give the squared distances and the neighbours, as (k, places), and the places that are left to the tree.

    Those have two neighbours that are about equally far, or too many candidates, as among copies of an object.
    A box has a run of the places, and its candidates are the first so many of the objects.
    """
    distances = np.zeros((k, places.shape[1]))
    nearest = np.empty((k, places.shape[1]), dtype=np.int64)
    is_unsettled = np.zeros(places.shape[1], dtype=np.bool_)
    squares = np.empty(objects.shape[1])
    # One neighbour more shows a tie for the last place.
    ranks = np.zeros((k + 1, _PLACES_IN_A_BOX), dtype=np.int64)
    entering = np.zeros(_PLACES_IN_A_BOX)
    boxes = [(0, places.shape[1], objects.shape[1])]
    while boxes:
        first, stop, candidates = boxes.pop()
        x, half_width = _middle_and_reach(places, 0, first, stop)
        y, half_height = _middle_and_reach(places, 1, first, stop)
        _bring_nearest_forward(objects, candidates, x, y, k, squares)
        candidates = _rule_out(objects, candidates, half_width, half_height, k, squares)
        if stop - first > _PLACES_IN_A_BOX and candidates > k + 1:
            is_tall = half_height > half_width
            middle = _part(places, int(is_tall), y if is_tall else x, first, stop)
            if first < middle < stop:
                boxes.append((middle, stop, candidates))
                boxes.append((first, middle, candidates))
                continue
        if candidates > _MOST_CANDIDATES:
            for place in range(first, stop):
                is_unsettled[int(places[2, place])] = True
            continue
        for start in range(first, stop, _PLACES_IN_A_BOX):
            end = min(start + _PLACES_IN_A_BOX, stop)
            _rank(places[0, start:end], places[1, start:end], objects, candidates, ranks, entering)
            for place in range(start, end):
                i = np.uint64(places[2, place])
                for j in range(k):
                    key = ranks[j, np.uint64(place - start)]
                    c = np.uint64(key & _SLOT)
                    distances[j, i] = (objects[0, c] - places[0, place]) ** 2 + (objects[1, c] - places[1, place]) ** 2
                    nearest[j, i] = int(objects[2, c])
                    is_unsettled[i] |= ranks[j + 1, np.uint64(place - start)] - key <= 2 * _SLOT
    return distances, nearest, is_unsettled


def _rank(xs: Floats, ys: Floats, objects: Floats, candidates: int, ranks: Ints, entering: Floats) -> None:
    """Sort the candidates by insertion, for all these places at once, and keep the least keys.

    A key is the squared distance, whose bits sort as a whole number, with the candidate's slot in its last bits.
    """
    keys = entering.view(np.int64)
    for j in range(len(ranks)):
        for place in range(len(xs)):
            ranks[j, place] = _LAST
    for c in range(candidates):
        x = objects[0, c]
        y = objects[1, c]
        for place in range(len(xs)):
            entering[place] = (xs[place] - x) ** 2 + (ys[place] - y) ** 2
        for place in range(len(xs)):
            keys[place] = keys[place] & ~_SLOT | c
        for j in range(min(c + 1, len(ranks))):
            for place in range(_PLACES_IN_A_BOX):
                # The lesser key stays, and the greater goes on. The shift gives all ones where the difference is < 0.
                difference = keys[place] - ranks[j, place]
                exchange = difference & (difference >> 63)
                ranks[j, place] += exchange
                keys[place] -= exchange


def _middle_and_reach(points: Floats, axis: int, first: int, stop: int) -> tuple[float, float]:
    low = high = points[axis, np.uint64(first)]
    for i in range(first, stop):
        low = min(low, points[axis, np.uint64(i)])
        high = max(high, points[axis, np.uint64(i)])
    middle = (low + high) / 2
    return middle, max(middle - low, high - middle)


def _bring_nearest_forward(objects: Floats, candidates: int, x: float, y: float, k: int, squares: Floats) -> None:
    """Put the k nearest candidates first, in order."""
    for j in range(candidates):
        squares[j] = (objects[0, j] - x) ** 2 + (objects[1, j] - y) ** 2
    for j in range(1, candidates):
        here = j
        before = min(j, k) - 1
        while before >= 0 and squares[np.uint64(here)] < squares[np.uint64(before)]:
            _swap(objects, here, before)
            squares[here], squares[before] = squares[before], squares[here]
            here = before
            before -= 1


def _rule_out(objects: Floats, candidates: int, half_width: float, half_height: float, k: int, squares: Floats) -> int:
    """Move back the candidates that are farther than the first k throughout the box, and count the rest.

    A step s from the box's middle changes ‖x − c‖² − ‖x − n‖² by 2⟨s, n − c⟩.
    """
    x, width = _middle_and_reach(objects, 0, 0, k)
    y, height = _middle_and_reach(objects, 1, 0, k)
    kept = k
    for j in range(k, candidates):
        change = half_width * (abs(objects[0, j] - x) + width) + half_height * (abs(objects[1, j] - y) + height)
        _swap(objects, kept, j)
        kept += not squares[j] > (squares[k - 1] + 2 * change) * (1 + _ROUNDING)
    return kept


def _part(places: Floats, axis: int, cut: float, first: int, stop: int) -> int:
    """Move the places below the cut forward, and tell where the others begin."""
    middle = first
    for i in range(first, stop):
        is_below = places[axis, np.uint64(i)] < cut
        _swap(places, middle, i)
        middle += is_below
    return middle


def _swap(table: Floats, i: int, j: int) -> None:
    # Unsigned indices spare the checks for negative ones.
    one, other = np.uint64(i), np.uint64(j)
    for row in range(3):
        table[row, one], table[row, other] = table[row, other], table[row, one]

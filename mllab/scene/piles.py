"""Objects that lie at exactly one spot. Drawn one over another, they would hide their number and their classes.

A pile stays where its objects are, and grows with their count. Of one class it keeps that class's symbol, and of
several it is a pie.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.figures.marks import Dots

# A pie needs more room than a plain dot, if its slices are to be seen.
_LEAST_PIE = 1.25
_MOST_GROWTH = 6.0
_WIDEST = 30.0
# Any wider, and the outermost piles would not fit in the margin round the data.
_SHARE_OF_A_PLOT = 0.13
_LARGE_ODD_NUMBER = np.uint64(0x9E3779B97F4A7C15)


def _keys(points: Floats) -> Array:
    """Give each place one whole number, since those sort many times faster than pairs."""
    # Adding zero turns −0 into 0.
    x, y = ((column + 0.0).view(np.uint64) for column in points.T)
    # Round values differ only in their high bits. Once those of x are scrambled, no y makes up for them.
    for _ in range(2):
        x ^= x >> np.uint64(32)
        x *= _LARGE_ODD_NUMBER
    return np.asarray(x + y)


@dataclass(frozen=True, eq=False)
class Piles:
    groups: Sequence[Dots]
    """These dots were searched. They are in the order of a pie's slices."""
    alone: Sequence[Dots]
    """These are the same groups in their first order, without the dots that lie in piles."""
    places: Floats
    counts: Ints
    """The counts have the shape (groups, piles)."""
    dot_sizes: Floats
    """Each pile has the size of its largest dot here."""
    shades: Floats
    """Where the dots show values, a pile's shade is their mean place on the colour scale."""

    @staticmethod
    def among(groups: Sequence[Dots], most_spots: int) -> "Piles | None":
        """Find the piles. Return None if no two dots coincide, or if they lie at more than `most_spots` spots."""
        if not groups:
            return None
        all_keys = _keys(np.concatenate([dots.points for dots in groups]))
        ranked = np.sort(all_keys)
        repeats = ranked[1:] == ranked[:-1]
        if not repeats.any() or len(ranked) - np.count_nonzero(repeats) > most_spots:
            return None
        keys = np.split(all_keys, np.cumsum([len(dots.points) for dots in groups[:-1]], dtype=np.int64))
        first_repeats = repeats & ~np.append(False, repeats[:-1])
        piled_keys = ranked[1:][first_repeats]

        places = np.empty((len(piled_keys), 2))
        counts = np.zeros((len(groups), len(piled_keys)), dtype=np.int64)
        dot_sizes = np.zeros(len(piled_keys))
        shade_sums = np.zeros(len(piled_keys))
        alone = []
        for row, (dots, own_keys) in enumerate(zip(groups, keys, strict=True)):
            nearest = np.searchsorted(piled_keys[:-1], own_keys)
            is_piled = piled_keys[nearest] == own_keys
            members = np.flatnonzero(is_piled)
            piles = nearest[is_piled]
            counts[row] = np.bincount(piles, minlength=len(places))
            present = counts[row] > 0
            one_member = np.zeros(len(places), dtype=np.int64)
            one_member[piles] = members
            places[present] = dots.points[one_member[present]]
            np.maximum.at(dot_sizes, piles, np.broadcast_to(dots.size, len(own_keys))[members])
            if dots.shades is not None:
                shade_sums += np.bincount(piles, dots.shades[members], len(places))
            alone.append(_some_of(dots, np.flatnonzero(~is_piled)))
        order = sorted(range(len(groups)), key=lambda row: _slice_order(groups[row]))
        shades = shade_sums / counts.sum(axis=0)
        return Piles([groups[row] for row in order], alone, places, counts[order], dot_sizes, shades)

    @cached_property
    def totals(self) -> Ints:
        return np.asarray(self.counts.sum(axis=0))

    @cached_property
    def mixed(self) -> Bools:
        """Mark the piles that have more than one class."""
        inks = np.array([str(dots.ink) for dots in self.groups])
        classes_present = [self.counts[inks == ink].any(axis=0) for ink in np.unique(inks)]
        return np.asarray(np.sum(classes_present, axis=0) > 1)

    @cached_property
    def shares(self) -> Floats:
        """Return how much of each pile every group paints. A pile of one class takes the look of its first group."""
        first_present = np.arange(len(self.groups))[:, None] == (self.counts > 0).argmax(axis=0)
        return np.where(self.mixed, self.counts / self.totals, first_present)

    def diameters(self, pixels_a_unit: Floats, plot_size: float) -> Floats:
        """Areas are in proportion to the counts. Where there is no room for that, they grow more slowly."""
        gaps = [np.diff(np.unique(column)) for column in (self.places * pixels_a_unit).T]
        usual_gaps = [0.8 * float(np.median(each)) for each in gaps if each.size]
        room = min([_WIDEST, _SHARE_OF_A_PLOT * plot_size, *usual_gaps])
        growth = np.clip(room / np.median(self.dot_sizes), _LEAST_PIE, _MOST_GROWTH)
        exponent = min(0.5, np.log(growth) / np.log(self.totals.max()))
        return np.asarray(self.dot_sizes * np.maximum(self.totals**exponent, _LEAST_PIE))

    def marks(self, diameters: Floats) -> list[Dots]:
        mixed = self.mixed
        sweeps = self.counts.cumsum(axis=0) / self.totals
        marks = []
        # Every slice starts at twelve o'clock, so the last is drawn first and the others cover its beginning.
        for row, dots in reversed(list(enumerate(self.groups))):
            whole = ~mixed & (self.shares[row] > 0)
            shades = None if dots.shades is None else self.shades[whole]
            marks.append(replace(dots, points=self.places[whole], size=diameters[whole], shades=shades))
            sliced = mixed & (self.counts[row] > 0)
            slices = replace(dots, points=self.places[sliced], size=diameters[sliced], sweeps=sweeps[row, sliced])
            marks.append(replace(slices, shades=None if dots.shades is None else self.shades[sliced]))
        return marks

    def reaching_out(self, crosses: Dots, diameters: Floats) -> Dots:
        """Leave one cross at each spot, and make it large enough to show from under a pile."""
        keys, firsts = np.unique(_keys(crosses.points), return_index=True)
        own_keys = _keys(self.places)
        nearest = np.searchsorted(own_keys[:-1], keys)
        covered = np.where(own_keys[nearest] == keys, diameters[nearest], 0)
        return replace(crosses, points=crosses.points[firsts], size=np.maximum(crosses.size, covered))


def _slice_order(dots: Dots) -> tuple[str, bool]:
    """Order the slices by class, with its training objects before its test ones, which are hollow or square."""
    return str(dots.ink), not dots.filled or dots.shape == "square"


def _some_of(dots: Dots, chosen: Ints) -> Dots:
    size = dots.size[chosen] if isinstance(dots.size, np.ndarray) else dots.size
    shades = None if dots.shades is None else dots.shades[chosen]
    return replace(dots, points=dots.points[chosen], size=size, shades=shades)

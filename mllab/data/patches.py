"""Points told by how they differ from others, which is all that a step of undo needs to keep."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Ints
from mllab.data.points import Points, own_fields


@dataclass(frozen=True)
class _ArrayPatch:
    shared_rows: int
    """The patched array starts from so many of the other array's first rows."""
    places: Ints
    values: Array
    """These values go into the shared rows at the `places`, which are counted cell by cell."""
    further_rows: Array

    @staticmethod
    def of(wanted: Array, other: Array | None) -> "_ArrayPatch":
        nowhere = np.arange(0)
        nothing = wanted.take(nowhere)
        if other is wanted:
            return _ArrayPatch(len(wanted), nowhere, nothing, wanted[:0].copy())
        if other is not None and (other.dtype, other.shape[1:]) == (wanted.dtype, wanted.shape[1:]):
            rows = min(len(wanted), len(other))
            # Compared bit by bit, a gap equals a gap.
            bits = f"u{wanted.itemsize}"
            differ = wanted[:rows].view(bits) != other[:rows].view(bits)
            # A place and its value take the room of two cells.
            if 2 * np.count_nonzero(differ) < differ.size:
                places = np.flatnonzero(differ)
                return _ArrayPatch(rows, places, wanted.flat[places], wanted[rows:].copy())
        return _ArrayPatch(0, nowhere, nothing, wanted)

    @property
    def held(self) -> list[Array]:
        return [self.places, self.values, self.further_rows]

    def applied(self, other: Array | None) -> Array:
        if other is None or not self.shared_rows:
            return self.further_rows
        if self.shared_rows == len(other) and not len(self.places) and not len(self.further_rows):
            return other
        wanted = np.concatenate([other[: self.shared_rows], self.further_rows])
        wanted.flat[self.places] = self.values
        return wanted


@dataclass(frozen=True)
class Patch:
    arrays: Mapping[str, _ArrayPatch]
    spare: Mapping[str, _ArrayPatch]
    rest: Mapping[str, Any]

    @staticmethod
    def of(wanted: Points, other: Points) -> "Patch":
        rest = own_fields(wanted)
        del rest["spare"]
        arrays = {name: _ArrayPatch.of(getattr(wanted, name), getattr(other, name)) for name in ("X", "y", "tickets")}
        spare = {name: _ArrayPatch.of(column, other.spare.get(name)) for name, column in wanted.spare.items()}
        return Patch(arrays, spare, {name: value for name, value in rest.items() if name not in arrays})

    @property
    def held(self) -> list[Array]:
        """List the arrays that the patch keeps in memory."""
        return [array for patch in (*self.arrays.values(), *self.spare.values()) for array in patch.held]

    def applied(self, other: Points) -> Points:
        arrays: dict[str, Any] = {name: patch.applied(getattr(other, name)) for name, patch in self.arrays.items()}
        spare = {name: patch.applied(other.spare.get(name)) for name, patch in self.spare.items()}
        return Points(**arrays, spare=spare, **self.rest)


def arrays_of(points: Points) -> list[Array]:
    return [points.X, points.y, points.tickets, *points.spare.values()]

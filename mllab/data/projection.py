"""Which plane of the features' space the canvas shows."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.recodings import Components

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Projection:
    """The canvas looks along two features, or along the `directions` if there are any.

    The directions stay as they are while points are edited.
    """

    axes: tuple[int, int] = (0, 1)
    directions: tuple[Numbers, ...] = ()
    origin: Numbers = ()
    unit: Numbers = ()
    shares: Numbers = ()

    def along(self, components: Components) -> "Projection":
        return Projection(
            axes=self.axes,
            directions=tuple(map(tuple, components.directions.tolist())),
            origin=tuple(components.scaler.origin.tolist()),
            unit=tuple(components.scaler.unit.tolist()),
            shares=tuple(components.shares.tolist()),
        )

    def places(self, X: Floats) -> Floats:
        if self.directions:
            return np.asarray(np.nan_to_num((X - self.origin) / self.unit) @ np.array(self.directions).T)
        return X[:, :2] if self.axes == (0, 1) else X[:, self.axes]

    def placed(self, X: Floats, places: Floats) -> Floats:
        """Move the objects X within the plane to these places."""
        if self.directions:
            return np.asarray(X + (places - self.places(X)) @ np.array(self.directions) * self.unit)
        moved = X.copy()
        moved[:, self.axes[: X.shape[1]]] = places[:, : X.shape[1]]
        return moved

    def names(self, features: tuple[str, ...]) -> tuple[str, ...]:
        if self.directions:
            return tuple(f"PC {j + 1}, {share:.0%} of the variance" for j, share in enumerate(self.shares))
        return tuple(features[j] for j in self.axes[: len(features)])

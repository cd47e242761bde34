"""Useless features added to any data, to show the curse of dimensionality."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import Settings, whole

MOST_EXTRAS = 100
_COPY_NOISE = 0.3


@dataclass(frozen=True, kw_only=True)
class Extras(Settings):
    noise_features: int = whole(
        "Noise features", 0, (0, MOST_EXTRAS), "Gaussian noise, as widely spread as the real features.", rare=True
    )
    copies: int = whole(
        "Correlated copies", 0, (0, MOST_EXTRAS), "The real features again, each with a little noise.", rare=True
    )

    @property
    def count(self) -> int:
        return self.noise_features + self.copies

    def names(self, real: tuple[str, ...]) -> tuple[str, ...]:
        noise = (f"noise {j + 1}" for j in range(self.noise_features))
        return (*real, *noise, *(f"copy {j + 1} of {real[j % len(real)]}" for j in range(self.copies)))

    def appended(self, X: Floats, spreads: Floats, seed: int | None) -> Floats:
        """Append the extra features to X. With no seed, they take their expected values."""
        if not self.count:
            return X
        originals = np.arange(self.copies) % X.shape[1]
        noise = np.zeros((len(X), self.count))
        # A stream for each column keeps it the same whatever the number of columns or rows.
        streams = [*range(self.noise_features), *range(MOST_EXTRAS, MOST_EXTRAS + self.copies)]
        if seed is not None:
            for column, stream in enumerate(streams):
                noise[:, column] = np.random.default_rng([seed, stream]).normal(size=len(X))
        pure = noise[:, : self.noise_features]
        blur = noise[:, self.noise_features :]
        noise_features = pure * (spreads.mean() or 1)
        copies = X[:, originals] + blur * _COPY_NOISE * spreads[originals]
        return np.hstack([X, noise_features, copies])

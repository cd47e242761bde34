"""The training sample, as a method sees it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.words import number
from mllab.data.rebalancing import AS_THEY_ARE, COPY, WEIGHTS, balanced_weights
from mllab.data.recodings import Fill, Recoding
from mllab.data.scaling import Scaler
from mllab.data.split import stratified_tickets
from mllab.figures.marks import xy


@dataclass(frozen=True, eq=False)
class Sample:
    X: Floats
    """These are the prepared features, in the shape (objects, features)."""
    y: Array
    """The answers are class numbers from 0, or values in regression, or NaN in a task without answers."""
    classes: tuple[str, ...]
    """These are the classes' names. Each occurs, unless the method `takes_one_class`. Other tasks have none."""
    feature_names: tuple[str, ...]
    scaler: Scaler
    """The scaler leads back to the user's units, for sentences."""
    rows: Ints
    """Each object has this number among all the user's points."""
    unlabelled: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """These further objects have no known answers."""
    supervised: bool = True
    recodings: tuple[Recoding, ...] = ()
    """These changes were made to the user's features before the scaler."""
    rebalancing: str = AS_THEY_ARE
    """The classes were given an equal say in this way. After copying, some `rows` are repeated."""
    thinned_out: Ints = field(default_factory=lambda: np.arange(0))
    """These rows were left out to make the classes equal."""

    def __len__(self) -> int:
        return len(self.X)

    def prepare(self, X: Floats) -> Floats:
        """Turn the user's features into the model's."""
        for recoding in self.recodings:
            X = recoding(X)
        return self.scaler.apply(X)

    @property
    def only_scaled(self) -> bool:
        """Tell whether each feature is one of the user's, perhaps in other units."""
        return all(isinstance(recoding, Fill) for recoding in self.recodings)

    @property
    def features(self) -> int:
        return int(self.X.shape[1])

    @property
    def outputs(self) -> int:
        """A model gives so many scores for one object."""
        return len(self.classes) or 1

    @cached_property
    def targets(self) -> Floats:
        """Return the answers in the shape (objects, outputs): a 1 in the column of the class, or else the value."""
        return np.eye(self.outputs).take(self.y, axis=0) if self.classes else np.array(self.y[:, None])

    @cached_property
    def prior(self) -> Floats:
        """Return the scores of a model that ignores the features: the class shares, or the mean value."""
        return np.bincount(self.y, minlength=self.outputs) / len(self) if self.classes else np.array([self.y.mean()])

    @cached_property
    def class_weights(self) -> Floats | None:
        """Return the weight of each class, or None if the classes are not weighted."""
        return balanced_weights(self.y, self.outputs) if self.rebalancing == WEIGHTS else None

    @cached_property
    def weights(self) -> Floats:
        """Return the weight of each object, which is its class's, or else 1."""
        return np.ones(len(self)) if self.class_weights is None else self.class_weights[self.y]

    @cached_property
    def originals(self) -> tuple[Ints, Ints]:
        """List the objects that are no copies, and give each object its original's place in that list."""
        if self.rebalancing != COPY:
            return np.arange(len(self)), np.arange(len(self))
        _, originals, copy_of = np.unique(self.rows, return_index=True, return_inverse=True)
        return originals, copy_of

    @property
    def constant_error(self) -> float:
        """Return the error of a model that ignores the features."""
        return float(1 - self.prior.max() if self.classes else self.y.var())

    @property
    def is_curve(self) -> bool:
        """Tell whether the canvas shows y against one feature."""
        return self.supervised and self.features == 1 and not self.classes

    @cached_property
    def places(self) -> Floats:
        """Find where the objects lie on the canvas."""
        return xy(self.X[:, 0], self.y) if self.is_curve else self.X

    def set_aside(self, share: float, rng: np.random.Generator) -> Bools:
        """Mark a random share of the objects, spread evenly over the classes or the range of values."""
        if self.classes:
            # Copies stay with their original, or the objects set aside would have been trained on.
            originals, copy_of = self.originals
            return (stratified_tickets(self.y[originals], int(rng.integers(2**62))) < share)[copy_of]
        ranks = self.y.argsort(kind="stable").argsort()
        return np.asarray((rng.random() + share * ranks) % 1 < share)

    def name_of(self, index: int) -> str:
        return f"object {self.rows[index] + 1}"

    def in_users_units(self, feature: int, value: float) -> str:
        shown = value * self.scaler.unit[feature] + self.scaler.origin[feature]
        return number(shown, self._digits(feature, shown))

    def threshold_text(self, feature: int, threshold: float) -> str:
        """Write a threshold in the user's units, with a digit more where rounding would move objects across it."""
        if feature not in self._sorted_columns:
            self._sorted_columns[feature] = np.sort(np.append(self.X[:, feature], [-np.inf, np.inf]))
        values = self._sorted_columns[feature]
        place = values.searchsorted(threshold, side="right")
        unit = self.scaler.unit[feature]
        origin = self.scaler.origin[feature]
        shown = threshold * unit + origin
        # Undoing the scaling leaves a little dust on the objects' values.
        below, above = (values[place - 1 : place + 1] - 1e-9 * self._spreads[feature]) * unit + origin
        digits = self._digits(feature, shown)
        last_digit = 10.0 ** (np.floor(np.log10(abs(shown) or 1.0)) - digits)
        for text in number(shown, digits), number(shown, digits + 1), number(shown - last_digit, digits + 1):
            if below <= float(text.replace("−", "-")) < above:
                return text
        return number(shown, digits + 1)

    def _digits(self, feature: int, shown: float) -> int:
        """A large offset needs more digits to tell values apart."""
        spread = self._spreads[feature] * self.scaler.unit[feature]
        return 3 + (int(np.log10(max(abs(shown) / spread, 1))) if spread else 0)

    @cached_property
    def _sorted_columns(self) -> dict[int, Floats]:
        """Each feature is sorted when it is first wanted."""
        return {}

    @cached_property
    def _spreads(self) -> Floats:
        columns = np.asfortranarray(self.X)
        spreads: Floats = (np.fmax.reduce(columns) - np.fmin.reduce(columns)) / 4
        return spreads

    def require_moderate_scale(self) -> None:
        """Refuse features far from unit size, which some methods' step sizes and penalties presume."""
        spread = self._spreads.max()
        size = np.abs(self.X).max()
        if size > 1e6 or 0 < spread < max(1e-4, size * 1e-5):
            raise InputError(
                f"The features reach {number(size)} and vary by about {number(spread)}, which is too far "
                "from 1 for this method. Standardise the features."
            )

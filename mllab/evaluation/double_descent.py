"""Double descent: least squares on ever more random features (Belkin, Hsu, Ma and Mandal, 2019).

    ‖Φw − y‖² + τ‖w‖² → min,   w = V diag(s / (s² + τ)) Uᵀy   where Φ = U diag(s) Vᵀ

Φ holds p features of ℓ objects. From p = ℓ on, some w fits every object. Of all those, τ = 0 gives the shortest.
Near p = ℓ the least singular value s is nearly zero, so w is huge. More features raise it again.
"""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.data.sample import Sample
from mllab.evaluation.random_features import RandomFeatureModel, RandomFeatures
from mllab.model.trained import Trained

# These are numbers of features, as multiples of the threshold. They lie closest where the error changes fastest.
_MULTIPLES = (0.01, 0.02, 0.035, 0.06, 0.1, 0.16, 0.25, 0.4, 0.55, 0.7, 0.85, 1, 1.15, 1.4, 2, 3, 5, 9, 16)


def ridge_weights(Phi: Floats, targets: Floats, penalties: tuple[float, ...]) -> list[Floats]:
    """Return the least-squares weights for each penalty τ. With τ = 0 they are those of the minimum-norm fit."""
    U, s, Vt = np.linalg.svd(Phi, full_matrices=False)
    is_real = s > s[0] * np.finfo(float).eps * max(Phi.shape)
    U = U[:, is_real]
    V = Vt[is_real].T
    s = s[is_real, None]
    return [V @ (s / (s**2 + tau) * (U.T @ targets)) for tau in penalties]


def interpolation_threshold(sample: Sample) -> int:
    """Count the distinct objects. It takes as many features to fit any answers on them."""
    return len(np.unique(sample.X, axis=0))


def feature_counts(threshold: int) -> Ints:
    return np.unique(np.ceil(threshold * np.array(_MULTIPLES)).astype(np.int64))


def finer_and_fainter(sample: Sample, count: int, rng: np.random.Generator) -> RandomFeatures:
    """Draw waves of which the later are finer and fainter.

    Broad waves alone are so alike on a line or a plane that rounding would keep them from fitting every object.
    """
    j = np.arange(1.0, count + 1)
    fineness = 0.5 * j ** (1.5 / sample.features)
    return RandomFeatures.drawn(sample.X, fineness, 5 / (5 + j), rng)


@dataclass(frozen=True, eq=False)
class Fit:
    trained: Trained
    train_error: float
    test_error: float
    norm: float


def fits_on(
    features: RandomFeatures, sample: Sample, classes: Ints, test: tuple[Floats, Array], counts: Ints, tau: float
) -> list[list[Fit]]:
    """For each count of features, fit without a penalty and with the penalty τ. `test` is in the user's units.

    A class is coded as a 1 in its own column, and the largest score answers.
    """
    X_test, y_test = test
    y = classes[sample.y] if sample.classes else sample.y
    Phi = features(sample.X)
    Phi_test = features(sample.prepare(X_test))

    def fit(weights: Floats) -> Fit:
        p = len(weights)
        trained = Trained(RandomFeatureModel(sample, 0, features.first(p), weights), classes)

        def error(Phi: Floats, y: Array) -> float:
            answers = trained.answers_from(sample.prior + Phi[:, :p] @ weights)
            return float(trained.errors_of(answers, y).mean())

        return Fit(trained, error(Phi, y), error(Phi_test, y_test), float(np.linalg.norm(weights)))

    targets = sample.targets - sample.prior
    return [[fit(weights) for weights in ridge_weights(Phi[:, :p], targets, (0.0, tau))] for p in counts]


def peak_of(errors: Floats, counts: Ints, threshold: int, least_rise: float) -> int | None:
    """Find where the error peaks near the threshold, if it does.

    A peak is half again as high as the least error before it and as the last error, and `least_rise` above both.
    """
    near = np.flatnonzero((counts >= 0.7 * threshold) & (counts <= 2 * threshold))
    peak = int(near[errors[near].argmax()])
    foot = max(errors[: peak + 1].min(), errors[-1])
    return peak if errors[peak] > max(1.5 * foot, foot + least_rise) else None

"""mllab's methods as scikit-learn estimators. This is the one file that imports scikit-learn, an optional extra."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    DensityMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.base.tasks import CLASSIFY, CLUSTER, DENSITY, REDUCE, REGRESS, SUPERVISED
from mllab.data.generators import Recipe
from mllab.evaluation.clusters import silhouettes
from mllab.model.fitted import Fitted
from mllab.model.method import Method
from mllab.model.partition import Partition
from mllab.model.protocols import Probabilistic
from mllab.model.unsupervised import Unsupervised


class _Wrapped(BaseEstimator):  # type: ignore[misc]
    """Its parameters are the method's own, and `seed`. As in scikit-learn, they are checked by `fit`."""

    def __init__(self, method: Method, seed: int = 0, **settings: Any) -> None:
        self.method, self.seed = method, seed
        self._settings = (method.settings() if isinstance(method, Method) else {}) | settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"method": self.method, "seed": self.seed, **self._settings}

    def set_params(self, **params: Any) -> Self:
        method, self.seed = params.pop("method", self.method), params.pop("seed", self.seed)
        if isinstance(method, Method) and method is not self.method:
            self._settings = method.settings()
        for name in params.keys() - self._settings.keys():
            raise InputError(f"The method has no parameter {name!r}. It has {', '.join(self._settings)}.")
        self.method, self._settings = method, self._settings | params
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"as_estimator({self._method().summary()})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may load arrays read-only, and compiled loops do not take those.
        super().__setstate__(copy.deepcopy(state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.method.takes_gaps
        return tags

    def _method(self) -> Method:
        own = self.method
        return own.configured(task=own.task, start=own.start, changes=own.changes, **self._settings)

    def fit(self, X: Any, y: Any = None) -> Self:
        finite = not self.method.takes_gaps or "allow-nan"
        if self.method.task in SUPERVISED:
            X, y = validate_data(self, X, y, ensure_all_finite=finite)
        else:
            X, y = validate_data(self, X, ensure_all_finite=finite), None
        if self.method.task == CLASSIFY:
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
            if len(self.classes_) < 2:
                raise InputError("y has only one class. Add objects of another.")
        method = self._method()
        try:
            self.model_: Fitted = method.fit(X, y, seed=self.seed)
        except InputError as refusal:
            if len(X) > 1:
                raise
            raise InputError(f"X has only one sample. {refusal}") from refusal
        return self

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, ensure_all_finite=not self.method.takes_gaps or "allow-nan")

    def _scores(self, X: Any) -> Floats:
        features = self._checked(X)
        return self.model_.scores(features)


def _has_probabilities(estimator: _Wrapped) -> bool:
    """Meta-estimators ask before a fit, and then the first model of a small example tells."""
    if hasattr(estimator, "model_"):
        model = estimator.model_.model
    else:
        points = Recipe(generator="blobs").points()
        try:
            model = next(estimator._method().train(points.sample(points.labelled)[0], np.random.default_rng(0)))
        except InputError:
            return True
    return isinstance(model, Probabilistic) and model.has_probabilities


class Classifier(ClassifierMixin, _Wrapped):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        winners = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        features = self._checked(X)
        return self.model_.probabilities(features)


class Regressor(RegressorMixin, _Wrapped):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        return self._scores(X)[:, 0]


class _Unsupervised(_Wrapped):
    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean loss, so that larger is better."""
        features, model = self._checked(X), self.model_.model
        assert isinstance(model, Unsupervised)
        return -float(model.costs(np.asarray(features, dtype=np.float64)).mean())


class Clusterer(ClusterMixin, _Unsupervised):  # type: ignore[misc]
    def fit(self, X: Any, y: Any = None) -> Self:
        self.labels_ = super().fit(X).predict(X)
        return self

    def predict(self, X: Any) -> Array:
        features = self._checked(X)
        return self.model_.predict(features)

    def score(self, X: Any, y: Any = None) -> float:
        """A clustering with noise gives its mean silhouette less 1, since less noise is not better."""
        features = np.asarray(self._checked(X), dtype=np.float64)
        model = self.model_.model
        if not (isinstance(model, Partition) and model.finds_noise):
            return super().score(X)
        as_new_objects = np.full(len(features), -1)
        return float(silhouettes(model, features, as_new_objects).mean()) - 1


class DensityEstimator(DensityMixin, _Unsupervised):  # type: ignore[misc]
    # The mixin's own `score` returns nothing.
    score = _Unsupervised.score

    def score_samples(self, X: Any) -> Floats:
        return self._scores(X)[:, 0]


class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Unsupervised):  # type: ignore[misc]
    @property
    def _n_features_out(self) -> int:
        return int(self.model_.scores(self.model_.model.sample.X[:1]).shape[1])

    def transform(self, X: Any) -> Floats:
        return self._scores(X)


WRAPPERS = {CLASSIFY: Classifier, REGRESS: Regressor, CLUSTER: Clusterer, DENSITY: DensityEstimator, REDUCE: Reducer}

"""A classifier or regressor in scikit-learn's style, as a method of the lab."""

import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import Parameter, real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.external.method import RESERVED_NAMES, MethodSpec, kind_of
from mllab.external.model import ExternalModel, ProbableExternalModel
from mllab.model.method import Method
from mllab.model.model import Model

_NO_EFFECT = ("verbose", "n_jobs", "cache_size", "copy", "warm_start", "leaf_size", "random_state")


@dataclass(frozen=True, kw_only=True, eq=False)
class EstimatorSpec(MethodSpec):
    pickled: bytes
    """The pickle only ever passes from the user's script to the lab's own processes, and is never saved."""
    search_path: tuple[str, ...]
    names_columns: bool
    """This is true if the estimator holds a ColumnTransformer, which may pick a data frame's columns by name."""

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            # A drag would repeat each warning sixty times a second.
            with warnings.catch_warnings(action="ignore"):
                yield
        except Exception as error:
            raise InputError(f"{self.name} raised {type(error).__name__}: {error!s:.400}") from error

    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        sys.path += [folder for folder in self.search_path if folder not in sys.path]
        with self._blamed():
            estimator = pickle.loads(self.pickled)
            unseeded = (name for name, value in estimator.get_params().items() if value is None)
            seeds = {name: int(rng.integers(2**31)) for name in unseeded if name.endswith("random_state")}
            # It learns class numbers, so weights that name the user's labels must name those.
            weights = {
                name: {
                    data.classes.index(str(label)): weight
                    for label, weight in value.items()
                    if str(label) in data.classes
                }
                for name, value in estimator.get_params().items()
                if name.endswith("class_weight") and isinstance(value, dict)
            }
            configured = estimator.set_params(**settings, **seeds, **weights)
            configured.fit(self._input(data, data.X.copy()), data.y.copy())
        sentence = f"There are no steps: {self.origin} does the whole fit."
        scores = partial(self._scores, estimator, data)
        if data.classes and hasattr(estimator, "predict_proba"):
            yield ProbableExternalModel(data, 0, scores, sentence, chances=partial(self._chances, estimator, data))
        else:
            yield ExternalModel(data, 0, scores, sentence)

    def _chances(self, estimator: Any, data: Sample, features: Floats) -> Floats:
        with self._blamed():
            chances = np.asarray(estimator.predict_proba(self._input(data, features)), dtype=np.float64)
            return chances.reshape(len(features), len(data.classes))

    def _input(self, data: Sample, X: Floats) -> Any:
        return import_module("pandas").DataFrame(X, columns=data.feature_names) if self.names_columns else X

    def _scores(self, estimator: Any, data: Sample, features: Floats) -> Floats:
        with self._blamed():
            X = self._input(data, features)
            classes = len(data.classes)
            answers = np.asarray(estimator.predict(X))
            if not classes:
                return answers.astype(np.float64)
            soft = getattr(estimator, "decision_function", None) or getattr(estimator, "predict_proba", None)
            scores = np.array(soft(X) if soft else [], dtype=np.float64)
            scores = np.outer(scores, [-0.5, 0.5]) if scores.shape == (len(X),) else scores
            if scores.shape != (len(X), classes):
                return np.eye(classes)[answers.astype(np.int64)]
            # An estimator's scores may disagree with its answers, and the picture must show the answers.
            odd = np.flatnonzero(scores.argmax(axis=1) != answers)
            scores[odd, answers[odd]] = np.nextafter(scores[odd].max(axis=1), np.inf)
            return scores


def _control(name: str, value: object) -> Parameter | None:
    label = name.rpartition("__")[2]
    help = f"The estimator's {name}."
    if label.startswith(_NO_EFFECT) or name in RESERVED_NAMES or not name.isidentifier():
        return None
    if isinstance(value, bool):
        declared = switch(label, value, help)
    elif isinstance(value, int) and 0 < value < 10**8:
        declared = whole(label, value, (1, max(10 * value, 20)), help, log=True, most=10**9)
    elif isinstance(value, float) and 1e-30 < value < 1e30:
        declared = real(label, value, (value / 1000, value * 1000), help, log=True, limits=(0, 1e33))
    else:
        return None
    parameter: Parameter = declared.metadata["parameter"]
    return parameter


def method_of(estimator: Any) -> Method:
    """Make a method of a copy of the estimator, which the lab refits. Switches and positive numbers get controls."""
    import cloudpickle

    if isinstance(estimator, type):
        raise InputError(f"{estimator.__name__} is a class. Give an instance of it, such as {estimator.__name__}().")
    tags = estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None
    task = {"classifier": CLASSIFY, "regressor": REGRESS}.get(getattr(tags, "estimator_type", ""))
    if task is None:
        raise InputError(f"{type(estimator).__name__} is not a scikit-learn classifier or regressor.")
    controls = {name: each for name, value in estimator.get_params().items() if (each := _control(name, value))}
    text = " ".join(repr(estimator).split())
    # Those that the user has set come first, and only the first few are unfolded.
    ranked = sorted(controls, key=lambda name: f"{controls[name].label}=" not in text)
    try:
        pickled = cloudpickle.dumps(estimator)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"The estimator cannot be copied to the lab: {error}.") from error
    spec = EstimatorSpec(
        name=type(estimator).__name__,
        origin=type(estimator).__module__.partition(".")[0].replace("__main__", "your script"),
        tasks=(task,),
        idea=f"What {text:.120} finds.",
        parameters={name: replace(controls[name], rare=place > 3) for place, name in enumerate(ranked)},
        pickled=pickled,
        search_path=tuple(map(str, sys.path)),
        names_columns="pandas" in sys.modules and any(name.endswith("transformers") for name in estimator.get_params()),
    )
    return kind_of(spec)()

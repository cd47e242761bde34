"""mllab: a desktop laboratory for classical machine learning."""

from mllab.api import compare, feature_importance, partial_dependence, predict, run, sweep
from mllab.base.errors import InputError
from mllab.base.parameters import choice, real, switch, whole
from mllab.evaluation.scripted import generate
from mllab.external.choosing import as_method
from mllab.external.ecosystem import as_estimator, show
from mllab.external.student import load_method
from mllab.model.decision_map import decision_map
from mllab.schools.registry import method, methods
from mllab.tables.columns import load
from mllab.tables.frames import dataset

__all__ = [
    "InputError",
    "as_estimator",
    "as_method",
    "choice",
    "compare",
    "dataset",
    "decision_map",
    "feature_importance",
    "generate",
    "load",
    "load_method",
    "method",
    "methods",
    "partial_dependence",
    "predict",
    "real",
    "run",
    "show",
    "sweep",
    "switch",
    "whole",
]

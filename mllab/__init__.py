"""mllab: a desktop laboratory for classical machine learning."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# A name is loaded when it is first used, since the window, its workers and the commands all start here.
_HOMES = {
    "mllab.api": ("compare", "feature_importance", "partial_dependence", "predict", "run", "sweep"),
    "mllab.base.errors": ("InputError",),
    "mllab.base.parameters": ("choice", "real", "switch", "whole"),
    "mllab.evaluation.scripted": ("generate",),
    "mllab.external.choosing": ("as_method",),
    "mllab.external.ecosystem": ("as_estimator", "show"),
    "mllab.external.student": ("load_method",),
    "mllab.model.decision_map": ("decision_map",),
    "mllab.schools.registry": ("method", "methods"),
    "mllab.tables.columns": ("load",),
    "mllab.tables.frames": ("dataset",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(home), name)
                return globals()[name]
        raise AttributeError(f"module 'mllab' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})

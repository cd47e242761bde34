"""mllab: a desktop laboratory for classical machine learning."""

from mllab.contract.parameters import choice, real, switch, whole
from mllab.data.columns import load
from mllab.data.frames import dataset
from mllab.ecosystem import as_estimator, as_method, show
from mllab.errors import InputError
from mllab.guests.student import load_method
from mllab.registry import method, methods
from mllab.scene.decision_map import decision_map
from mllab.scripting import compare, generate, run, sweep

__all__ = [
    "InputError",
    "as_estimator",
    "as_method",
    "choice",
    "compare",
    "dataset",
    "decision_map",
    "generate",
    "load",
    "load_method",
    "method",
    "methods",
    "real",
    "run",
    "show",
    "sweep",
    "switch",
    "whole",
]

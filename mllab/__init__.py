"""mllab: a desktop laboratory for classical machine learning."""

from mllab.data.columns import load
from mllab.errors import InputError
from mllab.evaluation.selection import compare, sweep
from mllab.registry import method, methods
from mllab.scene.decision_map import decision_map

__all__ = ["InputError", "compare", "decision_map", "load", "method", "methods", "sweep"]

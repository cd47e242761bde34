"""The data and the method on which each task opens."""

import json

from mllab.base.locations import RESOURCES
from mllab.model.method import Method
from mllab.schools.registry import method

EXAMPLES = json.loads((RESOURCES / "examples.json").read_bytes())


def opening_method(task: str) -> Method:
    chosen = EXAMPLES[task]
    return method(chosen["method"], task=task, **chosen["settings"])

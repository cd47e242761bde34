"""A drag in a model's own figure that sets one of its method's parameters."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.figures.handle import Handle
from mllab.model.method import Method


@dataclass(frozen=True, eq=False)
class LevelHandle(Handle[Method]):
    """The place along an axis chooses the value: `values[j]` holds between `levels[j - 1]` and `levels[j]`."""

    method_id: str
    parameter: str
    levels: Floats
    values: Array
    axis: int = 1
    name: ClassVar[str] = "Parameter"

    def dragged(self, method: Method, place: Floats) -> Method:
        value = self.values[np.searchsorted(self.levels, place[self.axis], side="right")].item()
        return method.changed(self.parameter, value) if method.id == self.method_id else method

    def reset(self, method: Method) -> Method:
        if method.id != self.method_id:
            return method
        return method.changed(self.parameter, method.parameters()[self.parameter].default_for(method.task))

"""A model's scores for many objects, worked out piece by piece so that a picture need not wait for them."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Floats
from mllab.model.model import Model

_FIRST_PIECE = 512
_LARGE_PIECE = 4096
_PIECES = 32


class Scoring:
    def __init__(self, model: Model, X: Floats) -> None:
        self._model = model
        self._X = X
        self._pieces: list[Floats] = []
        self._done = 0

    def proceed(self, give_way: Callable[[], bool]) -> bool:
        """Score pieces until asked to give way, and tell whether all the objects are scored.

        The pieces never depend on the clock, so neither does their rounding.
        """
        while self._done < len(self._X):
            size = min(self._done + _FIRST_PIECE, max(_LARGE_PIECE, len(self._X) // _PIECES))
            self._pieces.append(self._model.scores(self._X[self._done : self._done + size]))
            self._done += size
            if self._done < len(self._X) and give_way():
                return False
        return True

    def finish(self) -> Floats:
        self.proceed(lambda: False)
        return np.concatenate(self._pieces)

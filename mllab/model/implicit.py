"""An implicit model can draw objects, but has no density to judge it by. Its draws are judged instead.

    energy score    S(x) = E‖x̂ − x‖ − ½·E‖x̂ − x̂′‖,    where x̂ and x̂′ are independent draws of the model

The first term wants the draws near x, and the second wants them spread out. The mean of S over true objects is half
the energy distance between the two distributions plus a constant, so only the true distribution makes it least.

The score is from Gneiting and Raftery (2007), and the distance from Székely (1985).
"""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.criteria.kernels import squared_distances
from mllab.model.unsupervised import Unsupervised


class Implicit(Unsupervised):
    """Its one score is a discriminator's answer D(x): the probability that an object at x is real and not drawn."""

    loss_name = "energy score"

    @abstractmethod
    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Draw `count` new objects, and return a list of one array."""

    @property
    @abstractmethod
    def representatives(self) -> Floats:
        """These fixed objects stand for the model's distribution in means over it."""

    def _mean_distances(self, X: Floats) -> Floats:
        own = self.representatives
        return in_blocks(lambda some: np.sqrt(squared_distances(some, own)).mean(axis=1), X, len(own))

    @cached_property
    def _spread(self) -> float:
        return float(self._mean_distances(self.representatives).mean())

    def costs(self, X: Floats) -> Floats:
        return self._mean_distances(X) - self._spread / 2

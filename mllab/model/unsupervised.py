"""Models that learn without answers."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.model.model import Model


class Unsupervised(Model):
    @abstractmethod
    def costs(self, X: Floats) -> Floats:
        """Return each object's loss, which `loss_name` names. Its mean is the model's error."""


class Clustering(Unsupervised):
    """A clustering's scores have the shape (objects, clusters), and the largest names the cluster."""

    @property
    @abstractmethod
    def clusters(self) -> int: ...

    @property
    def is_manhattan(self) -> bool:
        """A clustering that is made under the Manhattan metric is also judged by it."""
        return False

    @property
    def members(self) -> Ints:
        """Return each training object's cluster. A method that works in turns gives the one that it last assigned."""
        return np.asarray(self.scores(self.sample.X).argmax(axis=1))


class Density(Unsupervised):
    """A density has one score, which is larger for a more typical object."""

    has_density: ClassVar[bool] = True
    """If this is false, the model only tells typical from atypical: `log_density` raises an `InputError`, the score
    is positive inside the typical region, and the costs are no likelihoods."""

    @abstractmethod
    def log_density(self, X: Floats) -> Floats: ...

    def scores(self, X: Floats) -> Floats:
        return self.log_density(X)[:, None]

    def costs(self, X: Floats) -> Floats:
        return self.costs_of(self.scores(X))

    def costs_of(self, scores: Floats) -> Floats:
        return -scores[:, 0]


class Reduction(Unsupervised):
    """A reduction's scores are the code, of shape (objects, dimensions)."""

    @abstractmethod
    def decode(self, codes: Floats) -> Floats: ...

    def costs(self, X: Floats) -> Floats:
        errors: Floats = ((self.decode(self.scores(X)) - X) ** 2).sum(axis=1)
        return errors


class SingleGaussian(Density):
    """The model is one Gaussian, so its divergence from another has a closed form. All is in the model's units."""

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def covariance(self) -> Floats: ...

    @abstractmethod
    def divergence_from(self, mean: Floats, covariance: Floats) -> float:
        """Return KL(truth ‖ model) in nats, where the truth is the Gaussian given."""


class Flagging(Model):
    """The model tells atypical objects from typical ones."""

    @abstractmethod
    def atypical(self, X: Floats) -> Bools: ...


class Generative(Flagging):
    """The model describes the objects themselves, in any task, and so can invent new ones."""

    @abstractmethod
    def log_density(self, X: Floats) -> Floats:
        """Return ln p(x), over all classes or clusters together."""

    @abstractmethod
    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Draw `count` new objects in all, and return an array of them for each class or component."""

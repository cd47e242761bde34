"""Models that learn without answers."""

from abc import abstractmethod

from mllab.arrays import Floats
from mllab.contract.model import Model


class Unsupervised(Model):
    @abstractmethod
    def costs(self, X: Floats) -> Floats:
        """Each object's loss, which `loss_name` names. Its mean is the model's error."""


class Clustering(Unsupervised):
    """Its scores have shape (objects, clusters), and the largest names the cluster."""

    @property
    @abstractmethod
    def clusters(self) -> int: ...


class Density(Unsupervised):
    """Its one score is larger for a more typical object."""

    @abstractmethod
    def log_density(self, X: Floats) -> Floats: ...

    def scores(self, X: Floats) -> Floats:
        return self.log_density(X)[:, None]

    def costs(self, X: Floats) -> Floats:
        return -self.log_density(X)


class Reduction(Unsupervised):
    """Its scores are the code: shape (objects, dimensions)."""

    @abstractmethod
    def decode(self, codes: Floats) -> Floats: ...

    def costs(self, X: Floats) -> Floats:
        errors: Floats = ((self.decode(self.scores(X)) - X) ** 2).sum(axis=1)
        return errors

"""These bases say what a model's scores mean: its loss, and whether they give probabilities."""

from abc import abstractmethod

from mllab.base.arrays import Array, Floats
from mllab.base.scores import log_loss, softmax, threshold_losses
from mllab.base.tanh import tanh_in_place
from mllab.criteria.losses import LOGISTIC, MARGIN_LOSSES, POISSON_LOSS, RESIDUAL_LOSSES
from mllab.criteria.risk import BINARY, SOFTMAX, Risk, as_outputs
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic

_LOSS_NAMES = {loss.code: loss.name.lower() for loss in (*MARGIN_LOSSES.values(), *RESIDUAL_LOSSES.values())}
_LOSS_NAMES[POISSON_LOSS.code] = POISSON_LOSS.name


class ThresholdLoss(Model):
    """Its scores only choose a class, so errors are counted."""

    @property
    def loss_name(self) -> str:
        return "threshold loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        return threshold_losses(scores, y)


class LogOdds(Probabilistic):
    """Its scores are the logarithms of probabilities, up to a term that they all share."""

    def probabilities(self, X: Floats) -> Floats:
        return softmax(self.scores(X))

    def confidence(self, lead: Array) -> Array:
        """Between the best two classes alone, the first is the more probable by this much."""
        return tanh_in_place(lead / 2)


class LogLoss(LogOdds):
    """It is measured by the log loss, or in regression by the squared error."""

    @property
    def loss_name(self) -> str:
        return "log loss" if self.sample.classes else super().loss_name

    def losses(self, scores: Floats, y: Array) -> Floats:
        return log_loss(scores, y) if self.sample.classes else super().losses(scores, y)


class ChosenLoss(LogOdds):
    """It minimises the loss that the user chose. Only the logistic one makes its scores log odds."""

    @property
    @abstractmethod
    def risk(self) -> Risk: ...

    @property
    def has_probabilities(self) -> bool:
        return self.risk.loss == LOGISTIC and self.risk.form in (BINARY, SOFTMAX)

    @property
    def loss_name(self) -> str:
        return "softmax loss" if self.risk.form == SOFTMAX else f"{_LOSS_NAMES[self.risk.loss]} loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        return self.risk.losses(self.risk.linked(as_outputs(scores)), y)

"""What more a model may offer. A model takes up a protocol by inheriting from it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from mllab.base.arrays import Floats, Ints
from mllab.base.words import class_name
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds
from mllab.model.model import Model


class Rewindable(Model):
    """Reaches every earlier step of its run, so the timeline need keep nothing else."""

    def at_step(self, step: int) -> Self:
        """A model that holds anything true of its last step alone must also reset that."""
        return replace(self, step=step)


class Staged(Model):
    """Scores many earlier steps at once, faster than one by one."""

    @abstractmethod
    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        """About `most` steps at most, and the scores at each: shape (steps, objects, outputs)."""


class Probabilistic(Model):
    @property
    def has_probabilities(self) -> bool:
        """With the present settings."""
        return True

    @abstractmethod
    def probabilities(self, X: Floats) -> Floats:
        """Shape (objects, classes); each row sums to 1."""


class Gridded(Model):
    """Has a fast path for a grid of two features."""

    @abstractmethod
    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        """Shape (outputs, len(ys), len(xs)), or None if the present settings have no fast path."""


class Boxed(Model):
    """Is constant between cuts along the axes. A value on a cut belongs below it."""

    @abstractmethod
    def cuts(self, feature: int) -> Floats: ...


class Banded(Model):
    """Has a band to show: the margin band of a classifier, or a tube around a regression curve."""

    @property
    def has_margin_band(self) -> bool:
        """Whether a margin of 1 means something to this model."""
        return True

    def tube(self, X: Floats) -> Any:
        return None


class Surrogate(Model):
    """Minimises one of the shared losses of a margin or a residual."""

    @property
    @abstractmethod
    def loss_curve(self) -> tuple[int, float] | None:
        """The loss's code, and the value of its shape parameter; None if objects do not sit on such a curve."""


class Weighting(Model):
    """Gives the training objects unequal weights, shown as their sizes."""

    @abstractmethod
    def object_weights(self) -> Floats | None: ...


class Composite(Model):
    """Has parts, such as rules or nodes, that its panels link to the canvas."""

    @abstractmethod
    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        """None if there is no such part at this step."""

    def alone(self, part: int) -> Model | None:
        """The part as a model of its own, with this one's sample, features and classes; None if it is no model."""
        return None


class Adjustable(Model):
    """Has things on the canvas that the user may drag, such as centres or a box."""

    takes_a_box: ClassVar[bool] = False
    """Whether the user may draw a box, which sets `start` to two opposite corners: x₁, x₂, x₁, x₂."""

    @abstractmethod
    def grips(self) -> Any: ...


class Parametric(Rewindable):
    """Has a weight vector that moves over the surface of a criterion."""

    landmarks_move: ClassVar[bool] = False
    """Whether `landmarks` differ from step to step."""

    @property
    @abstractmethod
    def weights(self) -> Floats: ...

    @property
    def weight_names(self) -> Sequence[str]: ...

    @property
    def weight_axes(self) -> tuple[int, int] | None:
        """The two weights that are best to look at, if any two are worth it."""

    @abstractmethod
    def weight_path(self) -> tuple[Ints, Floats]:
        """Steps up to this one, and the weights after each: shape (steps, weights)."""

    @abstractmethod
    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        """Shape (rows of `weights`, objects, outputs)."""

    @abstractmethod
    def criterion(self, weights: Floats) -> Floats:
        """What training minimises, at each row of `weights`."""

    @property
    def criterion_cost(self) -> int:
        """Roughly the arithmetic in one value of the criterion."""
        return len(self.sample) * (len(self.weights) + 12)

    @property
    def free_weights(self) -> list[int]:
        """All but those that are held at zero, as an intercept is when there is none."""
        return list(range(len(self.weights)))

    def landmarks(self) -> Mapping[str, Floats]:
        """Named weights worth marking, such as the optimum. A slice passes through the first."""
        return {}

    def for_each_output(self, names: Sequence[str]) -> list[str]:
        """Each name once for every class, where each class has weights of its own."""
        owners = [f" of {class_name(name)}" for name in self.sample.classes] if self.sample.outputs > 2 else [""]
        return [name + owner for name in names for owner in owners]

    def weight_terms(self) -> Sequence[str]:
        """What each weight multiplies."""
        return self.weight_names

    @property
    def feature_scaling(self) -> str:
        """What was done to the features before the weights act on them, such as `standardised`; or nothing."""
        return self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        """If the scores are linear in the sample's features: shape (1 + features, outputs), the intercepts first."""
        return None

    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        """The margin or residual that the step's one object had before it, and the gradient that it followed."""

    def objects_used(self, first: int, last: int) -> Ints | None:
        """The training objects that made each of these steps, (steps, batch); None if each took them all."""
        return None

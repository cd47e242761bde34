"""A method: frozen hyperparameters, and a training loop that yields models."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Bools, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Settings, Unset
from mllab.base.tasks import CLASSIFY, SUPERVISED
from mllab.base.words import value_text
from mllab.data.generators import Recipe
from mllab.data.labels import as_features, as_numbers, default_feature_names
from mllab.data.points import Points
from mllab.data.preparation import AS_GIVEN, Preparation
from mllab.data.rebalancing import WEIGHTS
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.fitted import Fitted
from mllab.model.model import Model


class Change(NamedTuple):
    """From `step` updates on, a live parameter has another value."""

    step: int
    parameter: str
    value: float


@dataclass(frozen=True, kw_only=True)
class Method(Settings, ABC):
    id: ClassVar[str]
    name: ClassVar[str]
    idea: ClassVar[str]
    """The picker shows this one line."""
    school: ClassVar[str]
    place: ClassVar[int] = 100
    """The school lists its methods in the order of their places."""
    tasks: ClassVar[tuple[str, ...]] = (CLASSIFY,)
    """The first task is the default."""
    takes_gaps: ClassVar[bool] = False
    """If this is true, features may be NaN, so gaps are passed on and not filled."""
    uses_unlabelled: ClassVar[bool] = False
    """If this is true, the method learns from the sample's unlabelled objects too."""
    takes_one_class: ClassVar[bool] = False
    """If this is true, one labelled class and unlabelled objects are enough.

    The sample then names a second, empty class.
    """
    class_weighted: ClassVar[str] = ""
    """This names what a class's weight multiplies for each object. If it is empty, the method takes no such weights."""
    showcase: ClassVar[str] = ""
    """This names a generator whose data shows the method's point."""
    showcase_labelled: ClassVar[float] = 1.0
    """In that showcase, this share of the training points keep their labels."""
    noisy_seed: ClassVar[int] = 8
    """Small samples differ widely. In this draw of the noisy one, the measured errors follow the true error."""
    loosened: ClassVar[Mapping[str, Any]] = {}
    """The default complexity curve takes these settings, as their defaults hide overfitting. The penalty is first."""

    start: tuple[float, ...] = ()
    """Training starts from these weights. They apply while the model has that many weights."""
    changes: tuple[Change, ...] = ()

    def __post_init__(self) -> None:
        task = self.task or self.tasks[0]
        if task not in self.tasks:
            raise InputError(f"{self.id} can {' and '.join(self.tasks)}; it has no task {task!r}.")
        object.__setattr__(self, "task", task)
        object.__setattr__(self, "_given", [name for name in self.loosened if getattr(self, name) is not Unset])
        super().__post_init__()
        object.__setattr__(self, "start", tuple(as_numbers(self.start, "start").ravel().tolist()))
        object.__setattr__(self, "changes", tuple(sorted(map(self._checked_change, self.changes))))
        if reason := self.conflict():
            raise InputError(reason)

    @property
    def insisted_on(self) -> list[str]:
        """List the `loosened` settings that were given when the method was made, even if at their defaults."""
        return list(vars(self)["_given"])

    def _checked_change(self, change: Change) -> Change:
        step, name, value = change
        parameter = self.parameters().get(name)
        if parameter is None or not parameter.live or not isinstance(step, int) or step < 0:
            raise InputError(f"{self.id} cannot change {name!r} at step {step!r} of a run.")
        return Change(step, name, parameter.checked(name, value, self.task))

    def conflict(self) -> str:
        """Say why the settings make no sense together, or nothing if they do. The window disables such choices."""
        return ""

    @property
    def capacity(self) -> str:
        """Name the parameter that leads from underfitting to overfitting, with these settings."""
        return next(iter(self.parameters()), "")

    @property
    def overfits_on(self) -> str | Recipe:
        """Name a generator or give a recipe on which the method overfits, if the usual noisy sample will not do."""
        return ""

    @property
    def resists(self) -> str:
        """Say in a short sentence why more capacity hardly overfits with these settings, if that is so."""
        return ""

    def vc_dimension(self, data: Sample) -> int | None:
        """Return the VC dimension of the two-class models that these settings search, if it is known and finite."""
        return None

    def summary(self) -> str:
        """Return the name, with the settings that differ from the defaults and have an effect."""
        usual = type(self)(task=self.task).settings()
        changed = (
            name for name, each in self.parameters().items() if each.when(self) and getattr(self, name) != usual[name]
        )
        return ", ".join([self.name, *(f"{name} {value_text(getattr(self, name))}" for name in changed)])

    def automatic(self, name: str, data: Sample) -> float:
        """Return the value that `AUTO` stands for in this parameter, on this sample."""
        raise NotImplementedError

    def settled(self, name: str, data: Sample) -> Any:
        """Return the parameter's value, with `AUTO` worked out."""
        value = getattr(self, name)
        return self.automatic(name, data) if value == AUTO else value

    def value_at(self, name: str, step: int | None) -> Any:
        """Return the parameter's value for the update after `step`, or at the end if `step` is None."""
        made = (c.value for c in self.changes if c.parameter == name and (step is None or c.step <= step))
        return [getattr(self, name), *made][-1]

    def changed(self, name: str, value: object, step: int | None = None) -> Self:
        """Return the method with another value for the whole run or, for a live parameter, from `step` on."""
        earlier = tuple(c for c in self.changes if c.parameter != name or (step is not None and c.step < step))
        if step is None:
            return replace(self, **{name: value, "changes": earlier})  # type: ignore[arg-type]
        return replace(self, changes=(*earlier, Change(step, name, value)))  # type: ignore[arg-type]

    @abstractmethod
    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        """Yield models as training goes. One that skips steps must be `Rewindable`."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, *, seed: int = 0) -> Fitted:
        """Train on the arrays as given, unscaled. Objects whose y is None or NaN are unlabelled."""
        if self.task not in SUPERVISED:
            features = as_features(X)
            count, width = features.shape
            if not count:
                raise InputError("There are no points yet. Add some to learn from.")
            names = default_feature_names(width)
            scaler = Scaler.identity(width)
            sample = Sample(features, np.full(count, np.nan), (), names, scaler, np.arange(count), supervised=False)
            return Fitted(self._trained(sample, seed), ())
        if y is None:
            raise InputError(f"{self.id} needs y, the answers to learn from.")
        points = Points.unsplit(X, y, classify=self.task == CLASSIFY, gaps=self.takes_gaps)
        if self.takes_one_class and len(points.classes) == 1:
            points = replace(points, classes=(*points.classes, "other"))
        sample, classes = self.sample_of(points, points.labelled, AS_GIVEN)
        return Fitted(self._trained(sample, seed), tuple(points.classes[k] for k in classes), self.takes_gaps)

    def sample_of(self, points: Points, chosen: Bools, preparation: Preparation) -> tuple[Sample, Ints]:
        if preparation.rebalance == WEIGHTS and points.classes and not self.class_weighted:
            priors = "set its priors, " if "priors" in self.parameters() else ""
            raise InputError(
                f"{self.name} takes no class weights. Instead, {priors}copy the rare classes or thin the common ones."
            )
        return points.sample(chosen, preparation, one_class=self.takes_one_class, keep_gaps=self.takes_gaps)

    def _trained(self, sample: Sample, seed: int) -> Model:
        model = deque(self.train(sample, np.random.default_rng(seed)), maxlen=1).pop()
        if model.failure:
            raise InputError(model.failure)
        return model

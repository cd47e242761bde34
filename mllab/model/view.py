"""How a method and its models are shown: the card, the sentences, the marks and the panels.

The algorithm in `svm.py` knows nothing of pictures. Its views are in `svm_view.py` beside it, each marked with the
class that it `shows`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from mllab.base.arrays import Floats, Ints
from mllab.base.words import class_name
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Mark
from mllab.figures.working import Working
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Parametric
from mllab.model.source import Excerpt, excerpt_of

AnyMethod = TypeVar("AnyMethod", bound=Method, covariant=True)
AnyModel = TypeVar("AnyModel", bound=Model, covariant=True)
AnyParametric = TypeVar("AnyParametric", bound=Parametric, covariant=True)
ViewClass = TypeVar("ViewClass", bound=type)
OwnPanels = Mapping[str, Callable[[Focus], Figure | Listing]]
Functions = Sequence[Callable[..., Any]]


@dataclass(frozen=True)
class Card:
    """A card states a method's problem. What is given follows from the data."""

    find: str
    criterion: tuple[str, ...]
    """These are lines of LaTeX. They never hold the user's text."""
    note: str = ""
    hint: str = ""
    """This says what the user can do on the canvas. Only the window shows it."""


class Tube(NamedTuple):
    """A tube is a band along a regression curve. Its two edges lie so far above the curve."""

    name: str
    lower: Floats | float
    upper: Floats | float


class Grip(NamedTuple):
    """A grip is a place on the canvas to drag. A drag by `shift` sets `start` to `start + follows @ shift`."""

    place: Floats
    start: Floats
    follows: Floats
    """The shape is (len(start), 2)."""


class MethodView(ABC, Generic[AnyMethod]):
    """A method's view tells what its present settings will do. `classes` is their number, and 0 in other tasks."""

    def __init__(self, method: AnyMethod) -> None:
        self.method = method

    @abstractmethod
    def card(self, classes: int) -> Card:
        """State the problem that these settings solve."""

    def weighted(self, formula: str) -> str:
        """Put the classes' weights c into a line of the card. By default they go into the mean loss."""
        return formula.replace(r"\sum_{i=1}^{\ell}", r"\sum_{i=1}^{\ell}c_i\,")

    def remarks(self, data: Sample) -> list[str]:
        """Add what holds for this sample alone, such as a rescaling inside the method. Empty sentences are skipped."""
        return []

    @abstractmethod
    def code(self, data: Sample) -> Functions:
        """List the functions that make one step on this sample, in the order in which to read them."""

    def excerpt(self, data: Sample) -> Excerpt:
        """Read their source, and the formulas that open the method's file."""
        return excerpt_of(type(self.method), self.code(data))


class ModelView(ABC, Generic[AnyModel]):
    """A model's view draws and explains one step of a run. Only the sentence on the step is required."""

    opening_panels: tuple[str, ...] = ()
    """The method opens on the first three of these that are on offer. The very first explains it best."""
    idle_panels: tuple[str, ...] = ()
    """These general panels say nothing about this model, and are not offered."""
    works_locally: ClassVar[bool] = False
    """If the model's working is its explanation of one answer, the canvas shows an example."""
    steps_dwindle: ClassVar[bool] = False
    """If late steps are too small to learn from, the Worked step of a finished run looks back at the first."""
    takes_a_box: ClassVar[bool] = False
    """If the user may draw a box, that sets `start` to two opposite corners: x₁, x₂, x₁, x₂."""

    def __init__(self, model: AnyModel) -> None:
        self.model = model
        self.sample = model.sample
        self.step = model.step

    @abstractmethod
    def describe_step(self) -> str:
        """Say in a sentence or two what the latest step did."""

    def step_hint(self) -> str:
        """Say what the user might do about the step's sentence. Only the window shows it."""
        return ""

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Draw the model's working on the canvas."""
        return ()

    def legend_words(self) -> Sequence[str]:
        """Say in a few words what those marks, or the objects' sizes, mean."""
        return ()

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        """Say why the answer at x is what it is. There is no window where the canvas shows only a slice."""
        return Explanation(())

    def panels(self) -> OwnPanels:
        """Offer the figures that only this kind of model has, by title."""
        return {}

    def worked_step(self, focus: Focus) -> Working | None:
        """Work out the update that led to this step. A method without steps works out its answer at `focus.spot`."""
        return None

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        """Explain a part that a panel points at, such as a rule or a node, if there is one at this step."""
        return None

    def alone(self, part: int) -> Model | None:
        """Give a part as a model of its own, with this one's sample, if it is a model."""
        return None

    def grips(self) -> Sequence[Grip]:
        """List what the user may drag on the canvas, such as centres."""
        return ()

    def object_weights(self) -> Floats | None:
        """Give the training objects' weights, which are shown as their sizes, if those are unequal."""
        return None

    @property
    def has_margin_band(self) -> bool:
        """A band is drawn if a margin of 1 means something to the model."""
        return False

    def tube(self, X: Floats) -> Tube | None:
        """Give the band round a regression curve, if there is one."""
        return None

    @property
    def loss_curve(self) -> tuple[int, float] | None:
        """If the objects sit on one of the shared losses, this is its code and the value of its shape parameter."""
        return None


class WeightsView(ModelView[AnyParametric]):
    """This view also serves the panels Weight space, Weights and Steps."""

    landmarks_move: ClassVar[bool] = False
    """The `landmarks` of some models differ from step to step."""

    @property
    @abstractmethod
    def weight_names(self) -> Sequence[str]:
        """Each weight has a name, such as w₁."""

    @property
    @abstractmethod
    def weight_axes(self) -> tuple[int, int] | None:
        """These two weights are the best to look at, if any two are worth it."""

    @abstractmethod
    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        """Give the margin or residual that the step's one object had before it, and the gradient that it followed."""

    def objects_used(self, first: int, last: int) -> Ints | None:
        """List the training objects that made each of these steps, as (steps, batch), unless each took them all."""
        return None

    def landmarks(self) -> Mapping[str, Floats]:
        """Name the weights that are worth marking, such as the optimum. A slice passes through the first."""
        return {}

    def weight_terms(self) -> Sequence[str]:
        """Name what each weight multiplies."""
        return self.weight_names

    def linear_weights(self) -> Floats | None:
        """If the scores are linear in the sample's features, give (1 + features, outputs) weights, intercepts first."""
        return None

    @property
    def free_weights(self) -> list[int]:
        """These are all but the weights that are held at zero, as an intercept is when there is none."""
        return list(range(len(self.model.weights)))

    @property
    def feature_scaling(self) -> str:
        """This says what was done to the features before the weights act on them, such as `standardised`."""
        return self.sample.scaler.name

    @property
    def criterion_cost(self) -> int:
        """One value of the criterion takes roughly this much arithmetic, which limits the grid of weight space."""
        return len(self.sample) * (len(self.model.weights) + 12)

    def for_each_output(self, names: Sequence[str]) -> list[str]:
        """Repeat each name for every class, where each class has weights of its own."""
        owners = [f" of {class_name(name)}" for name in self.sample.classes] if self.sample.outputs > 2 else [""]
        return [name + owner for name in names for owner in owners]


_VIEWS: dict[type, type] = {}


def shows(shown: type) -> Callable[[ViewClass], ViewClass]:
    """Mark a view with the class of method or model that it shows."""

    def register(view: ViewClass) -> ViewClass:
        _VIEWS[shown] = view
        return view

    return register


@shows(Model)
class _BareView(ModelView[Model]):
    """A model that only stands in for another, as one with a moved threshold does, has nothing to show of itself."""

    def describe_step(self) -> str:
        return ""


@cache
def _view_class(shown: type) -> Any:
    """A class without a view of its own has that of its nearest base. Views are loaded when first wanted."""
    for base in shown.__mro__:
        beside = f"{base.__module__}_view"
        if beside.startswith("mllab.") and find_spec(beside):
            import_module(beside)
        if base in _VIEWS:
            return _VIEWS[base]
    raise TypeError(f"No view shows {shown.__name__}.")


def method_view(method: Method) -> MethodView[Method]:
    view: MethodView[Method] = _view_class(type(method))(method)
    return view


def model_view(model: Model) -> ModelView[Model]:
    view: ModelView[Model] = _view_class(type(model))(model)
    return view


def weights_view(model: Parametric) -> WeightsView[Parametric]:
    view: WeightsView[Parametric] = _view_class(type(model))(model)
    return view

"""What a study is, what it is given, and the figures that several share."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.base.parameters import Number
from mllab.base.tasks import CLUSTER, SUPERVISED
from mllab.base.words import counted
from mllab.evaluation.cross_validation import HOLD_OUT, LEAVE_ONE_OUT, CrossValidator, Trial
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.figures.marks import Area, Ink, Mark, xy
from mllab.figures.ticks import rung_ticks
from mllab.model.ladder import Ladder, ladder, sweepable
from mllab.model.measures import BALANCED_ERROR, LIKELIHOOD_LOSS, SILHOUETTE_LOSS, Measure, usual_measure
from mllab.model.method import Method
from mllab.model.trained import Trained
from mllab.scene.backdrop import backdrop_marks, live_backdrop
from mllab.scene.context import Memo
from mllab.scene.handles import ParameterHandle
from mllab.scene.likelihood_curves import likelihood_curves
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, canvas_ratio, home_window
from mllab.scene.point_marks import point_marks
from mllab.schools.common.drawings import curves

Curve = tuple[str, Ink, Floats]
DRAG_TO_SET = "Drag to set the value"
MOMENT = "moment"
"""The timeline sets the option with this key."""
_MOST_IN_A_THUMBNAIL = 1500


@dataclass(frozen=True)
class Menu:
    key: str
    label: str
    options: dict[str, str]
    """The first option is the default."""
    most: Callable[[Mapping[str, str]], int | None] = lambda choices: None
    """This function tells how many of the options apply, given the choices in the menus before it."""

    def given(self, choices: Mapping[str, str]) -> dict[str, str]:
        return dict(list(self.options.items())[: self.most(choices)])


class TitledFigure(NamedTuple):
    title: str
    content: Figure | Listing
    width: int = 2


class Moment(NamedTuple):
    """A study on the timeline shows this step. Its last step is 0 until all of them are computed."""

    step: int
    last_step: int
    sentence: str
    hint: str = ""


@dataclass(frozen=True, eq=False)
class StudyResult:
    figures: Sequence[TitledFigure]
    overlay: Sequence[Mark] = ()
    """These marks go on the canvas, in the user's units. If some are objects, the user's own fade behind them."""
    moment: Moment | None = None


@dataclass(frozen=True, eq=False)
class StudyContext:
    """The context holds all that a study works from."""

    experiment: Experiment
    view: ViewState
    choices: Mapping[str, str]
    validator: CrossValidator
    memo: Memo

    @property
    def method(self) -> Method:
        return self.experiment.method

    @property
    def picked(self) -> int | None:
        return self.view.picked_among(len(self.experiment.points))

    @property
    def measure(self) -> Measure:
        """Return the measure by which the validator judges the method."""
        task = self.method.task
        if task == CLUSTER:
            return SILHOUETTE_LOSS
        if self.validator.is_balanced:
            return BALANCED_ERROR
        return (task not in SUPERVISED and self.validator.trial(self.method).measure) or usual_measure(task)

    @property
    def error_name(self) -> str:
        return self.measure.name if self.validator.points.supervised else self.measure.short

    def error_text(self, error: float) -> str:
        return self.measure.text(error)

    def numbers(self, key: str, default: ArrayLike) -> Floats:
        """Read an option that is set by hand. It holds as many numbers as the default, with spaces between them."""
        usual = np.asarray(default, dtype=float)
        if key not in self.choices:
            return usual
        try:
            return np.asarray_chkfinite(self.choices[key].split(), dtype=float).reshape(usual.shape)
        except ValueError:
            wanted = counted(usual.size, "number")
            raise InputError(f"The choice {key} should be {wanted}, but it is {self.choices[key]!r}.") from None

    def ladder(self, count: int = 20, key: str = "parameter") -> Ladder:
        if not self.choices[key]:
            raise InputError(f"{self.method.name} has no parameter to vary.")
        return ladder(self.method, self.choices[key], self.validator.sample, count)

    def value_of(self, name: str) -> Any:
        """Return the parameter's present value, with a number's `AUTO` worked out."""
        automatic = self.method.parameters()[name].automatic
        return self.method.settled(name, self.validator.sample) if automatic else getattr(self.method, name)

    def fitted(self, method: Method) -> Trained:
        return self.validator.fit(method, self.validator.training)


Progress = Iterator[tuple[float, Callable[[], StudyResult]]]
"""A study yields the share that is done, and a function that draws the results so far."""


@dataclass(frozen=True)
class Study:
    name: str
    run: Callable[[StudyContext], Progress]
    menus: Callable[[Experiment], list[Menu]]
    compares: bool = False
    """If this is true, the study is about all the compared methods."""
    on_demand: bool = False
    """If this is true, the study waits to be started."""
    basis: Callable[[Experiment], Experiment] = lambda experiment: experiment
    """This function removes what the study itself varies, so that its results outlive a drag on its figure."""
    tasks: tuple[str, ...] = SUPERVISED
    by_hand: tuple[str, ...] = ()
    """The options with these keys are set by the figures' dials and handles. A choice in a menu clears them."""
    has_timeline: bool = False
    """If this is true, the timeline runs through the study's moments, in place of the steps of training."""
    takes_stage: bool = False
    """If this is true, the study has no use for the canvas, and takes its room."""
    offers_noisy_data: bool = False
    """If this is true, the study has a button that loads data on which a supervised method overfits."""
    is_about_columns: bool = False
    """If this is true, the study is told of the columns that the model does not see, and offers to train on them."""

    def chosen(self, experiment: Experiment, options: Mapping[str, str]) -> dict[str, str]:
        choices: dict[str, str] = {}
        for menu in self.menus(experiment):
            offered = menu.given(choices)
            choices[menu.key] = options[menu.key] if options.get(menu.key) in offered else next(iter(offered))
        return choices | {key: options[key] for key in self.by_hand if options.get(key)}


FOLDS_MENU = Menu(
    "folds",
    "Validation",
    {"5": "5 folds", "10": "10 folds", str(HOLD_OUT): "Hold out ¼", str(LEAVE_ONE_OUT): "Leave one out"},
)


def parameter_menu(experiment: Experiment, key: str = "parameter", label: str = "Against") -> Menu:
    parameters = experiment.method.parameters()
    names = sweepable(experiment.method)
    options = {name: f"{parameters[name].label} {parameters[name].symbol}".strip() for name in names}
    return Menu(key, label, options or {"": "No parameter"})


def column_of(results: Sequence[Any], name: str, length: int) -> Floats:
    """Collect one number from each result so far, with NaN for those still to come."""
    done = [getattr(each, name) for each in results]
    return np.array(done + [np.nan] * (length - len(done)))


def left_out(trials: Sequence[Trial], noun: str) -> str:
    """Say how many trials failed, and why the first did. The caption is empty if none did."""
    troubles = [trial.trouble for trial in trials if trial.trouble]
    return f"{counted(len(troubles), noun)} left out. {troubles[0]}" if troubles else ""


def ticks_for(texts: Sequence[str], most: int = 7) -> list[tuple[float, str]]:
    stride = math.ceil(len(texts) / most)
    return [(place, texts[place]) for place in range(len(texts) - 1, -1, -stride)]


def ticks_on(rungs: Ladder, method: Method, most: int = 7) -> list[tuple[float, str]]:
    """A parameter with a logarithmic scale gets round ticks, unless its range holds too few of them."""
    parameter = method.parameters()[rungs.parameter]
    rounds = rung_ticks(rungs.values) if isinstance(parameter, Number) and parameter.log else []
    return rounds if len(rounds) > 1 else ticks_for(rungs.texts(), most)


def along_rungs(
    context: StudyContext,
    texts: Sequence[str],
    named: Sequence[Curve],
    x_label: str,
    y_label: str,
    now: float | None = None,
) -> Figure:
    """Draw curves over evenly spaced rungs. A curve with no value at all is left out."""
    named = [curve for curve in named if np.isfinite(curve[2]).any()]
    if not named:
        return nothing_to_show("Nothing has been trained.")
    # Fits far worse than a constant run off the top, rather than flatten the rest.
    least = max(float(np.nanmin(ys)) for _, _, ys in named)
    sample = context.validator.sample
    places = np.arange(len(texts))
    ceiling = max(1.2 * sample.constant_error, 2 * least) if sample.supervised and not sample.classes else 0
    figure = curves(places, named, x_label, y_label, now, ceiling or np.inf)
    if y_label == LIKELIHOOD_LOSS.short:
        figure = likelihood_curves(places, named, x_label, y_label, now)
    # The labels at the ends need room, the more the fewer they are.
    window = figure.window._replace(left=-0.4, right=len(texts) - 0.6)
    numbers = {**(figure.numbers or {}), x_label: np.array(texts)}
    return replace(figure, window=window, x_ticks=ticks_for(texts), numbers=numbers)


def against_parameter(context: StudyContext, rungs: Ladder, named: Sequence[Curve], y_label: str) -> Figure:
    """Draw curves over a parameter's ladder. The figure shows the present value, and a drag sets another."""
    method = context.method
    parameter = context.method.parameters()[rungs.parameter]
    name = parameter.symbol or parameter.label
    if rungs.parameter == method.capacity or parameter.simplifies:
        name += ", from simple to complex"
    value = context.memo.get("settled", (method, rungs.parameter), lambda: context.value_of(rungs.parameter))
    figure = along_rungs(context, rungs.texts(), named, name, y_label, rungs.place_of(value))
    return replace(
        figure, x_ticks=ticks_on(rungs, method) if figure.x_ticks else None, handle=ParameterHandle(method, (rungs,))
    )


def with_band(figure: Figure, xs: Array, middle: Floats, reach: Floats, ink: Ink) -> Figure:
    known = np.isfinite(middle + reach)
    limit = figure.window.zoomed(3)
    lower, upper = (xy(xs, np.clip(middle + sign * reach, limit.bottom, limit.top))[known] for sign in (-1, 1))
    return replace(figure, marks=[Area(np.vstack([lower, upper[::-1]]), ink, 0.16), *figure.marks])


def small_points(experiment: Experiment) -> Sequence[Mark]:
    """Draw the training points, unless they are too many for a small picture."""
    if len(experiment.points) > _MOST_IN_A_THUMBNAIL:
        return []
    return [replace(dots, shape="dot") for dots in point_marks(experiment, with_test=False, size=3)]


def thumbnail(experiment: Experiment, trained: Trained, caption: str) -> Figure:
    window = home_window(experiment)
    plane = Plane(experiment, trained.model.sample, trained.classes)
    marks = backdrop_marks(live_backdrop(plane, trained.model, ViewState(window, (180, 150), band=False)))
    return Figure([*marks, *small_points(experiment)], window, caption=caption, ratio=canvas_ratio(experiment))

"""The numbers of a scene that a claim or a goal may speak of."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.population import Population
from mllab.evaluation.run import Assessment, Run
from mllab.evaluation.threshold import with_threshold
from mllab.figures.figure import with_hint
from mllab.files.tables import figure_columns
from mllab.files.workspace import Workspace
from mllab.model.model import Model
from mllab.model.protocols import Parametric
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering
from mllab.model.view import model_view, weights_view

if TYPE_CHECKING:
    from mllab.scene.studies.study import StudyResult, TitledFigure

_NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?%?"


class Measurements:
    """This holds what the measures need of one workspace, so that what is costly is done once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.experiment = workspace.experiment
        self._figures: dict[str, TitledFigure] = {}

    @cached_property
    def run(self) -> Run:
        return Run(self.experiment)

    @cached_property
    def model(self) -> Model:
        return self.run.model_at_step()

    @cached_property
    def result(self) -> Assessment:
        return self.run.assess(self.model, self.experiment.threshold)

    @cached_property
    def _study_result(self) -> "StudyResult | None":
        # The window reads conditions but never measures, so it is spared the panels and the studies.
        from mllab.files.figures import study_result_of

        return study_result_of(self.workspace)

    @property
    def weighted(self) -> Parametric:
        if not isinstance(self.model, Parametric):
            raise InputError("This model has no weights.")
        return self.model

    @property
    def population(self) -> Population:
        if not self.experiment.truth:
            raise InputError("The truth is known only for unedited, generated points.")
        return Population(self.experiment)

    def figure(self, title: str) -> "TitledFigure":
        from mllab.files.figures import figure_named

        if title not in self._figures:
            self._figures[title] = figure_named(title, self.workspace, self._study_result, self.run)
        return self._figures[title]

    def cells(self, title: str, name: str) -> list[Any]:
        columns = dict(figure_columns(self.figure(title).content))
        if name not in columns:
            raise InputError(f"{title} has no column {name!r}. It has {', '.join(map(repr, columns))}.")
        return list(columns[name])

    def column(self, title: str, name: str) -> Floats:
        return np.array(
            [_leading_number(cell) if isinstance(cell, str) else cell for cell in self.cells(title, name)], float
        )

    def words(self, title: str = "", between: str = " ") -> str:
        """Return a figure's caption and legend. With no title, return the step's sentence."""
        if not title:
            return model_view(self.model).describe_step()
        content = self.figure(title).content
        return between.join(
            [with_hint(content.caption, content.hint), *(name for name, _ in getattr(content, "legend", ()))]
        )


def _leading_number(text: str) -> float:
    found = re.search(_NUMBER, text.replace("−", "-"))
    if not found:
        return np.nan
    value = float(found[0].replace(",", "").rstrip("%"))
    return value / 100 if found[0].endswith("%") else value


def _said(measured: Measurements, phrase: str, title: str = "") -> float:
    """Read the number that stands where the phrase has a #."""
    before, _, after = map(re.escape, phrase.replace("−", "-").partition("#"))
    if found := re.search(f"{before}({_NUMBER}){after}", measured.words(title).replace("−", "-")):
        return _leading_number(found[1])
    raise InputError(f"'{phrase}' is not in '{measured.words(title)}'")


def _fails(measured: Measurements) -> bool:
    try:
        return bool(measured.model.failure)
    except InputError:
        return True


def _test_error(measured: Measurements) -> float:
    if measured.result.test_error is None:
        raise InputError("No points are held out.")
    return measured.result.test_error


def _error_on(measured: Measurements, label: Any) -> float:
    points = measured.experiment.points
    of_class = points.y == points.classes.index(label)
    return float(measured.result.wrong[measured.run.testing & of_class].mean())


def _true_error(measured: Measurements) -> float:
    decider = with_threshold(measured.model, measured.run.classes, measured.experiment.threshold)
    return measured.population.true_error(Trained(decider, measured.run.classes))


def _agreement(measured: Measurements) -> float:
    if not isinstance(measured.model, Clustering):
        raise InputError("This model finds no clusters.")
    return measured.population.agreement(Trained(measured.model, measured.run.classes))


def _weight_norm(measured: Measurements) -> float:
    """Take the norm without the intercepts. They come first: one, or one a class where there are more than two."""
    outputs = measured.run.sample.outputs
    return float(np.linalg.norm(measured.weighted.weights[outputs if outputs > 2 else 1 :]))


def _summary(function: Callable[[Floats], Any]) -> Callable[..., Any]:
    return lambda measured, title, name: function(measured.column(title, name))


def _where(choose: Callable[[Floats], Any]) -> Callable[..., Any]:
    return lambda measured, title, name, other: measured.column(title, other)[choose(measured.column(title, name))]


MEASURES: dict[str, Callable[..., Any]] = {
    "train_error": lambda m: m.result.train_error,
    "test_error": _test_error,
    "validation_error": lambda m: CrossValidator(m.experiment).trial(m.experiment.method).validation_error,
    "true_error": _true_error,
    "bayes_error": lambda m: m.population.bayes_error,
    "agreement": _agreement,
    "error_on": _error_on,
    "train_loss": lambda m: np.nanmean(m.result.losses[m.run.training]),
    "test_loss": lambda m: np.nanmean(m.result.losses[m.run.testing]),
    "least_margin": lambda m: np.nanmin(m.result.margins[m.run.training]),
    "share_below": lambda m, level: np.mean(m.result.margins[m.run.training] < level),
    "points": lambda m: len(m.experiment.points),
    "training_points": lambda m: m.experiment.training.sum(),
    "updates": lambda m: m.model.step,
    "fails": _fails,
    "criterion": lambda m: m.weighted.criterion(m.weighted.weights[None])[0],
    "weight": lambda m, place: m.weighted.weights[place],
    "weight_norm": _weight_norm,
    "zero_weights": lambda m: np.sum(m.weighted.weights[weights_view(m.weighted).free_weights] == 0),
    "first": _summary(lambda column: column[0]),
    "last": _summary(lambda column: column[-1]),
    "least": _summary(np.nanmin),
    "most": _summary(np.nanmax),
    "mean": _summary(np.nanmean),
    "count": _summary(len),
    "where_least": _where(np.nanargmin),
    "where_most": _where(np.nanargmax),
    "cell": lambda m, title, name, row: m.column(title, name)[row],
    "text_of": lambda m, title, name, row: str(m.cells(title, name)[row]),
    "said": _said,
    "says": lambda m, phrase, title="": phrase in m.words(title),
}

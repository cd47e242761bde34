"""The numbers of a scene that a claim or a goal may speak of."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.population import Population
from mllab.evaluation.run import Assessment, Run
from mllab.evaluation.threshold import with_threshold
from mllab.files.figures import exhibit_named, sheet_of
from mllab.files.tables import exhibit_columns
from mllab.files.workspace import Workspace
from mllab.model.model import Model
from mllab.model.protocols import Parametric
from mllab.model.trained import Trained
from mllab.model.view import model_view, weights_view
from mllab.scene.studies.study import StudyResult, TitledFigure

_NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?%?"


class Subject:
    """A workspace under measurement. What is costly is done once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.experiment = workspace.experiment
        self._exhibits: dict[str, TitledFigure] = {}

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
    def _sheet(self) -> StudyResult | None:
        return sheet_of(self.workspace)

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

    def exhibit(self, title: str) -> TitledFigure:
        if title not in self._exhibits:
            self._exhibits[title] = exhibit_named(title, self.workspace, self._sheet, self.run)
        return self._exhibits[title]

    def cells(self, title: str, name: str) -> list[Any]:
        columns = dict(exhibit_columns(self.exhibit(title).content))
        if name not in columns:
            raise InputError(f"{title} has no column {name!r}. It has {', '.join(map(repr, columns))}.")
        return list(columns[name])

    def column(self, title: str, name: str) -> Floats:
        return np.array(
            [_leading_number(cell) if isinstance(cell, str) else cell for cell in self.cells(title, name)], float
        )

    def words(self, title: str = "") -> str:
        """A figure's caption and legend; with no title, the step's sentence."""
        if not title:
            return model_view(self.model).describe_step()
        content = self.exhibit(title).content
        return " ".join([content.caption, *(name for name, _ in getattr(content, "legend", ()))])


def _leading_number(text: str) -> float:
    found = re.search(_NUMBER, text.replace("−", "-"))
    if not found:
        return np.nan
    value = float(found[0].replace(",", "").rstrip("%"))
    return value / 100 if found[0].endswith("%") else value


def _said(subject: Subject, phrase: str, title: str = "") -> float:
    """The number that stands where the phrase has a #."""
    before, _, after = map(re.escape, phrase.replace("−", "-").partition("#"))
    if found := re.search(f"{before}({_NUMBER}){after}", subject.words(title).replace("−", "-")):
        return _leading_number(found[1])
    raise InputError(f"'{phrase}' is not in '{subject.words(title)}'")


def _fails(subject: Subject) -> bool:
    try:
        return bool(subject.model.failure)
    except InputError:
        return True


def _test_error(subject: Subject) -> float:
    if subject.result.test_error is None:
        raise InputError("No points are held out.")
    return subject.result.test_error


def _error_on(subject: Subject, label: Any) -> float:
    points = subject.experiment.points
    return float(subject.result.wrong[subject.run.testing & (points.y == points.classes.index(label))].mean())


def _true_error(subject: Subject) -> float:
    decider = with_threshold(subject.model, subject.run.classes, subject.experiment.threshold)
    return subject.population.true_error(Trained(decider, subject.run.classes))


def _weight_norm(subject: Subject) -> float:
    """Without the intercepts, which come first: one, or one a class where there are more than two."""
    outputs = subject.run.sample.outputs
    return float(np.linalg.norm(subject.weighted.weights[outputs if outputs > 2 else 1 :]))


def _summary(function: Callable[[Floats], Any]) -> Callable[..., Any]:
    return lambda subject, title, name: function(subject.column(title, name))


def _where(choose: Callable[[Floats], Any]) -> Callable[..., Any]:
    return lambda subject, title, name, other: subject.column(title, other)[choose(subject.column(title, name))]


MEASURES: dict[str, Callable[..., Any]] = {
    "train_error": lambda s: s.result.train_error,
    "test_error": _test_error,
    "validation_error": lambda s: CrossValidator(s.experiment).trial(s.experiment.method).validation_error,
    "true_error": _true_error,
    "bayes_error": lambda s: s.population.bayes_error,
    "error_on": _error_on,
    "train_loss": lambda s: np.nanmean(s.result.losses[s.run.training]),
    "test_loss": lambda s: np.nanmean(s.result.losses[s.run.testing]),
    "least_margin": lambda s: np.nanmin(s.result.margins[s.run.training]),
    "share_below": lambda s, level: np.mean(s.result.margins[s.run.training] < level),
    "points": lambda s: len(s.experiment.points),
    "training_points": lambda s: s.experiment.training.sum(),
    "updates": lambda s: s.model.step,
    "fails": _fails,
    "criterion": lambda s: s.weighted.criterion(s.weighted.weights[None])[0],
    "weight": lambda s, place: s.weighted.weights[place],
    "weight_norm": _weight_norm,
    "zero_weights": lambda s: np.sum(s.weighted.weights[weights_view(s.weighted).free_weights] == 0),
    "first": _summary(lambda column: column[0]),
    "last": _summary(lambda column: column[-1]),
    "least": _summary(np.nanmin),
    "most": _summary(np.nanmax),
    "mean": _summary(np.nanmean),
    "count": _summary(len),
    "where_least": _where(np.nanargmin),
    "where_most": _where(np.nanargmax),
    "cell": lambda s, title, name, row: s.column(title, name)[row],
    "text_of": lambda s, title, name, row: str(s.cells(title, name)[row]),
    "said": _said,
    "says": lambda s, phrase, title="": phrase in s.words(title),
}

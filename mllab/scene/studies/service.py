"""Answers requests for studies. Results are kept while the data stays, so interrupted work resumes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from time import perf_counter

from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.scene.context import Memo
from mllab.scene.messages import ViewState
from mllab.scene.scheduler import Superseded, SupersededError
from mllab.scene.studies.ab_test import AB_TEST
from mllab.scene.studies.bias_and_variance import BIAS_AND_VARIANCE
from mllab.scene.studies.complexity import COMPLEXITY
from mllab.scene.studies.dimensionality import DIMENSIONALITY
from mllab.scene.studies.double_descent import DOUBLE_DESCENT
from mllab.scene.studies.drift import DRIFT
from mllab.scene.studies.explanation import FEATURE_IMPORTANCE, PARTIAL_DEPENDENCE
from mllab.scene.studies.labellings import NO_FREE_LUNCH, SHATTERING
from mllab.scene.studies.lagrangian import LAGRANGIAN
from mllab.scene.studies.learning_curve import LEARNING
from mllab.scene.studies.linear_programme import LINEAR_PROGRAMME
from mllab.scene.studies.sampling_distribution import SAMPLING_DISTRIBUTION
from mllab.scene.studies.search import SEARCH
from mllab.scene.studies.standings import STANDINGS
from mllab.scene.studies.study import StudyContext, StudyResult
from mllab.scene.studies.two_parameters import TWO_PARAMETERS
from mllab.scene.studies.validation import VALIDATION
from mllab.scene.studies.vc_bound import VC_BOUND

_GROUPS = {
    "Overfitting": (COMPLEXITY, LEARNING, BIAS_AND_VARIANCE, DIMENSIONALITY, DOUBLE_DESCENT),
    "Choosing a model": (VALIDATION, TWO_PARAMETERS, SEARCH),
    "Explaining a model": (FEATURE_IMPORTANCE, PARTIAL_DEPENDENCE),
    "Theory": (VC_BOUND, SHATTERING, NO_FREE_LUNCH, SAMPLING_DISTRIBUTION),
    "Duality": (LINEAR_PROGRAMME, LAGRANGIAN),
    "Lifelong learning": (DRIFT,),
    "": (STANDINGS, AB_TEST),
}
"""The menu lists the studies under these headings."""
STUDIES = {study.name: study for group in _GROUPS.values() for study in group}
_BETWEEN_REPORTS = 0.1


def studies_for(task: str, compares: bool) -> list[str]:
    return [name for name, study in STUDIES.items() if study.compares == compares and task in study.tasks]


def headings_among(names: list[str]) -> dict[str, str]:
    """Give each heading, by the first of these studies that stands under it."""
    listed = {heading: [each.name for each in group if each.name in names] for heading, group in _GROUPS.items()}
    return {group[0]: heading for heading, group in listed.items() if heading and group}


@dataclass(frozen=True)
class StudyRequest:
    experiment: Experiment
    view: ViewState
    study: str = ""
    """With no name, the request only ends the one before it."""
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Report:
    done: float
    result: StudyResult | None = None
    """None leaves the last one as it is."""
    notice: str = ""


class StudyService:
    def __init__(self) -> None:
        self._validator: CrossValidator | None = None
        self._memo = Memo()

    def serve(self, request: StudyRequest, superseded: Superseded = lambda seconds: False) -> Iterator[Report]:
        def check_in() -> None:
            if superseded(0):
                raise SupersededError

        if not request.study:
            return
        yield Report(0.0)
        study = STUDIES[request.study]
        experiment = request.experiment
        choices = study.chosen(experiment, request.options)
        try:
            if (task := experiment.method.task) not in study.tasks:
                raise InputError(f"The study {study.name} has no meaning for the task {task}. Choose another.")
            validator = self._validator_for(study.basis(experiment), int(choices.get("folds", 5)))
            validator.check_in = check_in
            due = perf_counter() + _BETWEEN_REPORTS
            for done, draw in study.run(StudyContext(experiment, request.view, choices, validator, self._memo)):
                if done >= 1 or perf_counter() > due:
                    yield Report(done, draw())
                    due = perf_counter() + _BETWEEN_REPORTS
                check_in()
        except InputError as error:
            yield Report(1.0, StudyResult([]), str(error))
        except SupersededError:
            return

    def _validator_for(self, experiment: Experiment, folds: int) -> CrossValidator:
        """The old one, with the fits that it remembers, serves while the folds stay the same."""
        if not (
            self._validator and self._validator.folds == folds and self._validator.experiment.splits_like(experiment)
        ):
            self._validator = CrossValidator(experiment, folds)
            self._memo = Memo()
        return self._validator

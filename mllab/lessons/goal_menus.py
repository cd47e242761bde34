"""What the menus of a goal offer, and the value that each subject has now."""

from dataclasses import dataclass
from numbers import Real

from mllab.base.jobs import Job, Progress
from mllab.base.parameters import MethodList, Sizes
from mllab.base.words import error_text
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import Workspace
from mllab.lessons.conditions import ConditionEvaluator, conditions_in, is_share
from mllab.lessons.phrasing import labels_of, settings_of

SIGNS = {"<": "below", "≤": "at most", "=": "equal to", "≥": "at least", ">": "above", "≠": "other than"}
_MEASURES = (
    *("test error", "train error", "validation error", "true error", "test loss", "train loss", "least margin"),
    *("criterion", "weight norm", "zero weights", "steps taken", "number of points", "training points"),
)


def measures_for(experiment: Experiment) -> dict[str, str]:
    """Return the measures as they are typed, each with its words in the menu."""
    names = [*_MEASURES, *(["agreement"] if experiment.method.task == "cluster" else [])]
    by_class = {f"error_on({label!r})": f"Error on {label}" for label in experiment.points.classes}
    return {name: name.capitalize() for name in names} | by_class


def settings_for(experiment: Experiment) -> dict[str, str]:
    """Return the labels of the settings that have one value, by their names."""
    lists = [name for name, each in settings_of(experiment).items() if isinstance(each, MethodList | Sizes)]
    return {name: label for name, label in labels_of(experiment).items() if name not in lists}


def value_in_words(subject: str, value: object, experiment: Experiment) -> str:
    """Write a value as it could be typed in a goal."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Real):
        return error_text(float(value), is_share(subject.partition("(")[0].strip(), experiment))
    return str(value)


@dataclass(frozen=True)
class PresentValue(Job[str]):
    gives_way = True
    subject: str
    workspace: Workspace

    def run(self, progress: Progress) -> str:
        experiment = self.workspace.experiment
        (subject,) = conditions_in(self.subject, experiment)
        return value_in_words(subject, ConditionEvaluator(self.workspace).value(subject), experiment)

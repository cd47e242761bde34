"""Work on files that the window leaves to a worker, so that a large one freezes nothing."""

from dataclasses import dataclass
from pathlib import Path

from mllab.base.jobs import Job, Progress
from mllab.data.column_edits import best_pair
from mllab.evaluation.experiment import Experiment
from mllab.external.method import MethodSpec
from mllab.external.student import spec_in
from mllab.files.experiment_file import open_workspace, save_workspace
from mllab.files.workspace import Workspace


@dataclass(frozen=True)
class OpenSaved(Job[Workspace]):
    path: Path

    def run(self, progress: Progress) -> Workspace:
        return open_workspace(self.path)


@dataclass(frozen=True)
class Save(Job[Path]):
    workspace: Workspace
    path: Path

    def run(self, progress: Progress) -> Path:
        save_workspace(self.workspace, self.path)
        return self.path


@dataclass(frozen=True)
class LoadMethod(Job[MethodSpec]):
    path: Path

    def run(self, progress: Progress) -> MethodSpec:
        return spec_in(self.path)


@dataclass(frozen=True)
class FindPair(Job[list[str]]):
    experiment: Experiment

    def run(self, progress: Progress) -> list[str]:
        return best_pair(self.experiment.points, self.experiment.training)

"""Work on files that the window leaves to a worker, so that a large one freezes nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from mllab.data.column_edits import best_pair
from mllab.experiment import Experiment
from mllab.experiment_file import open_workspace, save_workspace
from mllab.guests.guest import Blueprint
from mllab.guests.student import blueprint_in
from mllab.workspace import Workspace

Outcome = TypeVar("Outcome")
Progress = Callable[[float], None]
"""Is told the share that is done."""


class Errand(ABC, Generic[Outcome]):
    gives_way: ClassVar[bool] = False
    """Whether a later errand in its queue does away with it."""

    @abstractmethod
    def run(self, progress: Progress) -> Outcome:
        """The outcome is never None."""


@dataclass(frozen=True)
class Done:
    """A reply on the way: the share of an errand that is done."""

    share: float


@dataclass(frozen=True)
class OpenSaved(Errand[Workspace]):
    path: Path

    def run(self, progress: Progress) -> Workspace:
        return open_workspace(self.path)


@dataclass(frozen=True)
class Save(Errand[Path]):
    workspace: Workspace
    path: Path

    def run(self, progress: Progress) -> Path:
        save_workspace(self.workspace, self.path)
        return self.path


@dataclass(frozen=True)
class LoadMethod(Errand[Blueprint]):
    path: Path

    def run(self, progress: Progress) -> Blueprint:
        return blueprint_in(self.path)


@dataclass(frozen=True)
class FindPair(Errand[list[str]]):
    experiment: Experiment

    def run(self, progress: Progress) -> list[str]:
        return best_pair(self.experiment.points, self.experiment.training)

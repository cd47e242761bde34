"""The window holds an experiment with the file that it belongs to, and the table that it came from."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from mllab.evaluation.experiment import Experiment
from mllab.files.safe_file import Stamp, stamp_of
from mllab.files.workspace import Source, Workspace


@dataclass(eq=False)
class Home:
    """A home is the file that a line of edits belongs to. Undoing an Open returns to the earlier file too."""

    path: Path | None = None
    saved: Experiment | None = None
    stamp: Stamp | None = None
    """The file had this stamp when it was last read or written here."""

    @staticmethod
    def of(opened: Workspace) -> "Home":
        return Home(opened.path, opened.experiment, stamp_of(opened.path) if opened.path else None)

    @property
    def changed_elsewhere(self) -> float | None:
        """Tell when the file was written, in seconds, if it is no longer the one that was read or written here."""
        stamp = stamp_of(self.path) if self.path else None
        return stamp[0] / 1e9 if stamp and stamp != self.stamp else None


@dataclass(frozen=True)
class State:
    experiment: Experiment
    home: Home
    source: Source | None = None
    batch: object = field(default_factory=object)
    """This differs between states whose points have nothing to do with each other."""

    @property
    def is_changed(self) -> bool:
        """Tell whether the experiment has changed since it was opened or saved."""
        saved = self.home.saved
        return saved is None or replace(saved, step=self.experiment.step) != self.experiment

    @property
    def has_unsaved_work(self) -> bool:
        """Generated points and a table's rows can be had again; drawing, or changes to a saved file, cannot."""
        now = self.experiment
        return (self.home.path is not None or (now.edited and len(now.points) > 0)) and self.is_changed

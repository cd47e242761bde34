"""Marking as a job. Students' work is fitted in a further process, so that an endless fit can be ended."""

from dataclasses import dataclass
from pathlib import Path

from mllab.base.jobs import Job, Progress
from mllab.lessons.mark_sheet import MarkSheet
from mllab.lessons.marking import SECONDS, Marker
from mllab.worker.timed import TimedWorker


@dataclass(frozen=True)
class MarkFolder(Job[MarkSheet]):
    source: Path
    folder: Path
    own_samples: bool | None = None
    """None leaves it to most of the hand-ins."""
    seconds: float = SECONDS

    def run(self, progress: Progress) -> MarkSheet:
        worker = TimedWorker()
        try:
            return Marker(self.source, worker.do, self.seconds).mark(self.folder, self.own_samples, progress)
        finally:
            worker.stop()

"""The scenes are checked on a worker while they are written, the one in hand first."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.jobs import Job
from mllab.lessons.checking import SCENE, Finding, Findings, checks_of, gaps_in
from mllab.lessons.goal_menus import PresentValue

from ...document.jobs import Jobs
from .session import Session

_LULL_MILLISECONDS = 300


class Checker(QObject):
    changed = Signal()
    measured = Signal(str, str)
    """It carries the subject of a goal and its value in the lab, or else an empty text and why it has none."""

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session)
        self._session = session
        self._jobs = jobs
        self._found: dict[str, Findings] = {}
        self._checks: list[dict[str, Job[Findings]]] = []
        self._value_wanted: PresentValue | None = None
        self._running: object = None
        self._lull = QTimer(self, singleShot=True, interval=_LULL_MILLISECONDS)
        self._lull.timeout.connect(self._run_next)
        session.changed.connect(self._list_checks)
        self._list_checks()

    @property
    def settled(self) -> bool:
        return all(map(self.is_done, range(len(self._checks)))) and not self._value_wanted

    def is_done(self, place: int) -> bool:
        return self._checks[place].keys() <= self._found.keys()

    def findings(self, place: int) -> list[Finding]:
        found = [finding for key in self._checks[place] for finding in self._found.get(key, ())]
        return [*gaps_in(self._session.draft.lesson.scenes[place]), *found]

    def faults(self, place: int) -> list[Finding]:
        return [finding for finding in self.findings(place) if finding.is_fault]

    def measure(self, job: PresentValue) -> None:
        self._value_wanted = job
        self._lull.start()

    def stop(self) -> None:
        self._lull.stop()
        self._jobs.cancel()

    def _list_checks(self) -> None:
        scenes = self._session.draft.lesson.scenes
        self._checks = [{repr(job): job for job in checks_of(scene)} for scene in scenes]
        self._found = {key: self._found[key] for checks in self._checks for key in checks if key in self._found}
        self._lull.start()

    def _run_next(self) -> None:
        """A check that is more urgent takes the place of the one under way, so a slow scene holds up no other."""
        in_order = [self._checks[self._session.place], *self._checks]
        due = next(((key, job) for checks in in_order for key, job in checks.items() if key not in self._found), None)
        if (value := self._value_wanted) and self._running is not value:
            self._start(value, value, partial(self._tell, value, value.subject), partial(self._tell, value, ""))
        elif due and not value and self._running != due[0]:
            key, job = due
            self._start(key, job, partial(self._note, key), partial(self._note_failure, key))

    def _start(self, name: object, job: Job[Any], then: partial[None], failed: partial[None]) -> None:
        self._running = name
        self._jobs.do(job, then, failed)

    def _tell(self, job: PresentValue, subject: str, words: str) -> None:
        if job is self._value_wanted:
            self._value_wanted = None
            self.measured.emit(subject, words)
        self._go_on()

    def _note_failure(self, key: str, reason: str) -> None:
        self._note(key, (Finding(SCENE, f"The scene could not be checked. {reason}"),))

    def _note(self, key: str, findings: Findings) -> None:
        self._found[key] = findings
        self.changed.emit()
        self._go_on()

    def _go_on(self) -> None:
        self._running = None
        if not self._lull.isActive():
            self._run_next()

"""A job is work that the window leaves to a worker, so that a large one freezes nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Outcome = TypeVar("Outcome")
Progress = Callable[[float], None]
"""A job calls this with the share of its work that is done."""


class Job(ABC, Generic[Outcome]):
    gives_way: ClassVar[bool] = False
    """If this is true, a later job in the same queue cancels this one."""

    @abstractmethod
    def run(self, progress: Progress) -> Outcome:
        """Do the work and return its outcome, which is never None."""


@dataclass(frozen=True)
class Done:
    """A worker sends this while a job runs, to tell what share of it is done."""

    share: float

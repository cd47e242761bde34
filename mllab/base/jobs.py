"""A job is work that the window leaves to a worker, so that a large one freezes nothing."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Outcome = TypeVar("Outcome")
Progress = Callable[[float], None]
"""Is told the share that is done."""


class Job(ABC, Generic[Outcome]):
    gives_way: ClassVar[bool] = False
    """Whether a later errand in its queue does away with it."""

    @abstractmethod
    def run(self, progress: Progress) -> Outcome:
        """The outcome is never None."""


@dataclass(frozen=True)
class Done:
    """A reply on the way: the share of an errand that is done."""

    share: float

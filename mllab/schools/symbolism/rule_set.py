"""Every method of rules shares the rule, the model that answers by rules, and some settings."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import AUTO, choice, whole
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.model.protocols import Rewindable
from mllab.schools.common.scoring import ThresholdLoss

RULES_FOR_A_CLASS = 6


def failed_conditions(X: Floats, low: Floats, high: Floats) -> Array:
    """Count the features on which each object lies outside low < x ≤ high."""
    failed = np.zeros(len(X), dtype=np.int16)
    for j in np.flatnonzero(np.isfinite(low) | np.isfinite(high)):
        failed += (X[:, j] <= low[j]) | (high[j] < X[:, j])
    return failed


def vote_for(p: float, n: float) -> float:
    """A purer rule has a larger vote. The halves keep it finite for a rule without errors."""
    return 0.5 * float(np.log((p + 0.5) / (n + 0.5)))


class Rule(NamedTuple):
    """low < x ≤ high means `label`. When it was found, it covered weight p of that class, and n of the others."""

    label: int
    low: Floats
    high: Floats
    p: float = 0.0
    n: float = 0.0
    vote: float = 0.0
    """In a list, this is the rule's precision."""
    misses: int = 0
    """So many of its conditions may fail. A conjunction allows none, and a syndrome some."""

    @property
    def features(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))

    def covers(self, X: Floats) -> Bools:
        """The rule fires where no more than `misses` of its conditions fail."""
        return np.asarray(failed_conditions(X, self.low, self.high) <= self.misses)


def criterion_field() -> Any:
    names = {key: criterion.name for key, criterion in INFORMATIVENESS.items()}
    return choice(
        "Criterion", "boosting", names, "How a rule's p objects of its class are weighed against its n others."
    )


def rules_field() -> Any:
    help = f"The most rules. Auto is {RULES_FOR_A_CLASS} for each class."
    return whole("Rules", AUTO, (1, 100), help, log=True, most=10_000)


def support_field() -> Any:
    help = "The fewest objects of its class that a rule covers."
    return whole("Least support", 3, (1, 50), help, simplifies=True, log=True)


@dataclass(frozen=True, eq=False)
class RuleSet(ThresholdLoss):
    """The rules that fire vote for their classes. Where none fires, there is no answer."""

    is_list: bool
    """In a decision list, the first rule that fires answers alone."""
    criterion: str
    corners: tuple[float, ...]
    """Four numbers here are two opposite corners of the user's own box, which takes no part in the answers."""

    @property
    @abstractmethod
    def rules(self) -> Sequence[Rule]: ...

    def _growing_scores(self, X: Floats) -> Iterator[tuple[Floats, Bools]]:
        """After each rule, yield the scores (classes, objects) and where a rule has fired. Both arrays are reused."""
        scores = np.zeros((self.sample.outputs, len(X)))
        fired = np.zeros(len(X), dtype=bool)
        yield scores, fired
        for rule in self.rules:
            covered = rule.covers(X)
            counts = covered & ~fired if self.is_list else covered
            scores[rule.label] += counts * rule.vote
            fired |= covered
            yield scores, fired

    def scores(self, X: Floats) -> Floats:
        *_, (scores, fired) = self._growing_scores(X)
        return np.where(fired, scores, np.nan).T

    def scores_or_prior(self, scores: Floats) -> Floats:
        # This is too small to count as a vote, and enough to choose the commonest class.
        return np.where(np.isnan(scores), 1e-12 * self.sample.prior, scores)

    def confidence(self, lead: Array) -> Array:
        return lead if self.is_list else np.tanh(lead / 2)

    def cuts(self, feature: int) -> Floats:
        return np.array([bound[feature] for rule in self.rules for bound in (rule.low, rule.high)])


@dataclass(frozen=True, eq=False)
class GrowingRuleSet(RuleSet, Rewindable):
    """A rule is added at each step."""

    all_rules: list[Rule] = field(default_factory=list, kw_only=True)
    """The whole run shares this list, and this model has its first `step` rules."""
    exhausted: bool = field(default=False, kw_only=True)
    """The run stopped early at this step, because it found no further rule."""

    @property
    def rules(self) -> list[Rule]:
        return self.all_rules[: self.step]

    def with_rule(self, rule: Rule) -> Self:
        """Give the model of the next step. Only the run's latest model may be asked."""
        self.all_rules.append(rule)
        return replace(self, step=self.step + 1)

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, exhausted=False)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        wanted = set(steps.tolist())
        growing = enumerate(self._growing_scores(X))
        staged = [np.where(fired, scores, np.nan) for step, (scores, fired) in growing if step in wanted]
        return steps, np.array(staged).swapaxes(1, 2)

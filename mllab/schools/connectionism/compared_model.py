"""A linear model of partly labelled objects keeps beside it the one that a plainer criterion gives."""

from dataclasses import dataclass
from functools import cached_property

from mllab.base.arrays import Ints
from mllab.criteria.features import FeatureMap
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.schools.connectionism.linear import LinearModel


@dataclass(frozen=True, eq=False)
class ComparedModel(LinearModel):
    problem: JointProblem
    plain_trail: Trail | None
    plain_features: FeatureMap
    order: Ints
    """Each of the problem's objects has this place in `every_object`."""

    @cached_property
    def plain(self) -> LinearModel | None:
        """This is the plain run at the same step."""
        trail = self.plain_trail
        if not (trail and trail.descent):
            return None
        step = min(self.step, trail.last_step)
        return LinearModel(self.sample, step, trail.descent.problem, trail, self.plain_features)

    @property
    def has_probabilities(self) -> bool:
        # A second term, or a weight, bends the scores away from the odds.
        return not self.plain_trail and super().has_probabilities

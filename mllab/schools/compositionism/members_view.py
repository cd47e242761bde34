"""How a member of an ensemble is named, and what is said when it is shown alone."""

from functools import lru_cache

from mllab.base.words import counted
from mllab.model.method import Method
from mllab.model.view import ModelView, shows
from mllab.optimisers.tree_grower import LEAF
from mllab.schools.compositionism.increments import MethodIncrement
from mllab.schools.compositionism.members import Member, MethodMember, TreeMember


def member_name(member: Member) -> str:
    """A tree is named by its size, and any other member by its method."""
    if isinstance(member, MethodIncrement):
        return member_name(member.fits[0])
    if isinstance(member, TreeMember):
        leaves = int((member.tree.left == LEAF).sum())
        return f"a tree of {counted(leaves, 'leaf', 'leaves')}"
    assert isinstance(member, MethodMember)
    return _summary(member.method)


@lru_cache(maxsize=16)
def _summary(method: Method) -> str:
    """Hundreds of listed members may have one method."""
    return method.summary()


@shows(Member)
class MemberView(ModelView[Member]):
    def describe_step(self) -> str:
        return f"One member alone: {member_name(self.model)}."

"""The members of ensembles: which methods may serve, and how one is trained on a part of the sample.

A member runs at its default settings, but for its complexity. A tree under `base` has the ensemble's own settings.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import MethodChoice, MethodList, Option, always, declare, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.ladder import ladder, sweepable
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.trained import Trained
from mllab.optimisers.tree_grower import Tree, TreeGrower
from mllab.schools.registry import method, methods_for

TREE = "tree"
_NOTCHES = 3
Meanwhile = TypeVar("Meanwhile")
# A sweep tries these, from simple to complex. Each comes with the only task that it is tried for, if there is one.
_QUICK = {"naive_bayes": CLASSIFY, "linear": REGRESS, "knn": "", TREE: ""}


@cache
def bases(task: str) -> dict[str, Option]:
    """List every method for the task, except ensembles and those that need more than labelled objects."""
    return {
        kind.id: Option(kind.name)
        for kind in methods_for(task)
        if kind.school != "compositionism" and not (kind.uses_unlabelled or kind.takes_one_class)
    }


def base_field(help: str, task: str = "") -> Any:
    """Declare the method of all members. They solve the ensemble's own task, unless another is given."""
    quick = {id: Option(id, "" if task else only) for id, only in _QUICK.items() if not task or only in ("", task)}
    suitable = (lambda own: bases(task)) if task else bases
    return declare(MethodChoice(label="Base method", help=help, default=TREE, options=quick, suitable=suitable))


def members_field(help: str) -> Any:
    """Declare a list of methods, one for each member."""
    default = {task: tuple(id for id, only in _QUICK.items() if only in ("", task)) for task in (CLASSIFY, REGRESS)}
    quick = {id: Option(id, only) for id, only in _QUICK.items()}
    return declare(MethodList(label="Members", help=help, default=default, options=quick, suitable=bases, most_items=6))


def of_trees(settings: Any) -> bool:
    return bool(settings.base == TREE)


def complexity_field(of_base: bool = False) -> Any:
    """Declare the members' complexity. An ensemble with one base has settings of its own for trees."""
    help = "At 0 a member has its default settings. From there its main parameter goes to its simplest or richest."
    when = (lambda settings: not of_trees(settings)) if of_base else always
    return whole("Members' complexity", 0, (-_NOTCHES, _NOTCHES), help, when=when)


def base_method(id: str, complexity: int, data: Sample) -> Method:
    """Give the method at its defaults, with its capacity moved that many notches towards one end of its ladder."""
    base = method(id, task=CLASSIFY if data.classes else REGRESS)
    name = base.capacity
    if not complexity or name not in sweepable(base):
        return base
    rungs = ladder(base, name, data)
    default = base.settled(name, data) if base.parameters()[name].automatic else getattr(base, name)
    usual = rungs.place_of(default)
    last = len(rungs.values) - 1
    place = np.interp(complexity, [-_NOTCHES, 0, _NOTCHES], [0, last / 2 if usual is None else usual, last])
    return base.changed(name, rungs.nearest(float(place)))


@dataclass(frozen=True, eq=False)
class Member(Model):
    """A member has the ensemble's sample, whatever part of that it was trained on."""


@dataclass(frozen=True, eq=False)
class TreeMember(Member):
    tree: Tree

    @property
    def scores_of_nodes(self) -> Floats:
        return self.tree.value

    def scores(self, X: Floats) -> Floats:
        return self.scores_of_nodes.take(self.tree.leaves(X), axis=0)

    def cuts(self, feature: int) -> Floats:
        return self.tree.cuts(feature)


@dataclass(frozen=True, eq=False)
class MethodMember(Member):
    """Its scores are probabilities or values. With no probabilities, or if `sure`, a 1 marks its answer.

    Where it has no answer, its commonest class or its mean value stands in.
    """

    method: Method
    trained: Trained
    features: Ints
    sure: bool

    def scores(self, X: Floats) -> Floats:
        seen = X.take(self.features, axis=1)
        classes = len(self.sample.classes)
        if self.sure and classes:
            return np.eye(classes).take(self.trained.answers(seen), axis=0)
        return self.trained.estimates(seen, classes)


def train_member(
    base: Method,
    data: Sample,
    rows: Ints,
    rng: np.random.Generator,
    meanwhile: Meanwhile,
    *,
    features: Ints | None = None,
    sure: bool = False,
) -> Generator[Meanwhile, None, Member]:
    """Train a method on these rows and features. At each of its steps, yield `meanwhile`, so that a run can stop."""
    features = np.arange(data.features) if features is None else features
    part, present = _part_of(data, rows, features)
    if len(present) == 1:
        # Most methods refuse a single class, so a tree of one leaf answers with it.
        counts = np.bincount(rows, minlength=len(data)).astype(np.float64)
        return TreeMember(data, 0, TreeGrower(data, 0).grow(counts))
    try:
        for model in base.train(part, rng):  # noqa: B007
            yield meanwhile
        if model.failure:
            raise InputError(model.failure)
    except InputError as error:
        advice = "Use another method, or another complexity"
        raise InputError(f"{base.name} cannot be a member here. {advice}. It says: {error}") from None
    return MethodMember(data, 0, base, Trained(model, present), features, sure)


def _part_of(data: Sample, rows: Ints, features: Ints) -> tuple[Sample, Ints]:
    """Make a sample of these rows and features, and list the classes that are present in it."""
    X = data.X[np.ix_(rows, features)]
    y = data.y[rows]
    present = np.arange(0)
    if data.classes:
        present, y = np.unique(y, return_inverse=True)
    classes = tuple(data.classes[k] for k in present)
    names = tuple(data.feature_names[j] for j in features)
    return Sample(X, y, classes, names, Scaler.identity(len(names)), data.rows[rows], X[:0]), present


def errors_of(sample: Sample, scores: Floats, rows: Ints | slice = slice(None)) -> Floats:
    """Given the scores of these rows of the sample, count 1 for a wrong class, or else square the residual."""
    y = sample.y[rows]
    return np.asarray(scores.argmax(axis=1) != y if sample.classes else (scores[:, 0] - y) ** 2, dtype=np.float64)

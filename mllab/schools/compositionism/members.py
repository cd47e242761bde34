"""The members of ensembles: which methods may serve, and how one is trained on a part of the sample."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import MethodChoice, MethodList, Option, always, declare, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.ladder import ladder, sweepable
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Boxed
from mllab.model.trained import Trained
from mllab.optimisers.tree_grower import LEAF, Tree, TreeGrower
from mllab.schools.registry import method, methods_for

TREE, _NOTCHES = "tree", 3
Meanwhile = TypeVar("Meanwhile")
# From simple to complex, each with the only task that it is tried for.
_QUICK = {"naive_bayes": CLASSIFY, "linear": REGRESS, "knn": "", TREE: ""}


@cache
def bases(task: str) -> dict[str, Option]:
    """Every method for the task, except ensembles and those that need more than labelled objects."""
    return {
        kind.id: Option(kind.name)
        for kind in methods_for(task)
        if kind.school != "compositionism" and not (kind.uses_unlabelled or kind.takes_one_class)
    }


def base_field(help: str, task: str = "") -> Any:
    """The method of all members. They solve the ensemble's own task, unless another is given."""
    quick = {id: Option(id, "" if task else only) for id, only in _QUICK.items() if not task or only in ("", task)}
    suitable = (lambda own: bases(task)) if task else bases
    return declare(MethodChoice(label="Base method", help=help, default=TREE, options=quick, suitable=suitable))


def members_field(help: str) -> Any:
    default = {task: tuple(id for id, only in _QUICK.items() if only in ("", task)) for task in (CLASSIFY, REGRESS)}
    quick = {id: Option(id, only) for id, only in _QUICK.items()}
    return declare(MethodList(label="Members", help=help, default=default, options=quick, suitable=bases, most_items=6))


def of_trees(settings: Any) -> bool:
    return bool(settings.base == TREE)


def complexity_field(of_base: bool = False) -> Any:
    """An ensemble with one base has settings of its own for trees."""
    help = "At 0 a member has its default settings. From there its main parameter goes to its simplest or richest."
    when = (lambda settings: not of_trees(settings)) if of_base else always
    return whole("Members' complexity", 0, (-_NOTCHES, _NOTCHES), help, when=when)


def base_method(id: str, complexity: int, data: Sample) -> Method:
    """The method at its defaults, with its capacity moved that many notches towards one end of its ladder."""
    base = method(id, task=CLASSIFY if data.classes else REGRESS)
    if not complexity or (name := base.capacity) not in sweepable(base):
        return base
    rungs = ladder(base, name, data)
    usual = rungs.place_of(base.settled(name, data) if base.parameters()[name].automatic else getattr(base, name))
    last = len(rungs.values) - 1
    place = np.interp(complexity, [-_NOTCHES, 0, _NOTCHES], [0, last / 2 if usual is None else usual, last])
    return base.changed(name, rungs.nearest(float(place)))


@dataclass(frozen=True, eq=False)
class Member(Model):
    """One voice of an ensemble. It has the ensemble's sample, whatever part of that it was trained on."""

    @property
    def name(self) -> str:
        raise NotImplementedError

    def describe_step(self) -> str:
        return f"One member alone: {self.name}."


@dataclass(frozen=True, eq=False)
class TreeMember(Member, Boxed):
    tree: Tree

    @property
    def name(self) -> str:
        return f"a tree of {counted(int((self.tree.left == LEAF).sum()), 'leaf', 'leaves')}"

    @property
    def scores_of_nodes(self) -> Floats:
        return self.tree.value

    def scores(self, X: Floats) -> Floats:
        return self.scores_of_nodes.take(self.tree.leaves(X), axis=0)

    def cuts(self, feature: int) -> Floats:
        return self.tree.cuts(feature)


@dataclass(frozen=True, eq=False)
class MethodMember(Member):
    """Its scores are probabilities or values. With no probabilities, or if `sure`, a 1 marks its answer."""

    title: str
    trained: Trained
    features: Ints
    sure: bool

    @property
    def name(self) -> str:
        return self.title

    def scores(self, X: Floats) -> Floats:
        seen, classes = X.take(self.features, axis=1), len(self.sample.classes)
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
    """Train a method on these rows and features. At each of its steps, yield `meanwhile`."""
    features = np.arange(data.features) if features is None else features
    present, y = np.unique(data.y[rows], return_inverse=True) if data.classes else (np.arange(0), data.y[rows])
    if len(present) == 1:
        return TreeMember(data, 0, TreeGrower(data, 0).grow(np.bincount(rows, minlength=len(data)).astype(np.float64)))
    classes, names = tuple(data.classes[k] for k in present), tuple(data.feature_names[j] for j in features)
    X = data.X[np.ix_(rows, features)]
    part = Sample(X, y, classes, names, Scaler.identity(len(names)), data.rows[rows], X[:0])
    try:
        for model in base.train(part, rng):  # noqa: B007
            yield meanwhile
        if model.failure:
            raise InputError(model.failure)
    except InputError as error:
        advice = "Use another method, or another complexity"
        raise InputError(f"{base.name} cannot be a member here. {advice}. It says: {error}") from None
    return MethodMember(data, 0, base.summary(), Trained(model, present), features, sure)


def errors_of(sample: Sample, scores: Floats, rows: Ints | slice = slice(None)) -> Floats:
    """For these rows of the sample, given their scores: 1 for a wrong class, or the squared residual."""
    y = sample.y[rows]
    return np.asarray(scores.argmax(axis=1) != y if sample.classes else (scores[:, 0] - y) ** 2, dtype=np.float64)

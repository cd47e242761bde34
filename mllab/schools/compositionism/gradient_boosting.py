"""Gradient boosting: each new member is fitted to the antigradient of the loss.

    model:      g(x) = g₀ + ν·Σₜ bₜ(x)
    criterion:  Σᵢ L(g(xᵢ), yᵢ) → min
    update:     rᵢ = −∂L/∂g at xᵢ;   bₜ fits r by least squares, and is scaled to lower L

This is gradient descent on the outputs g(xᵢ) themselves. The pseudo-residuals r say where each output should move,
and the member carries that move over to objects that it has not seen. Each leaf of a tree then finds its own length of
step, and any other base gets one length for the whole member.

With many classes a round adds one tree with an output for each, where scikit-learn adds a tree for each. As in
CatBoost, the trees may be oblivious and the residuals ordered. An oblivious tree has no smallest leaf, and an empty
leaf adds nothing.

    g(xᵢ)  outputs  (objects, outputs)      rᵢ  residuals  (objects, outputs)      ν  shrinkage
    g₀     start    (outputs,)              bₜ  steps      (leaves, outputs)

The method is from Friedman (2001), and the random subsample from Friedman (2002).
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import real, switch, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.losses import EXPONENTIAL, LOGISTIC
from mllab.criteria.risk import BINARY, SOFTMAX, Risk, as_outputs, as_scores, output_count
from mllab.data.sample import Sample
from mllab.optimisers.leaf_steps import Leaves, best_length, leaf_steps, plain_steps, pseudo_residuals, step_rule
from mllab.optimisers.tree_grower import Tree, TreeGrower, cuts_of, sum_on_grid
from mllab.schools.common.descent_settings import LossSettings
from mllab.schools.common.scoring import ChosenLoss
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.increments import Increment, MethodIncrement, TreeIncrement
from mllab.schools.compositionism.members import (
    Member,
    base_field,
    base_method,
    complexity_field,
    of_trees,
    train_member,
)
from mllab.schools.compositionism.ordered_boosting import SupportingModels

# Ordered boosting and subsamples keep rounds × objects × outputs numbers.
_MOST_KEPT = 50_000_000


def boost_trees(model: "GradientModel", rng: np.random.Generator) -> Iterator["GradientModel"]:
    """A tree groups the objects whose pseudo-residuals are alike, and each leaf takes a step."""
    method = model.method
    data = model.sample
    grower = TreeGrower(data, method.max_depth, method.min_leaf)
    supports = model.supporting_models(rng) if method.ordered else None
    outputs = np.tile(model.start, (len(data), 1))
    for _ in range(method.rounds):
        weights = draw_subsample(len(data), method.subsample, rng)
        loss = pseudo_residuals(model.risk, outputs, data.y)
        residuals = supports.residuals() if supports else loss.residuals
        tree = grower.grow(weights, residuals, oblivious=method.oblivious)
        leaves = Leaves(tree.leaves(data.X), weights, len(tree.left))
        steps = leaf_steps(loss, leaves)
        outputs = outputs + method.shrinkage * steps.take(leaves.of_objects, axis=0)
        if supports:
            supports.follow(leaves, method.shrinkage)
        model = model.with_tree(tree, steps, weights, residuals)
        yield model


def boost_method(model: "GradientModel", rng: np.random.Generator) -> Iterator["GradientModel"]:
    """The base method fits the pseudo-residuals, and a line search finds how far to follow it."""
    method = model.method
    data = model.sample
    outputs = np.tile(model.start, (len(data), 1))
    for _ in range(method.rounds):
        weights = draw_subsample(len(data), method.subsample, rng)
        loss = pseudo_residuals(model.risk, outputs, data.y)
        # The base method's defaults suit targets of about unit size.
        unit = float(np.abs(loss.residuals).max()) or 1.0
        fits = yield from _fit_each_output(model, loss.residuals / unit, weights, rng)
        direction = np.hstack([fit.scores(data.X) for fit in fits])
        length = best_length(loss, direction, weights)
        outputs = outputs + method.shrinkage * (length * direction)
        model = model.with_fits(fits, unit, length, weights)
        yield model


def draw_subsample(objects: int, share: float, rng: np.random.Generator) -> Floats:
    """Give the weight 1 to a random share of the objects, and 0 to the rest."""
    if share == 1:
        return np.ones(objects)
    drawn = rng.permutation(objects) < max(1, round(share * objects))
    return drawn.astype(np.float64)


def starting_constant(risk: Risk, data: Sample) -> Floats:
    """Find the constant outputs of least loss. A loss that takes plain steps starts from 0."""
    if risk.form == SOFTMAX or (risk.form == BINARY and risk.loss in (LOGISTIC, EXPONENTIAL)):
        log_odds = as_outputs(np.log(data.prior))
        return log_odds / 2 if risk.loss == EXPONENTIAL else log_odds
    start = np.zeros(output_count(data.outputs)) if data.classes else data.prior
    if step_rule(risk) is plain_steps:
        return start
    for _ in range(3):
        loss = pseudo_residuals(risk, np.tile(start, (len(data), 1)), data.y)
        start = start + leaf_steps(loss, Leaves.single(np.ones(len(data))))[0]
    return start


def _fit_each_output(
    model: "GradientModel", targets: Floats, weights: Floats, rng: np.random.Generator
) -> Generator["GradientModel", None, list[Member]]:
    """Fit the base method, as a regression, to each column of the targets on the objects drawn."""
    fits = []
    for column in targets.T:
        regression = replace(model.sample, y=column, classes=())
        base = base_method(model.method.base, model.method.complexity, regression)
        fit = yield from train_member(base, regression, np.flatnonzero(weights), rng, meanwhile=model)
        fits.append(fit)
    return fits


@dataclass(frozen=True, kw_only=True)
class GradientBoosting(LossSettings):
    id = "gradient_boosting"
    name = "Gradient boosting"
    idea = "Descend on any loss, with a small tree for each step."
    school = "compositionism"
    noisy_seed = 4
    showcase = "moons"
    capacity = "rounds"
    place = 102
    tasks = (CLASSIFY, REGRESS)

    base: str = base_field("The regression method that is fitted to the pseudo-residuals.", REGRESS)
    complexity: int = complexity_field(of_base=True)
    rounds: int = whole("Rounds", 100, (1, 300), "How many members to add.", log=True, most=100_000, symbol="T")
    max_depth: int = whole("Members' depth", 3, (1, 8), "Depth 1 is a stump.", most=12, when=of_trees)
    shrinkage: float = real(
        "Shrinkage",
        0.1,
        (0.01, 1),
        "The share of each member's step that is taken.",
        log=True,
        limits=(1e-6, 1),
        symbol="ν",
    )
    subsample: float = real("Objects drawn", 1.0, (0.1, 1), "The random share of the sample that each member sees.")
    oblivious: bool = switch("Oblivious trees", False, "All nodes at one depth ask the same question.", when=of_trees)
    ordered: bool = switch(
        "Ordered boosting",
        False,
        "The questions are chosen by residuals of models that never saw the object itself.",
        when=of_trees,
    )
    min_leaf: int = whole(
        "Smallest leaf",
        1,
        (1, 50),
        "The fewest objects in a leaf.",
        simplifies=True,
        log=True,
        most=1_000_000,
        rare=True,
        when=lambda method: of_trees(method) and not method.oblivious,
    )

    @property
    def orders_residuals(self) -> bool:
        return self.ordered and of_trees(self)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["GradientModel"]:
        start = starting_constant(self.risk(len(data.classes)), data)
        most = _MOST_KEPT // (len(data) * len(start))
        if (self.orders_residuals or self.subsample < 1) and self.rounds > most:
            raise InputError(
                f"With these settings {len(data):,} objects leave room for {most:,} rounds. Lower the rounds."
            )
        model = GradientModel(data, 0, [], self, start)
        yield model
        boost = boost_trees if of_trees(self) else boost_method
        yield from boost(model, rng)


class BoostingRound(NamedTuple):
    member: Increment
    drawn: Bools | None
    """This says whether the member saw each object, unless it saw all."""
    residuals: Array | None = None
    """Only ordered residuals are kept. Plain ones follow from the members before."""


@dataclass(frozen=True, eq=False)
class GradientModel(Ensemble[BoostingRound], ChosenLoss):
    method: GradientBoosting
    start: Floats

    @cached_property
    def risk(self) -> Risk:
        return self.method.risk(len(self.sample.classes))

    def scores(self, X: Floats) -> Floats:
        sums = np.zeros((len(X), len(self.start)))
        for each in self.rounds:
            sums += each.member.outputs(X)
        return self._scores_from(sums)

    def _scores_from(self, sums: Floats) -> Floats:
        return as_scores(self.start + self.method.shrinkage * sums, len(self.sample.classes))

    def supporting_models(self, rng: np.random.Generator) -> SupportingModels:
        return SupportingModels(self.risk, self.sample.y, self.start, order=rng.permutation(len(self.sample)))

    def with_tree(self, tree: Tree, steps: Floats, weights: Floats, residuals: Floats) -> "GradientModel":
        """Add a tree that was fitted to these residuals, with the steps in place of its own values."""
        member = TreeIncrement(self.sample, 0, replace(tree, value=steps), self.start, mean_residuals=tree.value)
        kept = residuals.astype(np.float32) if self.method.orders_residuals else None
        return self.extended(BoostingRound(member, self._drawn(weights), kept))

    def with_fits(self, fits: list[Member], unit: float, length: float, weights: Floats) -> "GradientModel":
        """Add the base method's fits, one for each output, as one member."""
        member = MethodIncrement(self.sample, 0, self.start, fits, unit, length)
        return self.extended(BoostingRound(member, self._drawn(weights)))

    def _drawn(self, weights: Floats) -> Bools | None:
        return weights > 0 if self.method.subsample < 1 else None

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        terms = (each.member.outputs(X) for each in self.rounds)
        steps, sums = self.running_sums(terms, (len(X), len(self.start)), most)
        return steps, self._scores_from(sums)

    @cached_property
    def _trees(self) -> list[Tree]:
        return [member.tree for member in self.members if isinstance(member, TreeIncrement)]

    def cuts(self, feature: int) -> Floats | None:
        return cuts_of(self._trees, feature) if self._trees else None

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        sums = sum_on_grid(self._trees, xs, ys) if self._trees else None
        if sums is None:
            return None
        return np.moveaxis(self._scores_from(np.moveaxis(sums, 0, -1)), -1, 0)

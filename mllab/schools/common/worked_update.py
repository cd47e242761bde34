"""One gradient update on the blackboard: an object's slope, the gradient, and the optimiser's rule.

The board repeats the compiled loop's arithmetic in NumPy, for all the weights, and writes out a few of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import number
from mllab.criteria import losses
from mllab.criteria.regularisers import L2, is_kinked, penalty_term
from mllab.criteria.risk import RESIDUAL
from mllab.figures.working import Equation, Working, working
from mllab.optimisers.descent import Descent, Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.problem import FROZEN, PENALISED, Problem
from mllab.optimisers.update_rules import PLAIN
from mllab.schools.common.worked_move import WorkedMove, WrittenWeights
from mllab.schools.common.worked_slope import slope_lines
from mllab.schools.common.written_sums import products_added, term

_MOST_IN_A_VECTOR = 3
_FEW_WEIGHTS = 6


@dataclass(frozen=True)
class Naming:
    """A model's view lends the board its words."""

    weights: Sequence[str]
    object: Callable[[int], str]
    """This names a row of the problem."""
    terms: Sequence[str]
    """These name the terms of a criterion that has several."""
    favourite: int | None
    """This weight is the one to work out, if there are only a few."""
    inputs: str = "x"


class WorkedUpdate:
    """This works out the update that led to a step. Of an epoch, it takes the last update."""

    def __init__(self, trail: Trail, step: int, naming: Naming, picked: int | None) -> None:
        assert trail.descent
        self.naming = naming
        self.problem = trail.descent.problem
        self.stride = trail.descent.stride
        self.descent = trail.descent.update_by_update()
        self.t = (step - trail.descent.first_step) * self.stride
        self.state = trail.state_at(step - 1)
        if self.stride > 1:
            self.descent.advance(self.state, self.t - self.stride, self.t - 1)
        self.batches = self.descent.by_term(self.t)
        # The picked object is worked out if it is in the batch, whose order does not matter.
        self.batches[0] = self.batches[0][np.argsort(self.batches[0] != picked, kind="stable")]
        self.picked = picked if picked == self.batches[0][0] else None
        self.shares = self.descent.term_weights(self.t - 1, self.t)[0]
        self.lookout = self.descent.lookout(self.state)
        self.written = WrittenWeights(self.shown, self.problem.dual)

    def board(self, title: str, caption: str) -> Working:
        move = WorkedMove(self.descent, self.t, self.state, self.gradient, self.written)
        lines, moved = move.lines()
        equations = [*move.look_ahead(), *self._dropout(), *self._one_object(), self._gradient_line(), *lines]
        if self.stride > 1:
            title += f", the last of its {self.stride:,} updates"
        if len(self.shown) == 1:
            title += f": moving {self.naming.weights[self.shown[0]]}"
            caption = f"The other weights move by the same rule. {caption}".strip()
        return working(title, equations, moved, caption)

    @cached_property
    def term_gradients(self) -> Floats:
        """Each term has the gradient of its mean loss over its part of the batch."""
        problem = replace(self.problem, tau=0.0)
        alone: list[Problem] = [problem]
        if isinstance(problem, JointProblem):
            alone = [replace(problem, parts=(term._replace(weight=1.0, warm_up=0),)) for term in problem.terms]
        pairs = zip(alone, self.batches, strict=True)
        thinning = self.descent.thinning(self.t)
        thinned = thinning * self.lookout
        return thinning * [Descent(each).gradient(thinned, np.ascontiguousarray(batch)) for each, batch in pairs]

    @cached_property
    def penalty_slopes(self) -> Floats:
        """A penalty with a kink is left to the proximal step."""
        problem = self.problem
        slopes = penalty_term(problem.regulariser, self.lookout, losses.SLOPE, problem.mu, 0.0)
        return np.asarray(slopes * (problem.roles == PENALISED) * (not is_kinked(problem.regulariser)))

    @cached_property
    def gradient(self) -> Floats:
        return np.asarray(self.shares @ self.term_gradients + self.problem.tau * self.penalty_slopes)

    @cached_property
    def shown(self) -> Ints:
        """Choose the weights to write out: all where they fit, and else one."""
        problem = self.problem
        free = np.flatnonzero(problem.roles != FROZEN)
        is_short = self.descent.rule == PLAIN and self._is_linear and not is_kinked(problem.regulariser)
        if is_short and len(free) <= _MOST_IN_A_VECTOR and problem.sizes[1] == 1 and not problem.dual:
            return free
        if self.naming.favourite in free.tolist() and len(free) <= _FEW_WEIGHTS:
            return np.array([self.naming.favourite])
        if problem.dual and self.picked is not None:
            return np.array([(1 + self.picked) * problem.sizes[1]])
        steepness = np.where(problem.roles == PENALISED, np.abs(self.shares @ self.term_gradients), -1)
        return np.array([steepness.argmax()])

    @property
    def _is_linear(self) -> bool:
        return len(self.problem.every_layer) == 1 and len(self.batches) == 1

    def _slopes(self, rows: Ints) -> tuple[Floats, Floats]:
        """Give these objects' outputs, and the slope of each one's loss by each output."""
        outputs = np.ascontiguousarray(self.problem.outputs(self.lookout, self.problem.X[rows]))
        return outputs, self.problem.derivatives(outputs, self.problem.y[rows])[0]

    def _dropout(self) -> list[Equation]:
        """Say how many neurons sit this update out, and what multiplies the values of the others."""
        p = self.descent.dropout
        if not p:
            return []
        mask = self.descent.masks(self.t - 1, self.t)[0, 1:]
        words = f"Dropout sets {np.count_nonzero(mask == 0):,} of {len(mask):,} neurons to 0, and scales up the rest"
        return [Equation(words, "r = 1/(1 − p)", f"1/(1 − {number(p)})", number(1 / (1 - p)))]

    def _one_object(self) -> list[Equation]:
        """In a model without hidden layers, go from one object's score to the slope of its loss."""
        problem = self.problem
        if len(problem.every_layer) > 1:
            return []
        feature, k = divmod(int(self.shown[0]), problem.sizes[1])
        row = feature - 1 if problem.dual else int(self.batches[0][0])
        (outputs,), (slopes,) = self._slopes(np.array([row]))
        column = self.lookout.reshape(-1, problem.sizes[1])[:, k]
        loudest = np.lexsort((-np.abs(problem.X[row]), -np.abs(column[1:] * problem.X[row])))
        order = loudest if len(loudest) > 2 else np.arange(len(loudest))
        total = products_added(column[1:][order], problem.X[row][order], most=2)
        form = "Σ βᵢ·K(xᵢ, x)" if problem.dual else f"⟨w, {self.naming.inputs}⟩"
        if problem.intercept:
            total = f"{number(column[0])} + {total}"
            form = f"w₀ + {form}"
        name = self.naming.object(row)
        g = "a" if problem.risk.form == RESIDUAL else "g"
        words = f"The {'answer for' if g == 'a' else 'score of'} {name}"
        words += ", for this weight's class" if len(outputs) > 1 else ""
        score = Equation(words, f"{g} = {form}", total, number(outputs[k]))
        c = 1.0 if problem.class_weights is None else problem.class_weights[problem.y[row]]
        lines = [score, *slope_lines(problem.risk, outputs, float(problem.y[row]), k, float(slopes[k] / c))]
        if problem.class_weights is not None:
            product = f"{number(c)}·{term(slopes[k] / c)}"
            lines.append(Equation("Its class has the weight c", "s ← c·s", product, number(slopes[k])))
        return lines

    def _gradient_line(self) -> Equation:
        words, formula, numbers = self._linear_gradient() if self._is_linear else self._summed_gradient()
        if self.problem.tau and self.penalty_slopes[self.shown].any():
            is_l2 = self.problem.regulariser == L2
            formula += f" + 2τ·{self.written.weight}" if is_l2 else " + τ·R′(w)"
            numbers += (
                f" + {number(self.problem.tau * (1 + is_l2))}·{self.written.term(self.penalty_slopes / (1 + is_l2))}"
            )
            if is_l2 and len(self.shown) > 1 and self.problem.intercept:
                words += "; w₀ is not penalised"
        return Equation(words, f"{self.written.gradient} = {formula}", numbers, self.written.text(self.gradient))

    def _linear_gradient(self) -> tuple[str, str, str]:
        (batch,) = self.batches
        size = len(batch)
        feature, k = divmod(int(self.shown[0]), self.problem.sizes[1])
        if self.problem.dual:
            slope = self._slopes(np.array([feature - 1]))[1][0, k]
            share = f"{(batch == feature - 1).sum()}/{size}"
            return "Its part in the gradient, by its share of the batch", "share·s", f"{share}·{term(slope)}"
        first = batch[:3]
        slopes = self._slopes(first)[1][:, k]
        design = np.column_stack([np.ones(len(first)), self.problem.X[first]])
        inputs = self.naming.inputs
        if " " in inputs and "(" not in inputs:
            inputs = f"({inputs})"
        if len(self.shown) > 1 and self.problem.intercept:
            inputs = f"(1, {self.naming.inputs})"
        if size == 1:
            values = self.written.text(design[0]) if len(self.shown) > 1 else term(design[0, feature])
            return "The gradient", f"s·{inputs}", f"{number(slopes[0])}·{values}"
        total = self.written.text(self.term_gradients[0] * size)
        if len(self.shown) == 1:
            total = f"({products_added(slopes, design[:, feature], most=2)})"
        return f"The gradient, a mean of {size:,} such terms", f"Σ s·{inputs} / {size:,}", f"{total} / {size:,}"

    def _summed_gradient(self) -> tuple[str, str, str]:
        if len(self.batches) == 1:
            size = len(self.batches[0])
            total = self.written.text(self.term_gradients[0] * size)
            share = "" if self.shares[0] == 1 else f"{number(self.shares[0])}·"
            words = (
                f"The mean of {size:,} objects' slopes, each by backpropagation" if size > 1 else "By backpropagation"
            )
            c = "" if self.problem.class_weights is None else "c·"
            return words, f"{share}Σ {c}∂L/∂w / {size:,}", f"{share}{total} / {size:,}"
        names = [f"{len(batch):,} {name}" for batch, name in zip(self.batches, self.naming.terms, strict=True)]
        numbers = products_added(self.shares, self.term_gradients[:, self.shown[0]])
        return f"The mean slopes of {' and '.join(names)}", "Σ share·slope", numbers

"""One gradient update on the blackboard: an object's slope, the gradient, and the optimiser's rule.

The board repeats the compiled loop's arithmetic in NumPy, for all the weights, and writes out a few of them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.scores import softmax
from mllab.base.words import number, vector
from mllab.criteria import losses
from mllab.criteria.regularisers import L1, L2, is_kinked, penalty_term, proximal
from mllab.criteria.risk import BINARY, RESIDUAL, SOFTMAX
from mllab.figures.working import Equation, Working, working
from mllab.optimisers.descent import Descent, Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.problem import FROZEN, PENALISED, Problem
from mllab.optimisers.update_rules import ADAGRAD, ADAM, BETA, MOMENTUM, NESTEROV, PLAIN, RHO, RMSPROP, TINY

_MOST_IN_A_VECTOR = 3
_FEW_WEIGHTS = 6
_LOSS_SLOPES = {
    losses.LOGISTIC: "−1 / (ln 2·(1 + exp(@)))",
    losses.HINGE: "−[@ < 1]",
    losses.EXPONENTIAL: "−exp(−@)",
    losses.QUADRATIC: "2·(@ − 1)",
    losses.SIGMOID: "−2·exp(@) / (1 + exp(@))²",
    losses.SQUARED: "2·@",
    losses.ABSOLUTE: "sign @",
}


def factor(value: float) -> str:
    """Write a number that follows a sign, in brackets if it is negative."""
    return f"({number(value)})" if value < 0 else number(value)


def without_dust(values: Floats) -> Floats:
    """Write as zero what is only rounding beside the other entries."""
    return np.where(np.abs(values) < 1e-13 * np.abs(values).max(), 0.0, values)


def products(left: Iterable[float], right: Iterable[float], most: int = 2) -> str:
    """Write the first terms of a sum of products."""
    pairs = list(zip(left, right, strict=True))
    terms = [f"{factor(a)}·{factor(b)}" for a, b in pairs[:most]]
    return " + ".join(terms + ["…"] * (len(pairs) > most))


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
        self.rate = float(self.descent.rates(self.t - 1, self.t)[0])
        self.batches = self.descent.by_term(self.t)
        # The picked object is worked out if it is in the batch, whose order does not matter.
        self.batches[0] = self.batches[0][np.argsort(self.batches[0] != picked, kind="stable")]
        self.picked = picked if picked == self.batches[0][0] else None
        self.shares = self.descent.term_weights(self.t - 1, self.t)[0]
        self.lookout = self.descent.lookout(self.state)
        self.w = "β" if self.problem.dual else "w"

    def board(self, title: str, caption: str) -> Working:
        equations = [*self._look_ahead(), *self._one_object(), self._gradient_line()]
        lines, moved, rates = self._move()
        equations += lines
        if is_kinked(self.problem.regulariser) and self.problem.tau:
            line, moved = self._shrink(moved, rates)
            equations.append(line)
        if self.stride > 1:
            title += f", the last of its {self.stride:,} updates"
        if len(self.shown) == 1:
            title += f": {self.w} is {self.naming.weights[self.shown[0]]}"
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
        return np.array([Descent(each).gradient(self.lookout, np.ascontiguousarray(batch)) for each, batch in pairs])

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

    @property
    def _g(self) -> str:
        """In the dual form the gradient is by w, and G is one object's coefficient in it."""
        return "G" if self.problem.dual else "∇Q" if len(self.shown) > 1 else "∂Q/∂w"

    def _text(self, values: Floats) -> str:
        return vector(without_dust(values[self.shown])) if len(self.shown) > 1 else number(values[self.shown[0]])

    def _factor(self, values: Floats) -> str:
        return self._text(values) if len(self.shown) > 1 else factor(values[self.shown[0]])

    def _look_ahead(self) -> list[Equation]:
        if self.descent.rule != NESTEROV:
            return []
        weights, move, _ = self.state
        numbers = f"{self._text(weights)} + {number(self.descent.memory)}·{self._factor(move)}"
        formula = f"{self.w} ← {self.w} + γ·Δ{self.w}"
        return [Equation("Look ahead, along the last move", formula, numbers, self._text(self.lookout))]

    def _slopes(self, rows: Ints) -> tuple[Floats, Floats]:
        """Give these objects' outputs, and the slope of each one's loss by each output."""
        outputs = np.ascontiguousarray(self.problem.outputs(self.lookout, self.problem.X[rows]))
        return outputs, self.problem.risk.derivatives(outputs, self.problem.y[rows])[0]

    def _one_object(self) -> list[Equation]:
        """In a model without hidden layers, go from one object's score to the slope of its loss."""
        problem = self.problem
        if len(problem.every_layer) > 1:
            return []
        feature, k = divmod(int(self.shown[0]), problem.sizes[1])
        row = feature - 1 if problem.dual else int(self.batches[0][0])
        (outputs,), (slopes,) = self._slopes(np.array([row]))
        column = self.lookout.reshape(-1, problem.sizes[1])[:, k]
        loudest = np.argsort(-np.abs(column[1:] * problem.X[row]), kind="stable")
        order = loudest if len(loudest) > 2 else np.arange(len(loudest))
        total = products(column[1:][order], problem.X[row][order])
        form = "Σ βᵢ·K(xᵢ, x)" if problem.dual else f"⟨w, {self.naming.inputs}⟩"
        if problem.intercept:
            total = f"{number(column[0])} + {total}"
            form = f"w₀ + {form}"
        name = self.naming.object(row)
        g = "a" if problem.risk.form == RESIDUAL else "g"
        words = f"The {'answer for' if g == 'a' else 'score of'} {name}"
        words += ", for this weight's class" if len(outputs) > 1 else ""
        score = Equation(words, f"{g} = {form}", total, number(outputs[k]))
        return [score, *self._slope_lines(outputs, float(problem.y[row]), k, float(slopes[k]))]

    def _slope_lines(self, outputs: Floats, y: float, k: int, slope: float) -> list[Equation]:
        risk = self.problem.risk
        template = _LOSS_SLOPES.get(risk.loss, "L′(@)")
        if risk.form == RESIDUAL:
            value = outputs[0] - y
            formula = f"s = {template.replace('@', 'ε')}"
            return [
                Equation("Its residual", "ε = a − y", f"{number(outputs[0])} − {factor(y)}", number(value)),
                Equation("The slope of its loss", formula, _filled(template, value), number(slope)),
            ]
        if risk.form == BINARY:
            sign = 2 * y - 1
            value = sign * outputs[0]
            formula = f"s = {template.replace('@', 'M')}·y".replace("−1 /", "−y /").replace(")))·y", ")))")
            numbers = f"{_filled(template, value)}·{factor(sign)}"
            if risk.loss == losses.LOGISTIC:
                numbers = _filled(template, value).replace("−1 /", f"{number(-sign)} /")
            return [
                Equation("Its margin", "M = y·g", f"{number(sign)}·{factor(outputs[0])}", number(value)),
                Equation("The slope of its loss, by g", formula, numbers, number(slope)),
            ]
        if risk.form == SOFTMAX:
            p = softmax(outputs[None])[0, k]
            numbers = f"exp({number(outputs[k])}) / Σ exp{vector(outputs, most=3)}"
            own = f"({number(p)} − {int(y == k)}) / ln 2"
            return [
                Equation("That class's probability", "p = exp(g) / Σ exp(g)", numbers, number(p)),
                Equation("The slope of its loss, by g", "s = (p − [own class]) / ln 2", own, number(slope)),
            ]
        return [
            Equation(f"The slope of its loss, at the scores {vector(outputs, most=3)}", "s = ∂L/∂g", "", number(slope))
        ]

    def _gradient_line(self) -> Equation:
        words, formula, numbers = self._linear_gradient() if self._is_linear else self._summed_gradient()
        if self.problem.tau and self.penalty_slopes[self.shown].any():
            is_l2 = self.problem.regulariser == L2
            formula += f" + 2τ·{self.w}" if is_l2 else " + τ·R′(w)"
            numbers += f" + {number(self.problem.tau * (1 + is_l2))}·{self._factor(self.penalty_slopes / (1 + is_l2))}"
            if is_l2 and len(self.shown) > 1 and self.problem.intercept:
                words += "; w₀ is not penalised"
        return Equation(words, f"{self._g} = {formula}", numbers, self._text(self.gradient))

    def _linear_gradient(self) -> tuple[str, str, str]:
        (batch,) = self.batches
        size = len(batch)
        feature, k = divmod(int(self.shown[0]), self.problem.sizes[1])
        if self.problem.dual:
            slope = self._slopes(np.array([feature - 1]))[1][0, k]
            share = f"{(batch == feature - 1).sum()}/{size}"
            return "Its part in the gradient, by its share of the batch", "share·s", f"{share}·{factor(slope)}"
        first = batch[:3]
        slopes = self._slopes(first)[1][:, k]
        design = np.column_stack([np.ones(len(first)), self.problem.X[first]])
        inputs = self.naming.inputs
        if " " in inputs and "(" not in inputs:
            inputs = f"({inputs})"
        if len(self.shown) > 1 and self.problem.intercept:
            inputs = f"(1, {self.naming.inputs})"
        if size == 1:
            values = self._text(design[0]) if len(self.shown) > 1 else factor(design[0, feature])
            return "The gradient", f"s·{inputs}", f"{number(slopes[0])}·{values}"
        total = self._text(self.term_gradients[0] * size)
        if len(self.shown) == 1:
            total = f"({products(slopes, design[:, feature])})"
        return f"The gradient, a mean of {size:,} such terms", f"Σ s·{inputs} / {size:,}", f"{total} / {size:,}"

    def _summed_gradient(self) -> tuple[str, str, str]:
        if len(self.batches) == 1:
            size = len(self.batches[0])
            total = self._text(self.term_gradients[0] * size)
            share = "" if self.shares[0] == 1 else f"{number(self.shares[0])}·"
            words = f"Backpropagation gives each of {size:,} objects' slopes" if size > 1 else "By backpropagation"
            return words, f"{share}Σ ∂L/∂w / {size:,}", f"{share}{total} / {size:,}"
        names = [f"{len(batch):,} {name}" for batch, name in zip(self.batches, self.naming.terms, strict=True)]
        numbers = products(self.shares, self.term_gradients[:, self.shown[0]], most=3)
        return f"The mean slopes of {' and '.join(names)}", "Σ weight·slope", numbers

    def _move(self) -> tuple[list[Equation], Floats, Floats]:
        """Give the rule's lines, the weights after them, and each weight's own rate."""
        rule = self.descent.rule
        if rule in (ADAGRAD, RMSPROP, ADAM):
            return self._adaptive_move()
        w = self.w
        moved = self.lookout - self.rate * self.gradient
        formula = f"{w} ← {w} − h·{self._g}"
        numbers = f"{self._text(self.lookout)} − {number(self.rate)}·{self._factor(self.gradient)}"
        words = "Step against the gradient"
        if rule == MOMENTUM:
            last_move = self.state[1]
            moved += self.descent.memory * last_move
            formula += f" + γ·Δ{w}"
            numbers += f" + {number(self.descent.memory)}·{self._factor(last_move)}"
            words += ", and repeat some of the last move"
        return [Equation(words, formula, numbers, self._text(moved))], moved, np.full(len(moved), self.rate)

    def _adaptive_move(self) -> tuple[list[Equation], Floats, Floats]:
        rule = self.descent.rule
        weights, m, v = self.state
        g = self.gradient
        lines = []
        if rule == ADAGRAD:
            numbers = f"{self._text(v)} + {self._factor(g)}²"
            v = v + g**2
            lines.append(Equation("The sum of its squares so far", "v ← v + (∂Q/∂w)²", numbers, self._text(v)))
        else:
            if rule == ADAM:
                gamma = self.descent.memory
                numbers = f"{number(gamma)}·{self._factor(m)} + {number(1 - gamma)}·{self._factor(g)}"
                m = gamma * m + (1 - gamma) * g
                lines.append(Equation("Its fading mean", "m ← γ·m + (1 − γ)·∂Q/∂w", numbers, self._text(m)))
            kept = BETA if rule == ADAM else RHO
            formula = f"v ← {number(kept)}·v + {number(1 - kept)}·(∂Q/∂w)²"
            numbers = f"{number(kept)}·{self._text(v)} + {number(1 - kept)}·{self._factor(g)}²"
            v = kept * v + (1 - kept) * g**2
            lines.append(Equation("The fading mean of its square", formula, numbers, self._text(v)))
        words = "Step at this weight's own rate"
        formula = "w ← w − h·(∂Q/∂w) / √v"
        ratio = f"{self._factor(g)} / √{self._text(v)}"
        if rule == ADAM:
            m_bias = 1 - self.descent.memory**self.t
            v_bias = 1 - BETA**self.t
            words = f"Step, with both means corrected for their start at 0 (t = {self.t:,})"
            formula = "w ← w − h·(m/(1 − γᵗ)) / √(v/(1 − 0.999ᵗ))"
            ratio = f"({self._text(m)}/{number(m_bias)}) / √({self._text(v)}/{number(v_bias)})"
            g = m / m_bias
            v = v / v_bias
        rates = self.rate / (np.sqrt(v) + TINY)
        moved = weights - rates * g
        numbers = f"{self._text(weights)} − {number(self.rate)}·{ratio}"
        return [*lines, Equation(words, formula, numbers, self._text(moved))], moved, rates

    def _shrink(self, moved: Floats, rates: Floats) -> tuple[Equation, Floats]:
        problem = self.problem
        amounts = rates * problem.tau
        shrunk = moved.copy()
        for j in np.flatnonzero(problem.roles == PENALISED):
            shrunk[j] = proximal(problem.regulariser, moved[j], amounts[j], problem.mu)
        j = self.shown[0]
        if problem.roles[j] != PENALISED:
            return Equation("An intercept is not penalised", "w ← w", "", self._text(shrunk)), shrunk
        formula = "w ← prox(w, rate·τ)"
        numbers = f"prox({number(moved[j])}, {number(amounts[j])})"
        if problem.regulariser == L1:
            formula = "w ← sign w·(|w| − rate·τ)₊"
            numbers = f"{number(np.sign(moved[j]))}·({number(abs(moved[j]))} − {number(amounts[j])})₊"
        return Equation("The penalty shrinks it towards zero", formula, numbers, self._text(shrunk)), shrunk


def _filled(template: str, value: float) -> str:
    """Put the number in the place of `@`, with no brackets that are not needed."""
    return template.replace("(@", f"({number(value)}").replace("[@", f"[{number(value)}").replace("@", factor(value))

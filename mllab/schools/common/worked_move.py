"""An optimiser's rule on the blackboard: from the gradient to the next weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import number, vector
from mllab.criteria.regularisers import L1, is_kinked, proximal
from mllab.figures.working import Equation
from mllab.optimisers.descent import Descent
from mllab.optimisers.problem import PENALISED
from mllab.optimisers.update_rules import ADAGRAD, ADAM, BETA, MOMENTUM, NESTEROV, RHO, RMSPROP, TINY
from mllab.schools.common.written_sums import before_and_after, term, without_dust


@dataclass(frozen=True, eq=False)
class WrittenWeights:
    """Of a number for each weight, the board writes only those of the weights that are `shown`."""

    shown: Ints
    dual: bool

    @property
    def weight(self) -> str:
        return "β" if self.dual else "w"

    @property
    def gradient(self) -> str:
        """In the dual form the gradient is by w, and G is one object's coefficient in it."""
        return "G" if self.dual else "∇Q" if len(self.shown) > 1 else "∂Q/∂w"

    def text(self, values: Floats) -> str:
        shown = without_dust(values[self.shown])
        return vector(shown) if len(shown) > 1 else number(shown[0])

    def term(self, values: Floats) -> str:
        return self.text(values) if len(self.shown) > 1 else term(values[self.shown[0]])

    def change(self, before: Floats, after: Floats) -> tuple[str, str]:
        return before_and_after(before[self.shown], after[self.shown])


@dataclass(frozen=True, eq=False)
class WorkedMove:
    """This works out update number `t`, which starts from the optimiser's `state` and follows the `gradient`."""

    descent: Descent
    t: int
    state: Floats
    gradient: Floats
    written: WrittenWeights

    @cached_property
    def rate(self) -> float:
        return float(self.descent.rates(self.t - 1, self.t)[0])

    @cached_property
    def lookout(self) -> Floats:
        return self.descent.lookout(self.state)

    def lines(self) -> tuple[list[Equation], Floats]:
        """Give the lines that follow the gradient's, and the weights after them."""
        problem = self.descent.problem
        lines, moved, rates = self._move()
        if is_kinked(problem.regulariser) and problem.tau:
            line, moved = self._shrink(moved, rates)
            lines.append(line)
        return lines, moved

    def look_ahead(self) -> list[Equation]:
        if self.descent.rule != NESTEROV:
            return []
        weights, move, _ = self.state
        numbers = f"{self.written.text(weights)} + {number(self.descent.memory)}·{self.written.term(move)}"
        formula = f"{self.written.weight} ← {self.written.weight} + γ·Δ{self.written.weight}"
        return [Equation("Look ahead, along the last move", formula, numbers, self.written.text(self.lookout))]

    def _move(self) -> tuple[list[Equation], Floats, Floats]:
        """Give the rule's lines, the weights after them, and each weight's own rate."""
        rule = self.descent.rule
        if rule in (ADAGRAD, RMSPROP, ADAM):
            return self._adaptive_move()
        w = self.written.weight
        moved = self.lookout - self.rate * self.gradient
        formula = f"{w} ← {w} − h·{self.written.gradient}"
        numbers = f" − {number(self.rate)}·{self.written.term(self.gradient)}"
        words = "Step against the gradient at the rate h"
        if rule == MOMENTUM:
            last_move = self.state[1]
            moved += self.descent.memory * last_move
            formula += f" + γ·Δ{w}"
            numbers += f" + {number(self.descent.memory)}·{self.written.term(last_move)}"
            words += ", and repeat γ of the last move"
        before, after = self.written.change(self.lookout, moved)
        return [Equation(words, formula, before + numbers, after)], moved, np.full(len(moved), self.rate)

    def _adaptive_move(self) -> tuple[list[Equation], Floats, Floats]:
        rule = self.descent.rule
        weights, m, v = self.state
        g = self.gradient
        lines = []
        if rule == ADAGRAD:
            numbers = f"{self.written.text(v)} + {self.written.term(g)}²"
            v = v + g**2
            lines.append(Equation("The sum of its squares so far", "v ← v + (∂Q/∂w)²", numbers, self.written.text(v)))
        else:
            if rule == ADAM:
                gamma = self.descent.memory
                numbers = f"{number(gamma)}·{self.written.term(m)} + {number(1 - gamma)}·{self.written.term(g)}"
                m = gamma * m + (1 - gamma) * g
                lines.append(
                    Equation(
                        "The slope's fading mean, with the memory γ",
                        "m ← γ·m + (1 − γ)·∂Q/∂w",
                        numbers,
                        self.written.text(m),
                    )
                )
            kept = BETA if rule == ADAM else RHO
            formula = f"v ← {number(kept)}·v + {number(1 - kept)}·(∂Q/∂w)²"
            numbers = f"{number(kept)}·{self.written.text(v)} + {number(1 - kept)}·{self.written.term(g)}²"
            v = kept * v + (1 - kept) * g**2
            lines.append(Equation("The fading mean of its square", formula, numbers, self.written.text(v)))
        words = "Step at this weight's own rate, h / √v"
        formula = "w ← w − h·(∂Q/∂w) / √v"
        ratio = f"{self.written.term(g)} / √{self.written.text(v)}"
        if rule == ADAM:
            m_bias = 1 - self.descent.memory**self.t
            v_bias = 1 - BETA**self.t
            words = f"Step at the rate h, undoing the means' start at 0 (t = {self.t:,})"
            formula = "w ← w − h·(m/(1 − γᵗ)) / √(v/(1 − 0.999ᵗ))"
            ratio = f"({self.written.text(m)}/{number(m_bias)}) / √({self.written.text(v)}/{number(v_bias)})"
            g = m / m_bias
            v = v / v_bias
        rates = self.rate / (np.sqrt(v) + TINY)
        moved = weights - rates * g
        before, after = self.written.change(weights, moved)
        numbers = f"{before} − {number(self.rate)}·{ratio}"
        return [*lines, Equation(words, formula, numbers, after)], moved, rates

    def _shrink(self, moved: Floats, rates: Floats) -> tuple[Equation, Floats]:
        problem = self.descent.problem
        amounts = rates * problem.tau
        shrunk = moved.copy()
        for j in np.flatnonzero(problem.roles == PENALISED):
            shrunk[j] = proximal(problem.regulariser, moved[j], amounts[j], problem.mu)
        j = self.written.shown[0]
        if problem.roles[j] != PENALISED:
            return Equation("An intercept is not penalised", "w ← w", "", self.written.text(shrunk)), shrunk
        formula = "w ← prox(w, rate·τ)"
        numbers = f"prox({number(moved[j])}, {number(amounts[j])})"
        if problem.regulariser == L1:
            formula = "w ← sign w·(|w| − rate·τ)₊"
            numbers = f"{number(np.sign(moved[j]))}·({number(abs(moved[j]))} − {number(amounts[j])})₊"
        return Equation("The penalty shrinks it towards zero", formula, numbers, self.written.text(shrunk)), shrunk

"""A step of Newton's method on the blackboard, and the criterion's value where a step is no single formula."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number, vector
from mllab.criteria.losses import HUBER
from mllab.criteria.regularisers import L0, is_kinked
from mllab.figures.working import Equation, Working, working
from mllab.optimisers.newton import Newton, needs_rounding, newton_step
from mllab.optimisers.problem import FROZEN, Problem
from mllab.schools.common.written_sums import before_and_after, without_dust

_MOST_WRITTEN = 3


def criterion_line(words: str, problem: Problem, weights: Floats) -> Equation:
    total = float(problem.criterion(weights[None])[0])
    if not problem.tau:
        return Equation(words, "Q = mean loss", "", number(total, 4))
    loss = float(problem.mean_loss(weights))
    numbers = f"{number(loss, 4)} + {number(problem.tau)}·{number(max(total - loss, 0) / problem.tau, 4)}"
    return Equation(words, "Q = mean loss + τ·R(w)", numbers, number(total, 4))


def worked_start(problem: Problem, weights: Floats, caption: str) -> Working:
    start = Equation("The weights", "w", "", _short(weights[problem.roles != FROZEN]))
    lines = [start, criterion_line("The criterion there", problem, weights)]
    return working("The start", lines, weights, caption, hint="Step forward to see an update.")


def worked_exact_step(title: str, problem: Problem, before: Floats, after: Floats, caption: str) -> Working:
    searches = problem.regulariser == L0 and problem.tau > 0
    if not (searches or needs_rounding(problem)):
        return _newton_board(title, problem, before, caption)
    if problem.risk.loss >= HUBER and not (is_kinked(problem.regulariser) and problem.tau):
        # A smooth loss with a sharp bend takes either plain Newton steps, or whole runs of them.
        board = _newton_board(title, problem, before, caption)
        if board.outcome is not None and np.allclose(board.outcome, after, rtol=1e-9, atol=0):
            return board
    free = problem.roles != FROZEN
    how = "The best weights of a better subset" if searches else "The optimum with the sharp bends rounded off less"
    lines = [
        Equation("The weights before", "w", "", _short(before[free])),
        criterion_line("The criterion there", problem, before),
        Equation(how, "w", "", _short(after[free])),
        criterion_line("The criterion now", problem, after),
    ]
    note = f"This step is a whole run of Newton's method. {caption}"
    return working(title, lines, problem.criterion(after[None]), note.strip(), hint="Choose GD to see single updates.")


def _newton_board(title: str, problem: Problem, w: Floats, caption: str) -> Working:
    gradient, hessian, direction = Newton(problem).parabola(w)

    def Q(weights: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return float(problem.criterion(weights[None])[0])

    reached = newton_step(Q, w, Q(w), gradient, direction)
    # Next to the optimum the fall in Q is lost in rounding, and the whole move is taken.
    length = 2.0 ** np.round(np.log2(np.abs(reached[0] - w).max() / np.abs(direction).max())) if reached else 1.0
    moved = w + length * direction
    free = np.flatnonzero(problem.roles != FROZEN)
    rows = [_short(hessian[j, free]) for j in free[:_MOST_WRITTEN]]
    curvature = Equation("Its curvature, row by row", "∇²Q", "", " ".join(rows))
    if len(free) > _MOST_WRITTEN:
        curvature = Equation("Its curvature along each weight", "diag ∇²Q", "", _short(np.diag(hessian)[free]))
    share = "" if length == 1 else f"{number(length)}·"
    words = "Take the whole move d" if length == 1 else "Halve the move until Q falls enough"
    before, after = before_and_after(w[free], moved[free], _MOST_WRITTEN)
    numbers = f"{before} + {share}{_short(direction[free])}"
    lines = [
        Equation("The slope of the criterion Q", "∇Q", "", _short(gradient[free])),
        curvature,
        Equation("The move to the bottom of a parabola of that shape", "d = −(∇²Q)⁻¹·∇Q", "", _short(direction[free])),
        Equation(words, f"w ← w + {share}d", numbers, after),
        criterion_line(f"The criterion was {number(Q(w), 4)}, and is now", problem, moved),
    ]
    if np.linalg.eigvalsh(hessian[np.ix_(free, free)][:50, :50])[0] < -1e-9 * np.abs(hessian).max():
        caption = f"A negative curvature counts as positive. {caption}".strip()
    return working(f"{title} of Newton's method", lines, moved, caption, key=-2)


def _short(values: Floats) -> str:
    return vector(without_dust(values), most=_MOST_WRITTEN)

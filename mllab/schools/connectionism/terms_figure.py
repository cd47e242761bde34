"""This figure shows the two terms of a joint criterion, step by step."""

from dataclasses import replace

from mllab.figures.figure import Figure
from mllab.figures.marks import Ink
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.schools.common.drawings import curves

_INKS: tuple[Ink, Ink] = ("ink", "second")


def terms_figure(problem: JointProblem, trail: Trail, step: int, names: tuple[str, str]) -> Figure:
    steps, path = trail.sketch()
    losses = (problem.term_loss(term, path) for term in problem.terms)
    figure = curves(steps, [*zip(names, _INKS, losses, strict=True)], "step", "loss", step)
    return replace(figure, caption="Each term's mean loss, without λ")

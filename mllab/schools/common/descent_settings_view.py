"""How the shared settings are shown: the formulas of the loss and of the update, and the update's code."""

from collections.abc import Callable
from typing import Any

from mllab.criteria.risk import BINARY, COUNT, RESIDUAL, RIVAL_SUM, SOFTMAX, WORST_RIVAL, softmax_slopes
from mllab.model.view import Functions
from mllab.optimisers.update_rules import (
    adagrad_step,
    adam_step,
    gradient_step,
    look_ahead,
    momentum_step,
    nesterov_step,
    rmsprop_step,
)
from mllab.schools.common.descent_settings import DescentSettings, LossSettings
from mllab.schools.common.remarks import sentences

_RATE_FORMULAS = {"constant": r"h\,", "inverse_sqrt": r"\frac{h}{\sqrt{1+t/100}}", "inverse": r"\frac{h}{1+t/100}"}
_UPDATE_RULES: dict[str, Functions] = {
    "gd": [gradient_step],
    "sgd": [gradient_step],
    "momentum": [momentum_step],
    "nesterov": [look_ahead, nesterov_step],
    "adagrad": [adagrad_step],
    "rmsprop": [rmsprop_step],
    "adam": [adam_step],
}
_SYMBOLS = {
    "momentum": "Δw is the last move.",
    "nesterov": "Δw is the last move. The gradient is taken ahead, where that move would lead.",
    "adagrad": "Each weight has its own sum, over all the updates so far.",
    "rmsprop": "The bar is each weight's own mean over updates, fading by 0.9.",
    "adam": "The bars are means over updates, fading by γ and by 0.999.",
}


def loss_formula(method: LossSettings, classes: int) -> tuple[str, str]:
    """Write one object's loss in LaTeX, and the definition of its argument."""
    loss = method.chosen_loss
    return {
        RESIDUAL: (loss.of(r"\varepsilon_i"), r"\varepsilon_i=a(x_i)-y_i"),
        COUNT: (loss.of("a_i"), r"a_i=e^{g(x_i)}"),
        BINARY: (loss.of("M_i"), r"M_i=y_i\,g(x_i)"),
        SOFTMAX: (r"\log_2\sum_y e^{-M_{iy}}", r"M_{iy}=g_{y_i}(x_i)-g_y(x_i)"),
        RIVAL_SUM: (r"\sum_{y\ne y_i}" + loss.of("M_{iy}"), r"M_{iy}=g_{y_i}(x_i)-g_y(x_i)"),
        WORST_RIVAL: (loss.of("M_i"), r"M_i=g_{y_i}(x_i)-\max_{y\ne y_i}g_y(x_i)"),
    }[method.risk(classes).form]


def risk_formula(method: LossSettings, classes: int) -> tuple[str, str]:
    """Write the mean loss in LaTeX, and the definition of its argument."""
    term, definition = loss_formula(method, classes)
    return r"\frac{1}{\ell}\sum_{i=1}^{\ell}" + term, definition


def step_formula(method: DescentSettings, proximal: bool = False) -> str:
    """Write one update in LaTeX. A penalty with a kink takes a `proximal` step."""
    gradient = r"\nabla Q_{\mathrm{batch}}" if method.draws_batches else r"\nabla Q"
    direction = {
        "momentum": rf"{gradient}+\gamma\,\Delta w",
        "nesterov": rf"{gradient}(w+\gamma\,\Delta w)+\gamma\,\Delta w",
        "adagrad": rf"{gradient}/\sqrt{{\sum({gradient})^2}}",
        "rmsprop": rf"{gradient}/\sqrt{{\overline{{({gradient})^2}}}}",
        "adam": rf"\,\overline{{{gradient}}}/\sqrt{{\overline{{({gradient})^2}}}}",
    }.get(method.optimiser, gradient)
    moved = f"w-{_RATE_FORMULAS[method.schedule]}{direction}"
    return rf"w\gets\mathrm{{prox}}({moved})" if proximal else rf"w\gets {moved}"


def step_note(method: DescentSettings, proximal: bool = False) -> str:
    """Say what the symbols of `step_formula` mean."""
    prox = "∇Q leaves the penalty to prox(u): the w with the least ½(w − u)² + penalty × the factor of ∇Q."
    return sentences(
        _SYMBOLS.get(method.optimiser, ""),
        "t counts updates from 0." if method.schedule != "constant" else "",
        prox if proximal else "",
    )


def update_functions(method: DescentSettings) -> Functions:
    """List the functions that move the weights, for the Code panel."""
    return _UPDATE_RULES[method.optimiser]


def loss_function(method: LossSettings, classes: int) -> Callable[..., Any]:
    """Give the function that differentiates one object's loss, for the Code panel."""
    return softmax_slopes if method.risk(classes).form == SOFTMAX else method.chosen_loss.function

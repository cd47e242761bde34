"""The slope of one object's loss on the blackboard, by way of its margin, its residual or its probability."""

from mllab.base.arrays import Floats
from mllab.base.scores import softmax
from mllab.base.words import number, vector
from mllab.criteria import losses
from mllab.criteria.risk import BINARY, COUNT, RESIDUAL, SOFTMAX, Risk
from mllab.figures.working import Equation
from mllab.schools.common.written_sums import term

_LOSS_SLOPES = {
    losses.LOGISTIC: "−1 / (ln 2·(1 + exp(@)))",
    losses.HINGE: "−[@ < 1]",
    losses.EXPONENTIAL: "−exp(−@)",
    losses.QUADRATIC: "2·(@ − 1)",
    losses.SIGMOID: "−2·exp(@) / (1 + exp(@))²",
    losses.SQUARED: "2·@",
    losses.ABSOLUTE: "sign @",
}


def slope_lines(risk: Risk, outputs: Floats, y: float, k: int, slope: float) -> list[Equation]:
    """Go from an object's outputs and its answer y to the slope of its loss by output k."""
    template = _LOSS_SLOPES.get(risk.loss, "L′(@)")
    if risk.form == RESIDUAL:
        value = outputs[0] - y
        formula = f"s = {template.replace('@', 'ε')}"
        return [
            Equation("Its residual", "ε = a − y", f"{number(outputs[0])} − {term(y)}", number(value)),
            Equation("The slope of its loss", formula, _filled(template, value), number(slope)),
        ]
    if risk.form == COUNT:
        a = risk.unlinked(outputs)[0]
        return [
            Equation("Its mean count", "a = exp(g)", f"exp({number(outputs[0])})", number(a)),
            Equation("The slope of its loss, by g", "s = a − y", f"{number(a)} − {term(y)}", number(slope)),
        ]
    if risk.form == BINARY:
        sign = 2 * y - 1
        value = sign * outputs[0]
        formula = f"s = {template.replace('@', 'M')}·y".replace("−1 /", "−y /").replace(")))·y", ")))")
        numbers = f"{_filled(template, value)}·{term(sign)}"
        if risk.loss == losses.LOGISTIC:
            numbers = _filled(template, value).replace("−1 /", f"{number(-sign)} /")
        return [
            Equation("Its margin", "M = y·g", f"{number(sign)}·{term(outputs[0])}", number(value)),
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
    return [Equation(f"The slope of its loss, at the scores {vector(outputs, most=3)}", "s = ∂L/∂g", "", number(slope))]


def _filled(template: str, value: float) -> str:
    """Put the number in the place of `@`, with no brackets that are not needed."""
    return template.replace("(@", f"({number(value)}").replace("[@", f"[{number(value)}").replace("@", term(value))

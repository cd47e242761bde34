"""Say in words how an attempt stands against a challenge's goal, without giving the solution away."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from numbers import Real

from mllab.base.errors import InputError
from mllab.base.tasks import REGRESS
from mllab.base.words import error_text
from mllab.evaluation.experiment import Experiment
from mllab.lessons.changes import SHARES, owner_of
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.measures import MEASURES

# The braces take a measure's arguments. A figure's title comes first, and then its column.
_SUBJECTS = {
    "train_error": "the training error",
    "train_loss": "the training loss",
    "agreement": "the agreement with the true groups",
    "bayes_error": "the Bayes error",
    "error_on": "the error on class {0}",
    "least_margin": "the least margin",
    "share_below": "the share of margins below {0}",
    "points": "the number of points",
    "training_points": "the number of training points",
    "updates": "the number of steps taken",
    "criterion": "the criterion",
    "weight": "weight number {0}",
    "weight_norm": "the norm of the weights",
    "zero_weights": "the number of zero weights",
    "first": "the first “{1}” in {0}",
    "last": "the last “{1}” in {0}",
    "least": "the least “{1}” in {0}",
    "most": "the greatest “{1}” in {0}",
    "mean": "the mean “{1}” in {0}",
    "count": "the number of entries in {0}",
    "where_least": "the “{2}” of the least “{1}” in {0}",
    "where_most": "the “{2}” of the greatest “{1}” in {0}",
    "cell": "“{1}” in row {row} of {0}",
}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_FAULTS = 2
_MOST_FACTS = 2
_CLAUSE_END = re.compile(r"[.,;:]\s+|\.$")


class Standing:
    def __init__(self, evaluator: ConditionEvaluator, experiment: Experiment) -> None:
        self._evaluator = evaluator
        self._experiment = experiment

    def words(self, goal: Sequence[str], met: Sequence[bool]) -> str:
        """Tell what is still amiss, or else what has been reached."""
        conditions = [ast.parse(condition.strip(), mode="eval").body for condition in goal]
        if all(met):
            facts = dict.fromkeys(fact for condition in conditions for fact in self._facts(condition))
            return f"Solved: {_listed(list(facts)[:_MOST_FACTS])}." if facts else "Solved."
        faults = [self._fault(condition) for condition, holds in zip(conditions, met, strict=True) if not holds]
        told = "; ".join(list(dict.fromkeys(filter(None, faults)))[:_MOST_FAULTS])
        return f"Not yet: {told}." if told else "Not yet."

    def _fault(self, condition: ast.expr) -> str:
        if isinstance(condition, ast.Compare):
            sides = pairwise([condition.left, *condition.comparators])
            for sign, (left, right) in zip(condition.ops, sides, strict=True):
                if not self._evaluator.holds(ast.unparse(ast.Compare(left, [sign], [right]))):
                    return self._fault_between(left, sign, right)
        return _listed(self._facts(condition))

    def _fault_between(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> str:
        for side, other in ((left, right), (right, left)):
            value = self._evaluator.measured.get(ast.unparse(side))
            if isinstance(side, ast.Name) and isinstance(value, str):
                return f"{self._setting(side.id)} needs another choice"
            if (fact := self._fact(side)) and isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq):
                is_high = isinstance(sign, ast.Lt | ast.LtE) == (side is left)
                if isinstance(sign, ast.Eq):
                    is_high = self._evaluator.holds(ast.unparse(ast.Compare(side, [ast.Gt()], [other])))
                return f"{fact}, which is too {'high' if is_high else 'low'}"
        facts = self._facts(left) + self._facts(right)
        return f"{_listed(facts)}, which is not close enough" if facts else ""

    def _facts(self, expression: ast.AST) -> list[str]:
        if fact := self._fact(expression):
            return [fact]
        return [fact for part in ast.iter_child_nodes(expression) for fact in self._facts(part)]

    def _fact(self, node: ast.AST) -> str:
        """Put a measure and its value in words. One that was measured under other settings is left out."""
        value = self._evaluator.measured.get(ast.unparse(node)) if isinstance(node, ast.Call | ast.Name) else None
        options = {each.arg: ast.literal_eval(each.value) for each in getattr(node, "keywords", ())}
        if not isinstance(value, Real) or isinstance(value, bool) or options.keys() - {"step"}:
            return ""
        name = ast.unparse(node).partition("(")[0]
        if name == "called" and isinstance(node, ast.Call):
            subject, *unit = map(ast.literal_eval, node.args[1:])
            return f"{subject} is {error_text(float(value), unit == ['%'])}"
        arguments = [ast.literal_eval(each) for each in getattr(node, "args", ())]
        is_error = name.endswith("_error") or name == "error_on"
        is_share = name == "share_below" or (is_error and bool(self._experiment.points.classes))
        text = f"{value:.2f}" if name == "agreement" else error_text(float(value), is_share)
        when = f" at step {options['step']}" if options else ""
        if name == "said":
            return ("" if options else self._quotation(*arguments)) or f"“{arguments[0].replace('#', text)}”{when}"
        return f"{self._subject(name, arguments)}{when} is {text}"

    def _subject(self, name: str, arguments: Sequence[object]) -> str:
        if name not in MEASURES:
            return self._setting(name)
        if name == "weight" and str(arguments[0]).isdigit():
            return f"the weight w{str(arguments[0]).translate(_SUBSCRIPTS)}"
        if name == "count" and str(arguments[0]).lower() == f"{arguments[1]}s":
            return f"the number of {arguments[1]}s"
        row = arguments[-1] + 1 if arguments and isinstance(arguments[-1], int) else ""
        words = _SUBJECTS.get(name, f"the {name.replace('_', ' ')}").format(*arguments, row=row)
        is_mean_square = name.endswith("_error") and self._experiment.method.task == REGRESS
        return words.replace("error", "MSE") if is_mean_square else words

    def _setting(self, name: str) -> str:
        """Call a setting what its control is called."""
        with suppress(InputError):
            if name not in (*SHARES, "method"):
                part, own = owner_of(self._experiment, name)
                return f"“{getattr(self._experiment, part).parameters()[own].label}”"
        return f"the {name.replace('_', ' ')}"

    def _quotation(self, phrase: str, title: str = "") -> str:
        """Quote the whole clause in which the number stands, so that the student can find it."""
        words = self._evaluator.measurements.words(title, between="; ")
        before, _, after = map(re.escape, phrase.replace("−", "-").partition("#"))
        found = re.search(rf"{before}(-?\d[\d,]*\.?\d*\S*?){after}", words.replace("−", "-"))
        if not found:
            return ""
        start = max((end.end() for end in _CLAUSE_END.finditer(words, 0, found.start() + 1)), default=0)
        stop = _CLAUSE_END.search(words, max(found.end() - 1, found.start(1)))
        return f"{title or 'the timeline'} says “{words[start : stop.start() if stop else None].strip()}”"


def _listed(facts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(facts[:-1]), *facts[-1:])))

"""Claims and goals, such as `test_error(k=15) < test_error`. They look like Python, and are never run as such."""

import ast
import inspect
import operator
from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

from mllab.base.errors import InputError
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import Workspace
from mllab.lessons.changes import SHARES, changed, value_of
from mllab.lessons.measures import MEASURES, Measurements
from mllab.lessons.phrasing import COMPARISONS, FUNCTIONS, in_signs, is_known

_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda item, among: item in among,
    ast.NotIn: lambda item, among: item not in among,
}
_EXAMPLE = "Write a measure, a comparison and a value, as in “test error < 17%”."
_USES = {
    "abs": "abs(weight(1)) < 0.1",
    "about": "about(test error, 14%)",
    "called": "called(weight(1), 'the slope') > 0.4",
}
_PYTHONS_ERRORS = (SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError, MemoryError)


def conditions_in(text: str, experiment: Experiment) -> list[str]:
    """Turn typed text into the conditions that it joins by "and", each in names and signs.

    `test error below 17% and k > 3` gives `test_error < 0.17` and `k > 3`.
    """
    text = text.strip()
    tree = _parsed(text)
    if tree is None or not _is_canonical(tree, experiment):
        signs = in_signs(" ".join(text.split()), experiment)
        if (tree := _parsed(signs)) is None:
            raise InputError(f"“{text:.80}” {_what_is_amiss(signs)}")
        text = signs
    is_joined = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
    parts = tree.values if isinstance(tree, ast.BoolOp) and is_joined else [tree]
    for comparison in (node for node in ast.walk(tree) if isinstance(node, ast.Compare)):
        _refuse_impossible_share([comparison.left, *comparison.comparators], experiment)
    return [ast.get_source_segment(text, part) or "" for part in parts] if is_joined else [text]


def is_share(name: str, experiment: Experiment) -> bool:
    """Tell whether a measure or a setting lies between 0 and 1, and is shown as a percentage."""
    is_error = name in MEASURES and "error" in name
    return name in (*SHARES, "share_below") or (is_error and bool(experiment.points.classes))


def _parsed(text: str) -> ast.expr | None:
    try:
        return ast.parse(text, mode="eval").body
    except _PYTHONS_ERRORS:
        return None


def _is_canonical(tree: ast.expr, experiment: Experiment) -> bool:
    """Python would read `k is 5`, `17% - 1` and `0,17` too, but not as they are meant."""
    return not isinstance(tree, ast.Tuple) and not any(
        isinstance(node, ast.Is | ast.IsNot | ast.Mod | ast.BitAnd)
        or (isinstance(node, ast.Name) and not is_known(node.id, experiment))
        for node in ast.walk(tree)
    )


def _what_is_amiss(signs: str) -> str:
    words = signs.split()
    if not words:
        return f"is empty. {_EXAMPLE}"
    if signs.count("(") != signs.count(")"):
        return "has a bracket without its pair."
    if words[-1] in COMPARISONS:
        return "lacks a value after its comparison."
    if words[0] in COMPARISONS:
        return "lacks a measure before its comparison."
    if words[-1] in ("and", "or", "not", "+", "-", "*", "/"):
        return f"lacks something after “{words[-1]}”."
    if not set(words) & set(COMPARISONS):
        return f"has no comparison. {_EXAMPLE}"
    return f"has two words or signs in a row with nothing to join them. {_EXAMPLE}"


def _refuse_impossible_share(sides: list[ast.expr], experiment: Experiment) -> None:
    for pair in pairwise(sides):
        for side, other in (pair, pair[::-1]):
            name = getattr(getattr(side, "func", side), "id", "")
            of_this_task = all(each.arg != "task" for each in getattr(side, "keywords", ()))
            limit = other.value if isinstance(other, ast.Constant) else None
            if isinstance(limit, int | float) and limit > 1 and of_this_task and is_share(name, experiment):
                advice = f" Write {limit}% or {limit / 100:g}." if limit <= 100 else ""
                raise InputError(
                    f"“{name.replace('_', ' ')}” is a share, from 0 to 1, so it can never reach {limit}.{advice}"
                )


class ConditionEvaluator:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._measurements: dict[str, Measurements] = {}
        self.measured: dict[str, Any] = {}
        """Each measure met so far has its value here, under its text."""

    @property
    def measurements(self) -> Measurements:
        return self._measurements_under({})

    def holds(self, condition: str) -> bool:
        """Tell whether a condition holds. It may be typed as `conditions_in` allows."""
        values = [self.value(each) for each in conditions_in(condition, self._workspace.experiment)]
        return all(values)

    def value(self, canonical: str) -> Any:
        self._text = canonical
        try:
            return self._value(ast.parse(canonical, mode="eval").body)
        except InputError:
            raise
        except _PYTHONS_ERRORS as error:
            raise InputError(f"“{canonical:.80}” cannot be worked out. {_EXAMPLE}") from error

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                is_order = all(isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for sign in signs)
                sides = (left, *others)
                values = [self._value(each) for each in sides]
                if is_order and any(isinstance(value, Real) for value in values):
                    values = [_as_number(*each) for each in zip(sides, values, strict=True)]
                return all(_COMPARISONS[type(sign)](*pair) for sign, pair in zip(signs, pairwise(values), strict=True))
            case ast.BoolOp(sign, operands):
                return (all if isinstance(sign, ast.And) else any)([self._value(each) for each in operands])
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                first, second = (_as_number(each, self._value(each)) for each in (left, right))
                if isinstance(sign, ast.Div) and second == 0:
                    raise InputError(f"“{ast.unparse(node):.80}” divides by zero.")
                return _ARITHMETIC[type(sign)](first, second)
            case ast.BinOp():
                raise InputError(f"“{ast.unparse(node):.80}” has a sign that is not known. There are + − × /.")
            case ast.UnaryOp(ast.Not(), operand):
                return not self._value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._value(operand)
            case ast.Call(ast.Name("abs"), [operand]):
                return abs(self._value(operand))
            case ast.Call(ast.Name("about"), [operand, figure]):
                # It holds if the value rounds to the figure as that is written.
                written = (ast.get_source_segment(self._text, figure) or "").replace(" ", "")
                last_digit = Decimal(written).as_tuple().exponent
                return abs(self._value(operand) - self._value(figure)) <= 0.5001 * 10.0 ** int(last_digit)
            case ast.Call(ast.Name("called"), [operand, ast.Constant(str()), *_]):
                # The words are for the student, to whom the value is told under them.
                return self._noted(node, self._value(operand))
            case ast.Call(ast.Name(name)) | ast.Name(name) if name in FUNCTIONS:
                raise InputError(f"“{name}” is written as in {_USES[name]}.")
            case ast.Call(ast.Name(name), arguments, options) if name in MEASURES:
                changes = {str(option.arg): ast.literal_eval(option.value) for option in options}
                return self._noted(node, self._measure(name, list(map(ast.literal_eval, arguments)), changes))
            case ast.Call(ast.Name(name)):
                raise InputError(f"“{name}” is a setting, and takes no brackets.")
            case ast.Name(name) if name in MEASURES:
                return self._noted(node, self._measure(name, [], {}))
            case ast.Name(name):
                return self._noted(node, value_of(self._workspace.experiment, name))
        return ast.literal_eval(node)

    def _measure(self, name: str, arguments: list[Any], changes: dict[str, Any]) -> Any:
        _, *wanted = inspect.signature(MEASURES[name]).parameters.values()
        if not sum(each.default is each.empty for each in wanted) <= len(arguments) <= len(wanted):
            needs = ", ".join("column" if each.name == "name" else each.name for each in wanted)
            raise InputError(f"“{name}” is written as {name}({needs or 'setting=value'}).")
        measurements = self._measurements_under(changes)
        try:
            value = MEASURES[name](measurements, *arguments)
        except InputError:
            raise
        except _PYTHONS_ERRORS as error:
            subject = f"“{name}” for {', '.join(map(repr, arguments)):.80}" if arguments else f"“{name}”"
            raise InputError(f"This scene has no {subject}.") from error
        if value is None:
            raise InputError(f"This scene has no “{name}”.")
        return value

    def _measurements_under(self, changes: dict[str, Any]) -> Measurements:
        if (key := repr(changes)) not in self._measurements:
            try:
                workspace = changed(self._workspace, changes) if changes else self._workspace
            except InputError as error:
                if error.__cause__ is None:
                    raise
                raise InputError(f"The change of {', '.join(changes)} does not suit this scene.") from error
            self._measurements[key] = Measurements(workspace)
        return self._measurements[key]

    def _noted(self, node: ast.expr, value: Any) -> Any:
        self.measured[ast.unparse(node)] = value
        return value


def _as_number(node: ast.expr, value: Any) -> float:
    try:
        return float(value)
    except (ValueError, TypeError):
        raise InputError(f"“{ast.unparse(node):.40}” is {value!s:.40}, which is not a number.") from None

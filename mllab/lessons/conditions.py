"""Claims and goals, such as `test_error(k=15) < test_error`. They look like Python, and are never run as such."""

import ast
import operator
from collections.abc import Callable
from decimal import Decimal
from itertools import pairwise
from typing import Any

from mllab.base.errors import InputError
from mllab.files.workspace import Workspace
from mllab.lessons.changes import changed, value_of
from mllab.lessons.measures import MEASURES, Measurements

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
}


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
        self._text = condition.strip()
        try:
            return bool(self._value(ast.parse(self._text, mode="eval").body))
        except InputError:
            raise
        except (SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError, MemoryError) as error:
            raise InputError(f"The condition '{condition:.80}' makes no sense ({error}).") from error

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                pairs = pairwise([self._value(each) for each in (left, *others)])
                return all(_COMPARISONS[type(sign)](*pair) for sign, pair in zip(signs, pairs, strict=True))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _ARITHMETIC[type(sign)](float(self._value(left)), float(self._value(right)))
            case ast.UnaryOp(ast.Not(), operand):
                return not self._value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._value(operand)
            case ast.Call(ast.Name("abs"), [operand]):
                return abs(self._value(operand))
            case ast.Call(ast.Name("about"), [operand, figure]):
                # It holds if the value rounds to the figure as that is written.
                last_digit = Decimal(ast.get_source_segment(self._text, figure) or "").as_tuple().exponent
                return abs(self._value(operand) - self._value(figure)) <= 0.5001 * 10.0 ** int(last_digit)
            case ast.Call(ast.Name(name), arguments, options) if name in MEASURES:
                changes = {str(option.arg): ast.literal_eval(option.value) for option in options}
                value = MEASURES[name](self._measurements_under(changes), *map(ast.literal_eval, arguments))
                return self._noted(node, value)
            case ast.Name(name) if name in MEASURES:
                return self._noted(node, MEASURES[name](self._measurements_under({})))
            case ast.Name(name):
                return self._noted(node, value_of(self._workspace.experiment, name))
        return ast.literal_eval(node)

    def _measurements_under(self, changes: dict[str, Any]) -> Measurements:
        if (key := repr(changes)) not in self._measurements:
            workspace = changed(self._workspace, changes) if changes else self._workspace
            self._measurements[key] = Measurements(workspace)
        return self._measurements[key]

    def _noted(self, node: ast.expr, value: Any) -> Any:
        self.measured[ast.unparse(node)] = value
        return value

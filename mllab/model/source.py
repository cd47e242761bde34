"""Reading a method's own source from the running code, for the Code panel."""

import inspect
import re
from collections.abc import Callable, Sequence
from textwrap import dedent
from typing import Any, NamedTuple

from mllab.base.compiled import Loop

_INDENTED_BLOCK = re.compile(r"(?m)(?:^ {4}.*\n?)+")


class Excerpt(NamedTuple):
    """An excerpt has the first line and the formulas of a file's docstring, and then some functions."""

    title: str
    formulas: str
    functions: tuple[str, ...]
    files: tuple[str, ...]
    """These are the names of the files that the functions come from."""


def excerpt_of(kind: type, functions: Sequence[Callable[..., Any]]) -> Excerpt:
    """The formulas are the first indented block in the docstring of the file that defines the method."""
    title, _, rest = (getattr(inspect.getmodule(kind), "__doc__", "") or "").partition("\n")
    block = _INDENTED_BLOCK.search(rest)
    plain = [plain_function(function) for function in functions]
    files = dict.fromkeys(function.__module__.rpartition(".")[2] + ".py" for function in plain)
    return Excerpt(title, dedent(block[0]).rstrip() if block else "", tuple(map(source_of, plain)), tuple(files))


def plain_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """A compiled loop runs the machine code of its Python source."""
    return function.source if isinstance(function, Loop) else function


def source_of(function: Callable[..., Any]) -> str:
    """The source starts at `def`, since a decorator tells only how the function is compiled or cached."""
    source = dedent(inspect.getsource(function)).rstrip()
    start = re.search(r"(?m)^def ", source)
    return source[start.start() :] if start else source

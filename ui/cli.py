"""The `mllab` command. Qt is imported only to open a window."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mllab.errors import InputError
from mllab.opening import Opening

from .commands import fit, list_methods
from .examples import TASKS, example
from .system_libraries import why_no_window

_COMMANDS = ("fit", "methods")


def _window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mllab",
        description="A desktop laboratory for classical machine learning.",
        epilog="Without a window: `mllab fit` trains a method on a file, and `mllab methods` lists the methods.",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a delimited text table, or a saved .mllab experiment")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.set_defaults(run=_open_window)
    return parser


def _command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mllab")
    commands = parser.add_subparsers(required=True)
    fitting = commands.add_parser(
        "fit", description="Train a method on a table or an experiment, and print its errors."
    )
    fitting.add_argument("file", type=Path, help="a delimited text table, or a saved .mllab experiment")
    fitting.add_argument("--method", metavar="ID", help="see `mllab methods`; an experiment has its own")
    fitting.add_argument("--task", help="classify or regress; by default the method's first")
    many = {"nargs": "+", "action": "extend"}
    fitting.add_argument("--set", default=[], metavar="NAME=VALUE", help="the method's parameters", **many)  # type: ignore[arg-type]
    fitting.add_argument("--features", metavar="COLUMN", help="by name or number; by default all numeric ones", **many)  # type: ignore[arg-type]
    fitting.add_argument("--target", metavar="COLUMN", help="by default the column that looks like labels")
    fitting.add_argument("--test", type=Path, metavar="FILE", help="test on this table, and train on all of the first")
    fitting.add_argument("--scale", choices=("none", "standard"), help="standard by default, for a table")
    fitting.add_argument("--seed", type=int, metavar="N", help="of the split and of training; 0 by default")
    fitting.add_argument("--save", type=Path, metavar="OUT.mllab", help="write the experiment")
    fitting.set_defaults(run=fit)
    listing = commands.add_parser("methods", description="List the methods and their parameters.")
    listing.set_defaults(run=list_methods)
    for command in (fitting, listing):
        command.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _open_window(arguments: argparse.Namespace) -> int:
    if arguments.version:
        print(version("mllab"))
        return 0
    opened = None
    if arguments.file:
        defaults = tuple(type(example(task).method)(task=task) for task in TASKS)
        opened = Opening(arguments.file.absolute(), defaults).open()
    if reason := why_no_window():
        print(f"mllab: {reason}", file=sys.stderr)
        return 1
    from .app import run

    return run(opened)


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe has no Greek letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = (_command_parser() if words and words[0] in _COMMANDS else _window_parser()).parse_args(words)
    try:
        status: int = arguments.run(arguments)
    except InputError as error:
        print(f"mllab: {error}", file=sys.stderr)
        return 2
    return status

"""The `mllab` command. Qt is imported only to open a window."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mllab.errors import InputError
from mllab.opening import Opening

from .commands import compare, fit, list_methods, sweep
from .examples import TASKS, example
from .system_libraries import why_no_window

_COMMANDS = ("fit", "sweep", "compare", "methods")


def _window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mllab",
        description="A desktop laboratory for classical machine learning.",
        epilog="Without a window: mllab fit, mllab sweep, mllab compare and mllab methods. Each has its own --help.",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a delimited text table, or a saved .mllab experiment")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.set_defaults(run=_open_window)
    return parser


def _data_options() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(add_help=False)
    add = options.add_argument
    add("file", type=Path, help="a delimited text table, or a saved .mllab experiment")
    add("--task", help="classify or regress; by default the first")
    add("--features", nargs="+", metavar="COLUMN", help="by name or number; by default all numeric ones")
    add("--target", metavar="COLUMN", help="by default the column that looks like labels")
    add("--test", type=Path, metavar="FILE", help="test on this table, and train on all of the first")
    add("--scale", choices=("none", "standard"), help="standard by default, for a table")
    add("--seed", type=int, metavar="N", help="of the split and of training; 0 by default")
    return options


def _command_parser() -> argparse.ArgumentParser:
    parser, data = argparse.ArgumentParser(prog="mllab"), [_data_options()]
    commands = parser.add_subparsers(required=True)
    fitting = commands.add_parser("fit", parents=data, description="Train a method, and print its errors.")
    sweeping = commands.add_parser("sweep", parents=data, description="Cross-validate a method along a parameter.")
    comparing = commands.add_parser("compare", parents=data, description="Cross-validate every method, best first.")
    for command in (fitting, sweeping):
        command.add_argument("--method", metavar="ID", help="see `mllab methods`; an experiment has its own")
        command.add_argument("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="parameters")
    for command in (sweeping, comparing):
        command.add_argument("--folds", default="5", help="their number, loo or holdout; 5 by default")
    fitting.add_argument("--save", type=Path, metavar="OUT.mllab", help="write the experiment")
    sweeping.add_argument("--param", metavar="NAME", help="by default the method's capacity")
    sweeping.add_argument("--values", nargs="+", metavar="VALUE", help="by default up to 20, from simple to complex")
    fitting.set_defaults(run=fit)
    sweeping.set_defaults(run=sweep)
    comparing.set_defaults(run=compare, method=None, set=[])
    listing = commands.add_parser("methods", description="List the methods and their parameters.")
    listing.set_defaults(run=list_methods)
    for command in (fitting, sweeping, comparing, listing):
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

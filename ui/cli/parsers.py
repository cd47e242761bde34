"""The command's arguments and their help."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mllab.data.preparation import SCALES, Preparation
from mllab.tables.reading import FORMATS

from ..document.examples import TASKS

_COMMANDS = ("fit", "predict", "sweep", "compare", "render", "methods", "lessons", "homework", "mark")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Its `run` names the command's module and function, so that no other command need be loaded."""
    if not words:
        return argparse.Namespace(run="showing:show_example")
    return (_command_parser() if words[0] in _COMMANDS else _window_parser()).parse_args(words)


def _window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mllab",
        parents=[_data_options(file_needed=False), _method_options()],
        description="A desktop laboratory for classical machine learning.",
        epilog=f"Without a window: mllab {', mllab '.join(_COMMANDS)}. Each has its own --help.",
    )
    parser.add_argument("--lesson", metavar="ID", help="see `mllab lessons`; a lesson's file can be given as FILE")
    parser.add_argument(
        "--version", action="store_const", dest="run", const="version:print_version", help="print the version"
    )
    parser.set_defaults(run="opening:open_window")
    return parser


def _data_options(file_needed: bool = True) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(add_help=False)
    add = options.add_argument
    add("file", nargs=None if file_needed else "?", type=Path, help="a table, or a saved .mllab experiment")
    add("--task", help=f"{', '.join(TASKS)}; by default the target's values tell, or else the method")
    add(
        "--features",
        nargs="+",
        metavar="COLUMN",
        help="by name or number; by default all numeric ones, or two for a picture",
    )
    add("--target", metavar="COLUMN", help="by default one that is named so, or else the last")
    add("--test", type=Path, metavar="FILE", help="test on this table, and train on all of the first")
    add("--scale", choices=SCALES, help="standard by default, for a table")
    steps = ", ".join(name for name in Preparation.parameters() if name != "scale")
    add("--prepare", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help=f"further steps: {steps}")
    add("--seed", type=int, metavar="N", help="of the split and of training; 0 by default")
    _add_reading_options(options)
    return options


def _add_reading_options(options: argparse.ArgumentParser) -> None:
    add = options.add_argument_group("reading a table", "Whatever is not given is guessed.").add_argument
    add("--format", choices=FORMATS)
    add("--sheet", metavar="NAME", help="of a workbook; or an array of an .npz or .mat, or a table in a zip")
    add("--encoding", help="such as utf-8 or cp1251")
    add("--separator", help="one character, or comma, semicolon, tab, bar or spaces")
    add("--decimal", metavar="MARK", help="point or comma")
    add("--header-row", type=int, metavar="LINE", help="that of the column names; 0 for none")
    add("--first-row", type=int, metavar="LINE", help="that of the first row of data")


def _add_style_options(options: argparse.ArgumentParser) -> None:
    add = options.add_argument_group("the look of a picture or a lesson").add_argument
    add("--size", help="16:9, 4:3, page, column, or one such as 12x8cm; for a handout, a4 or letter")
    add("--type-size", type=float, metavar="POINTS", help="of a picture's captions, or of a lesson's text")
    add("--title", default="", metavar="TEXT", help="write this at the top")
    add("--settings", action="store_true", help="name the method, its parameters, the data and the split")
    add("--grey", "--gray", action="store_true", help="use shapes, dashes and hatching in place of colour")
    add = options.add_argument_group(
        "a lesson", "The file may be a .mllesson, or an id from `mllab lessons`."
    ).add_argument
    add("--slides", action="store_true", help="write slides in place of a handout")
    add("--answers", action=argparse.BooleanOptionalAction, help="by default slides have them, and a handout has not")


def _method_options() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(add_help=False)
    add = options.add_argument
    add("--method", metavar="ID", help="see `mllab methods`; or a .py file of your own, which is run")
    add("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="the method's parameters")
    return options


def _command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mllab")
    data = [_data_options()]
    commands = parser.add_subparsers(required=True)
    both = [*data, _method_options()]
    fitting = commands.add_parser("fit", parents=both, description="Train a method, and print its errors.")
    sweeping = commands.add_parser("sweep", parents=both, description="Cross-validate a method along a parameter.")
    comparing = commands.add_parser("compare", parents=data, description="Cross-validate every method, best first.")
    rendering = commands.add_parser("render", parents=both, description="Export a view. It needs no display.")
    add = rendering.add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="ending in .png, .svg, .pdf, .gif, .csv or .py")
    add("--view", metavar="NAME", help="lab, canvas, points, predictions, or the title of a panel or a study's figure")
    add("--study", metavar="NAME", help="show this study in place of the panels")
    add("--choose", action="append", default=[], metavar="MENU=VALUE", help="a choice of the study, as in feature=age")
    add("--step", type=int, metavar="N", help="of the timeline; by default as saved")
    _add_style_options(rendering)
    rendering.set_defaults(run="rendering:render")
    for command in (sweeping, comparing):
        command.add_argument("--folds", default="5", help="their number, loo or holdout; 5 by default")
    fitting.add_argument("--save", type=Path, metavar="OUT.mllab", help="write the experiment")
    sweeping.add_argument("--param", metavar="NAME", help="by default the method's capacity")
    sweeping.add_argument("--values", nargs="+", metavar="VALUE", help="by default up to 20, from simple to complex")
    fitting.set_defaults(run="commands:fit")
    sweeping.set_defaults(run="commands:sweep")
    comparing.set_defaults(run="commands:compare", method=None, set=[])
    predicting = commands.add_parser("predict", description="Add a saved model's answers to a table of new rows.")
    add = predicting.add_argument
    add("model", type=Path, metavar="MODEL.mllab", help="saved by the window, or by `mllab fit --save`")
    add("file", type=Path, metavar="NEW", help="a table that has the model's features, in any order")
    add("-o", "--output", type=Path, metavar="OUT.csv", help="by default standard output")
    add("--method", type=Path, metavar="FILE.py", help="the code of a saved method of your own, which is run")
    _add_reading_options(predicting)
    predicting.set_defaults(run="commands:predict")
    listing = commands.add_parser("methods", description="List the methods and their parameters.")
    listing.set_defaults(run="listing:list_methods")
    course = commands.add_parser("lessons", description="List the lessons. `mllab --lesson ID` opens one.")
    course.set_defaults(run="listing:list_lessons")
    for command in (fitting, sweeping, comparing, listing, course):
        command.add_argument("--json", action="store_true", help="print JSON")
    setting = commands.add_parser("homework", description="Write the students' copy of a lesson, with no answers.")
    marking = commands.add_parser("mark", description="Mark a folder of hand-ins, by refitting each solution.")
    _add_lecturers_options(setting, marking)
    return parser


def _add_lecturers_options(setting: argparse.ArgumentParser, marking: argparse.ArgumentParser) -> None:
    for command in (setting, marking):
        command.add_argument("lesson", metavar="LESSON", help="your own copy: a file, or an id from `mllab lessons`")
    add = setting.add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT.mllesson", help="the copy to hand out")
    add("--own-samples", action="store_true", help="give each student their own sample, chosen by their name")
    setting.set_defaults(run="homework:set_homework")
    add = marking.add_argument
    add("folder", type=Path, metavar="FOLDER", help="it holds the hand-ins, perhaps in subfolders")
    add("-o", "--output", type=Path, metavar="OUT.csv", help="write the marks as a table too")
    add("--samples", choices=("own", "common"), help="what the students were given; by default as in most hand-ins")
    add("--seconds", type=float, metavar="N", help="how long a solution may take to fit; 8 by default")
    marking.set_defaults(run="homework:mark")

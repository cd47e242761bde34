"""Run the trial's steps in a new prefix, and keep its screenshots."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext

from ..tools import BUILD, emptied, require, say
from ..windows import INSTALLER, PORTABLE
from .command import Command
from .prefix import Prefix
from .screen import Screen, own_display
from .setup import Setup
from .suite import run_tests
from .window import Window


def take(*steps: Callable[[], None]) -> None:
    for step in steps:
        say(str(step.__doc__))
        step()


parser = argparse.ArgumentParser(
    prog="run.py wine", description="Try the built Windows package under Wine. Further arguments go to pytest."
)
parser.add_argument("--display", help="watch on this X display, such as :0; by default a hidden one is used")
parser.add_argument("--no-tests", action="store_true", help="only use the package")
arguments, for_pytest = parser.parse_known_args()
require("micromamba", "makensis", "wine", "x86_64-w64-mingw32-ld", "Xvfb", "xdotool", "pdftotext", "fc-list")
if not (INSTALLER.exists() and PORTABLE.exists()):
    sys.exit("There is no Windows package to try. Build it with: python3 run.py package windows")

work = emptied(BUILD / "wine")
pictures = emptied(work / "screenshots")
with nullcontext(arguments.display) if arguments.display else own_display() as display:
    prefix = Prefix(work, display)
    screen = Screen(display, pictures)
    setup = Setup(prefix, screen)
    command = Command(prefix, pictures)
    window = Window(prefix, screen)
    try:
        take(prefix.boot, setup.prepare_the_user, setup.spare_a_namesake, setup.install_an_older_version)
        take(setup.upgrade, setup.spare_the_open_lab)
        take(command.import_all, command.train_and_save, command.export)
        take(window.train, window.save_and_export, window.double_click, window.open_a_table, window.use_the_zip)
        say("Run the tests on the installed package.")
        passed = arguments.no_tests or run_tests(prefix, work, for_pytest)
        take(setup.uninstall)
    except (AssertionError, OSError, subprocess.SubprocessError) as error:
        screen.keep("failure")
        sys.exit(f"{error}\nThe screenshots are in {pictures}.")
    finally:
        prefix.stop()
say(f"The screenshots are in {pictures}.")
sys.exit(0 if passed else "The package works, but some tests failed.")

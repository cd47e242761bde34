"""Run the trial's steps in a new prefix, and keep its screenshots."""

import argparse
import subprocess
import sys
from contextlib import nullcontext

from ..tools import BUILD, emptied, require, say
from ..windows import INSTALLER, PORTABLE
from .prefix import Prefix
from .screen import Screen, own_display
from .suite import run_tests
from .trial import Trial

parser = argparse.ArgumentParser(
    prog="run.py wine", description="Try the built Windows package under Wine. Further arguments go to pytest."
)
parser.add_argument("--display", help="watch on this X display, such as :0; by default a hidden one is used")
arguments, for_pytest = parser.parse_known_args()
require("micromamba", "wine", "x86_64-w64-mingw32-ld", "Xvfb", "xdotool")
if not (INSTALLER.exists() and PORTABLE.exists()):
    sys.exit("There is no Windows package to try. Build it with: python3 run.py package windows")

work = emptied(BUILD / "wine")
pictures = emptied(work / "screenshots")
with nullcontext(arguments.display) if arguments.display else own_display() as display:
    prefix = Prefix(work, display)
    screen = Screen(display, pictures)
    trial = Trial(prefix, screen)
    try:
        say("Make a new Windows 10 in Wine.")
        prefix.boot()
        for step in trial.uses():
            say(str(step.__doc__))
            step()
        say("Run the tests on the installed package.")
        passed = run_tests(prefix, trial.program, work, for_pytest)
        say(str(trial.uninstall.__doc__))
        trial.uninstall()
    except (AssertionError, OSError, subprocess.SubprocessError) as error:
        screen.keep("failure")
        sys.exit(f"{error}\nThe screenshots are in {pictures}.")
    finally:
        prefix.stop()
say(f"The screenshots are in {pictures}.")
sys.exit(0 if passed else "The package works, but some tests failed.")

"""`python3 run.py package windows` and `python3 run.py package linux` build the packages, in dist/."""

import argparse

from . import linux, windows

_BUILDS = {"windows": windows.build, "linux": linux.build}

parser = argparse.ArgumentParser(prog="run.py package", description="Build a package that needs no Python, in dist/.")
parser.add_argument("system", choices=_BUILDS)
parser.add_argument("--quick", action="store_true", help="compress less, for a trial")
arguments = parser.parse_args()
for path in _BUILDS[arguments.system](arguments.quick):
    print(f"Wrote {path}" + (f" ({path.stat().st_size / 1e6:.0f} MB)." if path.is_file() else "."))

"""Print the tables of docs/benchmarks.md."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile

import mllab
from mllab.base.compiled import Loop

IN_THE_WINDOW = (
    "defaults",
    "window",
    "floor",
    "turning",
    "crowd",
    "memory",
    "launch",
    "files",
    "summary",
    "actions",
    "teaching",
)
PARTS = ("peers", "maps", "sweeps", "limits", "panels", "tables", *IN_THE_WINDOW)


def main():
    parser = argparse.ArgumentParser(prog="run.py benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--methods", nargs="+", default=[kind.id for kind in mllab.methods()])
    parser.add_argument("--sizes", nargs="+", default=["300", "5000"])
    parser.add_argument("--minutes", default="0.3", help="of play, for the part on memory")
    parser.add_argument("--seeds", default="1,2,3", help="of the drawn cases, for the part on peers")
    arguments = parser.parse_args()
    # Compiling is in the launch figures, and in no others.
    for loop in Loop.every:
        loop.compile()
    print(f"{platform.platform(terse=True)}, {os.cpu_count()} cores, Python {platform.python_version()}\n", flush=True)
    screenless = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    for part in arguments.parts or PARTS:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}")
        options = ",".join(arguments.methods), ",".join(arguments.sizes), arguments.minutes, arguments.seeds
        command = [sys.executable, "-m", f"benchmarks.{part}", *options]
        if screenless and part in IN_THE_WINDOW:
            if not shutil.which("xvfb-run"):
                sys.exit("The window needs a display. On Debian, run: sudo apt-get install xvfb xauth")
            command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1440x900x24", *command]
        # The window must not offer to recover the user's own work, nor note these files as recent.
        with tempfile.TemporaryDirectory() as home:
            # An installed copy has its bytecode, whatever this shell says.
            environment = os.environ | {"MLLAB_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
            subprocess.run(command, check=True, env=environment)


main()

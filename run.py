"""Set mllab up in .venv beside this file, and run it.

python3 run.py [ARGUMENTS]    the mllab command; with no arguments, the window
python3 run.py test           the tests; further arguments go to pytest
python3 run.py check          lint, format, types and layers
python3 run.py benchmark      the benchmark
python3 run.py package SYSTEM a package for windows or linux that needs no Python, in dist/
python3 run.py wine           try the Windows package under Wine
python3 run.py install        on a Mac, put the lab among the user's applications; with --remove, take it away
python3 run.py wheels         check that every system has ready wheels; with `lowest`, test the oldest allowed
"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
WITHOUT_QT = (
    *("fit", "predict", "sweep", "compare", "methods", "lessons", "homework", "mark"),
    *("check", "-h", "--help", "--version"),
)
WITHOUT_WINDOW = ("render", "test", "package", "wine")
WITHOUT_VENV = {"install": "installers.mac", "wheels": "installers.wheels"}


def install_debian_packages(packages: list[str]) -> bool:
    """As root, or through sudo where there is someone to give a password."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if sudo and not shutil.which("sudo"):
        return False
    print(f"Installing system packages: {' '.join(packages)}", file=sys.stderr)
    subprocess.call([*sudo, "apt-get", "update", "-qq"], stdout=sys.stderr)
    install = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qq", "-y", "--no-install-recommends"]
    return subprocess.call([*sudo, *install, *packages], stdout=sys.stderr) == 0


def provide_qt_libraries(for_window: bool) -> None:
    libraries = runpy.run_path(str(ROOT / "ui" / "system_libraries.py"))
    x11 = for_window and sys.platform == "linux" and libraries["qt_platform"]() == "xcb"
    if missing := libraries["missing_libraries"](x11):
        install_debian_packages(list(missing.values()))
    if missing := libraries["missing_libraries"](x11):
        sys.exit(libraries["advice"](missing))


def provide_environment(for_development: bool) -> None:
    """Installs again only when pyproject.toml, or this folder's place, has changed."""
    stamp = ROOT / ".venv" / ("development.stamp" if for_development else "installed.stamp")
    recipe = str(ROOT).encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == recipe:
        return
    print("Setting up .venv. This takes a minute, once.", file=sys.stderr)
    create = [sys.executable, "-m", "venv", str(ROOT / ".venv")]
    # Debian ships venv in a package of its own.
    if subprocess.call(create) and not (install_debian_packages(["python3-venv"]) and subprocess.call(create) == 0):
        sys.exit("Could not create .venv. On Debian or Ubuntu, run: sudo apt-get install python3-venv")
    project = ".[dev]" if for_development else "."
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", project]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Could not install mllab's Python packages. pip's message is above.")
    stamp.write_bytes(recipe)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mllab needs Python 3.11 or later.")
    first = words[0] if words else ""
    rest = words[1:]
    if first in WITHOUT_VENV:
        return subprocess.call([sys.executable, "-m", WITHOUT_VENV[first], *rest], cwd=ROOT)
    module = [PYTHON, "-m"]
    tasks = {
        "test": [[*module, "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *rest]],
        "check": [
            [*module, "ruff", "check"],
            [*module, "ruff", "format", "--check"],
            [*module, "mypy"],
            [str(PROGRAMS / "lint-imports"), "--no-cache"],
        ],
        "benchmark": [[*module, "benchmarks", *rest]],
        "package": [[*module, "installers", *rest]],
        "wine": [[*module, "installers.wine", *rest]],
    }
    if first not in WITHOUT_QT:
        provide_qt_libraries(for_window=first not in WITHOUT_WINDOW)
    provide_environment(for_development=first in ("test", "check", "benchmark"))
    if first in tasks:
        return max(subprocess.call(command, cwd=ROOT) for command in tasks[first])
    command = [str(PROGRAMS / "mllab"), *words]
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

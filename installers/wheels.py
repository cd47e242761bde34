"""`python3 run.py wheels` checks that every system has ready wheels, and `wheels lowest` tests the oldest allowed.

This file uses the standard library alone, and brings its own uv, so that it leaves .venv as it is.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .tools import ROOT, call, say

_WORK = ROOT / "build" / "wheels"
_PROGRAMS = "Scripts" if os.name == "nt" else "bin"
_PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
_SHOWN = ("pyside6-essentials", "numba", "numpy", "scipy")


class System(NamedTuple):
    name: str
    platform: str
    wheel_tag: str
    pythons: tuple[str, ...]
    macos: str = ""


SYSTEMS = (
    System("Windows", "x86_64-pc-windows-msvc", "win_amd64", _PYTHONS),
    System("Linux, glibc 2.28", "x86_64-manylinux_2_28", "manylinux_2_28_x86_64", _PYTHONS),
    System("macOS 14, Apple silicon", "aarch64-apple-darwin", "macosx_14_0_arm64", _PYTHONS, macos="14.0"),
    System("macOS 13, Apple silicon", "aarch64-apple-darwin", "macosx_13_0_arm64", ("3.13",), macos="13.0"),
    System("macOS 13, Intel", "x86_64-apple-darwin", "macosx_13_0_x86_64", ("3.13",), macos="13.0"),
)


def _provide_uv() -> Path:
    programs = _WORK / "uv" / _PROGRAMS
    call(sys.executable, "-m", "venv", programs.parent)
    call(programs / "python", "-m", "pip", "install", "--quiet", "uv")
    return programs / "uv"


def _resolve(uv: Path, *options: str, macos: str = "") -> subprocess.CompletedProcess[str]:
    """Choose a version of each dependency, the optional ones too, among those that need no compiler."""
    command = [str(uv), "pip", "compile", "--quiet", "--no-header", "--no-annotate", "--only-binary=:all:"]
    environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    project = ["--extra=parquet", "--extra=sklearn", str(ROOT / "pyproject.toml")]
    return subprocess.run([*command, *options, *project], env=environment, capture_output=True, encoding="utf-8")


def _pip_takes_qt(uv: Path, system: System, python: str) -> bool:
    """Each Qt names the newest Python that it is for. uv overlooks that, but pip, which run.py uses, does not."""
    command = [str(uv.with_name("python")), "-m", "pip", "index", "versions", "PySide6-Essentials"]
    options = ["--only-binary=:all:", "--platform", system.wheel_tag, "--python-version", python]
    return subprocess.run([*command, *options], capture_output=True).returncode == 0


def check(uv: Path) -> int:
    status = 0
    for system in SYSTEMS:
        for python in system.pythons:
            found = _resolve(uv, "--python-platform", system.platform, "--python-version", python, macos=system.macos)
            pins = " ".join(pin for pin in found.stdout.split() if pin.startswith(_SHOWN))
            say(f"{system.name}, Python {python}: {found.stderr if found.returncode else pins}")
            if found.returncode:
                status = 1
            elif not _pip_takes_qt(uv, system, python):
                say("    But pip refuses that Qt, which is declared for older Pythons only.")
    return status


def try_lowest(uv: Path, for_pytest: list[str]) -> int:
    """The test tools have no floors, so the lab's own dependencies are pinned first."""
    found = _resolve(uv, "--resolution=lowest-direct", "--python", sys.executable)
    if found.returncode:
        sys.exit(found.stderr)
    say("Testing with " + " ".join(found.stdout.split()))
    pins = _WORK / "lowest.txt"
    pins.write_text(found.stdout, encoding="utf-8")
    folder = _WORK / "lowest"
    python = folder / _PROGRAMS / "python"
    call(uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder)
    call(uv, "pip", "install", "--quiet", "--python", python, "--constraint", pins, "--editable", f"{ROOT}[dev]")
    return subprocess.call([python, "-m", "pytest", *for_pytest], cwd=ROOT)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run.py wheels", description="Check that every system has ready wheels.")
    parser.add_argument("lowest", nargs="?", choices=["lowest"], help="test the lowest allowed versions instead")
    parser.add_argument("for_pytest", nargs=argparse.REMAINDER, help="further arguments go to pytest")
    arguments = parser.parse_args()
    uv = _provide_uv()
    return try_lowest(uv, arguments.for_pytest) if arguments.lowest else check(uv)


if __name__ == "__main__":
    sys.exit(main())

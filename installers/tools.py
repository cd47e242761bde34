"""The programs that a build runs, and the places where it works."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD = ROOT / "build" / "packages"
DIST = ROOT / "dist"
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
PYTHON = "3.12"

_SOURCES = {
    "micromamba": "Install it from conda-forge, and put it on your PATH.",
    "makensis": "On Debian or Ubuntu, run: sudo apt-get install nsis",
    "wine": "On Debian or Ubuntu, run: sudo apt-get install wine wine64 fonts-wine",
    "x86_64-w64-mingw32-ld": "On Debian or Ubuntu, run: sudo apt-get install binutils-mingw-w64-x86-64",
    "Xvfb": "On Debian or Ubuntu, run: sudo apt-get install xvfb",
    "pdftotext": "On Debian or Ubuntu, run: sudo apt-get install poppler-utils",
    "fc-list": "On Debian or Ubuntu, run: sudo apt-get install fontconfig",
    "xdotool": "On Debian or Ubuntu, run: sudo apt-get install xdotool",
}


def require(*programs: str) -> None:
    """Stop before any work is done, with a sentence on each program that is missing."""
    if sys.platform != "linux":
        sys.exit("The packages are built and tried on Linux, the Windows one too. On Windows, use WSL.")
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit("\n".join(f"This needs {program}, which is not installed. {_SOURCES[program]}" for program in missing))


def say(text: str) -> None:
    print(text, flush=True)


def call(*command: str | Path) -> None:
    # makensis reads file names in the locale's encoding.
    if subprocess.call(command, env=os.environ | {"LC_ALL": "C.UTF-8"}):
        sys.exit(f"{Path(command[0]).name} failed. Its message is above.")


def emptied(folder: Path) -> Path:
    remove(folder)
    folder.mkdir(parents=True)
    return folder


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def copy_of_source(folder: Path) -> Path:
    """mllab's wheel is built from a copy, since setuptools would add what an earlier build left in the checkout."""
    source = emptied(folder)
    for name in ("mllab", "ui", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    return source


def conda(folder: Path, platform: str, *packages: str) -> Path:
    """Install packages from conda-forge into a new folder."""
    remove(folder)
    options = ["--quiet", "--yes", "--no-rc", "--always-copy", "--channel=conda-forge", f"--platform={platform}"]
    call("micromamba", "create", *options, "--root-prefix", BUILD / "conda", "--prefix", folder, *packages)
    return folder


class Builder:
    """It has uv, which picks another system's wheels, and the packaged version of Python, which writes the bytecode."""

    def __init__(self, folder: Path) -> None:
        self._programs = conda(folder, "linux-64", f"python={PYTHON}", "uv") / "bin"

    def install(self, site: Path, platform: str, *requirements: str | Path) -> None:
        self._pip_install(site, "--only-binary=:all:", f"--python-platform={platform}", *requirements)

    def install_from_source(self, site: Path, requirement: str) -> None:
        """It is built for this system, so on another it works only if it is all Python."""
        self._pip_install(site, requirement)

    def _pip_install(self, site: Path, *words: str | Path) -> None:
        python = self._programs / "python"
        options = ["--quiet", "--link-mode=copy"]
        call(self._programs / "uv", "pip", "install", *options, "--python", python, "--target", site, *words)

    def wheel(self, folder: Path) -> Path:
        source = copy_of_source(folder)
        call(self._programs / "uv", "build", "--quiet", "--wheel", "--python", self._programs / "python", source)
        return next(source.glob("dist/*.whl"))

    def compile(self, folder: Path) -> None:
        """Write bytecode that does not depend on the files' times, which unpacking changes."""
        options = ["-q", "-j0", "--invalidation-mode=unchecked-hash"]
        call(self._programs / "python", "-I", "-Wignore", "-m", "compileall", *options, "-s", folder, folder)

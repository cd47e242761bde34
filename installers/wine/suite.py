"""The project's tests run on the installed package, with their own tools in a folder beside it."""

import shutil
from pathlib import Path

from ..tools import ROOT, Builder, remove
from ..windows import SEARCH_PATH, WHEELS
from .prefix import Prefix

_TOOLS = ("pytest", "pytest-qt", "hypothesis", "scikit-learn", "pandas", "openpyxl", "odfpy")
_OPTIONS = ("-q", "--tb=short", "-o", "qt_log_ignore=This plugin does not support|precise timer")
ALLOWED = (
    "tests",
    # Under Wine 8, the output of several QProcesses stops arriving after some idle seconds, even without mllab.
    "--ignore=tests/window",
    # These test the checkout and its build, and not the package.
    "--ignore=tests/test_architecture.py",
    "--ignore=tests/test_installers.py",
)


def run_tests(prefix: Prefix, work: Path, chosen: list[str]) -> bool:
    """Tell whether all passed."""
    runtime = prefix.program / "runtime"
    tools = prefix.drive / "tools"
    Builder(work / "builder").install(tools, WHEELS, *_TOOLS)
    for name in ("numpy", "scipy"):
        remove(tools / name)
    with (runtime / SEARCH_PATH).open("a", encoding="utf-8") as folders:
        folders.write(prefix.name(tools) + "\n")
    prefix.environment["NUMBA_CACHE_DIR"] = prefix.name(prefix.cache)
    checkout = prefix.drive / "checkout"
    for name in ("tests", "docs", "resources", "benchmarks"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    with prefix.start(
        runtime / "python.exe", "-m", "pytest", *_OPTIONS, *(chosen or ALLOWED), folder=checkout
    ) as tests:
        assert tests.stdout
        for line in tests.stdout:
            print(line, end="", flush=True)
    return tests.returncode == 0

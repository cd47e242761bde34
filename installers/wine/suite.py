"""The project's tests run on the installed package, with their own tools in a folder beside it."""

import shutil
from pathlib import Path

from ..tools import ROOT, Builder, remove
from ..windows import SEARCH_PATH, WHEELS
from .prefix import Prefix

_TOOLS = ("pytest", "pytest-qt", "hypothesis", "scikit-learn", "pandas", "openpyxl")
_WITHOUT_A_WHEEL = "odfpy"
_OPTIONS = ("-q", "-rf", "--tb=short", "-o", "qt_log_ignore=This plugin does not support|precise timer")
# These meet the system: files, processes, streams, fonts, the compiler's cache, and all that pruning could break.
# The others are left out:
# - tests/window, since under Wine 8 the output of several QProcesses stops after some idle seconds, even without mllab;
# - test_architecture, test_installers and test_mac_bundle, which read the checkout and not the package;
# - the mathematics and the course, which take too long. Name them on the command line to run them.
_CHOSEN = (
    *(f"tests/test_{name}.py" for name in ("windows", "streams", "cli", "experiment_file", "export", "compiled")),
    "tests/data",
    "tests/methods/test_code_panel.py",
)


def run_tests(prefix: Prefix, work: Path, chosen: list[str]) -> bool:
    """Tell whether all passed."""
    runtime = prefix.program / "runtime"
    tools = prefix.drive / "tools"
    builder = Builder(work / "builder")
    builder.install(tools, WHEELS, *_TOOLS)
    builder.install_from_source(tools, _WITHOUT_A_WHEEL)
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
        runtime / "python.exe", "-m", "pytest", *_OPTIONS, *(chosen or _CHOSEN), folder=checkout
    ) as tests:
        assert tests.stdout
        for line in tests.stdout:
            print(line, end="", flush=True)
    return tests.returncode == 0

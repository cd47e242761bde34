import ast
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import mllab

ROOT = Path(__file__).parents[1]


def nodes(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            yield file, node


def imports(folder):
    for file, node in nodes(folder):
        if isinstance(node, ast.Import):
            yield from ((file, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)


def test_the_core_imports_no_qt_no_window_and_no_scikit_learn():
    # The optional wrapper derives from scikit-learn's base classes, and is loaded only when asked for.
    wrapper = ROOT / "mllab" / "external" / "scikit.py"
    found = [each for each in imports("mllab") if each[0] != wrapper or not each[1].startswith("sklearn")]
    assert len(found) > 100
    assert not [
        each for each in found if each[1].startswith(("PySide", "PyQt", "pyqtgraph", "mllab.ui", "ui.", "sklearn"))
    ]


def test_the_commands_and_the_worker_load_no_qt():
    script = (
        "import sys, mllab.worker.process; from mllab.ui.cli import main; main(['methods']);"
        "sys.exit(any(name.startswith(('PySide', 'pyqtgraph', 'sklearn')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True).returncode == 0


def test_the_window_names_no_method():
    ids = {kind.id for kind in mllab.methods()}
    assert not [
        (file, node.value) for file, node in nodes("ui") if isinstance(node, ast.Constant) and node.value in ids
    ]
    lists = ("mllab.schools.registry.", "mllab.schools.names.")
    assert not [name for _, name in imports("ui") if name.startswith("mllab.schools") and not name.startswith(lists)]


def test_the_wheel_holds_every_file(tmp_path):
    places = {"mllab": "mllab", "ui": "mllab/ui", "resources": "mllab/resources"}
    for folder in places:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, tmp_path)
    expected = {
        f"{place}/{file.relative_to(tmp_path / folder).as_posix()}"
        for folder, place in places.items()
        for file in (tmp_path / folder).rglob("*.*")
    }
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


def test_the_reference_page_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs" / "reference.py"))["page"]()
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8") == page, "run docs/reference.py"

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mllab.ui.cli import main
from PIL import Image

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "installers" / "shipped"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux")


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def test_pruning_keeps_sources_and_every_qt_module_that_the_lab_imports(tmp_path):
    from installers.pruning import prune_packages

    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "ui").rglob("*.py"))
    modules = {word.split(".")[1] for word in sources.split() if word.startswith("PySide6.Qt")}
    assert {"QtCore", "QtSvg"} <= modules
    needed = {"mllab/schools/knn.py", "scipy/stats/__init__.py", "pyarrow/arrow_compute.dll"}
    needed |= {f"PySide6/plugins/platforms/q{platform}.dll" for platform in ("windows", "minimal", "offscreen")}
    needed |= {"PySide6/Qt/plugins/imageformats/libqsvg.so", "PySide6/Qt/plugins/platforms/libqxcb.so"}
    for module in modules:
        needed |= {f"PySide6/{module}.pyd", f"PySide6/Qt6{module[2:]}.dll", f"PySide6/Qt/lib/libQt6{module[2:]}.so.6"}
    make(
        tmp_path, *needed, "scipy/stats/tests/test_a.py", "PySide6/Qt6Quick.dll", "PySide6/QtCore.pyi", "PySide6/qml/a"
    )
    prune_packages(tmp_path)
    assert files(tmp_path) == needed


def test_the_uninstaller_names_each_file_and_empties_a_folder_before_it_removes_it(tmp_path):
    from installers.contents import nsis_lists

    make(tmp_path, "a/b/$c.py", "a/b/__pycache__/c.pyc", "a b.exe")
    macros = re.findall(r"(?s)!macro (\w+) DO(.*?)!macroend", nsis_lists(tmp_path))
    assert {name: re.findall('"(.*)"', lines) for name, lines in macros} == {
        "EachFile": ["a b.exe", r"a\b\$$c.py"],
        "EachCache": [r"a\b\__pycache__"],
        "EachFolder": [r"a\b", "a"],
    }


def test_each_wheel_brings_its_licence_or_stops_the_build(tmp_path):
    from installers.notices import of_wheels, write_notices

    def wheel(name, *texts):
        info = tmp_path / "site" / f"{name}-1.dist-info"
        make(info, "METADATA", *texts)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\nLicense-Expression: Some-1.0\n")
        (info / "RECORD").write_text("".join(f"{info.name}/{text},,\n" for text in texts))

    wheel("plain", "licenses/COPYING")
    wheel("shiboken6")
    write_notices(tmp_path / "out", of_wheels(tmp_path / "site"))
    assert {"plain/licenses/COPYING", "shiboken6/LGPL-3.0.txt", "mllab/CREDITS.md"} <= files(tmp_path / "out")
    assert "plain 1: Some-1.0" in (tmp_path / "out" / "README.txt").read_text()
    wheel("bare")
    with pytest.raises(SystemExit, match="No licence came with bare"):
        write_notices(tmp_path / "out", of_wheels(tmp_path / "site"))


def test_the_icon_is_drawn_in_each_size(tmp_path):
    from installers.icon import write_ico

    write_ico(tmp_path / "a.ico")
    with Image.open(tmp_path / "a.ico") as icon:
        assert {(16, 16), (32, 32), (256, 256)} <= icon.info["sizes"]
        assert icon.getpixel((0, 0))[3] == 0
        assert icon.getpixel((30, 100)) == (0x00, 0x72, 0xB2, 255)


@on_linux
def test_a_missing_tool_is_named_with_what_to_install(monkeypatch, tmp_path):
    from installers.windows import build

    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"(?s)needs micromamba.*conda-forge.*needs makensis.*apt-get install nsis"):
        build(quick=True)


@pytest.mark.parametrize("path", ["", r"C:\a", r"%HOME%\a;;C:\lab\bin2;", ";".join([r"C:\long"] * 2000)], ids=len)
def test_the_users_path_gains_the_folder_once_and_comes_back_as_it_was(path):
    from installers.shipped.user_path import changed

    added = changed(changed(path, r"C:\Lab\bin", True), r"C:\lab\bin", True)
    assert added == (path + ";" if path else "") + r"C:\lab\bin"
    assert changed(added, r"C:\lab\bin", False) == path


def test_a_double_click_on_a_damaged_file_shows_why_it_does_not_open(tmp_path):
    from installers.shipped.start import without_terminal

    (tmp_path / "damaged.mllesson").write_text("= =")
    shown = []
    assert without_terminal(lambda: main([str(tmp_path / "damaged.mllesson")]), shown.append) == 2
    assert "damaged.mllesson" in shown.pop()
    assert without_terminal(lambda: 1 // 0, shown.append) == 1
    assert "ZeroDivisionError" in shown.pop()
    assert without_terminal(lambda: 0, shown.append) == 0
    assert not shown


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    folder = tmp_path / 'my "läb" $5 100%'
    make(folder, "mllab", "share/mllab.svg", "runtime/start.py")
    for name in ("mllab.desktop", "mllab.xml"):
        shutil.copy(SHIPPED / name, folder / "share")
    return folder


@on_linux
def test_the_desktop_entry_follows_a_moved_folder_and_goes_without_the_users_work(package, tmp_path):
    from installers.shipped.desktop import install, uninstall

    local = tmp_path / "home" / ".local"
    make(local, "share/mllab/settings.ini", "cache/loop.nbc")
    install(package)
    entry = (local / "share/applications/mllab.desktop").read_text(encoding="utf-8")
    assert r'/my \\"läb\\" \\$5 100%%/mllab" --clicked %f' in entry
    moved = package.rename(tmp_path / "moved")
    install(moved)
    assert (local / "bin/mllab").resolve() == moved / "mllab"
    uninstall(local / "cache")
    assert {name for name in files(local) if "mllab" in name or "nbc" in name} == {"share/mllab/settings.ini"}


@on_linux
def test_another_mllab_command_is_left_alone(package, tmp_path):
    from installers.shipped.desktop import install, uninstall

    make(tmp_path, "pipx/mllab", "home/.local/bin/other")
    command = tmp_path / "home/.local/bin/mllab"
    command.symlink_to(tmp_path / "pipx/mllab")
    install(package)
    uninstall(tmp_path / "cache")
    assert command.readlink() == tmp_path / "pipx/mllab"


@on_linux
def test_the_command_finds_its_runtime_through_a_link_with_no_path(package, tmp_path):
    shutil.copy(SHIPPED / "mllab", package)
    make(package, "runtime/bin/mllab")
    (package / "runtime/bin/mllab").write_text('#!/bin/sh\nprintf "%s|" "$@"')
    (package / "runtime/bin/mllab").chmod(0o755)
    (tmp_path / "link").symlink_to(package / "mllab")
    said = subprocess.check_output(["/bin/sh", tmp_path / "link", "a b.mllab"], env={"PATH": "/nowhere"}, text=True)
    assert said == f"{package}/runtime/start.py|a b.mllab|"


def test_run_py_asks_for_qt_libraries_only_where_a_command_draws(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    commands = re.findall(r"mllab\s+(\w+)", capsys.readouterr().out.partition("Without a window:")[2])
    assert set(commands) - set(runpy.run_path(str(ROOT / "run.py"))["WITHOUT_QT"]) == {"render"}

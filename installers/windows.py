"""Build the Windows installer and the portable zip."""

import shutil
from pathlib import Path

from .contents import nsis_lists
from .icon import write_ico
from .pruning import drop, keep_only, prune_python
from .runtime import fill, isolate
from .tools import BUILD, DIST, HERE, PYTHON, VERSION, call, conda, emptied, require, say

WHEELS = "x86_64-pc-windows-msvc"
INSTALLER = DIST / f"mllab-{VERSION}-windows-setup.exe"
PORTABLE = DIST / f"mllab-{VERSION}-windows-portable.zip"
SEARCH_PATH = f"python{PYTHON.replace('.', '')}._pth"
_LIBRARIES = ("ffi-*", "libbz2", "libcrypto-*", "libssl-*", "libexpat", "liblzma")


def _python(runtime: Path, work: Path) -> None:
    conda(runtime, "win-64", f"python={PYTHON}")
    shutil.move(runtime / "conda-meta", work)
    # Windows looks for an extension's libraries beside it.
    for name in _LIBRARIES:
        shutil.move(next(runtime.glob(f"Library/bin/{name}.dll")), runtime / "DLLs")
    keep_only(runtime, ["DLLs", "Lib", "python*.exe", "*.dll"])
    prune_python(runtime / "Lib", runtime / "DLLs")
    # Without _wmi, `platform` asks Windows directly, which is quicker, and works under Wine.
    drop(runtime, ["DLLs/_wmi.pyd", "DLLs/_sqlite3.pyd", "Lib/sqlite3", "vcamp*", "vccorlib*"])
    isolate(runtime / SEARCH_PATH, ["DLLs", "Lib", r"Lib\site-packages"])


def _makensis(script: str, **names: str | Path) -> None:
    definitions = [f"-D{name}={value}" for name, value in (names | {"VERSION": VERSION}).items()]
    call("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *definitions, HERE / "nsis" / script)


def write_installer(folder: Path, icon: Path, installer: Path, quick: bool) -> None:
    contents = folder.with_name("contents.nsh")
    contents.write_text(nsis_lists(folder), encoding="utf-8")
    _makensis("installer.nsi", ICON=icon, FOLDER=folder, CONTENTS=contents, OUT=installer, QUICK=str(quick))


def build(quick: bool) -> list[Path]:
    require("micromamba", "makensis")
    work = emptied(BUILD / "windows")
    folder = work / "mllab"
    runtime = folder / "runtime"
    say("Fetching Python for Windows…")
    _python(runtime, work)
    fill(runtime, runtime / "Lib" / "site-packages", WHEELS, work, ["start.py", "user_path.py"])
    command = (HERE / "shipped" / "mllab.cmd").read_text(encoding="ascii")
    (emptied(folder / "bin") / "mllab.cmd").write_text(command, encoding="ascii", newline="\r\n")
    icon = work / "mllab.ico"
    write_ico(icon)
    _makensis("launcher.nsi", ICON=icon, OUT=folder / "mllab.exe")
    say("Compressing…")
    DIST.mkdir(exist_ok=True)
    write_installer(folder, icon, INSTALLER, quick)
    shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", work, folder.name)
    return [INSTALLER, PORTABLE]

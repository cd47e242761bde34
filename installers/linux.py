"""Build the Linux folder and its archive."""

import shutil
from pathlib import Path

from .icon import SVG
from .pruning import drop, keep_only, prune_python
from .runtime import fill, isolate
from .tools import BUILD, DIST, HERE, PYTHON, VERSION, call, conda, emptied, remove, require, say

_WHEELS = "x86_64-manylinux_2_28"
_NAME = f"mllab-{VERSION}-linux"
_FOR_PYTHON = ("z", "bz2", "lzma", "ffi", "crypto", "ssl", "expat", "uuid")
# Qt needs these helpers, which many desktops lack. X11 itself and the graphics drivers must be the system's own.
_FOR_QT = ("xcb-cursor", "xcb-icccm", "xcb-image", "xcb-keysyms", "xcb-render-util", "xcb-util")
_UNUSED = (
    "sqlite3",
    "curses",
    *(f"lib-dynload/{name}*" for name in ("_sqlite3", "_curses", "readline", "_crypt", "nis")),
)


def _python(runtime: Path, library: Path, work: Path) -> None:
    conda(runtime, "linux-64", f"python={PYTHON}", "xcb-util-cursor", "xcb-util-keysyms", "xcb-util-wm")
    shutil.move(runtime / "conda-meta", work)
    # Wayland finds a window's desktop entry, and so its icon, by the program's name.
    (runtime / "bin" / library.name).rename(runtime / "bin" / "mllab")
    keep_only(runtime, ["bin/mllab", f"lib/{library.name}", *(f"lib/lib{name}.so.*" for name in _FOR_PYTHON + _FOR_QT)])
    prune_python(library, library / "lib-dynload")
    drop(library, _UNUSED)
    isolate(
        runtime / "bin" / "mllab._pth",
        [f"../lib/{library.name}{end}" for end in ("", "/lib-dynload", "/site-packages")],
    )


def build(quick: bool) -> list[Path]:
    require("micromamba")
    work = emptied(BUILD / "linux")
    folder = work / _NAME
    runtime = folder / "runtime"
    library = runtime / "lib" / f"python{PYTHON}"
    say("Fetching Python for Linux…")
    _python(runtime, library, work)
    fill(runtime, library / "site-packages", _WHEELS, work, ["start.py", "desktop.py"])
    for name in ("mllab", "install", "uninstall"):
        shutil.copyfile(HERE / "shipped" / name, folder / name)
        (folder / name).chmod(0o755)
    share = emptied(folder / "share")
    shutil.copy(SVG, share / "mllab.svg")
    for name in ("mllab.desktop", "mllab.xml"):
        shutil.copy(HERE / "shipped" / name, share)
    say("Compressing…")
    DIST.mkdir(exist_ok=True)
    remove(DIST / _NAME)
    shutil.move(folder, DIST)
    archive = DIST / f"{_NAME}.tar.xz"
    compressor = f"--use-compress-program=xz --threads=0 -{0 if quick else 6}"
    call("tar", "--create", compressor, "--owner=0", "--group=0", "--file", archive, "--directory", DIST, _NAME)
    return [DIST / _NAME, archive]

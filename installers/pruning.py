"""What the lab never loads is left out. NumPy and SciPy stay whole but for their tests, for students' own methods."""

from collections.abc import Iterable
from pathlib import Path

from .tools import remove

# pyqtgraph imports the last three.
_QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test")
_QT_FOR_LINUX = ("DBus", "XcbQpa", "WaylandClient", "WlShellIntegration")
_QT_PLUGINS = (
    "iconengines/*",
    *(f"imageformats/*q{kind}.*" for kind in ("svg", "jpeg", "gif", "ico")),
    *(f"platforms/*q{name}.*" for name in ("windows", "minimal", "offscreen", "xcb", "wayland", "wayland-generic")),
    *(f"platforminputcontexts/lib{name}*" for name in ("compose", "ibus")),
    "platformthemes/*",
    "wayland-decoration-client/*",
    "wayland-shell-integration/libxdg-shell.so",
)
_STANDARD = ("test", "idlelib", "tkinter", "turtledemo", "turtle.py", "lib2to3", "ensurepip", "venv", "pydoc_data")
_EXTENSIONS = ("_test*", "_ctypes_test*", "xx*", "_xx*", "_tkinter*", "*.ico")
_OF_PACKAGES = (
    *("bin", ".lock", "*.dist-info/direct_url.json", "pyqtgraph/examples", "PIL/_avif*", "pillow.libs/libavif*"),
    *("**/tests", "**/*.pyi", "**/*.pxd", "**/*.pyx", "**/*.lib", "**/*.a", "numpy/_core/include", "shiboken6/include"),
    # The lab reads Parquet from memory, and needs none of Arrow's ways to other computers.
    *(f"pyarrow/*{part}*" for part in ("flight", "azure", "gcs", "s3")),
    *("pyarrow/include", "pyarrow/includes", "pyarrow/src"),
)


def drop(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            remove(path)


def keep_only(folder: Path, patterns: Iterable[str]) -> None:
    """Remove all in the folder but the matches, with what they hold and the folders that lead to them."""
    kept = {path for pattern in patterns for path in folder.glob(pattern)}
    leading = {parent for path in kept for parent in path.parents}

    def sweep(inner: Path) -> None:
        for path in set(inner.iterdir()) - kept:
            if path in leading:
                sweep(path)
            else:
                remove(path)

    sweep(folder)


def prune_python(library: Path, extensions: Path) -> None:
    drop(library, (*_STANDARD, "config-*", "*.orig", "site-packages/*", "**/__pycache__"))
    drop(extensions, _EXTENSIONS)


def prune_packages(site: Path) -> None:
    drop(site, _OF_PACKAGES)
    both = ["*.py", "support", "*pyside6.abi3.*", *(f"Qt{name}.*" for name in _QT_MODULES)]
    windows = ["msvcp*.dll", "vcruntime*.dll", *(f"Qt6{name}.dll" for name in _QT_MODULES)]
    linux = ["Qt/lib/libicu*", *(f"Qt/lib/libQt6{name}.so*" for name in (*_QT_MODULES, *_QT_FOR_LINUX))]
    plugins = [f"{place}/{plugin}" for place in ("plugins", "Qt/plugins") for plugin in _QT_PLUGINS]
    keep_only(site / "PySide6", [*both, *windows, *linux, *plugins])

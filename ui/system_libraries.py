"""Qt needs some libraries from Linux. Without them it would abort, so they are checked first.

This file uses the standard library alone, since run.py reads it before anything is installed.
"""

import ctypes
import os
import sys
from contextlib import suppress

# Each library, and the Debian package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libX11.so.6": "libx11-6",
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_libraries(x11: bool) -> dict[str, str]:
    """List the libraries that cannot be loaded, each with its Debian package."""
    missing = {}
    for library, package in (_ALWAYS | _FOR_X11 if x11 else _ALWAYS).items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing[library] = package
    return missing


def advice(missing: dict[str, str]) -> str:
    return (
        "Qt needs system libraries that are not installed. On Debian or Ubuntu, run:\n\n"
        f"    sudo apt-get install {' '.join(missing.values())}\n\n"
        f"On another Linux, install the packages that provide {', '.join(missing)}."
    )


def why_no_window() -> str:
    """Say what stands in the way of opening a window. The text is empty if nothing does."""
    if sys.platform != "linux":
        return ""
    platform = qt_platform()
    if missing := missing_libraries(x11=platform == "xcb"):
        return advice(missing)
    if not platform:
        return "QT_QPA_PLATFORM asks for Wayland, which is not running here. Unset it to open the window on X11."
    if platform == "xcb" and not _display_answers():
        return "There is no display to open a window on. Without one, use `mllab fit` and `mllab methods`."
    return ""


def qt_platform() -> str:
    """Name the platform that Qt will come to, in its list of those to try. It passes over a Wayland that is gone."""
    usual = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    listed = (os.environ.get("QT_QPA_PLATFORM") or usual).split(";")
    return next((name for name in listed if not name.startswith("wayland") or _wayland_answers()), "")


def _wayland_answers() -> bool:
    """WAYLAND_DISPLAY outlives its session in tmux, and is copied into containers."""
    import socket

    address = os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY") or "wayland-0")
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError):
        connection.connect(address)
        return True
    return False


def _display_answers() -> bool:
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    # The connection stays open: a bare X server resets itself when its last client leaves.
    return bool(xlib.XOpenDisplay(None))

"""A package starts the lab here. `--clicked` comes first when there is no terminal to read a message in."""

import ctypes
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

_ERROR_SIGN = 0x10
_MOST_LINES = 20


def cache_folder() -> Path:
    """The package's own folder may be read-only, so compiled loops are kept in one of the user's."""
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"]) / "mllab" / "compiled"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mllab" / "compiled"


def _prepare() -> None:
    os.environ["NUMBA_CACHE_DIR"] = str(cache_folder())
    # Another program's Qt, such as Anaconda's, has plugins that would abort this one.
    for name in ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"):
        os.environ.pop(name, None)
    if sys.platform == "win32":
        # The Start menu's shortcut has this name too, so that the taskbar shows and pins the lab, and not Python.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("mllab.lab")


def _show(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "mllab", _ERROR_SIGN)
    else:
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QApplication, QMessageBox

        _application = QApplication.instance() or QApplication(["mllab"])
        box = QMessageBox(QMessageBox.Icon.Critical, "mllab", message)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()


def without_terminal(run: Callable[[], int], show: Callable[[str], None]) -> int:
    """If the run fails, show what it would have said in a terminal."""
    with redirect_stderr(StringIO()) as said:
        try:
            status = run()
        except SystemExit as stop:
            status = 1 if stop.code else 0
        except Exception:
            traceback.print_exc()
            status = 1
    if status:
        show("\n".join(said.getvalue().removeprefix("mllab: ").splitlines()[-_MOST_LINES:]))
    return status


def _run() -> int:
    from mllab.ui.cli import main

    status: int = main()
    return status


if __name__ == "__main__":
    _prepare()
    if sys.argv[1:2] == ["--clicked"]:
        del sys.argv[1]
        sys.exit(without_terminal(_run, _show))
    sys.exit(_run())

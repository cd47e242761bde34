"""The trial installs and uninstalls, in a folder where the user keeps files too."""

import re
import shutil
from pathlib import Path

from ..icon import write_ico
from ..windows import INSTALLER, write_installer
from .prefix import Prefix
from .screen import Screen, expect, until

_STILL_OPEN = 3
_IN_THE_WAY = 4
_OWN_FILES = ("my work.mllab", "runtime/notes.txt", "runtime/Lib/mine.py", "licences/driving.txt", "bin/tool.cmd")
_OBSOLETE = "runtime/Lib/obsolete/gone.py"
_PATH_VALUE = (r"HKCU\Environment", "/v", "Path")
# This is longer than a string of NSIS. Wine cuts it short too, so it is set only once the command has been tried.
_LONG_PATH = ";".join(rf"%USERPROFILE%\tool {number}" for number in range(60))


def _write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


class Setup:
    def __init__(self, prefix: Prefix, screen: Screen) -> None:
        self._prefix = prefix
        self._screen = screen
        self._installer = prefix.drive / INSTALLER.name

    def _set_path(self, path: str) -> None:
        self._prefix.run("reg", "add", *_PATH_VALUE, "/t", "REG_EXPAND_SZ", "/d", path, "/f")

    def _status(self, installer: Path) -> int:
        return self._prefix.start(installer, "/S").wait(timeout=600)

    def prepare_the_user(self) -> None:
        """Give the user another Python's settings, and files in the folder where the lab will go."""
        other = self._prefix.drive / "other"
        for site in (other, self._prefix.home / "AppData/Roaming/Python/Python312/site-packages"):
            _write(site / "numpy.py", "raise ImportError('This is the NumPy of another Python.')")
        self._prefix.environment |= dict.fromkeys(("PYTHONPATH", "PYTHONHOME"), self._prefix.name(other))
        self._set_path(r"%USERPROFILE%\tools")
        for name in _OWN_FILES:
            _write(self._prefix.program / name, name)
        shutil.copy(INSTALLER, self._installer)

    def spare_a_namesake(self) -> None:
        """Refuse to install over a file of the user's that has the name of one in the package."""
        namesake = _write(self._prefix.program / "licences" / "README.txt", "mine")
        status = self._status(self._installer)
        expect((status, namesake.read_text()) == (_IN_THE_WAY, "mine"), f"The installer ended with status {status}.")
        namesake.unlink()

    def install_an_older_version(self) -> None:
        """Install a stand-in for an older version, with a file that the new one lacks."""
        older = self._prefix.drive / "older"
        for name in ("mllab.exe", _OBSOLETE):
            _write(older / "mllab" / name, "old")
        write_ico(older / "mllab.ico")
        write_installer(older / "mllab", older / "mllab.ico", older / "old.exe", quick=True)
        self._prefix.run(older / "old.exe", "/S")
        expect((self._prefix.program / _OBSOLETE).exists(), "The older version was not installed.")

    def upgrade(self) -> None:
        """Go through the installer's pages, the last of which opens the lab."""
        screen = self._screen
        installer = self._prefix.start(self._installer)
        screen.go_to("^mllab Setup")
        screen.keep("setup")
        screen.press("Return")
        until("the new Python", (self._prefix.program / "runtime" / "python.exe").exists)
        until("the Start menu's shortcut", self._prefix.shortcuts)

        def has_finished() -> bool:
            if screen.find("^mllab Setup") and not screen.find("^mllab$"):
                screen.settled()
                screen.press("Return")
            return installer.poll() is not None

        until("the installer's last page", has_finished)
        expect(installer.returncode == 0, "The installer failed.")
        screen.go_to("^mllab$")
        expect(not (self._prefix.program / _OBSOLETE).parent.exists(), "A part of the older version is left.")
        expect((self._prefix.program / "licences/python/LICENSE").exists(), "The licences were not installed.")

    def spare_the_open_lab(self) -> None:
        """Refuse to install while the lab is open."""
        status = self._status(self._installer)
        is_whole = (self._prefix.program / "mllab.exe").exists()
        expect(status == _STILL_OPEN and is_whole, f"The installer ended with status {status}.")
        self._screen.go_to("^mllab$")
        self._screen.press("ctrl+q")
        self._prefix.wait()

    def uninstall(self) -> None:
        """Uninstall, and find the user's own files, settings and PATH, and nothing else."""
        prefix = self._prefix
        self._set_path(f"{_LONG_PATH};{prefix.name(prefix.program / 'bin')}")
        prefix.run(prefix.program / "uninstall-mllab.exe", "/S")
        prefix.wait()
        own = [prefix.program / name for name in _OWN_FILES]
        expect([file.read_text() for file in own] == list(_OWN_FILES), "A file of the user's has changed.")
        remembered = prefix.cache.parent
        expect((remembered / "settings.ini").exists(), "The user's settings are gone.")
        left = [path for path in prefix.program.rglob("*") if not any(file.is_relative_to(path) for file in own)]
        left += [*remembered.glob("compiled"), *prefix.shortcuts()]
        expect(not left, f"These are left: {left}")
        registry = "".join(file.read_text(encoding="utf-8") for file in prefix.folder.glob("*.reg"))
        # Wine's own HTMLLabel has the lab's name in it.
        lines = [line for line in registry.splitlines() if re.search("(?i)(?<!ht)mllab|mllesson", line)]
        expect(not lines, f"These are left in the registry: {lines}")
        path = prefix.run("reg", "query", *_PATH_VALUE)
        expect(path.strip().endswith(f" {_LONG_PATH}"), f"The user's PATH has changed: {path}")

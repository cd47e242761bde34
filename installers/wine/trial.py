"""Each step of the trial does what a user would, and raises an error if the package does not follow."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from ..tools import ROOT, VERSION
from ..windows import INSTALLER, PORTABLE
from .prefix import Prefix
from .screen import Screen, share_changed, until

_OWN_PATH = ";".join(rf"%USERPROFILE%\tool {number}" for number in range(60))
_PATH_VALUE = (r"HKCU\Environment", "/v", "Path")
_SIGNATURES = {"png": b"\x89PNG", "svg": b"<svg", "pdf": b"%PDF", "gif": b"GIF8"}


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)


class Trial:
    def __init__(self, prefix: Prefix, screen: Screen) -> None:
        self._prefix = prefix
        self._screen = screen
        self.program = prefix.home / "AppData" / "Local" / "Programs" / "mllab"
        self._work = prefix.home / "Documents" / "Übung 1"
        self._setup = prefix.drive / INSTALLER.name

    def uses(self) -> list[Callable[[], None]]:
        return [self.install, self.use_the_command, self.train_save_and_export, self.double_click, self.use_the_zip]

    def install(self) -> None:
        """Install, for a user with a long PATH and with another Python's settings."""
        self._work.mkdir(parents=True)
        other = self._prefix.drive / "other"
        for site in (other, self._prefix.home / "AppData/Roaming/Python/Python312/site-packages"):
            site.mkdir(parents=True)
            (site / "numpy.py").write_text("raise ImportError('This is the NumPy of another Python.')")
        self._prefix.environment |= dict.fromkeys(("PYTHONPATH", "PYTHONHOME"), self._prefix.name(other))
        self._prefix.run("reg", "add", *_PATH_VALUE, "/t", "REG_EXPAND_SZ", "/d", _OWN_PATH, "/f")
        shutil.copy(INSTALLER, self._setup)
        self._prefix.run(self._setup, "/S")
        self._prefix.wait()
        expect((self.program / "licences" / "python" / "LICENSE").exists(), "The licences were not installed.")

    def _mllab(self, *words: str) -> str:
        return self._prefix.run("cmd", "/c", "mllab", *words, folder=self._work)

    def use_the_command(self) -> None:
        """Train, save and export with the mllab command."""
        expect(VERSION in self._mllab("--version"), "The command did not print its version.")
        shutil.copy(ROOT / "resources" / "data" / "penguins.csv", self._work)
        self._mllab("fit", "penguins.csv", "--method", "svm", "--save", "Pinguïn één.mllab")
        cache = self._prefix.home / "AppData" / "Local" / "mllab" / "compiled"
        expect(any(cache.rglob("*.nbc")), "Numba kept no compiled loop in the user's folder.")
        for suffix, signature in _SIGNATURES.items():
            self._mllab("render", "penguins.csv", "--method", "tree", "-o", f"tree.{suffix}")
            expect(signature in (self._work / f"tree.{suffix}").read_bytes()[:500], f"The {suffix} file is not one.")

    def _open(self, file: Path, title: str) -> None:
        self._prefix.start("start", "", file, folder=self._work)
        self._screen.go_to(title)

    def _see_a_model(self) -> None:
        """A trained model tints the canvas, so hiding it changes much of the screen."""

        def tints() -> bool:
            shown = self._screen.settled()
            self._screen.press("h")
            hidden = self._screen.settled()
            self._screen.press("h")
            return share_changed(shown, hidden) > 0.1

        until("a trained model on the canvas", tints)
        self._screen.settled()

    def _name_the_file(self, title: str, name: str) -> Path:
        self._screen.go_to(title)
        self._screen.type(name)
        self._screen.press("Return")
        until(name, (self._work / name).exists)
        return self._work / name

    def _quit(self, title: str) -> None:
        self._screen.go_to(title)
        self._screen.press("ctrl+q")
        self._prefix.wait()

    def train_save_and_export(self) -> None:
        """Open the window from the Start menu, train a forest, save it and export a picture."""
        screen = self._screen
        self._work = self._work.parent
        self._open(next(self._prefix.home.glob("AppData/**/Start Menu/Programs/mllab.lnk")), "^mllab$")
        self._see_a_model()
        screen.press("ctrl+f")
        screen.type("random forest")
        screen.press("Return")
        screen.settled()
        screen.press("c")
        self._see_a_model()
        screen.keep("trained")
        running = self._prefix.run("tasklist")
        expect(running.count("pythonw.exe") > 1, f"The window has no worker.\n{running}")
        expect("python.exe" not in running, f"A worker has a console.\n{running}")
        screen.press("ctrl+s")
        saved = self._name_the_file("^Save experiment$", "my forest.mllab")
        expect(json.loads(saved.read_bytes())["method"]["id"] == "forest", "The forest was not saved.")
        screen.go_to("my forest.* mllab$")
        screen.press("ctrl+e")
        screen.go_to("^Export$")
        screen.keep("exporting")
        screen.press("Return")
        until("the question where to export", lambda: len(screen.find("^Export$")) == 2)
        with Image.open(self._name_the_file("^Export$", "my forest.png")) as picture:
            expect(picture.getcolors(100) is None, "The exported picture is blank.")
        refused = self._prefix.start(self._setup, "/S").wait()
        expect(refused and (self.program / "mllab.exe").exists(), "The installer went ahead while the lab was open.")
        self._quit("my forest.* mllab$")
        self._work /= "Übung 1"

    def double_click(self) -> None:
        """Open an experiment, a lesson and a damaged file through their associations."""
        self._open(self._work / "Pinguïn één.mllab", "^Pingu.* mllab$")
        self._see_a_model()
        self._screen.keep("experiment")
        self._quit("mllab$")
        lesson = Path(shutil.copy(ROOT / "resources/lessons/knn-k.mllesson", self._work / "Урок 1.mllesson"))
        self._open(lesson, "mllab$")
        self._screen.keep("lesson")
        self._quit("mllab$")
        settings = (self._prefix.home / "AppData/Local/mllab/settings.ini").read_text(encoding="utf-8")
        expect(lesson.name in settings, "The lab does not remember having opened the lesson.")
        (self._work / "damaged.mllab").write_text("{")
        self._open(self._work / "damaged.mllab", "^mllab$")
        self._screen.keep("damaged")
        self._screen.press("Return")
        self._prefix.wait()

    def use_the_zip(self) -> None:
        """Unpack the portable zip, and open the window from it."""
        stick = self._prefix.drive / "Clé USB"
        shutil.unpack_archive(PORTABLE, stick)
        self._open(stick / "mllab" / "mllab.exe", "^mllab$")
        self._see_a_model()
        self._screen.keep("portable")
        self._quit("^mllab$")
        shutil.rmtree(stick)

    def uninstall(self) -> None:
        """Install once more over the top, uninstall, and find only the user's own work."""
        own = self.program / "saved beside the program.mllab"
        own.write_text("{}")
        self._prefix.run(self._setup, "/S")
        self._prefix.run(self.program / "uninstall.exe", "/S")
        self._prefix.wait()
        left = list(self.program.iterdir())
        expect(left == [own], f"The program's folder should hold {own.name} alone, and holds {left}.")
        remembered = self._prefix.home / "AppData" / "Local" / "mllab"
        expect((remembered / "settings.ini").exists(), "The user's settings are gone.")
        left = [*remembered.glob("compiled"), *self._prefix.home.rglob("mllab.lnk")]
        expect(not left, f"These are left: {left}")
        registry = "".join(file.read_text(encoding="utf-8") for file in self._prefix.folder.glob("*.reg"))
        lines = [line for line in registry.splitlines() if "mllab" in line.lower() or "mllesson" in line]
        expect(not lines, f"These are left in the registry: {lines}")
        path = self._prefix.run("reg", "query", *_PATH_VALUE)
        expect(path.strip().endswith(f" {_OWN_PATH}"), f"The user's PATH has changed: {path}")

"""The trial uses the window with keys, as a student would, and raises an error if the lab does not follow."""

import json
import shutil
from pathlib import Path

from PIL import Image

from ..tools import ROOT
from ..windows import PORTABLE
from .command import SAVED
from .prefix import Prefix
from .screen import Screen, expect, share_changed, until

_FILE_TYPES = [rf"Software\Classes\{name}" for name in (".mllab", ".mllesson", "mllab.experiment", "mllab.lesson")]


class Window:
    def __init__(self, prefix: Prefix, screen: Screen) -> None:
        self._prefix = prefix
        self._screen = screen
        self._work = prefix.exercise

    def _open(self, file: Path, title: str) -> None:
        status = self._prefix.start("start", file, folder=self._work).wait()
        expect(status == 0, f"Windows could not open {file.name}.")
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
        self._screen.press("End", "shift+Home")
        self._screen.type(name)
        self._screen.press("Return")
        until(name, (self._prefix.documents / name).exists)
        return self._prefix.documents / name

    def _quit(self, title: str) -> None:
        self._screen.go_to(title)
        self._screen.press("ctrl+q")
        self._prefix.wait()

    def train(self) -> None:
        """Open the window from the Start menu, and train a forest."""
        screen = self._screen
        self._open(self._prefix.shortcuts()[0], "^mllab$")
        self._see_a_model()
        screen.press("ctrl+f")
        screen.type("random forest")
        screen.press("Return")
        screen.settled()
        screen.press("c")
        self._see_a_model()
        screen.keep("trained")
        running = self._prefix.run("wmic", "process", "get", "Name").replace("\0", "")
        expect(running.count("pythonw.exe") > 1, f"The window has no worker.\n{running}")
        expect("python.exe" not in running, f"A worker has a console.\n{running}")

    def save_and_export(self) -> None:
        """Save the forest, and export a picture of it."""
        screen = self._screen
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
        self._quit("my forest.* mllab$")

    def double_click(self) -> None:
        """Open an experiment, a lesson and a damaged file through their associations."""
        # Windows merges the user's file types with the machine's, and Wine reads only the machine's.
        for key in _FILE_TYPES:
            self._prefix.run("reg", "copy", rf"HKCU\{key}", rf"HKLM\{key}", "/s", "/f")
        self._open(self._work / SAVED, "^Pingu.* mllab$")
        self._see_a_model()
        self._screen.keep("experiment")
        self._quit("mllab$")
        own_folder = self._prefix.home / "AppData/Local/mllab"
        lesson = Path(shutil.copy(ROOT / "resources/lessons/knn-k.mllesson", self._work / "Урок 1.mllesson"))
        self._open(lesson, "mllab$")
        until("the lesson's first scene", lambda: any(own_folder.glob("progress/**/*.seen")))
        self._screen.settled()
        self._screen.keep("lesson")
        self._quit("mllab$")
        settings = (own_folder / "settings.ini").read_text(encoding="utf-8")
        expect(lesson.name in settings, "The lab does not remember having opened the lesson.")
        (self._work / "damaged.mllab").write_text("{")
        self._open(self._work / "damaged.mllab", "^mllab$")
        self._screen.keep("damaged")
        self._screen.press("Return")
        self._prefix.wait()
        for key in _FILE_TYPES:
            self._prefix.run("reg", "delete", rf"HKLM\{key}", "/f")

    def open_a_table(self) -> None:
        """Open a CSV file in the window, which has no standard streams."""
        self._open(self._prefix.program / "mllab.exe", "^mllab$")
        self._screen.press("ctrl+o")
        self._screen.go_to("^Open")
        self._screen.type(self._prefix.name(self._work / "penguins.csv"))
        self._screen.press("Return")
        self._screen.go_to("^Import penguins")

        def is_imported() -> bool:
            # The dialog takes no Return until the table has been read.
            self._screen.keep("importing")
            self._screen.press("Return")
            self._screen.settled()
            return not self._screen.find("^Import penguins")

        until("the table to be imported", is_imported)
        self._screen.go_to("penguins.* mllab$")
        self._see_a_model()
        self._screen.keep("table")
        self._quit("mllab$")

    def use_the_zip(self) -> None:
        """Unpack the portable zip, and open the window from it."""
        stick = self._prefix.drive / "Clé USB"
        shutil.unpack_archive(PORTABLE, stick)
        self._open(stick / "mllab" / "mllab.exe", "^mllab$")
        self._see_a_model()
        self._screen.keep("portable")
        self._quit("^mllab$")
        shutil.rmtree(stick)

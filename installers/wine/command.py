"""The trial uses the installed `mllab` command, as from a prompt."""

import shutil
import subprocess
from pathlib import Path

from PIL import Image

from ..tools import ROOT, VERSION
from .prefix import Prefix
from .screen import expect, share_changed

SAVED = "Pinguïn één.mllab"
_TITLE = "⟨w, x⟩ 日本"
_SWAPPED = {"⟨ ⟩": "⟩w, x⟨ 日本", "Japanese": "⟨w, x⟩ 本日"}
_IMPORT_ALL = """\
import importlib, pkgutil, mllab, scipy
names = [module.name for module in pkgutil.walk_packages(mllab.__path__, "mllab.")]
for name in [*names, *(f"scipy.{part}" for part in scipy.submodules), "pyarrow.parquet"]:
    if not name.endswith("__main__") and "scikit" not in name:
        importlib.import_module(name)
"""


class Command:
    def __init__(self, prefix: Prefix, pictures: Path) -> None:
        self._prefix = prefix
        self._pictures = pictures

    def _mllab(self, *words: str) -> str:
        return self._prefix.run("cmd", "/c", "mllab", *words, folder=self._prefix.exercise)

    def _render(self, name: str, title: str = _TITLE) -> Path:
        self._mllab("render", "penguins.csv", "--method", "tree", "--view", "canvas", "--title", title, "-o", name)
        return self._prefix.exercise / name

    def import_all(self) -> None:
        """Import every module of the lab, and every part of SciPy."""
        self._prefix.run(self._prefix.program / "runtime" / "python.exe", "-c", _IMPORT_ALL)

    def train_and_save(self) -> None:
        """Train and save with the mllab command."""
        self._prefix.exercise.mkdir()
        expect(VERSION in self._mllab("--version"), "The command did not print its version.")
        shutil.copy(ROOT / "resources" / "data" / "penguins.csv", self._prefix.exercise)
        self._mllab("fit", "penguins.csv", "--method", "svm", "--save", SAVED)
        expect(any(self._prefix.cache.rglob("*.nbc")), "Numba kept no compiled loop in the user's folder.")

    def export(self) -> None:
        """Export each kind of picture, under a title with letters that the lab's own typeface lacks."""
        png, svg, pdf, gif = (self._render(f"letters.{suffix}") for suffix in ("png", "svg", "pdf", "gif"))
        for file in (png, svg, pdf, gif):
            shutil.copy(file, self._pictures)
        with Image.open(gif) as animation:
            expect(getattr(animation, "is_animated", False), "The GIF does not move.")
        for file, text in {svg: svg.read_bytes(), pdf: subprocess.check_output(["pdftotext", pdf, "-"])}.items():
            expect(set(_TITLE) <= set(text.decode()), f"{file.name} lacks some letters of {_TITLE}.")
        # Lost letters all look alike, so that swapping two would change nothing.
        for letters, title in _SWAPPED.items():
            with Image.open(png) as one, Image.open(self._render("swapped.png", title)) as other:
                expect(share_changed(one, other), f"The PNG lacks {letters}.")

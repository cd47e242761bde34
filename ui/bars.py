"""The buttons over the lab, and the few that take their place while presenting."""

from collections.abc import Iterable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from .canvas.tools import TOOLS
from .controls.widgets import Card, action_button, button, column, row
from .lab import Lab
from .look import styled
from .menus import GHOST, HIDE


def top_bar(tasks: Iterable[QWidget], modes: Iterable[QWidget], commands: Mapping[str, QAction]) -> Card:
    def group(*buttons: tuple[str, str, str]) -> QHBoxLayout:
        return row(*(action_button(commands[name], text, picture) for name, text, picture in buttons))

    bar = Card()
    styled(bar.setFixedHeight, 35)
    parts = (
        row(*tasks),
        None,
        row(*modes),
        None,
        group(("Fit all points", "", "fit"), ("Undo", "", "undo"), ("Redo", "", "redo")),
        group(*((name, name, name.lower()) for name in ("Open", "Save", "Export"))),
        group((HIDE, "Hide", "hide"), (GHOST, "Ghost", "ghost")),
        group(("Browse lessons", "Lessons", "lessons"), ("Present", "Present", "present")),
    )
    row(*parts, spacing=10, on=bar, margins=(6, 0, 6, 0))
    return bar


class Rail(Card):
    """Upright, since a slide has more width than height to spare."""

    def __init__(self, lab: Lab, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self.leave = action_button(commands["Leave"], "", "reset")
        self.hider, self.ghost = action_button(commands[HIDE], "", "hide"), action_button(commands[GHOST], "", "ghost")
        tools = [action_button(commands[name], "", key) for key, (name, _, _) in TOOLS.items()]
        foldable = {
            "data": ("the column of tools and data", "column", lab.left),
            "panels": ("the panels under the canvas", "panels", lab.lower),
            "schools": ("the schools and the search for a method", "school", lab.method_column.school_part),
        }
        self.folds = {}
        for key, (name, picture, part) in foldable.items():
            self.folds[key] = fold = button("", f"Show or hide {name}.", lambda: None, picture=picture, checkable=True)
            fold.setChecked(True)
            fold.toggled.connect(part.setVisible)
        undo = action_button(commands["Undo"], "", "undo")
        parts = self.hider, self.ghost, None, *tools, undo, None, *self.folds.values(), None, self.leave
        column(*parts, on=self, margins=(3, 4, 3, 4))

    def show_presenting(self, presenting: bool) -> None:
        self.setVisible(presenting)
        for key, fold in self.folds.items():
            fold.setChecked(key == "panels" or not presenting)

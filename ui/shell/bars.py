"""A bar of buttons lies over the lab, and a rail with a few takes its place while presenting."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..canvas.tools import TOOLS
from ..lab.lab import Lab
from ..style.look import styled
from ..widgets.basic import Paper, action_button, button, column, row
from .menus import GHOST, HIDE

_GROUPS = (
    (("Fit all points", "", "fit"), ("Undo", "", "undo"), ("Redo", "", "redo")),
    (("Open", "Open", "open"), ("Save", "Save", "save"), ("Export", "Export", "export")),
    ((HIDE, "Hide", "hide"), (GHOST, "Ghost", "ghost")),
    (("Browse lessons", "Lessons", "lessons"), ("Present", "Present", "present")),
)


class TopBar(Paper):
    def __init__(self, tasks: Iterable[QWidget], modes: Iterable[QWidget], commands: Mapping[str, QAction]) -> None:
        super().__init__()
        groups = [[action_button(commands[name], text, picture) for name, text, picture in each] for each in _GROUPS]
        self._texts = {each: each.text() for group in groups for each in group}
        parts = row(*tasks), None, row(*modes), None, *(row(*group) for group in groups)
        self._rows = row(*parts, spacing=10, on=self, margins=(6, 0, 6, 0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        styled(self.setFixedHeight, 35)

    def resizeEvent(self, event: object) -> None:
        """In a narrow window, buttons keep only their icons."""
        for each, text in self._texts.items():
            each.setText(text)
        self._rows.activate()
        if self._rows.minimumSize().width() > self.width():
            for each in self._texts:
                each.setText("")


class Rail(Paper):
    """It stands upright, since a slide has more width than height to spare."""

    def __init__(self, lab: Lab, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self.leave = action_button(commands["Leave"], "", "reset")
        self.hider = action_button(commands[HIDE], "", "hide")
        self.ghost = action_button(commands[GHOST], "", "ghost")
        tools = [action_button(commands[name], "", key) for key, (name, _, _) in TOOLS.items()]
        foldable: dict[str, tuple[str, str, Callable[[bool], None]]] = {
            "data": ("the column of tools and data, in place of the other", "column", lab.left.setVisible),
            "panels": ("the panels under the canvas", "panels", lab.set_lower_visible),
            "schools": ("the schools and the search for a method", "school", lab.method_column.school_part.setVisible),
        }
        self.folds = {}
        for key, (name, picture, set_visible) in foldable.items():
            self.folds[key] = fold = button("", f"Show or hide {name}.", lambda: None, picture=picture, checkable=True)
            fold.setChecked(True)
            fold.toggled.connect(set_visible)
        self._side = lab.side
        self.folds["data"].toggled.connect(self._make_room)
        undo = action_button(commands["Undo"], "", "undo")
        parts = self.hider, self.ghost, None, *tools, undo, None, *self.folds.values(), None, self.leave
        column(*parts, on=self, margins=(3, 4, 3, 4))

    def show_presenting(self, presenting: bool) -> None:
        self.setVisible(presenting)
        for key, fold in self.folds.items():
            fold.setChecked(key == "panels" or not presenting)
        self._make_room()

    def _make_room(self) -> None:
        """In large type there is room for one column only."""
        self._side.setVisible(self.isHidden() or not self.folds["data"].isChecked())

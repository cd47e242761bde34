"""A bar of buttons lies over the lab, and a rail with a few takes its place while presenting."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from mllab.files.workspace import COMPARE, LAB, STUDY

from ..canvas.sketch import PEN, POINTER, RUBBER, SKETCHING
from ..canvas.tools import TOOLS
from ..lab.lab import MODES, Lab
from ..plot.dots import class_icon
from ..style.look import styled
from ..widgets.basic import Paper, action_button, button, column, row
from .menus import GHOST, HIDE

_GROUPS = (
    (("Fit all points", "", "fit"), ("Undo", "", "undo"), ("Redo", "", "redo")),
    (("Open", "Open", "open"), ("Save", "Save", "save"), ("Export", "Export", "export")),
    ((HIDE, "Hide", "hide"), (GHOST, "Ghost", "ghost")),
    (("Browse lessons", "Lessons", "lessons"), ("Present", "Present", "present")),
)
_SKETCHING_ICONS = {PEN: "pen", POINTER: "pointer", RUBBER: "erase"}
_TOOLS_AT_HAND = ("move", "spray", "probe")


class TopBar(Paper):
    def __init__(self, tasks: Iterable[QWidget], modes: Iterable[QWidget], commands: Mapping[str, QAction]) -> None:
        super().__init__()
        groups = [[action_button(commands[name], text, picture) for name, text, picture in each] for each in _GROUPS]
        self._texts = {each: each.text() for group in groups for each in group}
        self._file_buttons = groups[1]
        parts = row(*tasks), None, row(*modes), None, *(row(*group) for group in groups)
        self._rows = row(*parts, spacing=10, on=self, margins=(6, 0, 6, 0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        styled(self.setFixedHeight, 35)

    def resizeEvent(self, event: object) -> None:
        """In a narrow window, buttons keep only their icons. In a narrower one, those of the File menu go."""
        for each, text in self._texts.items():
            each.setText(text)
            each.show()
        if self._overflows():
            for each in self._texts:
                each.setText("")
        if self._overflows():
            for each in self._file_buttons:
                each.hide()

    def _overflows(self) -> bool:
        self._rows.activate()
        return self._rows.minimumSize().width() > self.width()


class Rail(Paper):
    """It stands upright, since a slide has more width than height to spare."""

    def __init__(self, lab: Lab, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self._lab = lab
        self._commands = commands
        self.leave = action_button(commands["Leave"], "", "reset")
        self.hider = action_button(commands[HIDE], "", "hide")
        self.ghost = action_button(commands[GHOST], "", "ghost")
        self.sketching = {
            tool: button(
                "",
                f"{name}. {help} ({key})",
                partial(lab.tools.take_or_put_down, tool),
                picture=_SKETCHING_ICONS[tool],
                checkable=True,
            )
            for tool, (name, key, help) in SKETCHING.items()
        }
        tools = [action_button(commands[TOOLS[key][0]], "", key) for key in _TOOLS_AT_HAND]
        self.more_tools = button("", "More tools for the points.", self._offer_tools, picture="more")
        self.classes = button("", "Choose the class to draw with (1 to 9).", self._offer_classes)
        self.clear = action_button(commands["Clear points"], "", "clear")
        undo = action_button(commands["Undo"], "", "undo")
        self.modes = {
            mode: button("", f"{mode}. {MODES[mode]}", partial(self._go, mode), picture=mode.lower(), checkable=True)
            for mode in (STUDY, COMPARE)
        }
        self.folds = {
            "panels": self._fold("the panels under the canvas", "panels", lab.set_lower_visible),
            "schools": self._fold(
                "the schools and the search for a method", "school", lab.method_column.school_part.setVisible
            ),
        }
        self.menu = QMenu(self)
        # The commands have a menu that is never cleared, since PySide would take them for deleted.
        self.tool_menu = QMenu(self)
        others = [name for key, (name, _, _) in TOOLS.items() if key not in _TOOLS_AT_HAND]
        self.tool_menu.addActions([commands[name] for name in (*others, "Fit all points")])
        groups = (
            (self.hider, self.ghost),
            self.sketching.values(),
            (*tools, self.more_tools, self.classes, self.clear, undo),
            (*self.modes.values(), *self.folds.values()),
            (self.leave,),
        )
        parts = [part for group in groups for part in (None, *group)][1:]
        buttons = column(*parts, spacing=2, on=self, margins=(3, 3, 3, 3))
        for each in self.findChildren(QPushButton):
            # When the type is enlarged, the buttons close up rather than run off the screen.
            each.setObjectName("rail")
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
            buttons.setStretchFactor(each, 1)
        for signal in (lab.tools.changed, lab.pictured):
            signal.connect(self._show_state)
        self._show_state()

    @staticmethod
    def _fold(name: str, picture: str, set_visible: Callable[[bool], None]) -> QPushButton:
        fold = button("", f"Show or hide {name}.", lambda: None, picture=picture, checkable=True)
        fold.setChecked(True)
        fold.toggled.connect(set_visible)
        return fold

    def show_presenting(self, presenting: bool) -> None:
        self.setVisible(presenting)
        for key, fold in self.folds.items():
            fold.setChecked(key == "panels" or not presenting)
        self._show_state()

    def _go(self, mode: str) -> None:
        """A second click comes back."""
        self._commands[LAB if mode == self._lab.mode else mode].trigger()
        self._show_state()

    def _offer_tools(self) -> None:
        self.tool_menu.popup(self.more_tools.mapToGlobal(self.more_tools.rect().topRight()))

    def _offer_classes(self) -> None:
        self.menu.clear()
        for number, name in enumerate(self._lab.document.experiment.points.classes):
            action = self.menu.addAction(class_icon(number), str(name).replace("&", "&&"))
            action.triggered.connect(lambda checked=False, number=number: self._lab.draw_section.choose_class(number))
        self.menu.popup(self.classes.mapToGlobal(self.classes.rect().topRight()))

    def _show_state(self) -> None:
        if self.isHidden():
            return
        tools = self._lab.tools
        for tool, each in self.sketching.items():
            each.setChecked(tool == tools.tool)
        for mode, each in self.modes.items():
            each.setChecked(mode == self._lab.mode)
        self.classes.setVisible(bool(self._lab.document.experiment.points.classes))
        styled(self.classes.setIcon, partial(class_icon, "muted" if tools.chosen_class < 0 else tools.chosen_class))

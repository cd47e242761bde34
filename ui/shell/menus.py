"""The menu bar declares every command and its shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from mllab.files.workspace import BESIDE, FILL, ROW

from ..canvas.tools import TOOLS
from ..document.memory import recent_files
from ..export.exporter import Exporter
from ..export.subjects import CANVAS, SCRIPT, WHOLE_LAB
from ..files.dialogs import open_once
from ..files.files import Files
from ..files.own_methods import OwnMethods
from ..lab.lab import MODES, Lab
from ..lessons.author import Author
from ..lessons.controller import LessonController
from ..lessons.lecturer import Lecturer
from ..lessons.student_commands import StudentCommands
from ..style.look import styled
from ..style.theme import icon
from ..widgets.keys import shortcuts
from .appearance import THEMES, Appearance
from .help_dialogs import About, ShortcutList
from .presenter import Presenter

Keys = QKeySequence.StandardKey
Role = QAction.MenuRole
HIDE = "Hide or reveal the model"
GHOST = "Pin or drop a ghost of the boundary"
FOLD = "Fold or unfold both columns"
_LAYOUTS = {ROW: "Views in a row", BESIDE: "View beside the canvas", FILL: "View over the whole stage"}


class Menus(QObject):
    mode_chosen = Signal(str)
    search_wanted = Signal()

    def __init__(
        self,
        window: QMainWindow,
        *,
        lab: Lab,
        files: Files,
        own_methods: OwnMethods,
        exporter: Exporter,
        lesson_controller: LessonController,
        author: Author,
        presenter: Presenter,
        appearance: Appearance,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._lab = lab
        self._files = files
        self._own_methods = own_methods
        self._exporter = exporter
        self._lesson_controller = lesson_controller
        self._author = author
        self._presenter = presenter
        self._appearance = appearance
        self.commands: dict[str, QAction] = {}
        self._groups: dict[str, QMenu] = {}
        builders = {
            "&File": self._file,
            "&Edit": self._edit,
            "&View": self._view,
            "&Training": self._training,
            "&Lessons": self._lessons,
            "&Help": self._help,
        }
        for title, build in builders.items():
            self._menu = self._groups[title[1:]] = window.menuBar().addMenu(title)
            build()
        # Shortcuts must work while the bar is hidden.
        window.addActions(list(self.commands.values()))
        self._menu = self._groups["While presenting"] = QMenu(window)
        self._add("On", "Right; Down", partial(self._presenter.step, 1))
        self._add("Back", "Left; Up", partial(self._presenter.step, -1))
        self._add("Blank the screen", "B; .", self._presenter.toggle_blank)
        for name, (keys, run) in self._presenter.keys.items():
            self._add(name, keys, run)
        self._add("Leave", "Esc", self._presenter.toggle)
        self.clicker = self._menu.actions()
        """These commands take their keys from all others while presenting."""
        for signal in (lab.document.reconfigured, lab.tools.changed, lab.tools.offer_changed, lab.laid_out):
            signal.connect(self._show_state)
        self._show_state()

    def _add(
        self,
        text: str,
        keys: Keys | str,
        run: Callable[[], object],
        picture: str = "",
        checkable: bool = False,
        role: Role = Role.NoRole,
        menu: QMenu | None = None,
    ) -> QAction:
        action = (menu or self._menu).addAction(text)
        action.setShortcuts(shortcuts(keys) if isinstance(keys, str) else [QKeySequence(keys)])
        action.setCheckable(checkable)
        action.setMenuRole(role)
        action.triggered.connect(lambda: run())
        if checkable:
            action.triggered.connect(self._show_state)
        if picture:
            styled(action.setIcon, partial(icon, picture, in_menu=True))
        self.commands[text.rstrip("…")] = action
        return action

    def _file(self) -> None:
        files = self._files
        self._add("Open…", Keys.Open, files.choose, "open")
        self.recent = self._menu.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add("Save", Keys.Save, files.save, "save")
        self._add("Save as…", "Ctrl+Shift+S", files.save_as)
        self._add("Export…", "Ctrl+E", self._exporter.choose, "export")
        self._add("Predict for a table…", "", files.choose_new_rows)
        self._menu.addSeparator()
        self._add("Load a method…", "", self._own_methods.choose, "code")
        self._add("Start a method from the example…", "", self._own_methods.start_from_example)
        self._menu.addSeparator()
        self._add("Quit", "Ctrl+Q", self._window.close, role=Role.QuitRole)

    def _edit(self) -> None:
        lab = self._lab
        history = lab.document.history
        undo = self._add("Undo", Keys.Undo, history.undo, "undo")
        redo = self._add("Redo", "Ctrl+Shift+Z; Ctrl+Y", history.redo, "redo")
        for action, possible in ((undo, history.undo_possible), (redo, history.redo_possible)):
            action.setEnabled(False)
            possible.connect(action.setEnabled)
        self._menu.addSeparator()
        self._add("Copy the canvas", "Ctrl+Shift+C", partial(self._exporter.copy, CANVAS, ".png"), "copy")
        self._add("Copy the whole lab", "", partial(self._exporter.copy, WHOLE_LAB, ".png"))
        self._add("Copy as Python", "", partial(self._exporter.copy, SCRIPT, ".py"), "code")
        self._add("Paste a table…", Keys.Paste, self._files.paste, "paste")
        self._add("Clear points", "Ctrl+Backspace", lab.source_section.clear_points, "reset")
        self._menu.addSeparator()
        for key, (name, shortcut, _) in TOOLS.items():
            self._add(name, shortcut, lab.draw_section.tool_buttons[key].click, key, checkable=True)
        classes = self._menu.addMenu("Class")
        for number in range(1, 10):
            self._add(f"Class {number}", str(number), partial(lab.draw_section.choose_class, number - 1), menu=classes)

    def _view(self) -> None:
        lab = self._lab
        document = lab.document
        for number, mode in enumerate(MODES, start=1):
            self._add(mode, f"Ctrl+{number}", partial(self.mode_chosen.emit, mode))
        self._menu.addSeparator()
        for number, (layout, text) in enumerate(_LAYOUTS.items(), start=len(MODES) + 1):
            self._add(text, f"Ctrl+{number}", partial(lab.choose_layout, layout), checkable=True)
        self._add(FOLD, "F", lab.toggle_columns, "column")
        self._menu.addSeparator()
        self._add("Zoom in", "Ctrl++; Ctrl+=", lambda: lab.pane.canvases[0].zoom(0.8), "plus")
        self._add("Zoom out", "Ctrl+-", lambda: lab.pane.canvases[0].zoom(1.25), "minus")
        self._add("Fit all points", "Ctrl+0", lambda: lab.pane.go_home(), "fit")
        self._add("Go to the canvas", "C", lambda: lab.pane.canvases[0].take_keyboard())
        self._menu.addSeparator()
        self._add(HIDE, "H", lambda: document.conceal(document.view.model), "hide", checkable=True)
        self._add(GHOST, "G", lab.toggle_ghost, "ghost", checkable=True)
        drop = self._add("Drop the pick and the probe", "Esc", lambda: document.choose([]))
        drop.triggered.connect(self._lab.predictor.drop_pick)
        self._menu.addSeparator()
        self._add("Present", "F5; F11; Shift+F5; Ctrl+Shift+P", self._presenter.toggle, "present").setAutoRepeat(False)
        themes = self._menu.addMenu("Theme")
        styled(themes.setIcon, partial(icon, "theme"))
        group = QActionGroup(themes)
        for name in THEMES:
            choose = partial(self._appearance.choose_theme, name)
            group.addAction(self._add(name, "", choose, checkable=True, menu=themes))
        self.commands[self._appearance.theme].setChecked(True)

    def _training(self) -> None:
        methods = self._lab.method_column
        timeline = self._lab.timeline
        self._add("Find a method", Keys.Find, self.search_wanted.emit, "find")
        self._add("Reset the method's settings", "Ctrl+R", methods.reset, "default")
        self._menu.addSeparator()
        self._add("Play or pause", "Space", timeline.toggle, "play")
        self._add("One step back", ",; [", partial(timeline.step_by, -1), "back")
        self._add("One step on", ".; ]", partial(timeline.step_by, 1), "forward")
        self._add("To the start", "Home", timeline.to_start, "first")
        self._add("To the end", "End", timeline.to_end, "last")

    def _lessons(self) -> None:
        student = StudentCommands(self._window, self._files, self._lesson_controller)
        self._add("Browse lessons…", "Ctrl+L", partial(student.browse, self._author.edit_copy), "lessons")
        self._add("Reveal, or next scene", "PgDown", partial(self._presenter.step, 1), "forward")
        self._add("The scene before", "PgUp", partial(self._presenter.step, -1), "back")
        self._add("Handout or slides…", "", self._exporter.print_lesson, "export")
        self._menu.addSeparator()
        student.enable_when_apt(
            of_a_lesson=[
                self._add("Summary of this lesson…", "", student.sum_up),
                self._add("Start this lesson afresh…", "", student.start_afresh),
            ],
            of_a_homework=[
                self._add("Hand in…", "", student.hand_in, "save"),
                self._add("Correct your name…", "", student.correct_name),
            ],
        )
        self._menu.addSeparator()
        self._add("New lesson", "", self._author.new_lesson)
        self._add("Add this as a scene", "Ctrl+Shift+L", self._author.add_scene, "plus")
        self._add("Edit this lesson", "Ctrl+Shift+E", self._author.edit_open_lesson, "pen")
        self._add("Edit a copy of this lesson", "", self._author.copy_open_lesson, "copy")
        others = self._menu.addMenu("Edit another lesson")
        others.aboutToShow.connect(partial(self._author.list_in, others))
        self._menu.addSeparator()
        lecturer = Lecturer(self._window, self._files, self._lesson_controller)
        self._add("Export a homework copy…", "", lecturer.export_homework, "export")
        self._add("Mark hand-ins…", "Ctrl+Shift+M", lecturer.mark)

    def _help(self) -> None:
        self._add("Shortcuts", "F1; Ctrl+/", self._show_shortcuts, "keys")
        self._add("About mllab", "", lambda: open_once(About(self._window)), "about", role=Role.AboutRole)

    def _show_shortcuts(self) -> None:
        open_once(ShortcutList(self._window, self._groups))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            action = self.recent.addAction(f"{path.name} – {path.parent}".replace("&", "&&"))
            action.triggered.connect(lambda checked=False, path=path: self._files.open(path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _show_state(self) -> None:
        lab = self._lab
        view = self._lab.document.view
        self.commands[HIDE].setChecked(not view.model)
        self.commands[GHOST].setChecked(bool(view.ghost))
        for layout, text in _LAYOUTS.items():
            self.commands[text].setChecked(layout == lab.placement.layout)
        for key, (name, _, _) in TOOLS.items():
            self.commands[name].setChecked(key == lab.tools.tool)
            self.commands[name].setEnabled(lab.draw_section.tool_buttons[key].isEnabled())

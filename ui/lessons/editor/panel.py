"""The editor's column has the scenes, the pages of the one in hand, and what the checks have found."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QPushButton, QStackedWidget, QWidget

from mllab.lessons.checking import CHALLENGE, QUESTION, SCENE
from mllab.lessons.difference import REVEAL, SETUP, SOLUTION, Taken
from mllab.lessons.draft import Draft, file_stem
from mllab.lessons.lesson import LESSON_SUFFIX, Scene

from ...document.jobs import Jobs
from ...files.dialogs import ask_where_to_save
from ...files.files import Files
from ...lab.lab import Lab
from ...style.look import px, styled
from ...widgets.basic import Paper, button, column, label, row, scrolling, tip
from ...widgets.keys import native
from ...widgets.lines import Lines
from ...widgets.tab_order import tab_stops
from ..controller import LessonController
from .autosave import Autosave
from .checker import Checker
from .fields import Words, is_history_key, note, say
from .lesson_page import LessonPage
from .preview import Moment, Preview
from .scene_list import FAULT, SceneList
from .scene_pages import ChallengePage, Desk, Page, QuestionPage, ScenePage
from .session import NO_CHALLENGE, NO_QUESTION, Session
from .taker import Taker

LESSON = "Lesson"
_WIDTH = 340
_TABS = {
    LESSON: "The title, summary and glossary of the whole lesson.",
    SCENE: "The scene's title, text, start and controls.",
    QUESTION: "What is asked, and what is then revealed.",
    CHALLENGE: "What the student is to achieve after the reveal.",
}
_MOMENTS = {
    Moment.START: ("Start", "Set the lab up as the scene begins."),
    Moment.REVEALED: ("Revealed", "Show the scene after the reveal."),
    Moment.SOLVED: ("Solved", "Show the scene with its solution."),
}
_SHOWN_AT = {SETUP: Moment.START, REVEAL: Moment.REVEALED, SOLUTION: Moment.SOLVED}


class Editor(Paper):
    close_wanted = Signal()
    trial_wanted = Signal()

    def __init__(
        self,
        draft: Draft,
        place: int,
        origin: tuple[Path | None, str],
        *,
        lab: Lab,
        controller: LessonController,
        files: Files,
        jobs: Jobs,
        taker: Taker,
    ) -> None:
        """The origin is the file that is edited in place, if any, and its text."""
        super().__init__()
        self._lab = lab
        self._files = files
        self.session = Session(self, draft, place)
        self.checker = Checker(self.session, jobs)
        self.autosave = Autosave(self.session, files, *origin)
        self.preview = Preview(self.session, controller, files, lab)
        self._taker = taker
        desk = Desk(self.session, lab, self.checker, self.preview, self._take)
        self.lesson_page = LessonPage(self.session)
        self.scene_page = ScenePage(desk)
        self.question_page = QuestionPage(desk)
        self.challenge_page = ChallengePage(desk)
        pages = self.lesson_page, self.scene_page, self.question_page, self.challenge_page
        self._pages: dict[str, Page] = dict(zip(_TABS, pages, strict=True))
        self._scrollers = {name: scrolling(page) for name, page in self._pages.items()}
        self.scenes = SceneList(self.session, self.checker)
        self._lay_out()
        self._following = QTimer(self, singleShot=True, interval=100)
        self._following.timeout.connect(self._show_draft)
        lab.document.edited.connect(self._following.start)
        self.session.changed.connect(self._show_draft)
        self.session.refused.connect(files.complain)
        for signal in (self.session.changed, self.session.refused):
            signal.connect(self._review_drawings)
        self.checker.changed.connect(self._show_findings)
        self.autosave.changed.connect(self._show_file)
        self.preview.moved.connect(self._show_moment)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._hold_focus)
        self.turn_to(SCENE)
        self._show_draft()
        self.autosave.save()
        self._show_file()

    def _lay_out(self) -> None:
        session = self.session
        self.undo = self._tool("undo", f"Undo the last edit of the lesson ({native('Ctrl+Z')}).", session.undo)
        self.redo = self._tool("redo", f"Redo it ({native('Ctrl+Shift+Z')}).", session.redo)
        self.leave = button(
            "", "Close the editor. All is saved.", self.close_wanted.emit, picture="reset", style="quiet"
        )
        self.save_as = button("Save as…", "Give the lesson a file, to hand out.", self._choose_file, style="quiet")
        self.trial = button("Try it", "Close the editor, and take the lesson as a student.", self.trial_wanted.emit)
        self.file = Lines("caption", 1, 1)
        self.trouble = note()
        self.add = button(
            "Lab", f"Add the lab as a new scene ({native('Ctrl+Shift+L')}).", self.add_lab, picture="plus"
        )
        self.add_text = button(
            "Text", "Add a scene of text alone.", lambda: self.add_scene(Scene(title="")), picture="plus"
        )
        self.copy = self._tool("copy", "Copy this scene.", session.copy)
        self.up = self._tool("up", f"Move this scene up ({native('Alt+Up')}).", lambda: session.move(session.place - 1))
        self.down = self._tool(
            "down", f"Move this scene down ({native('Alt+Down')}).", lambda: session.move(session.place + 1)
        )
        self.delete = self._tool("clear", "Delete this scene. Undo brings it back.", session.delete)
        self.tabs = {
            name: button(name, help, partial(self.turn_to, name), checkable=True) for name, help in _TABS.items()
        }
        self.moments = {
            moment: button(text, help, partial(self.preview.show, moment), checkable=True, style="quiet")
            for moment, (text, help) in _MOMENTS.items()
        }
        self._stack = QStackedWidget()
        for scroller in self._scrollers.values():
            self._stack.addWidget(scroller)
        self.faults = Lines("finding", 2, 4)
        where = row(self.file, self.save_as)
        where.setStretch(0, 1)
        top = column(
            row(label("Lesson editor", "strong"), None, self.undo, self.redo, self.trial, self.leave),
            where,
            self.trouble,
            self.scenes,
            row(self.add, self.add_text, None, self.copy, self.up, self.down, self.delete),
            row(*self.tabs.values(), spacing=2, margins=(0, 4, 0, 0)),
            margins=(12, 0, 12, 0),
        )
        preview = row(label("Preview", "muted"), None, *self.moments.values(), spacing=6)
        foot = column(self.faults, preview, spacing=2, margins=(12, 0, 12, 0))
        column(top, self._stack, foot, on=self, margins=(0, 6, 0, 6)).setStretch(1, 1)
        styled(self.setFixedWidth, _WIDTH)

    def _tool(self, picture: str, help: str, act: Callable[[], object]) -> QPushButton:
        """A click leaves the focus in the editor, so that Ctrl+Z undoes it."""

        def clicked() -> None:
            if not self.isAncestorOf(QApplication.focusWidget() or self._lab):
                self.scenes.setFocus()
            act()

        return button("", help, clicked, picture=picture)

    @property
    def settled(self) -> bool:
        is_saved = self.autosave.is_saved or self.autosave.has_failed
        return is_saved and self.preview.settled and self.checker.settled and not self._following.isActive()

    def stop(self) -> None:
        self.preview.stop()
        self.checker.stop()
        self._following.stop()
        self.hide()

    def turn_to(self, name: str) -> None:
        was_typing = self._stack.isAncestorOf(QApplication.focusWidget() or self)
        self._stack.setCurrentWidget(self._scrollers[name])
        if was_typing:
            next(tab_stops(self._pages[name])).setFocus()
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)
        if name != LESSON:
            self.preview.suggest(name, Moment.REVEALED if name == CHALLENGE else Moment.START)

    def add_lab(self) -> None:
        self._taker.new_scene(self.add_scene, self._refuse)
        self.setEnabled(not self._taker.is_busy)

    def add_scene(self, scene: Scene) -> None:
        self.setEnabled(True)
        self.session.add(scene)
        self.turn_to(SCENE)
        self.scene_page.title.setFocus()

    def _take(self, part: str) -> None:
        self._taker.take(part, self.session.scene, self._put, self._refuse)
        # The scene must stay in hand until the worker has answered.
        self.setEnabled(not self._taker.is_busy)

    def _put(self, taken: Taken) -> None:
        if not (taken.changes or taken.saved):
            self._refuse(
                "The lab is still as the scene has it. Change it first: Method, in the strip, has all controls."
            )
            return
        self.setEnabled(True)
        scene = self.session.scene
        if taken.part == REVEAL:
            scene = replace(scene, question=scene.question or NO_QUESTION)
        if taken.part == SOLUTION:
            scene = replace(scene, challenge=scene.challenge or NO_CHALLENGE)
        self.session.put(taken.put_in(scene))
        self.scenes.setFocus()
        self.preview.restart(_SHOWN_AT[taken.part])

    def _review_drawings(self) -> None:
        self._taker.review(self.session.draft.lesson)

    def _refuse(self, reason: str) -> None:
        self.setEnabled(True)
        self._files.complain(reason)

    def _choose_file(self) -> None:
        autosave = self.autosave
        named = self._files.folder / (file_stem(self.session.draft.lesson.title) + LESSON_SUFFIX)
        proposed = named if autosave.is_draft else autosave.path.with_suffix(LESSON_SUFFIX)
        ask_where_to_save(self, "Save the lesson", proposed, autosave.save_as, self._files.complain)

    def _show_draft(self) -> None:
        session = self.session
        for page in self._pages.values():
            page.show_draft()
        possible = {
            self.undo: bool(session.past),
            self.redo: bool(session.future),
            self.up: session.place > 0,
            self.down: session.place + 1 < session.count,
        }
        for tool, is_possible in possible.items():
            if tool.hasFocus() and not is_possible:
                self.scenes.setFocus()
            tool.setEnabled(is_possible)
        self._show_findings()
        self._show_moment()
        QTimer.singleShot(0, self, self._keep_cursor_in_view)

    def _keep_cursor_in_view(self) -> None:
        focus = self.focusWidget()
        for scroller in self._scrollers.values():
            if (
                isinstance(focus, Words)
                and focus.hasFocus()
                and (page := scroller.widget())
                and page.isAncestorOf(focus)
            ):
                cursor = focus.mapTo(page, focus.cursorRect().center())
                scroller.ensureVisible(0, cursor.y(), 0, px(28))

    def _show_findings(self) -> None:
        place = self.session.place
        findings = self.checker.findings(place)
        faults = self.checker.faults(place)
        is_done = self.checker.is_done(place)
        self.scenes.show_draft()
        for name, page in self._pages.items():
            page.show_findings([finding for finding in findings if finding.part == name], is_done)
            self.tabs[name].setText(f"{FAULT} {name}" if any(fault.part == name for fault in faults) else name)
        self.faults.setObjectName("finding" if faults else "caption")
        self.faults.style().polish(self.faults)
        all_clear = "The checks find no fault in this scene." if is_done else "Checking…"
        self.faults.say(" ".join(dict.fromkeys(fault.words for fault in faults)) or all_clear)

    def _show_moment(self) -> None:
        scene = self.session.scene
        for moment, each in self.moments.items():
            each.setChecked(moment == self.preview.moment)
        self.moments[Moment.REVEALED].setEnabled(scene.question is not None)
        self.moments[Moment.SOLVED].setEnabled(bool(scene.challenge and scene.challenge.solution))

    def _show_file(self) -> None:
        autosave = self.autosave
        where = "Saved as you type, as a draft" if autosave.is_draft else f"Saved as you type, in {autosave.path.name}"
        self.file.say("Not saved" if autosave.has_failed else where)
        self.file.setToolTip(tip(str(autosave.path)))
        say(self.trouble, autosave.trouble, is_fault=True)

    def _hold_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """The lab remembers its last focus, and would take the keyboard back whenever the preview lays it out."""
        if new and self.isAncestorOf(new) and (remembered := self._lab.focusWidget()):
            remembered.clearFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _is_editors_key(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """While the focus is in the editor, Undo, Redo and Save are the lesson's."""
        if not _is_editors_key(event):
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_S:
            is_new = self.autosave.is_draft or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (self._choose_file if is_new else self.autosave.save)()
        else:
            (self.session.undo if event.matches(QKeySequence.StandardKey.Undo) else self.session.redo)()


def _is_editors_key(event: QKeyEvent) -> bool:
    saves = QKeySequence(event.keyCombination()) in QKeySequence.listFromString("Ctrl+S; Ctrl+Shift+S")
    return saves or is_history_key(event)

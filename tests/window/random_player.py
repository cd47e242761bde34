"""The random user plays a script in the window, without waiting for pictures, and is watched for lost work."""

import os
import signal
from collections import Counter
from contextlib import suppress

import numpy as np
from mllab.ui.widgets.basic import Picker, Slider
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMenu
from random_hands import PATIENCE, Hand, OutOfReachError, one_of
from random_script import Deed
from user import LEFT, NO_BUTTON
from work_watch import Watch

from mllab.data.classics import CLASSICS
from mllab.lessons.course import lessons

# These would have a file of the system's named, or ask for long computations.
AVOIDED = ("Open", "Save", "Steps", "Epochs", "Points", "Most pairs", "Rounds", "Corrections", "Degree")
PARTS = {
    "bar": lambda window: window.rail if window.presenter.on else window.top_bar,
    "left": lambda window: window.lab.left,
    "source": lambda window: window.lab.source_section,
    "right": lambda window: window.lab.side,
    "canvas": lambda window: window.lab.pane,
    "below": lambda window: window.lab.below,
}


def touch_a_control(user, touch, within):
    """Return the control's name. A disabled one keeps its place, and ignores the touch."""
    widgets = [each for each in within.findChildren(touch.kind) if each.isVisible()]
    widgets = [each for each in widgets if not each.accessibleName().startswith(AVOIDED)]
    if not widgets:
        return None
    widget = one_of(widgets, touch.which)
    name = widget.accessibleName()
    if not widget.isEnabled():
        return name
    if touch.kind is QAbstractButton:
        widget.click()
    elif touch.kind is Slider:
        # Values stand in for pixels, since a slider's width changes when a reply brings a scroll bar.
        widget.setSliderDown(True)
        for share in touch.shares[:2]:
            widget.setValue(one_of(range(widget.minimum(), widget.maximum() + 1), share))
        widget.setSliderDown(False)
    elif touch.kind is Picker:
        index = int(touch.shares[0] * widget.count())
        if widget.count() and widget.model().item(index).isEnabled():
            widget.setCurrentIndex(index)
            widget.activated.emit(index)
    else:
        start, end = np.reshape(touch.shares, (2, 2)) * widget.size().toTuple()
        user.send(widget.viewport(), QEvent.Type.MouseMove, start, NO_BUTTON, NO_BUTTON)
        user.send(widget.viewport(), QEvent.Type.MouseButtonPress, start)
        user.send(widget.viewport(), QEvent.Type.MouseMove, end, NO_BUTTON)
        user.send(widget.viewport(), QEvent.Type.MouseButtonRelease, end, LEFT, NO_BUTTON)
    return name


def do_a_chore(user, chore, shares, folder):
    window = user.window
    suffix = one_of([".png", ".svg", ".gif"], shares[0])
    saved = folder / one_of(["0.mllab", "1.mllab", "2.mllab"], shares[0])

    def export():
        window.exporter.jobs.cancel()
        window.exporter.export("lab", suffix, folder / f"a{suffix}")

    def stop():
        if user.lab.stop_button.isVisible():
            user.lab.stop_button.click()

    def kill_the_worker():
        if process := user.lab.worker.process_id:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGTERM)

    chores = {
        "resize": lambda: window.resize(1280 + int(420 * shares[0]), 720 + int(280 * shares[1])),
        "import": lambda: window.files.open(one_of([*CLASSICS.values()], shares[0]).path),
        "save": lambda: window.files.save_to(saved),
        "open": lambda: window.files.open(saved),
        "export": export,
        "lesson": lambda: window.lesson_controller.begin(one_of(lessons(), shares[0])),
        "cancel": window.exporter.jobs.cancel,
        "advance": window.lesson_controller.advance,
        "stop": stop,
        "kill": kill_the_worker,
        "undo": window.document.history.undo,
    }
    chores[chore]()


def answer_dialogs(user, answers):
    """Files are waited for, or else their dialog would catch whichever action came next."""
    files = user.window.files

    def dialog_once_read():
        user.qtbot.waitUntil(lambda: not (files.reader.busy or files.writer.busy), timeout=PATIENCE)
        return user.dialog

    for answer in answers:
        dialog = dialog_once_read()
        if dialog is None or isinstance(dialog, QFileDialog):
            break
        if answer.kind is QAbstractButton and hasattr(dialog, "confirm"):
            dialog.confirm.click()
        else:
            touch_a_control(user, answer, dialog)
    while dialog := dialog_once_read():
        dialog.reject()


def answer_a_menu(answers):
    if isinstance(menu := QApplication.activePopupWidget(), QMenu):
        menu.close()
        if answers and menu.actions():
            one_of(menu.actions(), answers[0].which).trigger()


class Player:
    def __init__(self, user, folder, capfd):
        self._user = user
        self._capfd = capfd
        self._folder = folder
        self._watch = Watch(user.window, folder)
        self.touched = []
        """These are the names of the controls that were touched."""
        self.interruptions = 0
        """So many actions came during unfinished work."""
        self.tried = Counter()
        self.effective = Counter()
        self.out_of_reach = Counter()
        self.seen = Counter()
        """So often was each method, panel and study on view after an action."""

    def play(self, actions, patient=False):
        with self._user.qtbot.capture_exceptions() as exceptions:
            for number, action in enumerate(actions):
                try:
                    self._act(action)
                    if patient:
                        self._user.wait()
                    if exceptions:
                        raise exceptions[0][1]
                    said = self._capfd.readouterr().err
                    assert "Traceback" not in said, f"A worker has failed:\n{said}"
                    self._watch.check()
                    self._look_round()
                except Exception as error:
                    recent = "\n".join(map(_described, actions[max(number - 12, 0) : number + 1]))
                    error.add_note(f"This was action {number + 1}, the last of these:\n{recent}")
                    raise

    def _act(self, action):
        user = self._user
        move = action.move
        hand = None
        if action.chore:
            do_a_chore(user, action.chore, move.shares, self._folder)
        self.interruptions += not user.lab.settled
        if isinstance(move, Deed):
            hand = self._do(move)
        elif not user.dialog:
            self.touched.append(touch_a_control(user, move, PARTS[move.part](user.window)))
        answer_a_menu(action.answers)
        answer_dialogs(user, action.answers)
        user.qtbot.wait(action.milliseconds)
        if hand:
            self.effective[move.do.__name__] += bool(hand.took_effect())

    def _do(self, deed):
        """Return the hand, unless the deed was out of reach."""
        self.tried[deed.do.__name__] += 1
        # A file that was read meanwhile may have brought a question.
        answer_dialogs(self._user, ())
        hand = Hand(self._user, self._watch, self._folder, deed.seed)
        try:
            deed.do(hand)
        except OutOfReachError:
            self.out_of_reach[deed.do.__name__] += 1
            return None
        return hand

    def _look_round(self):
        lab = self._user.lab
        self.seen[self._user.experiment.method.id] += 1
        self.seen.update(panel.title.currentText() for panel in lab.panels if panel.isVisible())
        if lab.mode == "Study":
            self.seen[lab.study[0]] += 1

    def tally(self):
        deeds = "\n".join(
            f"{name}: {self.effective[name]} of {count}, and {self.out_of_reach[name]} out of reach"
            for name, count in sorted(self.tried.items())
        )
        seen = ", ".join(f"{name} {count}" for name, count in sorted(self.seen.items()))
        return f"These deeds took effect:\n{deeds}\nThese were on view: {seen}."


def _described(action):
    move = action.move
    words = move.do.__name__ if isinstance(move, Deed) else f"touch a {move.kind.__name__} in {move.part}"
    return f"{action.chore}, and {words}" if action.chore else words

"""A seeded user clicks, drags, loads, exports and cancels at random, without waiting for pictures.

The whole script is drawn from the seed before the window is touched, so no reply can change a later action. An action
names a control by its place in a part of the window. In the pictures and panels, it meets whatever has arrived by then.
"""

import os
import signal
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from mllab.ui.plot.plot import Plot
from mllab.ui.shell.window import MainWindow
from mllab.ui.widgets.basic import Picker, Slider
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QFileDialog
from support import served
from user import LEFT, NO_BUTTON, User

from mllab.data.classics import CLASSICS
from mllab.lessons.course import lessons
from mllab.scene.messages import Picture

ACTIONS = int(os.environ.get("MLLAB_ACTIONS", "500"))
SEED = int(os.environ.get("MLLAB_SEED", "0"))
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
CHORES = ("resize", "import", "save", "open", "export", "lesson", "cancel", "advance", "stop", "kill", *["undo"] * 3)
TOUCHES = (
    *[("bar", QAbstractButton), ("left", QAbstractButton), ("right", QAbstractButton)] * 2,
    *[(part, kind) for part in ("source", "right", "canvas", "below") for kind in (QAbstractButton, Picker)],
    *[(part, Slider) for part in ("left", "right", "canvas")],
    *[("canvas", Plot), ("below", Plot)] * 2,
)


class Touch(NamedTuple):
    part: str
    kind: type
    which: float
    """This and the `shares` lie between 0 and 1. It chooses a control, and they choose what is done to it."""
    shares: tuple[float, ...]


class Action(NamedTuple):
    chore: str | None
    touch: Touch
    """After a chore, it comes while that is under way."""
    answers: tuple[Touch, ...]
    """These go to a dialog, if one opens."""
    milliseconds: int


def one_of(options, share):
    return options[int(share * len(options))]


def script(seed, length, touches=TOUCHES, chore_share=0.06):
    rng = np.random.default_rng(seed)

    def touch(part, kind):
        return Touch(part, kind, rng.random(), tuple(rng.random(4).tolist()))

    return [
        Action(
            chore=one_of(CHORES, rng.random()) if rng.random() < chore_share else None,
            touch=touch(*one_of(touches, rng.random())),
            answers=tuple(touch("dialog", kind) for kind in (Picker, QAbstractButton)[: rng.integers(3)]),
            milliseconds=int(rng.integers(1, 25)),
        )
        for _ in range(length)
    ]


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
        user.qtbot.waitUntil(lambda: not (files.reader.busy or files.writer.busy), timeout=60_000)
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


def play(user, actions, folder, patient=False):
    """Return the names of the controls touched, and how many of them were touched during unfinished work."""
    touched = []
    interruptions = 0
    for chore, touch, answers, milliseconds in actions:
        if chore:
            do_a_chore(user, chore, touch.shares, folder)
        if not user.dialog:
            interruptions += not user.lab.settled
            touched.append(touch_a_control(user, touch, PARTS[touch.part](user.window)))
        answer_dialogs(user, answers)
        user.qtbot.wait(milliseconds)
        if patient:
            user.wait()
    return touched, interruptions


def test_the_script_follows_from_the_seed_alone():
    assert script(1, 200) == script(1, 200) != script(2, 200)
    # A failure can be narrowed down by asking for fewer actions.
    assert script(1, 200)[:50] == script(1, 50)


def test_a_hasty_and_a_patient_user_do_the_same(user, qtbot, tmp_path):
    # These keep the method, so the patient user never waits for a long run.
    touches = [("source", QAbstractButton), ("left", QAbstractButton), ("left", Slider), ("right", Slider)]
    actions = script(0, 25, touches, chore_share=0)
    other = MainWindow()
    other.resize(user.window.size())
    other.show()
    qtbot.addWidget(other, before_close_func=MainWindow.close_without_asking)
    hasty, interruptions = play(User(other, qtbot), actions, tmp_path)
    assert interruptions > 0
    assert play(user, actions, tmp_path, patient=True) == (hasty, 0)
    assert len(set(hasty)) > 5
    assert user.experiment.method == other.document.experiment.method
    np.testing.assert_array_equal(user.experiment.points.X, other.document.experiment.points.X)


def test_nothing_breaks_and_the_last_picture_equals_a_fresh_fit(user, tmp_path):
    window = user.window
    _, interruptions = play(user, script(SEED, ACTIONS), tmp_path)
    assert interruptions > 0
    window.exporter.jobs.cancel()
    window.lesson_controller.end()
    user.lab.timeline.pause()
    window.commands["Lab"].trigger()
    user.qtbot.wait(1500)
    if user.picture.training or user.lab.stop_button.isVisible():
        # Chance has asked for a run that may take minutes, or has stopped one.
        method = user.experiment.method
        window.document.edit(replace(user.experiment, method=type(method)(task=method.task), seed=99), "Defaults")
    user.wait()
    fresh = served(user.experiment)[Picture]
    assert (user.picture.sentence, user.picture.notice) == (fresh.sentence, fresh.notice)
    assert (user.picture.train_error, user.picture.test_error) == (fresh.train_error, fresh.test_error)

"""A seeded user who clicks, drags, loads, exports and cancels at random, without waiting for pictures."""

import os
import signal
from contextlib import suppress
from dataclasses import replace

import numpy as np
from mllab.ui.plot.plot import Plot
from mllab.ui.widgets.basic import Picker, Slider
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QFileDialog
from support import served
from user import LEFT, NO_BUTTON

from mllab.data.classics import CLASSICS
from mllab.lessons.lesson import lessons
from mllab.scene.messages import Picture

ACTIONS, SEED = int(os.environ.get("MLLAB_ACTIONS", "500")), int(os.environ.get("MLLAB_SEED", "0"))
# These would have a file of the system's named, or ask for long computations.
AVOIDED = ("Open", "Save", "Steps", "Epochs", "Points", "Most pairs", "Rounds", "Corrections", "Degree")


def touch_a_control(user, rng, within):
    kind = rng.choice([QAbstractButton, QAbstractButton, Picker, Slider, Plot])
    widgets = [each for each in within.findChildren(kind) if each.isVisible() and each.isEnabled()]
    if not (widgets := [each for each in widgets if not each.accessibleName().startswith(AVOIDED)]):
        return
    widget = widgets[rng.integers(len(widgets))]
    if kind is QAbstractButton:
        widget.click()
    elif kind is Slider:
        user.slide(widget, *rng.random(2))
    elif kind is Picker:
        if widget.count() and widget.model().item(index := int(rng.integers(widget.count()))).isEnabled():
            widget.setCurrentIndex(index)
            widget.activated.emit(index)
    else:
        start, end = rng.random((2, 2)) * widget.size().toTuple()
        user.send(widget.viewport(), QEvent.Type.MouseMove, start, NO_BUTTON, NO_BUTTON)
        user.send(widget.viewport(), QEvent.Type.MouseButtonPress, start)
        user.send(widget.viewport(), QEvent.Type.MouseMove, end, NO_BUTTON)
        user.send(widget.viewport(), QEvent.Type.MouseButtonRelease, end, LEFT, NO_BUTTON)


def do_a_chore(user, rng, folder):
    window = user.window

    def any_of(options):
        return options[rng.integers(len(options))]

    def kill_the_worker():
        if process := user.lab.worker.process_id:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGTERM)

    suffix = any_of([".png", ".svg", ".gif"])
    chores = [
        lambda: window.resize(*map(int, rng.integers((1280, 720), (1700, 1000)))),
        lambda: window.files.open(any_of([*CLASSICS.values()]).path),
        lambda: window.files.save_to(folder / f"{rng.integers(3)}.mllab"),
        lambda: window.files.open(folder / f"{rng.integers(3)}.mllab"),
        lambda: (window.exporter.jobs.cancel(), window.exporter.export("lab", suffix, folder / f"a{suffix}")),
        lambda: window.tutor.begin(any_of(lessons())),
        window.exporter.jobs.cancel,
        window.tutor.advance,
        *[window.document.history.undo] * 3,
        kill_the_worker,
    ]
    any_of(chores)()


def answer_a_dialog(user, rng):
    dialog = user.dialog
    if isinstance(dialog, QFileDialog) or rng.random() < 0.05:
        dialog.reject()
    elif hasattr(dialog, "confirm") and dialog.confirm.isEnabled() and rng.random() < 0.5:
        dialog.confirm.click()
    elif hasattr(dialog, "confirm") and rng.random() < 0.7:
        user.qtbot.wait(20)
    else:
        touch_a_control(user, rng, dialog)


def test_nothing_breaks_and_the_last_picture_equals_a_fresh_fit(user, tmp_path):
    rng, window = np.random.default_rng(SEED), user.window
    for _ in range(ACTIONS):
        if user.dialog:
            answer_a_dialog(user, rng)
        elif rng.random() < 0.06:
            do_a_chore(user, rng, tmp_path)
        else:
            touch_a_control(user, rng, window)
        user.qtbot.wait(int(rng.integers(1, 25)))
    window.exporter.jobs.cancel()
    window.files.reader.cancel()
    while user.dialog:
        user.dialog.reject()
    window.tutor.end()
    user.lab.timeline.pause()
    window.commands["Lab"].trigger()
    user.qtbot.wait(1500)
    if user.picture.training or user.lab.brake.isVisible():
        # Chance has asked for a run that may take minutes, or has stopped one.
        method = user.experiment.method
        window.document.edit(replace(user.experiment, method=type(method)(task=method.task), seed=99), "Defaults")
    user.wait()
    fresh = served(user.experiment)[Picture]
    assert (user.picture.sentence, user.picture.notice) == (fresh.sentence, fresh.notice)
    assert (user.picture.train_error, user.picture.test_error) == (fresh.train_error, fresh.test_error)

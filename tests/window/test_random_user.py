"""A seeded user who clicks, drags and chooses at random, without waiting for pictures."""

import os

import numpy as np
from mllab.ui.controls.widgets import Picker, Slider
from mllab.ui.plot.plot import Plot
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton
from support import served
from user import LEFT, NO_BUTTON

from mllab.scene.messages import Picture

ACTIONS, SEED = int(os.environ.get("MLLAB_ACTIONS", "500")), int(os.environ.get("MLLAB_SEED", "0"))
# These open dialogs, or ask for long computations.
AVOIDED = (
    "Open",
    "Save",
    "Export",
    "Import",
    "Real data",
    "Lessons",
    "Present",
    "Steps",
    "Epochs",
    "Points",
    "Most pairs",
    "Rounds",
    "Corrections",
    "Degree",
)


def test_nothing_breaks_and_the_last_picture_equals_a_fresh_fit(user):
    rng = np.random.default_rng(SEED)
    for _ in range(ACTIONS):
        kind = rng.choice([QAbstractButton, QAbstractButton, Picker, Slider, Plot])
        widgets = [each for each in user.window.findChildren(kind) if each.isVisible() and each.isEnabled()]
        widget = rng.choice(np.array([each for each in widgets if not each.accessibleName().startswith(AVOIDED)]))
        if kind is QAbstractButton:
            widget.click()
        elif kind is Slider:
            user.slide(widget, *rng.random(2))
        elif kind is Picker:
            if widget.model().item(index := int(rng.integers(widget.count()))).isEnabled():
                widget.setCurrentIndex(index)
                widget.activated.emit(index)
        else:
            start, end = rng.random((2, 2)) * widget.size().toTuple()
            user.send(widget.viewport(), QEvent.Type.MouseMove, start, NO_BUTTON, NO_BUTTON)
            user.send(widget.viewport(), QEvent.Type.MouseButtonPress, start)
            user.send(widget.viewport(), QEvent.Type.MouseMove, end, NO_BUTTON)
            user.send(widget.viewport(), QEvent.Type.MouseButtonRelease, end, LEFT, NO_BUTTON)
        user.qtbot.wait(int(rng.integers(1, 25)))
    user.lab.timeline.pause()
    user.window.modes["Lab"].click()
    user.qtbot.wait(1500)
    if user.picture.training:
        # Chance has asked for a run that may take minutes.
        method = user.experiment.method
        user.window.document.set_method(type(method)(task=method.task), "Defaults")
    user.wait()
    fresh = served(user.experiment)[Picture]
    assert (user.picture.sentence, user.picture.notice) == (fresh.sentence, fresh.notice)
    assert (user.picture.train_error, user.picture.test_error) == (fresh.train_error, fresh.test_error)

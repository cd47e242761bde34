"""A seeded user clicks, drags, loads, teaches, exports and cancels at random, without waiting for pictures.

No reply can change a later action. In the pictures and panels, an action meets whatever has arrived by then.
"""

import os
from dataclasses import replace

import numpy as np
from mllab.ui.shell.window import MainWindow
from mllab.ui.widgets.basic import Slider
from PySide6.QtWidgets import QAbstractButton
from random_player import Player
from random_script import ERRANDS, Deed, script, touches
from support import served
from user import User

from mllab.scene.messages import Picture

USUAL_ACTIONS = 400
ACTIONS = int(os.environ.get("MLLAB_ACTIONS", USUAL_ACTIONS))
SEED = int(os.environ.get("MLLAB_SEED", "0"))
MANY_TRIES = 15


def test_the_script_follows_from_the_seed_alone():
    assert script(1, 200) == script(1, 200) != script(2, 200)
    # A failure can be narrowed down by asking for fewer actions.
    assert script(1, 200)[:50] == script(1, 50)


def test_the_usual_run_is_long_enough_for_every_deed():
    deeds = {deed for errand in ERRANDS for part in errand for deed in part}
    assert deeds <= {action.move.do for action in script(0, USUAL_ACTIONS) if isinstance(action.move, Deed)}


def test_a_hasty_and_a_patient_user_do_the_same(user, qtbot, tmp_path, capfd):
    # These keep the method, so the patient user never waits for a long run.
    among = [("source", QAbstractButton), ("left", QAbstractButton), ("left", Slider), ("right", Slider)]
    actions = touches(np.random.default_rng(0), 25, among, chore_share=0)
    other = MainWindow()
    other.resize(user.window.size())
    other.show()
    qtbot.addWidget(other, before_close_func=MainWindow.close_without_asking)
    hasty = Player(User(other, qtbot), tmp_path, capfd)
    hasty.play(actions)
    patient = Player(user, tmp_path, capfd)
    patient.play(actions, patient=True)
    assert hasty.interruptions > 0
    assert (patient.touched, patient.interruptions) == (hasty.touched, 0)
    assert len(set(hasty.touched)) > 5
    assert user.experiment.method == other.document.experiment.method
    np.testing.assert_array_equal(user.experiment.points.X, other.document.experiment.points.X)


def test_nothing_breaks_and_the_last_picture_equals_a_fresh_fit(user, tmp_path, capfd):
    window = user.window
    player = Player(user, tmp_path, capfd)
    try:
        player.play(script(SEED, ACTIONS))
    finally:
        if "MLLAB_ACTIONS" in os.environ:
            with capfd.disabled():
                print(f"\n{player.tally()}")
    assert player.interruptions > 0
    assert player.effective.total() > player.tried.total() / 2
    assert [name for name, count in player.tried.items() if count >= MANY_TRIES and not player.effective[name]] == []
    window.exporter.jobs.cancel()
    window.author.close()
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

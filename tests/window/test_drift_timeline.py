"""The timeline runs through the Drift study's stream, and then through training again."""

from dataclasses import replace

from mllab.ui.lab.arranging import workspace_of

from mllab.files.experiment_file import open_workspace, save_workspace


def test_the_timeline_plays_steps_and_saves_the_stream(user, qtbot, tmp_path):
    timeline = user.lab.timeline
    training = timeline.counter.text()
    user.click(user.window.modes["Study"])
    strip = user.lab.strip
    user.pick(strip.picker, "Drift")
    assert timeline.counter.text() == "step 50 of 50"
    assert all(dots.opacity < 1 for dots in user.canvas.points.shown)
    user.click(timeline.first)
    assert all(dots.opacity == 1 for dots in user.canvas.points.shown)
    user.click(timeline.forward)
    user.click(timeline.forward)
    assert timeline.counter.text() == "step 2 of 50"
    save_workspace(workspace_of(user.lab), tmp_path / "a.mllab")

    timeline.toggle()
    qtbot.waitUntil(lambda: strip.result.moment.step > 3, timeout=20_000)
    timeline.pause()
    assert user.experiment.step is None
    user.window.files.take(replace(open_workspace(tmp_path / "a.mllab"), path=None))
    user.wait()
    assert timeline.counter.text() == "step 2 of 50"

    user.click(user.window.modes["Lab"])
    assert timeline.counter.text() == training
    assert all(dots.opacity == 1 for dots in user.canvas.points.shown)

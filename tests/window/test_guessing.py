"""A class sketches its guess on any plot, and a scene keeps the stage for what it is about."""

from dataclasses import replace

import numpy as np
import pytest
from inspection import faults_in
from mllab.ui.style.look import Look
from mllab.ui.style.theme import change_look, colour
from PySide6.QtWidgets import QApplication, QLabel

from mllab.lessons.lesson import Lesson, Question, Scene

HIDE = "Hide or reveal the model"
SETUP = {"generator": "moons", "method": "linear", "panels": ["Confusion", "Margins", "ROC"]}


@pytest.fixture(autouse=True)
def usual_look(themed):
    yield
    change_look(Look())


def settle(user):
    for _ in range(3):
        user.wait()
        QApplication.processEvents()


def present(user):
    user.command("Present")
    user.window.showNormal()
    user.window.resize(1366, 768)
    user.window.appearance.adapt()
    settle(user)


def begin(user, *scenes):
    user.window.lesson_controller.begin(Lesson(title="Mine", scenes=scenes))
    settle(user)


def is_inked(plot, place):
    x, y = plot.to_pixels(np.array(place)).round().astype(int).tolist()
    seen = plot.grab().toImage().pixelColor(x, y).getRgb()[:3]
    return np.abs(np.array(seen) - colour("third").getRgb()[:3]).max() < 25


@pytest.mark.parametrize("mode", ["Lab", "Study"])
def test_a_guess_on_bare_axes_stays_through_the_reveal(user, mode):
    user.choose_method("knn")
    user.lab.document.look(panels=("Margins", "", ""))
    user.command(mode)
    present(user)
    plot = (user.lab.panels[0].view if mode == "Lab" else user.lab.strip.views[0]).figure_view
    user.command(HIDE)
    settle(user)
    assert (plot.isVisible(), list(plot.figure.marks), bool(plot.figure.x_label)) == (True, [], True)
    before = user.experiment
    start, middle, end = (plot.visible.low + share * plot.visible.size for share in (0.2, 0.5, 0.8))
    user.lab.tools.choose("pen")
    user.stroke(start, end, plot)
    user.command(HIDE)
    settle(user)
    assert plot.figure.marks
    assert is_inked(plot, middle)
    assert (user.experiment, user.lab.tools.sketch.strokes) == (before, [])
    user.lab.tools.choose("rubber")
    user.stroke(middle, end, plot)
    assert not is_inked(plot, middle)
    user.lab.tools.choose("pen")
    user.stroke(start, end, plot)
    user.command("Wipe the sketch")
    assert not is_inked(plot, middle)


def test_a_scene_that_hides_its_model_gives_the_canvas_the_stage(user):
    begin(user, Scene(title="A", setup=SETUP, question=Question(ask="Where?", hide=True)))
    assert user.lab.single.width() == user.lab.split.width()
    user.window.lesson_controller.reveal(0)
    settle(user)
    assert user.lab.panels[0].width() == pytest.approx(user.lab.single.width(), abs=2)


def test_only_a_scene_about_steps_has_the_timeline_until_the_user_steps(user):
    begin(user, Scene(title="A", text="Press **Play**.", setup=SETUP), Scene(title="B", text="Look.", setup=SETUP))
    timeline = user.lab.timeline
    assert timeline.isVisible()
    user.click(user.window.lesson_strip.next)
    settle(user)
    assert not timeline.isVisible()
    timeline.to_start()
    settle(user)
    assert timeline.isVisible()
    user.click(user.window.lesson_strip.restart)
    user.click(user.window.lesson_strip.leave)
    assert timeline.isVisible()


def test_a_scenes_text_is_one_paragraph_and_gives_way_to_the_answer(user):
    question = Question(ask="Why?", explanation="Because.")
    begin(user, Scene(title="A", text="It is\n\n$$k^2$$\n\nSo it grows.", setup=SETUP, question=question))
    page = user.window.lesson_strip.page
    (words,) = page.text.findChildren(QLabel)
    assert words.text().index("It is") < words.text().index("<img") < words.text().index("So it grows.")
    user.click(page.options[0])
    assert (page.text.isVisible(), page.question.isVisible()) == (False, True)
    user.click(user.window.lesson_strip.back)
    assert page.text.isVisible()


def test_three_full_canvases_fit_a_hall(user):
    user.choose_method("knn")
    user.command("Study")
    present(user)
    strip = user.lab.strip
    user.click(strip.corner.fill)
    settle(user)
    for view in strip.views[1:]:
        assert view.width() > 0.28 * 1366
        assert view.figure_view.area().height() >= 380
    assert faults_in(user.window) == []
    user.click(strip.main_figure)
    settle(user)
    assert not strip.views[0].isVisible()
    assert strip.views[1].figure_view.area().height() > 550


def test_no_panel_comes_or_goes_during_a_drag(user):
    user.choose_method("linear")
    document = user.lab.document

    def train_for(steps):
        document.set_method(replace(user.experiment.method, optimiser="gd", steps=steps), "Steps")
        settle(user)
        return user.lab.titles

    document.look(panels=("Loss", "Margins", "ROC"))
    for before, during in ((2, 1), (1, 2)):
        titles = train_for(before)
        assert ("Loss" in titles) == (before == 2)
        document.drawing = True
        assert train_for(during) == titles
        document.drawing = False
        train_for(5)


def test_a_tall_panel_shows_a_long_caption_whole(user):
    user.command("View beside the canvas")
    settle(user)
    view = user.lab.panels[0].view
    caption = "Each word of this caption is needed. " * 6
    view.caption.say(caption)
    assert view.caption.text() == caption

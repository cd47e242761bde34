import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from inspection import faults_in
from mllab.ui.document.examples import example
from mllab.ui.export.slide import Slide
from mllab.ui.lab.arranging import arrangement_of, workspace_of
from mllab.ui.panels.titled_view import TitledView
from mllab.ui.shell.menus import FOLD
from mllab.ui.style.look import Look
from mllab.ui.style.theme import change_look, font
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QPushButton

from mllab.base.errors import InputError
from mllab.figures.marks import Line, Regions
from mllab.files.experiment_file import open_workspace, save_workspace, workspace_bytes, workspace_from
from mllab.files.workspace import Arrangement, Workspace
from mllab.lessons import staging
from mllab.lessons.course import lessons
from mllab.lessons.lesson import Lesson, Question, Scene

SETUP = {"generator": "moons", "method": "knn", "panels": ["Margins", "Confusion", "ROC"]}


@pytest.fixture(autouse=True)
def usual_look(themed):
    yield
    change_look(Look())


def box(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def settle(user):
    user.wait()
    for _ in range(6):
        QApplication.processEvents()
    user.wait()


def project(user, presenting=False):
    if presenting:
        user.command("Present")
        user.window.showNormal()
    user.window.resize(1366, 768)
    user.window.appearance.adapt()
    settle(user)


def begin(user, lesson_id, place=0):
    user.window.lesson_controller.begin(next(each for each in lessons() if each.id == lesson_id), place)
    settle(user)
    return user.window.lesson_strip


def test_a_view_stands_beside_the_canvas_fills_the_stage_and_goes_back(user):
    lab = user.lab
    panel = user.choose_panel("Confusion")
    before = user.canvas.size()
    user.command(FOLD)
    user.click(panel.enlarge)
    settle(user)
    assert box(lab.single).right() < box(panel).left()
    assert panel.width() == pytest.approx(lab.single.width(), abs=2)
    assert panel.width() > 0.47 * user.window.width()
    assert panel.height() > 0.9 * lab.single.height()
    assert lab.timeline.sentence.isVisible()
    assert faults_in(user.window) == []
    user.click(panel.corner.fill)
    settle(user)
    assert not user.canvas.isVisible()
    assert panel.width() > 0.95 * user.window.width()
    user.click(lab.timeline.first)
    assert (user.picture.step, lab.timeline.sentence.isVisible()) == (user.picture.first_step, True)
    user.click(lab.timeline.last)
    user.click(panel.enlarge)
    user.command(FOLD)
    settle(user)
    assert all(each.isVisible() for each in (*lab.panels, lab.left, lab.method_column))
    assert user.canvas.width() == before.width()


def test_only_the_panels_on_view_are_drawn_and_at_their_own_shape(user):
    lab = user.lab
    lab.document.look(panels=("Margins", "ROC", "Loss"))
    user.command("View beside the canvas")
    settle(user)
    assert [bool(panel.figure_view.figure.numbers) for panel in lab.panels] == [True, False, False]
    assert [tab.text() for tab in lab.panel_area.tabs if tab.isVisible()] == ["ROC", "Loss"]
    user.click(lab.panel_area.tabs[1])
    settle(user)
    assert [bool(panel.figure_view.figure.numbers) for panel in lab.panels] == [False, True, False]
    plot = lab.panels[1].figure_view
    assert lab.document.view.panel_aspect == pytest.approx((plot.width() - 61) / (plot.height() - 40), rel=0.1)


def test_a_hidden_model_brings_the_canvas_back_to_a_filled_stage(user):
    user.command("View over the whole stage")
    user.command("Hide or reveal the model")
    assert (user.canvas.isVisible(), user.lab.panels[0].isVisible()) == (True, False)


def test_presenting_starts_on_the_stage_and_leaves_the_lab_as_it_was(user):
    lab = user.lab
    user.click(lab.folds["data"])
    project(user, presenting=True)
    assert (lab.placement.layout, lab.left.isVisible(), lab.side.isVisible()) == ("beside", False, False)
    assert user.canvas.area().height() >= 380
    user.command("Present")
    assert (lab.placement.layout, lab.left.isVisible(), lab.side.isVisible()) == ("row", False, True)


def test_the_layout_and_the_dials_are_saved(user, tmp_path):
    user.choose_panel("ROC")
    user.lab.set_layout("fill", 2)
    user.lab.document.look(dials=(("Lift", 0.25),))
    save_workspace(workspace_of(user.lab), tmp_path / "a.mllab")
    user.command("Views in a row")
    user.lab.document.look(dials=())
    user.drop(tmp_path / "a.mllab")
    opened = arrangement_of(user.lab)
    assert (opened.layout, opened.enlarged, opened.dials) == ("fill", 2, {"Lift": 0.25})
    assert (user.canvas.isVisible(), user.lab.panels[2].isVisible()) == (False, True)


def test_an_enlarged_panel_of_format_2_still_has_the_row_under_the_canvas(user, tmp_path):
    keys = json.loads((Path(__file__).parents[1] / "saved" / "format-2.mllab").read_text("utf-8"))
    keys["arrangement"] |= {"mode": "Lab", "panels": ["Margins", "ROC", "Confusion"], "enlarged": 1}
    (tmp_path / "old.mllab").write_text(json.dumps(keys))
    assert open_workspace(tmp_path / "old.mllab").arrangement.layout == "row"
    user.drop(tmp_path / "old.mllab")
    settle(user)
    panel = user.lab.panels[1]
    assert box(panel).top() > box(user.lab.single).bottom()
    assert panel.width() == user.lab.single.width()


@pytest.mark.parametrize("wrong", [{"layout": "round"}, {"alongside": [3]}, {"dials": {"Lift": float("nan")}}])
def test_an_impossible_layout_is_refused(wrong):
    keys = json.loads(workspace_bytes(Workspace(example(), arrangement=Arrangement())))
    keys["arrangement"] |= wrong
    with pytest.raises(InputError, match=r"arrangement is impossible|dials"):
        workspace_from(json.dumps(keys).encode(), "a.mllab")


def test_a_scene_shows_the_panels_that_it_names_and_may_ask_for_a_layout():
    question = Question(ask="Well?", explanation="See **Confusion**.")
    scene = Scene(title="A", text="Look at **ROC**.", setup=SETUP, question=question)
    arrangement = staging.workspace_of(scene).arrangement
    assert (arrangement.layout, arrangement.places_on_view) == ("beside", [0, 2])
    assert staging.with_named_panels(arrangement, scene, revealed=True).places_on_view == [0, 1, 2]
    for layout in ("row", "fill"):
        asked = staging.workspace_of(replace(scene, setup=SETUP | {"layout": layout, "dials": {"Lift": 0}}))
        assert (asked.arrangement.layout, asked.arrangement.dials) == (layout, {"Lift": 0})


@pytest.mark.parametrize("layout", ["beside", "fill"])
def test_a_slide_follows_the_layout(themed, qtbot, layout):
    arrangement = Arrangement(panels=("Margins", "ROC", "Loss"), enlarged=1, layout=layout)
    slide = Slide(Workspace(example(), arrangement=arrangement), "lab", None)
    qtbot.addWidget(slide)
    slide.draw(None, exact=False)
    (view,) = slide.findChildren(TitledView)
    assert view.height() > 600
    assert view.width() / slide.width() == pytest.approx(0.5 if layout == "beside" else 1, abs=0.03)
    assert faults_in(slide) == []


def test_the_complexity_curve_fills_the_stage_with_three_canvases(user):
    project(user)
    user.choose_method("knn")
    user.command(FOLD)
    user.command("Study")
    strip = user.lab.strip
    user.click(strip.corner.enlarge)
    user.click(strip.corner.fill)
    settle(user)
    assert [each.title for each in strip.result.figures] == ["Error", "Underfitted", "Best", "Overfitted"]
    training = user.experiment.points.X[user.experiment.training]
    for view in strip.views[1:4]:
        assert min(view.figure_view.width(), view.figure_view.height()) >= 380
        drawn = [mark.points for mark in view.figure_view.figure.marks if getattr(mark, "are_objects", False)]
        assert np.array_equal(np.sort(np.vstack(drawn), axis=0), np.sort(training, axis=0))
    assert faults_in(user.window) == []


def test_the_three_canvases_of_a_regression_on_one_feature_show_its_fitted_curves(user):
    user.click(user.window.tasks["regress"])
    user.command("Study")
    strip = user.lab.strip
    user.click(strip.corner.enlarge)
    user.click(strip.corner.fill)
    settle(user)
    points = user.experiment.points
    x, y = points.places[user.experiment.training].T
    errors = []
    for view in strip.views[1:4]:
        marks = view.figure_view.figure.marks
        assert not any(isinstance(mark, Regions) for mark in marks)
        (curve,) = (mark.points for mark in marks if isinstance(mark, Line))
        errors.append(np.mean((np.interp(x, *curve.T) - y) ** 2))
    assert errors[0] > errors[1] > errors[2]


def test_code_has_the_room_of_a_lessons_strip_until_it_is_put_away(user):
    strip = begin(user, "kernel-trick")
    panel = user.lab.panels[0]
    user.pick(panel.title, "Code")
    assert (strip.isVisible(), user.canvas.isVisible(), panel.code_view.isVisible()) == (False, False, True)
    user.click(panel.enlarge)
    assert (strip.isVisible(), user.canvas.isVisible(), user.lab.placement.layout) == (True, True, "beside")


def test_a_scene_offers_the_tools_that_it_names(user):
    lesson, place = next(
        (lesson, place)
        for lesson in lessons()
        for place, scene in enumerate(lesson.scenes)
        if scene.challenge and "**Erase**" in scene.challenge.ask
    )
    strip = begin(user, lesson.id, place)
    user.window.lesson_controller.reveal(0)
    settle(user)
    while not strip.page.tools.isVisible():
        assert strip.read_on()
    user.click(strip.page.tools.buttons["erase"])
    assert (user.lab.tools.tool, user.lab.left.isVisible()) == ("erase", False)


def test_a_tool_that_the_text_names_is_on_offer_before_the_reveal(user):
    question = Question(ask="Who votes?", explanation="Now **Erase** one.")
    scene = Scene(title="Votes", text="Use the **Probe**.", setup=SETUP, question=question)
    controller = user.window.lesson_controller
    controller.begin(Lesson(title="Mine", scenes=(scene,)))
    settle(user)

    def on_offer():
        buttons = user.window.lesson_strip.findChildren(QPushButton)
        return {each.text(): each for each in buttons if each.isVisible() and each.text() in ("Probe", "Erase")}

    assert list(on_offer()) == ["Probe"]
    user.click(on_offer()["Probe"])
    assert user.lab.tools.tool == "probe"
    controller.reveal(0)
    settle(user)
    assert sorted(on_offer()) == ["Erase", "Probe"]


def test_a_long_question_is_on_view_with_all_its_options_in_a_hall(user):
    options = tuple(f"This is option {number}, which takes a line of its own." for number in range(4))
    question = Question(ask="What happens to the error on the training points? " * 4, options=options, answer=1)
    project(user, presenting=True)
    user.window.lesson_controller.begin(Lesson(title="Mine", scenes=(Scene(title="", setup=SETUP, question=question),)))
    settle(user)
    strip = user.window.lesson_strip
    strip.page.turn_to(strip.page.question)
    settle(user)
    assert all(box(strip.scroller).contains(box(option)) for option in strip.page.options)


@pytest.mark.parametrize("presenting", [False, True])
def test_the_probes_card_leaves_the_true_error_on_view(user, presenting):
    project(user, presenting)
    user.window.document.look(truth=True)
    settle(user)
    canvas = user.canvas

    def red_on_top():
        """Count the pixels of the verdict's letters, which begin in the corner."""
        corner = canvas.area().toRect()
        corner.setSize(QSize(150, QFontMetrics(font(11)).height()))
        image = canvas.grab(corner).toImage()
        colours = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]
        return sum(each.red() - each.green() > 100 for each in colours)

    before = red_on_top()
    user.window.document.look(probe=tuple(canvas.visible.low + canvas.visible.size * (0.9, 0.1)))
    settle(user)
    assert canvas.callout.isVisible()
    assert canvas.callout.geometry().top() < canvas.area().center().y()
    assert red_on_top() == before > 50


def scenes_to_project():
    """These are the wordiest scene of each mode, or all of them if MLLAB_SCENES is `all`."""
    scenes = [(lesson.id, place, scene) for lesson in lessons() for place, scene in enumerate(lesson.scenes)]
    scenes = sorted((each for each in scenes if each[2].setup), key=lambda each: len(each[2].text))
    wordiest = {scene.setup.get("mode"): (lesson_id, place) for lesson_id, place, scene in scenes}
    return [each[:2] for each in scenes] if os.environ.get("MLLAB_SCENES") == "all" else list(wordiest.values())


def read_through(user, strip):
    """Check every sheet of the strip, and return the blocks that were on view."""
    seen = set()
    while True:
        settle(user)
        plots = user.lab.split
        assert plots.width() * plots.height() >= 0.6 * 1366 * 768
        assert user.lab.pane.canvases[0].area().height() >= 380
        assert strip.scroller.verticalScrollBar().maximum() == 0
        assert faults_in(user.window) == []
        seen |= {block for block in strip.page.least_widths if block.isVisible()}
        if not strip.read_on():
            return seen


@pytest.mark.parametrize("presenting", [False, True])
@pytest.mark.parametrize(("lesson_id", "place"), scenes_to_project())
def test_a_scene_leaves_the_screen_to_the_plots(user, lesson_id, place, presenting):
    project(user, presenting)
    strip = begin(user, lesson_id, place)
    controller = user.window.lesson_controller
    page = strip.page
    seen = read_through(user, strip)
    if controller.is_asking:
        controller.reveal(0)
        user.wait()
        user.lab.timeline.pause()
        seen |= read_through(user, strip)
    assert {page.question, page.challenge} - {None} <= seen
    assert page.text in seen or set(page.parts[page.text]) <= seen
    assert not user.lab.left.isVisible()
    assert not user.lab.side.isVisible()


def test_a_scene_after_one_of_text_alone_starts_with_the_columns_folded(user):
    controller = user.window.lesson_controller
    controller.begin(Lesson(title="Mine", scenes=(Scene(title="Words"), Scene(title="Points", setup=SETUP))))
    user.wait()
    user.click(user.window.lesson_strip.next)
    assert (controller.place, user.canvas.isVisible(), user.lab.side.isVisible()) == (1, True, False)

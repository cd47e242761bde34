"""A scene that no view helps leaves the whole stage to the canvas."""

from mllab.ui.document.examples import example
from mllab.ui.export.slide import Slide
from mllab.ui.panels.titled_view import TitledView

from mllab.files.workspace import CANVAS_ALONE, Arrangement, Workspace
from mllab.lessons.lesson import Lesson, Question, Scene

SETUP = {"generator": "moons", "size": 40, "method": "knn", "layout": CANVAS_ALONE}


def test_the_canvas_is_alone_until_a_reveal_brings_a_study(user):
    question = Question(ask="?", then={"mode": "Study", "study": "Validation"})
    controller = user.window.lesson_controller
    controller.begin(Lesson(title="Mine", scenes=(Scene(title="Points", setup=SETUP, question=question),)))
    user.wait()
    assert (user.canvas.isVisible(), user.lab.below.isVisible()) == (True, False)
    controller.reveal(0)
    user.wait()
    assert (user.canvas.isVisible(), user.lab.below.isVisible()) == (True, True)


def test_an_export_has_no_panel_either(qtbot):
    slide = Slide(Workspace(example(), arrangement=Arrangement(layout=CANVAS_ALONE)), "lab", None)
    qtbot.addWidget(slide)
    slide.draw(None, exact=False)
    assert slide.findChildren(TitledView) == []

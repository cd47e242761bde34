"""The Code panel can be projected, scrolled, copied and exported."""

import numpy as np
import pytest
from inspection import faults_in
from mllab.ui.cli import main
from mllab.ui.document.examples import example
from mllab.ui.export.slide import Slide
from mllab.ui.lab.arranging import workspace_of
from mllab.ui.panels.code_view import CodeView
from mllab.ui.shell.window import MainWindow
from mllab.ui.style.theme import code_font, colour
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QTextLayout
from user import User

from mllab.data.classics import CLASSICS
from mllab.figures.figure import Code, Span
from mllab.files.experiment_file import save_workspace
from mllab.files.workspace import Arrangement, Workspace


def code_of(*lines):
    return Code(["code"], [[line] for line in lines], "From a.py", lines=[[Span(line, "plain")] for line in lines])


def pixels_in(image, ink):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) == colour(ink).rgb()


def scrolls(view):
    return view.horizontalScrollBar().maximum() > 0 or view.verticalScrollBar().maximum() > 0


@pytest.fixture
def view(themed, qtbot):
    view = CodeView()
    qtbot.addWidget(view)
    view.resize(600, 300)
    view.show()
    return view


@pytest.fixture
def panel(user):
    user.choose_method("knn")
    return user.choose_panel("Code")


@pytest.mark.parametrize("presenting", [False, True])
def test_the_largest_code_can_be_projected(user, panel, presenting):
    window = user.window
    if presenting:
        user.command("Present")
        window.showNormal()
    window.resize(1366, 768)
    window.appearance.adapt()
    user.wait()
    assert faults_in(window) == []
    user.wait()
    panel.view.show_content(code_of(*["x" * 100] * 44))
    # In a hall no type is under a fortieth of the screen's height, so the longest code scrolls there.
    assert panel.code_view.type_size >= (768 / 40 if presenting else 13)
    assert scrolls(panel.code_view) == presenting
    viewport = panel.code_view.viewport()
    assert viewport.visibleRegion().boundingRect() == (viewport if presenting else panel.code_view).rect()
    assert panel.code_view.height() > 640


def test_code_takes_the_canvas_place_with_the_timeline_and_one_click_returns(user):
    user.choose_method("perceptron")
    before = user.canvas.size()
    panel = user.choose_panel("Code")
    assert not user.canvas.isVisible()
    user.click(user.lab.timeline.first)
    assert user.picture.step == user.picture.first_step
    user.click(user.lab.timeline.last)
    user.click(panel.enlarge)
    assert all(each.isVisible() for each in (user.canvas, user.lab.timeline.sentence, *user.lab.panels))
    assert user.canvas.width() == before.width()
    assert user.canvas.height() == pytest.approx(before.height(), abs=20)
    assert panel.code_view.type_size == 11
    assert scrolls(panel.code_view)


def test_the_canvas_returns_for_another_panel_another_mode_or_a_hidden_model(user, panel):
    for there, back in (("Data", "Lab"), ("Hide or reveal the model",) * 2):
        user.command(there)
        assert user.canvas.isVisible()
        assert user.lab.timeline.isVisible()
        user.command(back)
        assert not user.canvas.isVisible()
    user.choose_panel("Prepared data")
    assert all(each.isVisible() for each in (user.canvas, *user.lab.panels))


def test_folding_the_panels_away_while_presenting_shows_the_canvas(user, panel):
    user.command("Present")
    user.click(user.window.rail.folds["panels"])
    assert user.canvas.isVisible()
    user.click(user.window.rail.folds["panels"])
    assert panel.code_view.isVisible()
    assert not user.canvas.isVisible()


def test_a_window_can_start_on_code_and_then_show_its_points(user, panel, qtbot):
    window = MainWindow(workspace_of(user.lab))
    qtbot.addWidget(window, before_close_func=MainWindow.close_without_asking)
    window.show()
    other = User(window, qtbot)
    other.wait()
    assert other.lab.panels[2].code_view.isVisible()
    assert not other.canvas.isVisible()
    other.click(other.lab.panels[2].enlarge)
    places = np.vstack([dots.points for dots in other.canvas.points.shown])
    assert len(places) == len(other.experiment.points)
    assert ((other.canvas.visible.low < places) & (places < other.canvas.visible.high)).all()
    assert window.document.view.window == other.canvas.visible


def test_a_saved_file_opens_on_its_code(user, panel, tmp_path):
    save_workspace(workspace_of(user.lab), tmp_path / "a.mllab")
    user.choose_panel("Prepared data")
    user.window.files.save_to(tmp_path / "b.mllab")
    user.wait()
    user.drop(tmp_path / "a.mllab")
    assert panel.code_view.isVisible()
    assert not user.canvas.isVisible()


def test_it_is_highlighted_in_both_themes(user, panel):
    for theme in ("Dark", "Light"):
        user.command(theme)
        image = panel.code_view.grab().toImage()
        assert all(pixels_in(image, ink).any() for ink in ("ink", "second", "accent", "muted"))
        assert pixels_in(image, "control")[1].all()
        assert pixels_in(image, "paper")[-1].mean() > 0.5


def test_it_is_copied_as_plain_text(user, panel):
    user.click(panel.view.copy)
    assert "\ndef vote(" in QGuiApplication.clipboard().text()
    lines = ['<b>a</b> &amp; "b"', "", "=1\t+ 2"]
    panel.code_view.show_code(code_of(*lines))
    user.qtbot.keyClick(panel.code_view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text().splitlines() == lines


def test_a_drag_does_not_lay_it_out_again(user, panel):
    user.click(panel.enlarge)
    view = panel.code_view
    lines = view.lines
    view.verticalScrollBar().setValue(40)
    count = len(user.experiment.points)
    user.choose_tool("point")
    user.stroke(user.canvas.visible.low + 0.03 * user.canvas.visible.size)
    assert len(user.experiment.points) == count + 1
    assert view.lines is lines
    assert view.verticalScrollBar().value() == 40


def test_the_type_is_as_large_as_fits_and_markup_is_text(view):
    # A letter of DejaVu Sans Mono is 0.602 of the type's size wide, so 49 fit into 594 pixels at 20.
    view.show_code(code_of("<b>" * 16 + "x"))
    assert view.type_size == 20
    assert not scrolls(view)


def test_long_code_scrolls_to_its_last_line(view, qtbot):
    view.show_code(code_of(*["."] * 2000, "█" * 300))
    assert view.type_size == 11
    assert not pixels_in(view.grab().toImage(), "ink")[:, 300].any()
    for bar in (view.verticalScrollBar(), view.horizontalScrollBar()):
        bar.setValue(bar.maximum())
    assert pixels_in(view.viewport().grab().toImage(), "ink")[-20:, -30:].any()


def test_the_bundled_fonts_have_the_mathematical_signs(themed):
    layout = QTextLayout("⟨⟩ᵢⱼℓ←∇‖⁽ⁱ⁾Σ", code_font(13))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    runs = layout.glyphRuns()
    assert {run.rawFont().familyName() for run in runs} == {"DejaVu Sans Mono", "Inter"}
    assert all(glyph for run in runs for glyph in run.glyphIndexes())


def test_it_is_rendered_to_fill_a_slide(themed, tmp_path):
    table = str(next(iter(CLASSICS.values())).path)
    for name in ("a.png", "a.svg", "a.pdf"):
        assert main(["render", table, "--method", "knn", "--view", "code", "-o", str(tmp_path / name)]) == 0
    for name in ("a.png", "a.svg"):
        inked = pixels_in(QImage(str(tmp_path / name)), "ink")
        rows, columns = np.nonzero(inked)
        assert rows.max() > 0.8 * inked.shape[0]
        assert columns.max() > 0.6 * inked.shape[1]
    assert b"DejaVu" not in (tmp_path / "a.svg").read_bytes()
    assert b"DejaVuSansMono" in (tmp_path / "a.pdf").read_bytes()


def test_a_picture_grows_to_hold_long_code(themed, qtbot, monkeypatch):
    monkeypatch.setattr("mllab.scene.panels.code.highlighted", lambda excerpt: code_of(*["x" * 250] * 120))
    slide = Slide(Workspace(example(), arrangement=Arrangement(panels=("Code", None, None), enlarged=0)), "lab", None)
    qtbot.addWidget(slide)
    slide.draw(None)
    view = slide.findChild(CodeView)
    assert len(view.lines) == 120
    assert not scrolls(view)

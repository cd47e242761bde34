"""In Present formulas keep to the least type, and diagrams in low panels show less rather than overlap."""

from itertools import combinations

import numpy as np
import pytest
from mllab.ui.controls.statement_card import FormulaView
from mllab.ui.plot import strokes
from mllab.ui.style.look import Look, look
from mllab.ui.style.theme import change_look, font
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

import mllab
from mllab.figures.marks import Formula, Text, xy
from mllab.figures.typesetting import typeset
from mllab.files.workspace import Arrangement, Workspace

FLOOR = 768 / 40
LETTER = 16
CLAUSES = (r"M_i = y_i\,g(x_i) + \frac{a + b}{c + d},", r"z = \tanh(W x + b) + \tau \|w\|^2")


@pytest.fixture
def hall(user):
    user.command("Present")
    user.window.resize(1366, 768)
    user.window.appearance.adapt()
    user.qtbot.wait(20)
    user.wait()
    yield user
    change_look(Look())


def formula_view(qtbot, width):
    view = FormulaView()
    qtbot.addWidget(view)
    view.resize(width, 10)
    view.show_pictures((typeset(r"\quad ".join(CLAUSES)),))
    return view


def test_at_a_desk_a_long_formula_shrinks_on_one_line(user):
    ((_, _, size),) = formula_view(user.qtbot, 200).lines
    assert size.width() == 200


def test_a_long_formula_breaks_between_its_clauses(hall):
    lines = formula_view(hall.qtbot, 300).lines
    view = FormulaView()
    view.show_pictures(tuple(map(typeset, CLAUSES)))
    widths = [picture.viewBoxF().width() for picture in view.pictures]
    assert [part.width() for _, part, _ in lines] == pytest.approx(widths, abs=6)


@pytest.mark.parametrize("width", [130, 300, 400])
def test_a_formula_keeps_the_least_type_within_its_width(hall, width):
    for _, part, size in formula_view(hall.qtbot, width).lines:
        assert size.width() <= width
        assert LETTER * size.width() / part.width() >= FLOOR


@pytest.mark.parametrize(("height", "is_whole"), [(60, False), (400, True)])
def test_a_formula_in_a_figure_keeps_the_least_type_and_shows_what_fits(hall, monkeypatch, height, is_whole):
    painted = []
    monkeypatch.setattr(strokes, "paint_part", lambda painter, picture, part, target: painted.append((part, target)))
    pieces = tuple(typeset(rf"+\,{k}.5 \sin(x_1)") for k in range(12))
    area = QRectF(0, 0, 250, height)
    image = QImage(250, height, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        strokes._paint_formula(painter, Formula(xy([0, 1], [0, 1]), pieces=pieces), area)
    assert painted
    assert (len(painted) == len(pieces)) == is_whole
    for part, target in painted:
        assert area.contains(target)
        assert LETTER * look.scale * target.width() / part.width() >= FLOOR


@pytest.mark.parametrize(
    ("id", "title"),
    [
        ("tree", "Tree"),
        ("rules", "Votes"),
        ("kora", "Votes"),
        ("kora", "Candidates"),
        ("syndromes", "Votes"),
        ("syndromes", "Symptoms"),
        ("mlp", "Backpropagation"),
    ],
)
def test_no_words_overlap_in_a_low_panel(hall, id, title):
    experiment = hall.experiment.with_method(mllab.method(id))
    hall.window.files.take(Workspace(experiment, arrangement=Arrangement(panels=(title, "", ""), layout="row")))
    hall.qtbot.wait(20)
    hall.wait()
    view = hall.lab.panels[0].view.figure_view
    metrics = QFontMetricsF(font(11))
    boxes = []
    for mark in view.figure.marks:
        if isinstance(mark, Text):
            box = QRectF(0, 0, metrics.horizontalAdvance(mark.text), font(11).pixelSize())
            side = {"left": -1, "right": 1}.get(mark.anchor, 0)
            box.moveCenter(QPointF(*view.to_pixels(mark.points)[0] + np.array([side * box.width() / 2, 0])))
            assert view.area().contains(box.center()), mark.text
            boxes.append((mark.text, box))
    assert len(boxes) >= 2
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.intersects(other)] == []

"""A drag spares the window all the work that it can, and yet leaves nothing stale on the screen."""

from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.canvas.canvas import Canvas
from mllab.ui.canvas.single_pane import SinglePane
from mllab.ui.canvas.tools import Tools
from mllab.ui.document.document import Document
from mllab.ui.plot.plot import Plot
from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QImage, QMouseEvent, QRegion
from PySide6.QtWidgets import QApplication

import mllab
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Area, Bounds, Dots, Line, segments
from mllab.files.workspace import Workspace
from mllab.scene.messages import Picture

PLACES = np.array([[0.0, 0.0], [1.0, 1.0], [2.0, 0.5], [3.0, 2.0], [1.0, 1.0]])


class Hand:
    """It drags on a pane without a worker, so that the test decides when each picture comes."""

    def __init__(self, qtbot):
        points = Points.unsplit(PLACES, [0, 1, 0, 1, 0], classify=True, gaps=False)
        self.document = Document(Workspace(Experiment(points, mllab.method("linear"))))
        self.tools = Tools(self.document)
        self.pane = SinglePane(self.document, self.tools)
        self.canvas = self.pane.canvases[0]
        self.document.changed.connect(self.pane.show_points)
        qtbot.addWidget(self.pane)
        self.pane.resize(700, 500)
        self.pane.show()

    def send(self, kind, place):
        pixel = QPoint(*self.canvas.to_pixels(np.array(place)).round().astype(int).tolist()).toPointF()
        left = Qt.MouseButton.LeftButton
        event = QMouseEvent(kind, pixel, pixel, left, left, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.canvas.viewport(), event)

    def move_after_a_picture(self, start, end):
        self.send(QEvent.Type.MouseButtonPress, start)
        self.pane.show_picture(0, Picture())
        self.send(QEvent.Type.MouseMove, end)

    def shows_the_points(self):
        shown = np.concatenate([dots.points for dots in self.canvas.points.shown])
        return sorted(shown.tolist()) == sorted(self.document.experiment.points.places.tolist())


@pytest.fixture
def hand(themed, qtbot):
    return Hand(qtbot)


def test_the_dragged_point_is_painted_together_with_its_picture(hand):
    hand.move_after_a_picture((0, 0), (0.5, 1.5))
    assert not hand.shows_the_points()
    hand.pane.show_picture(0, Picture())
    assert hand.shows_the_points()


@pytest.mark.parametrize("lets_go", [False, True])
def test_the_dragged_point_does_not_wait_for_a_slow_worker(hand, qtbot, lets_go):
    hand.move_after_a_picture((0, 0), (0.5, 1.5))
    if lets_go:
        hand.send(QEvent.Type.MouseButtonRelease, (0.5, 1.5))
    qtbot.waitUntil(hand.shows_the_points)
    if not lets_go:
        hand.send(QEvent.Type.MouseMove, (0.5, 1.0))
        assert hand.shows_the_points()


def test_a_cross_shrinks_when_its_pile_is_dragged_apart(hand):
    crossed = Picture(marks=[Dots(PLACES[1:2], "ink", size=12, shape="cross")])
    hand.pane.show_picture(0, crossed)
    assert np.max(hand.canvas.crosses.shown[0].size) > 12
    hand.move_after_a_picture((1, 1), (0.5, 1.5))
    hand.pane.show_picture(0, crossed)
    assert np.max(hand.canvas.crosses.shown[0].size) == 12


def test_the_callout_gives_way_to_a_probe_that_is_dragged_under_it(hand):
    hand.tools.choose("probe")
    hand.move_after_a_picture((2.8, 0.1), (0.2, 1.9))
    hand.pane.show_picture(0, Picture(callout=["Why."]))
    assert hand.canvas.callout.x() > hand.canvas.area().center().x()


def test_controls_hear_of_every_change_but_a_tools(hand):
    heard = []
    document = hand.document
    document.reconfigured.connect(lambda: heard.append(document.experiment))
    document.edit_points(document.experiment.points.moved(0, np.array([0.5, 0.5])), "Move", None)
    assert not heard
    document.edit(replace(document.experiment, seed=1), "Seed")
    document.set_step(2)
    document.look(model=False)
    document.history.undo()
    assert len(heard) == 4


def painted(plot, image, rectangle):
    plot.viewport().render(image, rectangle.topLeft(), QRegion(rectangle))
    return image


@pytest.mark.parametrize("kind", [Plot, Canvas])
def test_repainting_the_inside_gives_the_same_pixels_as_repainting_all(themed, qtbot, kind):
    plot = kind()
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.show()
    plot.name_axes("x", "y")
    plot.look_at(Bounds(0, 3, 0, 2), None)
    whole = QRect(0, 0, 300, 200)

    def blank():
        return QImage(whole.size(), QImage.Format.Format_RGB32)

    # These marks cross every edge.
    around = np.array([[-1.0, 1.0], [1.5, -1.0], [4.0, 1.0], [1.5, 3.0]])
    plot.draw([Area(around, 0), Line(around, width=3), Dots(np.array([[0.0, 0.0], [3.0, 2.0], [3.0, 0.0]]), size=30)])
    screen = painted(plot, blank(), whole)
    plot.draw([Area(around[:3], 1), Dots(np.array([[0.0, 2.0], [3.0, 1.0], [1.0, 0.0]]), 2, size=30)])
    assert screen != painted(plot, blank(), whole)
    assert painted(plot, screen, plot.stack.inside) == painted(plot, blank(), whole)


@pytest.fixture
def plot(themed, qtbot):
    plot = Plot()
    qtbot.addWidget(plot)
    plot.resize(200, 200)
    plot.show()
    plot.look_at(Bounds(0, 1, 0, 1), None)
    return plot


def test_the_spokes_of_one_mark_do_not_darken_one_another(plot):
    starts = np.array([[0.1, 0.5], [0.5, 0.1]])
    plot.draw([Line(segments(starts, 1 - starts), opacity=0.3, width=6)])
    image = plot.grab().toImage()
    places = np.array([[0.5, 0.5], [0.3, 0.5], [0.3, 0.3]])
    crossing, spoke, paper = (image.pixel(*pixel) for pixel in plot.to_pixels(places).astype(int).tolist())
    assert crossing == spoke != paper


def test_a_gap_lifts_the_pen_wherever_it_is(plot):
    first = np.array([[0.1, 0.1], [0.3, 0.4], [0.1, 0.9]])
    second = np.array([[0.6, 0.2], [0.9, 0.5], [0.7, 0.8]])
    gap = np.full((1, 2), np.nan)

    def picture(*lines):
        plot.draw([Line(np.vstack(line), width=2) for line in lines])
        return plot.grab().toImage()

    apart = picture([first], [second])
    assert picture([first, second]) != apart
    assert picture([first, gap, second]) == apart
    assert picture([gap, first, gap, gap, second, gap]) == apart
    assert picture([first, gap], [gap], [gap[:0]], [gap, second]) == apart

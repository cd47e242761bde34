"""The canvas shows the points and the model's picture, and zooms and pans. The left button goes to the tools."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QMargins, QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QLabel

from mllab.base.arrays import Floats
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds, Dots, Mark, Text, ring
from mllab.scene.crowding import point_size, thinned
from mllab.scene.messages import Backdrop, Picture, ViewState
from mllab.scene.new_row_marks import are_crowded
from mllab.scene.plane import canvas_ratio, home_window, text_ticks
from mllab.scene.point_marks import point_marks, usual_size

from ..plot.plot import Plot
from ..plot.strokes import StrokeLayer
from ..style.look import look, px, styled
from ..style.theme import font
from ..widgets.basic import label
from .backdrop_item import BackdropItem
from .gestures import Gestures

_MOST_ZOOM = 1e4
_LEAST_ZOOM = 0.02
_MOST_BESIDE_STARS = 500
_FADED = 0.25
_SIZE_BEHIND_OTHERS = 4
_INSET = 8


class Canvas(Plot):
    pressed = Signal(QPointF)
    dragged = Signal(QPointF)
    released = Signal()
    steered = Signal()
    """The user has zoomed or panned."""
    pictured = Signal()
    restyled = Signal()
    new_rows_switched = Signal()
    """The stars of new rows have appeared, or have gone."""

    def __init__(self, small: bool = False) -> None:
        super().__init__()
        self._small = small
        self.overlay: Sequence[Mark] = ()
        self._point_marks: Sequence[Dots] = ()
        self.setAccessibleName("Canvas")
        self.setAccessibleDescription("The arrow keys move a pointer. Enter clicks, and Shift drags.")
        self.backdrop = BackdropItem(self.stack)
        self.points = self.dot_layer(depth=10)
        self.rings = self.dot_layer(depth=30)
        self.new_rows = self.dot_layer(depth=25)
        # An error's cross lies under its point, whose colour and shape must stay clear.
        self.crosses = self.dot_layer(depth=5)
        self.sketch = StrokeLayer(self.stack, depth=60)
        self.picture = Picture()
        self.notice = label("", "callout" if small else "notice", wrap=True, parent=self)
        self.callout = label("", "callout", wrap=True, parent=self)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for overlay in (self.notice, self.callout):
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        self._grabbed: Floats | None = None
        self._gestures = Gestures(self, self.zoom, self.steer)
        self.in_use = False
        self._probe: tuple[float, float] | None = None
        self.moved.connect(self._place_overlays)
        styled(self._restyle_canvas)

    def _restyle_canvas(self) -> None:
        self.backdrop.display(self.backdrop.shown)
        self.restyled.emit()

    def go_home(self, experiment: Experiment) -> None:
        x, y = ("", "") if self._small else experiment.points.axis_names
        self.name_axes(x, y, *text_ticks(experiment.points))
        self.look_at(home_window(experiment), canvas_ratio(experiment))
        self.show_new_rows(self.new_rows.shown)
        self.show_backdrop(self.backdrop.shown)

    def follow(self, leader: "Canvas") -> None:
        self.look_at(leader.visible, self._ratio, reframe=False)

    def steer(self, window: Bounds) -> None:
        self.look_at(window, self._ratio, reframe=False)
        self.steered.emit()

    def keep_true(self, experiment: Experiment) -> None:
        """Edits change the standardisation a little, and with it the shape of the model's plane."""
        if (ratio := canvas_ratio(experiment)) != self._ratio:
            self.look_at(self.wanted, ratio, reframe=False)

    def zoom(self, factor: float, centre: Floats | None = None) -> None:
        window = self.visible.zoomed(factor, centre)
        precise = (window.size > 1e-11 * np.abs(window.low)).all()
        if precise and _LEAST_ZOOM < (self.frame.size / window.size).max() < _MOST_ZOOM:
            self.steer(window)

    def start_pan(self, pixel: QPointF) -> None:
        self._grabbed = self.to_place(pixel)

    def show_points(self, experiment: Experiment, view: ViewState) -> None:
        places = experiment.points.places
        picked = view.picked
        probe = view.probe
        sizes = self.picture.sizes
        memberships = self.picture.memberships
        size = point_size(6 if self._small else usual_size(experiment), places, self._to_unscaled_pixels)
        self._point_marks = point_marks(experiment, view.test_points, sizes, size, memberships=memberships)
        if look.grey and experiment.points.is_curve:
            # Dark points would hide the black curve that runs under them.
            self._point_marks = [
                replace(dots, opacity=_FADED * (1 if dots.filled else 2)) for dots in self._point_marks
            ]
        had_piles = self.points.piles is not None
        self._show_point_marks()
        if (had_piles or self.points.piles) and self.crosses.shown:
            self._show_crosses()
        rings = [] if picked is None else [ring(places[picked], size=20)]
        if view.selected:
            chosen = thinned([ring(places[list(view.selected)], "fourth", size + 6)], self._to_unscaled_pixels)
            rings += [mark for mark in chosen if isinstance(mark, Dots)]
        if probe and picked is None:
            rings += [ring(np.array(probe), size=13), ring(np.array(probe), size=2)]
        self.rings.show(rings)
        if probe != self._probe:
            self._probe = probe
            self._place_overlays()

    @property
    def _has_other_objects(self) -> bool:
        """Tell whether a study has brought objects of its own, behind which the user's fade."""
        return any(isinstance(mark, Dots) and mark.are_objects for mark in self.overlay)

    @property
    def _would_hide_new_rows(self) -> bool:
        """Stars stand out only if the user's points fade, where either are too many."""
        points = sum(len(dots.points) for dots in self._point_marks)
        return are_crowded(self.new_rows.shown) or (bool(self.new_rows.shown) and points > _MOST_BESIDE_STARS)

    def show_new_rows(self, marks: Sequence[Dots]) -> None:
        before = self.new_rows.shown
        was_faded = self._would_hide_new_rows
        if marks or before:
            self.new_rows.show(marks)
        if self._would_hide_new_rows != was_faded:
            self._show_point_marks()
        if bool(marks) != bool(before):
            self.new_rows_switched.emit()

    def _show_point_marks(self) -> None:
        marks = self._point_marks
        if self._has_other_objects or self._would_hide_new_rows:
            marks = [replace(dots, opacity=_FADED, size=_SIZE_BEHIND_OTHERS) for dots in marks]
        self.points.show(marks)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.show_backdrop(picture.backdrop)
        self.set_stale(False)
        self._say(self.notice, [picture.notice] if picture.notice else [])
        self._say(self.callout, picture.callout)
        self.pictured.emit()

    def show_backdrop(self, backdrop: Backdrop | None) -> None:
        self.backdrop.display(backdrop)
        self._show_crosses()
        crosses = self._cross_marks()
        others = [mark for mark in self.picture.marks if mark not in crosses]
        if self._has_other_objects:
            others = []
        self.draw([*(backdrop.marks if backdrop else ()), *thinned(others, self._to_unscaled_pixels), *self.overlay])

    def _cross_marks(self) -> list[Dots]:
        return [mark for mark in self.picture.marks if isinstance(mark, Dots) and mark.shape == "cross"]

    def _show_crosses(self) -> None:
        crosses = [] if self._has_other_objects else thinned(self._cross_marks(), self._to_unscaled_pixels)
        self.crosses.show(self.points.reaching_out([dots for dots in crosses if isinstance(dots, Dots)]))

    def _to_unscaled_pixels(self, places: Floats) -> Floats:
        return self.to_pixels(places) / look.scale

    def show_overlay(self, marks: Sequence[Mark]) -> None:
        """Show a study's marks over the model's own."""
        if marks or self.overlay:
            had_other_objects = self._has_other_objects
            self.overlay = marks
            if had_other_objects != self._has_other_objects:
                self._show_point_marks()
            self.show_backdrop(self.backdrop.shown)

    def set_stale(self, stale: bool) -> None:
        """A picture that lags behind the data fades, so that it is not taken for the current one."""
        for layer in (self.backdrop, self.strokes, self.texts):
            layer.set_opacity(_FADED if stale else 1.0)
        if stale:
            self.dots.show([])
            self.crosses.show([])
            self._say(self.callout, [])
            self._say(self.notice, ["Computing…"])

    def _say(self, overlay: QLabel, lines: Sequence[str]) -> None:
        if lines or overlay.text():
            overlay.setText("\n".join(lines))
            overlay.setVisible(bool(lines))
            self._place_overlays()

    def _place_overlays(self) -> None:
        area = self.area().toRect().marginsRemoved(QMargins() + px(_INSET))
        for overlay, widest in ((self.notice, 480), (self.callout, 400)):
            if overlay.text():
                overlay.ensurePolished()
                natural = overlay.fontMetrics().size(0, overlay.text()).width() + px(40)
                width = max(min(natural, px(widest), area.width()), 1)
                overlay.resize(width, overlay.heightForWidth(width))
        self.notice.move(area.center().x() - self.notice.width() // 2, area.top())
        # The callout keeps to the corner farthest from the probe.
        x, y = self.to_pixels(np.array(self._probe)) if self._probe else (np.inf, np.inf)
        # It leaves the top line to a boxed text, such as the true error.
        boxed = (mark for mark in self.picture.marks if isinstance(mark, Text) and mark.boxed)
        has_heading = self.callout.text() and any(self.to_pixels(mark.points)[0, 1] < area.top() for mark in boxed)
        top = area.top() + (QFontMetrics(font(11)).height() if has_heading else 0)
        self.callout.move(
            area.left() if x > area.center().x() else area.right() - self.callout.width(),
            top if y > area.center().y() else area.bottom() - self.callout.height(),
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.in_use or not self.area().contains(event.position()):
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self.in_use = True
            if event.spontaneous():
                self.pointer.hide()
            self.pressed.emit(event.position())
        else:
            self.start_pan(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            self.steer(self.visible.shifted(self._grabbed - self.to_place(event.position())))
        elif self.in_use:
            area = self.area()
            pixel = event.position()
            x = min(max(pixel.x(), area.left()), area.right())
            y = min(max(pixel.y(), area.top()), area.bottom())
            self.dragged.emit(QPointF(x, y))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None
        if self.in_use and event.button() == Qt.MouseButton.LeftButton:
            self.in_use = False
            self.released.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:  # type: ignore[override]
        self._gestures.scroll(event)

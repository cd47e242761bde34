"""The floor is a bare pyqtgraph plot. Each mouse event moves a dot, refits a least-squares line, and shades its map.

Run with a width and a height, it drags a dot and prints the `Cost`.
"""

import sys

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

POINTS = 300
PIXELS = 300
REACH = 4.0


class BarePlot(pg.PlotWidget):
    def __init__(self):
        super().__init__(background="w")
        self.frames = 0
        """This counts the repaints that showed a new fit."""
        self.signs = np.repeat([-1.0, 1.0], POINTS // 2)
        self.places = np.random.default_rng(0).normal(size=(POINTS, 2)) + 0.7 * self.signs[:, None]
        self.grid = np.linspace(-REACH, REACH, PIXELS)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.image.setLookupTable(pg.ColorMap([0, 0.5, 1], ["#9bd", "w", "#eb8"]).getLookupTable())
        self.line = pg.PlotCurveItem(pen="k")
        self.dots = [pg.ScatterPlotItem(size=9, pen="w", brush=colour) for colour in ("#27b", "#d71")]
        for item in (self.image, self.line, *self.dots):
            self.addItem(item)
        self.setRange(xRange=(-REACH, REACH), yRange=(-REACH, REACH), padding=0)
        self.refit()
        self.image.setRect(QRectF(-REACH, -REACH, 2 * REACH, 2 * REACH))

    def refit(self):
        across, up, bias = np.linalg.lstsq(np.column_stack([self.places, np.ones(POINTS)]), self.signs)[0]
        self.image.setImage(across * self.grid + up * self.grid[:, None] + bias, levels=(-2, 2))
        ends = self.grid[[0, -1]]
        self.line.setData(ends, -(across * ends + bias) / up)
        for dots, sign in zip(self.dots, (-1, 1), strict=True):
            dots.setData(pos=self.places[self.signs == sign])
        self.is_new = True

    def mousePressEvent(self, event):
        """The first dot follows the mouse, wherever that takes hold."""

    def mouseMoveEvent(self, event):
        if event.buttons():
            place = self.getViewBox().mapSceneToView(event.position())
            self.places[0] = place.x(), place.y()
            self.refit()

    def paintEvent(self, event):
        super().paintEvent(event)
        self.frames += self.is_new
        self.is_new = False


def show(width, height):
    app = pg.mkQApp()
    plot = BarePlot()
    plot.resize(width, height)
    plot.show()
    return app, plot


if __name__ == "__main__":
    from .hand import drag

    app, plot = show(int(sys.argv[1]), int(sys.argv[2]))
    print(*drag(plot.mapToGlobal(QPointF(plot.rect().center())).toPoint(), lambda: plot.frames))

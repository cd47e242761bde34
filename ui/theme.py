"""Colours, shapes, the font and the style sheet."""

from functools import cache
from string import Template

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QImage, QPaintEngine, QPainter, QPixmap
from PySide6.QtWidgets import QApplication

from mllab.arrays import Array
from mllab.contract.marks import Ink
from mllab.data.labels import MOST_CLASSES
from mllab.locations import RESOURCES
from mllab.scene.messages import CLASS_SHADES, VALUE_SHADES

ROLES = {
    "ink": "#1f2937",
    "muted": "#667085",
    "faint": "#d0d5dd",
    "paper": "#ffffff",
    "accent": "#d55e00",
    "second": "#0072b2",
    "third": "#00875f",
    "fourth": "#b8569a",
    "fifth": "#b07a00",
    "terrain": "#52668a",
    "truth": "#d11149",
}
_WIDGETS = {"backdrop": "#eceef2", "control": "#f2f3f6", "line": "#dde1e7", "disabled": "#a8b0bd", "focus": "#0072b2"}

# Okabe and Ito's colours, then Paul Tol's: both sets are made for colour-blind readers.
_CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#a63603", "#332288", "#999933"),
    *("#882255", "#44aa99", "#6b6b6b", "#aa4499", "#117733", "#c9b43a", "#ee6677", "#7a5230"),
)
_CLASS_SHAPES = ("o", "t1", "s", "d", "t", "p", "+", "t2", "h", "t3", "star")
_LOW, _HIGH = "#0072b2", "#e07b00"
_LEAST_TINT, _MOST_TINT = 0.05, 0.3


def apply_theme(app: QApplication) -> None:
    for file in RESOURCES.glob("fonts/*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Light)
    app.setFont(font(13))
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "app.svg")))
    sheet = Template((RESOURCES / "light.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(ROLES | _WIDGETS, icons=(RESOURCES / "icons").as_posix()))


def font(pixels: int) -> QFont:
    chosen = QFont("Inter")
    chosen.setPixelSize(pixels)
    return chosen


def colour(ink: Ink, opacity: float = 1.0) -> QColor:
    if isinstance(ink, str):
        chosen = QColor(ROLES[ink])
    elif ink < len(_CLASS_COLOURS):
        chosen = QColor(_CLASS_COLOURS[ink])
    else:
        chosen = QColor.fromHsvF(ink * 0.618034 % 1, 0.55 + 0.2 * (ink % 3), 0.85 - 0.2 * (ink % 2))
    chosen.setAlphaF(opacity)
    return chosen


def class_shape(number: int) -> str:
    """The name of a pyqtgraph symbol."""
    return _CLASS_SHAPES[number % len(_CLASS_SHAPES)]


@cache
def icon(name: str, light: bool = False) -> QIcon:
    """Dark, and light on a checked button."""
    dark = QIcon(str(RESOURCES / "icons" / f"{name}.svg")).pixmap(48, 48)
    pale = QPixmap(dark)
    with QPainter(pale) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pale.rect(), colour("paper"))
    result = QIcon(pale if light else dark)
    result.addPixmap(pale, QIcon.Mode.Normal, QIcon.State.On)
    return result


def is_vector(painter: QPainter) -> bool:
    """Whether it records the drawing, for SVG or PDF."""
    return painter.paintEngine().type() == QPaintEngine.Type.Picture


def image_of(pixels: Array, clear_parts: bool = False) -> QImage:
    """It only borrows the pixels, which must be kept while it is in use."""
    layout = QImage.Format.Format_ARGB32_Premultiplied if clear_parts else QImage.Format.Format_RGB32
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], layout)


def _tints(base: QColor, strengths: Array) -> Array:
    """Opaque pixels, as 0xAARRGGBB, from white towards a colour."""
    channels = 255 - np.outer(strengths, 255 - np.array([base.red(), base.green(), base.blue()]))
    return np.asarray(0xFF000000 + channels.round().astype(np.int64) @ [65536, 256, 1], dtype=np.uint32)


@cache
def value_colours(strength: float) -> Array:
    """The scale of values: blue, through white, to orange."""
    ramp = np.linspace(0, strength, VALUE_SHADES // 2)
    return np.concatenate([_tints(QColor(_LOW), ramp[::-1]), _tints(QColor(_HIGH), ramp)])


@cache
def backdrop_colours(of_values: bool) -> Array:
    """A pixel for each shade of a backdrop. The first, for no answer, is clear."""
    strengths = np.linspace(_LEAST_TINT, _MOST_TINT, CLASS_SHADES)
    scales = [value_colours(1.0)] if of_values else [_tints(colour(k), strengths) for k in range(MOST_CLASSES)]
    return np.concatenate([np.zeros(1, dtype=np.uint32), *scales])

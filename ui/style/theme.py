"""The theme sets the colours, the shapes, the fonts and the style sheet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from string import Template
from typing import cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QImage, QPaintEngine, QPainter, QPalette, QPixmap, qGray
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from mllab.base.arrays import Array
from mllab.base.locations import RESOURCES
from mllab.data.labels import MOST_CLASSES
from mllab.figures.marks import Ink
from mllab.scene.messages import CLASS_SHADES, VALUE_SHADES

from .greyscale import VALUE_LEVELS, grey_of
from .look import Look, forget_cached, look, per_look, px, restyle_widgets, type_px, type_size

# Each colour in the light theme, and in the dark.
_COLOURS = {
    "ink": ("#1f2937", "#e8ebf0"),
    "muted": ("#667085", "#9ca6b8"),
    "faint": ("#d0d5dd", "#454e5e"),
    "paper": ("#ffffff", "#1b1f27"),
    "accent": ("#d55e00", "#ff8540"),
    "second": ("#0072b2", "#4aa8e8"),
    "third": ("#00875f", "#35c79a"),
    "fourth": ("#b8569a", "#e58bc8"),
    "fifth": ("#b07a00", "#dcae3c"),
    "terrain": ("#52668a", "#93a7cc"),
    "truth": ("#d11149", "#ff5c85"),
    "backdrop": ("#eceef2", "#0f1217"),
    "control": ("#f2f3f6", "#292f3a"),
    "line": ("#dde1e7", "#3a4250"),
    "disabled": ("#a8b0bd", "#646e80"),
    "focus": ("#0072b2", "#4aa8e8"),
    "fault": ("#9a3412", "#ffa07a"),
    "low": ("#0072b2", "#2f9be6"),
    "high": ("#e07b00", "#f59120"),
}
_PALETTE = {
    "paper": ("Window", "Base", "ToolTipText", "Light"),
    "ink": ("WindowText", "Text", "ButtonText", "HighlightedText", "ToolTipBase"),
    "control": ("Button", "AlternateBase"),
    "line": ("Highlight", "Mid", "Dark"),
    "muted": ("PlaceholderText",),
}

# Okabe and Ito's colours, then Paul Tol's: both sets are made for colour-blind readers.
_CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#a63603", "#332288", "#999933"),
    *("#882255", "#44aa99", "#6b6b6b", "#aa4499", "#117733", "#c9b43a", "#ee6677", "#7a5230"),
)
# The same hues, light enough to stand out in the dark.
_LIT_CLASS_COLOURS = (
    *("#3399e6", "#f0ab1a", "#14b88a", "#dd8ab8", "#9bdcff", "#e0602a", "#8f7ff0", "#adad42"),
    *("#d1477f", "#66ccbb", "#a0a0a0", "#c95cd1", "#4caf50", "#f0e060", "#ff8f9c", "#b58a60"),
)
_CLASS_SHAPES = ("o", "t1", "s", "d", "t", "p", "+", "t2", "h", "t3", "star")
_LIGHTEST_TEXT = 0x60
_LEAST_TINT = 0.05
_MOST_TINT = 0.3
_ICONS = RESOURCES / "icons"


def apply_theme(app: QApplication) -> None:
    """Make the application light and of the usual size, as exports are, until `change_look`."""
    for file in RESOURCES.glob("fonts/*.[ot]tf"):
        QFontDatabase.addApplicationFont(str(file))
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(_ICONS / "app.svg")))
    _dress(app)


def change_look(wanted: Look) -> None:
    app = QApplication.instance()
    if wanted != look and isinstance(app, QApplication):
        vars(look).update(vars(wanted))
        forget_cached()
        # Qt is several times slower to swap one sheet for another than to drop it and take a new one.
        app.setStyleSheet("")
        _dress(app)
        restyle_widgets()


@contextmanager
def undressed() -> Iterator[None]:
    """Widgets are put together faster without the style sheet, which Qt applies anew at each change of parent."""
    app = cast(QApplication, QApplication.instance())
    sheet = app.styleSheet()
    app.setStyleSheet("")
    try:
        yield
    finally:
        app.setStyleSheet(sheet)


def _dress(app: QApplication) -> None:
    palette = QPalette()
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], _named(name))
    app.setPalette(palette)
    app.setFont(font(13))
    sheet = (RESOURCES / "style.qss").read_text(encoding="utf-8")
    scaled = re.sub(r"(font-size: )?(\d+)px", _scaled_length, sheet)
    values = {name: _named(name).name() for name in _COLOURS} | {
        "icons": _ICONS.as_posix(),
        "check": "check-dark" if look.dark else "check",
        "glass": colour("paper", 0.92).name(QColor.NameFormat.HexArgb),
        "mist": colour("paper", 0.78).name(QColor.NameFormat.HexArgb),
        # Qt drops a radius that is more than half of the side, as rounding could make a slider's knob's.
        "knob": f"{int(4 * look.scale) // 2 + int(5 * look.scale)}px",
    }
    app.setStyleSheet(Template(scaled).substitute(values))


def _scaled_length(length: re.Match[str]) -> str:
    pixels = int(length[2])
    return f"{length[1]}{type_px(pixels)}px" if length[1] else f"{int(pixels * look.scale)}px"


def font(pixels: int, scaled: bool = True) -> QFont:
    chosen = QFont("Inter")
    chosen.setPixelSize(type_px(pixels) if scaled else type_size(pixels))
    return chosen


def code_font(pixels: int, title: bool = False) -> QFont:
    """It is not hinted, so that a line's width is in proportion to the size of its type."""
    chosen = QFont(["Inter", "DejaVu Sans Mono"] if title else ["DejaVu Sans Mono", "Inter"])
    chosen.setWeight(QFont.Weight.DemiBold if title else QFont.Weight.Normal)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chosen.setPixelSize(pixels)
    return chosen


def _named(name: str) -> QColor:
    chosen = QColor(_COLOURS[name][look.dark])
    if not look.grey:
        return chosen
    own = grey_of(cast(Ink, name))
    return _grey(own.level if own else qGray(chosen.rgb()))


def _grey(level: int) -> QColor:
    return QColor(level, level, level)


def colour(ink: Ink, opacity: float = 1.0) -> QColor:
    if isinstance(ink, str):
        chosen = _named(ink)
    elif look.grey and (own := grey_of(ink)):
        chosen = _grey(own.level)
    elif ink < len(_CLASS_COLOURS):
        chosen = QColor((_LIT_CLASS_COLOURS if look.dark else _CLASS_COLOURS)[ink])
    else:
        brightness = 0.85 - 0.2 * (ink % 2) + 0.15 * look.dark
        chosen = QColor.fromHsvF(ink * 0.618034 % 1, 0.55 + 0.2 * (ink % 3) - 0.2 * look.dark, brightness)
    chosen.setAlphaF(opacity)
    return chosen


def text_colour(ink: Ink) -> QColor:
    """A grey that will do for a dot may be too light to read."""
    chosen = colour(ink)
    return _grey(min(chosen.red(), _LIGHTEST_TEXT)) if look.grey and grey_of(ink) else chosen


def inked(picture: bytes) -> QSvgRenderer:
    """Redraw in the present theme's ink an SVG picture that was drawn in the light one's."""
    return QSvgRenderer(picture.replace(_COLOURS["ink"][0].encode(), colour("ink").name().encode()))


def class_shape(number: int) -> str:
    """Return the name of a pyqtgraph symbol."""
    return _CLASS_SHAPES[number % len(_CLASS_SHAPES)]


@per_look
def icon(name: str, on_ink: bool = False, in_menu: bool = False) -> QIcon:
    """It takes the paper's colour on a button filled with ink, as a checked one is."""
    shape = QPixmap(px(48), px(48))
    result = QIcon()
    shape.fill(Qt.GlobalColor.transparent)
    with QPainter(shape) as painter:
        QSvgRenderer(str(_ICONS / f"{name}.svg")).render(painter)
    for paint, mode, state in (
        ("paper" if on_ink else "ink", QIcon.Mode.Normal, QIcon.State.Off),
        ("ink" if in_menu else "paper", QIcon.Mode.Normal, QIcon.State.On),
        ("paper" if on_ink else "disabled", QIcon.Mode.Disabled, QIcon.State.Off),
    ):
        painted = shape.copy()
        with QPainter(painted) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(painted.rect(), _named(paint))
        result.addPixmap(painted, mode, state)
    return result


def toned(picture: QImage) -> QImage:
    """Adapt a picture that was made in the light theme. In the dark it keeps its hues, with its lightness reversed."""
    if not look.dark or picture.isNull():
        return picture
    picture = picture.convertToFormat(QImage.Format.Format_RGBA8888)
    channels = np.frombuffer(picture.bits(), np.uint8).reshape(-1, 4)[:, :3]
    paper = _channels(colour("paper"))
    red, green, blue = channels.T
    shift = 255.0 - np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    channels[:] = paper + (channels + shift[:, None]) * (1 - paper / 255)
    return picture


def is_vector(painter: QPainter) -> bool:
    """Tell whether the painter records the drawing, for SVG or PDF."""
    return painter.paintEngine().type() == QPaintEngine.Type.Picture


def image_of(pixels: Array, clear_parts: bool = False) -> QImage:
    """It only borrows the pixels, which must be kept while it is in use."""
    layout = QImage.Format.Format_ARGB32_Premultiplied if clear_parts else QImage.Format.Format_RGB32
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], layout)


def _channels(paint: QColor) -> Array:
    return np.array([paint.red(), paint.green(), paint.blue()])


def tints(base: QColor, strengths: Array) -> Array:
    """Mix opaque pixels, as 0xAARRGGBB, from the paper towards a colour."""
    paper = _channels(colour("paper"))
    channels = paper + np.outer(strengths, _channels(base) - paper)
    return np.asarray(0xFF000000 + channels.round().astype(np.int64) @ [65536, 256, 1], dtype=np.uint32)


@per_look
def value_colours(strength: float) -> Array:
    """The scale of values runs from blue, through the paper's colour, to orange. In grey it runs from dark to white."""
    if look.grey:
        levels = np.interp(np.linspace(0, 2, VALUE_SHADES), (0, 1, 2), VALUE_LEVELS)
        return tints(_grey(0), strength * (1 - levels / 255))
    ramp = np.linspace(0, strength, VALUE_SHADES // 2)
    return np.concatenate([tints(_named("low"), ramp[::-1]), tints(_named("high"), ramp)])


@per_look
def backdrop_colours(of_values: bool) -> Array:
    """Give a pixel for each shade of a backdrop. The first, for no answer, is clear."""
    strengths = np.linspace(_LEAST_TINT, _MOST_TINT, CLASS_SHADES)
    scales = [value_colours(1.0)] if of_values else [tints(colour(k), strengths) for k in range(MOST_CLASSES)]
    return np.concatenate([np.zeros(1, dtype=np.uint32), *scales])

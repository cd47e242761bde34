"""The lab's icon is drawn for Windows and macOS from its SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from .tools import ROOT

SVG = ROOT / "resources" / "icons" / "app.svg"
_SIDES = (256, 64, 48, 40, 32, 24, 20, 16)


def _drawn(side: int) -> Image.Image:
    image = QImage(side, side, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    return Image.frombytes("RGBA", (side, side), bytes(image.constBits()))


def write_ico(path: Path) -> None:
    largest, *others = map(_drawn, _SIDES)
    largest.save(path, sizes=[(side, side) for side in _SIDES], append_images=others)


def write_icns(path: str | Path) -> None:
    _drawn(1024).save(path)

"""Write a slide as PNG, SVG, PDF or an animated GIF."""

import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.jobs import Progress
from mllab.figures.marks import Dots

from ..style.look import look
from ..style.theme import apply_theme, change_look, colour
from .slide import Slide
from .style import DOTS_AN_INCH, Style

# On Windows the offscreen platform knows none of the system's fonts, so it drops the letters that ours lack.
_PLATFORM = "minimal:enable_fonts" if sys.platform == "win32" else "offscreen"
_SCREEN_DENSITY = 2
_METRES_AN_INCH = 0.0254
_PREVIEW_SIDE = 1280
_MOST_FRAMES = 60
_RUN_MILLISECONDS = 6000
_REST_MILLISECONDS = 2000
# XML has no way to write these characters, and Qt passes them on from the user's text.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def drawing(style: Style) -> Iterator[None]:
    """Start Qt if there is no window, and put on the style's look for a while."""
    if QApplication.instance() is None:
        os.environ.update(QT_QPA_PLATFORM=_PLATFORM, QT_SCALE_FACTOR="2")
        apply_theme(QApplication(["mllab"]))
    before = replace(look)
    change_look(replace(look, grey=style.grey))
    try:
        yield
    finally:
        change_look(before)


@contextmanager
def shown(slide: Slide) -> Iterator[Slide]:
    try:
        yield slide
    finally:
        slide.close()
        slide.deleteLater()
        # A worker has no event loop to do this, and would keep every slide.
        QApplication.sendPostedEvents(slide, QEvent.Type.DeferredDelete)


def picture_of(slide: Slide, step: int | None, suffix: str, new_rows: Sequence[Dots], progress: Progress) -> bytes:
    if suffix == ".gif":
        return _animation(slide, progress)
    # The answers are those of one step, so an animation has none.
    slide.show_new_rows(new_rows)
    slide.compose(step)
    if suffix == ".png":
        return png_of(_image(slide))
    if suffix == ".svg":
        slide.outline_code()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    size = size_of(slide)
    record = recorded(slide)
    device = _svg(size, buffer, slide.title) if suffix == ".svg" else pdf_writer(size, buffer, slide.title)
    with QPainter(device) as painter:
        play(record, painter, slide.zoom)
    content = bytes(buffer.data().data())
    return _readable_anywhere(content.decode()).encode() if suffix == ".svg" else content


def preview_of(slide: Slide, suffix: str) -> tuple[bytes, str]:
    """Return a PNG no larger than a screen needs, and a sentence on the size that the file will have."""
    size = size_of(slide)
    dots = (size * (max(slide.sheet.density / 2, 1) if suffix == ".gif" else slide.sheet.density)).toSize()
    centimetres = size * 100 * _METRES_AN_INCH / DOTS_AN_INCH
    remark = f"{centimetres.width():.1f} × {centimetres.height():.1f} cm"
    remark += f", {dots.width()} × {dots.height()} pixels" if suffix in (".png", ".gif") else ""
    remark += f". Captions are in {slide.type_size:.1f} pt"
    remark += ", since larger type would not fit." if slide.has_shrunk else "."
    slide.sheet = slide.sheet._replace(density=_PREVIEW_SIDE / max(size.width(), size.height()))
    return png_of(_image(slide)), remark


def size_of(slide: Slide) -> QSizeF:
    return QSizeF(slide.sheet.width, slide.sheet.height or slide.height() * slide.zoom)


def recorded(slide: Slide) -> QPicture:
    """Drawn straight into SVG, each widget's clipping would lose its offset."""
    record = QPicture()
    with QPainter(record) as painter:
        slide.render(painter, QPoint())
    return record


def play(record: QPicture, painter: QPainter, zoom: float) -> None:
    device = painter.device()
    painter.save()
    painter.scale(
        zoom * record.logicalDpiX() / device.logicalDpiX(), zoom * record.logicalDpiY() / device.logicalDpiY()
    )
    record.play(painter)
    painter.restore()


def blank_image(size: QSizeF) -> QImage:
    image = QImage(size.toSize(), QImage.Format.Format_RGB32)
    image.fill(colour("paper"))
    return image


def _image(slide: Slide) -> QImage:
    density = slide.sheet.density
    if slide.zoom == 1 and density == _SCREEN_DENSITY:
        image = slide.grab().toImage()
    else:
        image = blank_image(size_of(slide) * density)
        with QPainter(image) as painter:
            play(recorded(slide), painter, slide.zoom * density)
    # A word processor then gives the picture the size that was asked for.
    image.setDotsPerMeterX(round(density * DOTS_AN_INCH / _METRES_AN_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def _readable_anywhere(svg: str) -> str:
    """A viewer without the font would draw the text in a serif, or not at all."""
    return _NOT_IN_XML.sub(" ", svg).replace('font-family="Inter"', 'font-family="Inter, sans-serif"')


def _svg(size: QSizeF, buffer: QBuffer, title: str) -> QPaintDevice:
    # Version 1.1 is the one that clips.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(DOTS_AN_INCH)
    svg.setSize(size.toSize())
    svg.setViewBox(QRectF(QPointF(), size))
    svg.setTitle(title or "mllab")
    return svg


def pdf_writer(size: QSizeF, buffer: QBuffer, title: str) -> QPdfWriter:
    pdf = QPdfWriter(buffer)
    pdf.setResolution(DOTS_AN_INCH)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size / DOTS_AN_INCH, QPageSize.Unit.Inch, matchPolicy=exactly))
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("mllab")
    pdf.setTitle(title)
    return pdf


def frame_steps(first: int, last: int) -> list[int]:
    """Choose all steps of a short run. Of a long one, choose every early step, where most changes, then ever fewer."""
    count = min(last - first + 1, _MOST_FRAMES)
    spaced = np.maximum((np.linspace(0, 1, count) ** 2 * (last - first)).round(), np.arange(count))
    return [first + int(step) for step in spaced]


def in_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """Give the frames one palette, so that what stands still neither flickers nor is stored again."""
    some = np.vstack([frames[place] for place in evenly_chosen(len(frames), 5)])
    palette = Image.fromarray(some).quantize(255, Image.Quantize.MEDIANCUT)
    # Pillow matches colours to six bits, so it sees white as 252. No other colour may be as near to that.
    colours = np.array(palette.getpalette()).reshape(-1, 3)
    colours[((colours - 252) ** 2).sum(axis=1) <= 3 * (255 - 252) ** 2] = 255
    palette.putpalette(colours.ravel().tolist())
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def _animation(slide: Slide, progress: Progress) -> bytes:
    slide.compose(None, exact=False)
    if not slide.has_timeline:
        raise InputError("This view has no timeline to animate. Choose a method that has steps, or another format.")
    steps = frame_steps(slide.picture.first_step, slide.picture.last_step)
    size = (size_of(slide) * max(slide.sheet.density / 2, 1)).toSize().toTuple()
    frames = []
    for done, step in enumerate(steps):
        progress(done / len(steps))
        slide.draw(step, exact=step == steps[-1])
        image = _image(slide).convertToFormat(QImage.Format.Format_RGBX8888)
        frame = Image.frombytes("RGBX", image.size().toTuple(), bytes(image.constBits())).convert("RGB")
        frames.append(frame.resize(size, Image.Resampling.BOX))
    frames = in_one_palette(frames)
    durations = [min(_RUN_MILLISECONDS // len(steps), 700)] * (len(steps) - 1) + [_REST_MILLISECONDS]
    content = io.BytesIO()
    frames[0].save(content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return content.getvalue()

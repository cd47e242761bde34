"""Write a slide as PNG, SVG, PDF or an animated GIF."""

import io
import os
import re
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.jobs import Progress
from mllab.figures.marks import Dots
from mllab.figures.space import Camera
from mllab.files.workspace import Workspace
from mllab.scene.studies.study import StudyResult

from ..style.theme import apply_theme
from .slide import Slide

_DOTS_AN_INCH = 96
_MOST_FRAMES = 60
_RUN_MILLISECONDS = 6000
_REST_MILLISECONDS = 2000
# XML has no way to write these characters, and Qt passes them on from the user's text.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def picture_of(
    workspace: Workspace,
    subject: str,
    suffix: str,
    result: StudyResult | None,
    cameras: Mapping[str, Camera],
    new_rows: Sequence[Dots],
    progress: Progress,
) -> bytes:
    if QApplication.instance() is None:
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="2")
        apply_theme(QApplication(["mllab"]))
    slide = Slide(workspace, subject, result)
    slide.cameras = cameras
    try:
        if suffix == ".gif":
            return _animation(slide, progress)
        # The answers are those of one step, so an animation has none.
        slide.show_new_rows(new_rows)
        slide.draw(workspace.experiment.step)
        return _still(slide, suffix)
    finally:
        slide.close()
        slide.deleteLater()


def _still(slide: Slide, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        slide.outline_code()
    if suffix == ".png":
        slide.grab().save(buffer, "PNG")
    else:
        # Drawn straight into SVG, each widget's clipping would lose its offset.
        record = QPicture()
        device = (_svg if suffix == ".svg" else _pdf)(slide, buffer)
        with QPainter(record) as painter:
            slide.render(painter, QPoint())
        with QPainter(device) as painter:
            painter.scale(record.logicalDpiX() / _DOTS_AN_INCH, record.logicalDpiY() / _DOTS_AN_INCH)
            record.play(painter)
    content = bytes(buffer.data().data())
    return _readable_anywhere(content.decode()).encode() if suffix == ".svg" else content


def _readable_anywhere(svg: str) -> str:
    """A viewer without the font would draw the text in a serif, or not at all."""
    return _NOT_IN_XML.sub(" ", svg).replace('font-family="Inter"', 'font-family="Inter, sans-serif"')


def _svg(slide: Slide, buffer: QBuffer) -> QPaintDevice:
    # Version 1.1 is the one that clips.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(_DOTS_AN_INCH)
    svg.setSize(slide.size())
    svg.setViewBox(slide.rect())
    svg.setTitle("mllab")
    return svg


def _pdf(slide: Slide, buffer: QBuffer) -> QPaintDevice:
    pdf = QPdfWriter(buffer)
    pdf.setResolution(_DOTS_AN_INCH)
    pdf.setPageSize(
        QPageSize(
            QSizeF(slide.size()) / _DOTS_AN_INCH, QPageSize.Unit.Inch, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch
        )
    )
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("mllab")
    return pdf


def frame_steps(first: int, last: int) -> list[int]:
    """Choose all steps of a short run. Of a long one, choose every early step, where most changes, then ever fewer."""
    count = min(last - first + 1, _MOST_FRAMES)
    spaced = np.maximum((np.linspace(0, 1, count) ** 2 * (last - first)).round(), np.arange(count))
    return [first + int(step) for step in spaced]


def _in_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """Give the frames one palette, so that what stands still neither flickers nor is stored again."""
    some = np.vstack([frames[place] for place in evenly_chosen(len(frames), 5)])
    palette = Image.fromarray(some).quantize(255, Image.Quantize.MEDIANCUT)
    # Pillow matches colours to six bits, and would take the nearly white for the paper.
    colours = np.array(palette.getpalette()).reshape(-1, 3)
    colours[(colours >= 250).all(axis=1)] = 255
    palette.putpalette(colours.ravel().tolist())
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def _animation(slide: Slide, progress: Progress) -> bytes:
    slide.draw(None, exact=False)
    if not slide.has_timeline:
        raise InputError("This view has no timeline to animate. Choose a method that has steps, or another format.")
    steps = frame_steps(slide.picture.first_step, slide.picture.last_step)
    frames = []
    for done, step in enumerate(steps):
        progress(done / len(steps))
        slide.draw(step, exact=step == steps[-1])
        image = slide.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        frame = Image.frombytes("RGBX", image.size().toTuple(), bytes(image.constBits())).convert("RGB")
        frames.append(frame.resize(slide.size().toTuple(), Image.Resampling.BOX))
    frames = _in_one_palette(frames)
    durations = [min(_RUN_MILLISECONDS // len(steps), 700)] * (len(steps) - 1) + [_REST_MILLISECONDS]
    content = io.BytesIO()
    frames[0].save(content, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return content.getvalue()

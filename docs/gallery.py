"""Draws gallery.png, every method's canvas at its defaults: `.venv/bin/python docs/gallery.py`. It needs no display."""

import io
from dataclasses import replace
from pathlib import Path

from mllab.ui.document.examples import example
from mllab.ui.export.job import Export
from mllab.ui.export.subjects import CANVAS
from PIL import Image, ImageDraw, ImageFont

import mllab
from mllab.base.locations import RESOURCES
from mllab.files.workspace import Workspace

WIDTH, HEIGHT, TITLE, COLUMNS = 400, 225, 24, 4


def tile(kind):
    experiment = example(kind.tasks[0]).with_method(kind())
    experiment = replace(experiment, share_labelled=kind.showcase_labelled)
    if kind.tasks[0] == "reduce":
        experiment = experiment.generated(replace(experiment.recipe, generator="bow"))
    content = Export(Workspace(experiment), CANVAS, ".png").run(lambda share: None)
    return Image.open(io.BytesIO(content)).resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


kinds, font = mllab.methods(), ImageFont.truetype(RESOURCES / "fonts" / "Inter-SemiBold.otf", 14)
sheet = Image.new("RGB", (COLUMNS * WIDTH, -(-len(kinds) // COLUMNS) * (HEIGHT + TITLE)), "white")
for place, kind in enumerate(kinds):
    left, top = place % COLUMNS * WIDTH, place // COLUMNS * (HEIGHT + TITLE)
    sheet.paste(tile(kind), (left, top + TITLE))
    ImageDraw.Draw(sheet).text((left + 12, top + 8), f"{kind.id}: {kind.name}", "#1f2937", font)
# A palette makes the file a tenth of the size.
sheet.quantize(128, Image.Quantize.FASTOCTREE).save(Path(__file__).with_suffix(".png"), optimize=True)

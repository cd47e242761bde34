"""Makes the README's animation with the lab's own export: `.venv/bin/python docs/animation.py`. It needs no display."""

import io
from pathlib import Path

from mllab.ui.export.job import Export
from mllab.ui.export.subjects import WHOLE_LAB
from PIL import Image, ImageSequence

from mllab.lessons.changes import changed

SETUP = {"generator": "moons", "noise": 0.35, "data_seed": 1, "method": "mlp", "hidden": [6, 4], "epochs": 30}
workspace = changed(None, SETUP | {"panels": ["Loss", "Margins", "Network"]})
exported = Image.open(io.BytesIO(Export(workspace, WHOLE_LAB, ".gif").run(lambda share: None)))

# Every third frame, at the README's width and in few colours, makes the file small enough to keep in the history.
frames = [frame.convert("RGB").resize((896, 504), Image.Resampling.BOX) for frame in ImageSequence.Iterator(exported)]
palette = frames[-1].quantize(64)
kept = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in [*frames[:-1:3], frames[-1]]]
durations = [250] * (len(kept) - 1) + [2000]
kept[0].save(Path(__file__).with_suffix(".gif"), save_all=True, append_images=kept[1:], duration=durations, loop=0)

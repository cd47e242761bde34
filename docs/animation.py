"""Makes the README's animation with the lab's own export: `.venv/bin/python docs/animation.py`. It needs no display."""

from pathlib import Path

from mllab.ui.export.job import Export
from mllab.ui.export.subjects import WHOLE_LAB

from mllab.lessons.changes import changed

SETUP = {"generator": "moons", "noise": 0.35, "data_seed": 1, "method": "mlp", "hidden": [6, 4], "epochs": 30}
workspace = changed(None, SETUP | {"panels": ["Loss", "Margins", "Network"]})
Export(workspace, WHOLE_LAB, ".gif", Path(__file__).with_suffix(".gif")).run(lambda share: None)

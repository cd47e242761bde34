"""Makes the guide's screenshot from the real window: `.venv/bin/python docs/screenshot.py`, on a display."""

from pathlib import Path

from mllab.ui.shell.app import open_window
from PySide6.QtTest import QTest

app, window = open_window()
window.document.set_step(130)
window.document.look(picked=int(window.document.experiment.training[200:].argmax()) + 200)
QTest.qWait(100)
while not window.lab.settled:
    QTest.qWait(50)
QTest.qWait(100)
window.grab().save(str(Path(__file__).with_suffix(".png")))
window.close()

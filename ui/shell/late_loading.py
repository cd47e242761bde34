"""What the first picture does not need is loaded just after it, in pieces too short to hold up a click."""

import gc
import importlib
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

from mllab.base.uncollected import uncollected
from mllab.schools.registry import method_modules

from ..lab.lab import Lab

_FOR_A_FIRST_CLICK = (
    "mllab.scene.studies.study",
    "..panels.study_strip",
    "..panels.data_strip",
    "..files.import_dialog",
    "..lessons.lesson_strip",
)
_LONGEST_WAIT_MILLISECONDS = 1000


class LateLoading(QObject):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._lab = lab
        self._pieces = self._load()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._load_a_piece)

    def start(self) -> None:
        """The panels come last. Some modes and lessons have none, so the wait is limited."""
        self._timer.start(_LONGEST_WAIT_MILLISECONDS)
        self._lab.loop.panels_arrived.connect(self._hasten)

    def _hasten(self) -> None:
        self._timer.setInterval(0)

    def _load_a_piece(self) -> None:
        self._hasten()
        with uncollected():
            is_done = next(self._pieces, True)
        if is_done:
            self._timer.stop()
            self.deleteLater()

    def _load(self) -> Iterator[None]:
        for name in method_modules():
            importlib.import_module(name)
            yield
        self._lab.method_column.offer_all()
        for name in _FOR_A_FIRST_CLICK:
            yield
            importlib.import_module(name, __package__)
        gc.freeze()

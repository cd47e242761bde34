"""This module tells when pictures reach the screen."""

from time import perf_counter

from PySide6.QtCore import QEvent, QObject


class Paints(QObject):
    """`log` has the number of the newest picture in each repaint that showed a new one, and when that ended.

    `repaints` counts them all.
    """

    def __init__(self, window):
        super().__init__()
        self.log = []
        self.repaints = 0
        self._given = None
        window.lab.pictured.connect(self._note)
        window.installEventFilter(self)

    def _note(self, number):
        self._given = number

    def eventFilter(self, window, event):
        self.repaints += event.type() == QEvent.Type.UpdateRequest
        if event.type() != QEvent.Type.UpdateRequest or self._given is None:
            return False
        number = self._given
        self._given = None
        window.event(event)
        self.log.append((number, perf_counter()))
        return True

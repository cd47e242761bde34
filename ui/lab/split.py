"""The divider at the canvas's edge keeps a place for each kind of thing that lies beyond it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from ..document.memory import remembered_share

_USUAL_SHARES = {"panels": 0.7, "enlarged": 0.54, "strip": 0.61, "data": 0.5, "beside": 0.5}


class Split(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.shares = {kind: remembered_share(kind, usual) for kind, usual in _USUAL_SHARES.items()}
        """The canvas has these shares of the stage, by what lies under it or beside it."""
        self._kind = "panels"
        self.splitterMoved.connect(self._keep)

    def make_room_for(self, kind: str) -> None:
        self._kind = kind
        share = self.shares[kind]
        self.setSizes([round(10_000 * part) for part in (share, 1 - share)])

    def _keep(self) -> None:
        upper, lower = self.sizes()
        self.shares[self._kind] = upper / (upper + lower)

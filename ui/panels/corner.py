"""The corner of a view puts it beside the canvas, over the whole stage, or back in the row."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.files.workspace import BESIDE, FILL, ROW

from ..widgets.basic import button, row


class Corner(QWidget):
    chosen = Signal(str)
    """The user wants the view in this layout."""

    def __init__(self) -> None:
        super().__init__()
        self.enlarge = button(
            "",
            "Stand this view beside the canvas, or put it back in the row.",
            lambda: self.chosen.emit(BESIDE if self.enlarge.isChecked() else ROW),
            picture="beside",
            style="quiet",
            checkable=True,
        )
        self.fill = button(
            "",
            "Fill the stage with this view, or bring the canvas back.",
            lambda: self.chosen.emit(FILL if self.fill.isChecked() else BESIDE),
            picture="fit",
            style="quiet",
            checkable=True,
        )
        row(self.fill, self.enlarge, spacing=2, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.fill.hide()

    def show_state(self, enlarged: bool, fills: bool, may_fill: bool = True) -> None:
        """In the row there is room for one button only."""
        self.enlarge.setChecked(enlarged)
        self.fill.setChecked(fills)
        self.fill.setVisible(enlarged and may_fill)

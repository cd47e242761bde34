"""Switches for what the canvas shows."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from ..document import Document
from .widgets import column, heading, tip

# The view's field, the switch's name and its help.
_SWITCHES = {
    "test_points": ("Test points", "The held-out points, drawn hollow."),
    "errors": ("Errors", "A cross on each wrong answer; in regression, a stick for each residual."),
    "band": ("Margin band", "Where the margin is 1, or the tube around a curve, for models that have one."),
    "working": ("Working", "The method's own marks: cuts, boxes, weights, neighbours."),
    "truth": (
        "The truth",
        "The best possible boundary or curve, and the true error. Known for unedited, generated points.",
    ),
}


class ShowSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, grid = document, QGridLayout()
        grid.setSpacing(0)
        self.switches = {}
        for index, (field, (name, help)) in enumerate(_SWITCHES.items()):
            self.switches[field] = switch = QCheckBox(name)
            switch.setToolTip(tip(help))
            switch.setChecked(getattr(document.view, field))
            switch.toggled.connect(lambda checked, field=field: document.look(**{field: checked}))
            grid.addWidget(switch, *divmod(index, 2))
        column(heading("Show"), grid, spacing=2, on=self)
        document.edited.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        self.switches["band"].setText("Margin band" if self._document.experiment.points.classes else "Band")

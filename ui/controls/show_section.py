"""These switches set what the canvas shows."""

from PySide6.QtWidgets import QGridLayout, QWidget

from mllab.base.tasks import REDUCE

from ..document.document import Document
from ..style.look import styled
from ..widgets.basic import column, heading, switch

# The view's field, the switch's name and its help.
_SWITCHES = {
    "test_points": ("Test points", "The held-out points, drawn hollow."),
    "errors": ("Errors", "A cross on each wrong answer; or a stick for each residual, or to each reconstruction."),
    "band": ("Margin band", "Where the margin is 1, or the tube around a curve, for models that have one."),
    "working": ("Working", "The method's own marks: cuts, boxes, weights, neighbours."),
    "truth": (
        "The truth",
        "The true boundary, curve or density, and how far the model is from it. Known for unedited, generated points.",
    ),
    "model": ("The model", "Hide it, ask what it will be, and reveal it (H)."),
}


class ShowSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        grid = QGridLayout()
        styled(grid.setSpacing, 0)
        self.switches = {}
        for index, (field, (name, help)) in enumerate(_SWITCHES.items()):
            self.switches[field] = box = switch(name, help)
            box.setChecked(getattr(document.view, field))
            box.toggled.connect(lambda checked, field=field: document.look(**{field: checked}))
            grid.addWidget(box, *divmod(index, 2))
        column(heading("Show"), grid, spacing=2, on=self)
        document.reconfigured.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        now = self._document.experiment
        self.switches["model"].setChecked(self._document.view.model)
        self.switches["band"].setText("Margin band" if now.points.classes else "Band")
        self.switches["band"].setEnabled(now.points.supervised)
        self.switches["errors"].setEnabled(now.points.supervised or now.method.task == REDUCE)

"""This row sets how many layers a network has, and counts the neurons in each."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mllab.base.parameters import Sizes
from mllab.base.words import counted

from ..style.look import styled
from ..widgets.basic import button, column, describe, label, row, tip
from ..widgets.count_box import CountBox
from ..widgets.number_row import Changed


class SizesRow(QWidget):
    def __init__(self, parameter: Sizes, changed: Changed) -> None:
        super().__init__()
        self._changed = changed
        self._sizes: tuple[int, ...] = ()
        self.boxes = [CountBox(1, parameter.largest) for _ in range(parameter.most_items)]
        for number, box in enumerate(self.boxes, 1):
            box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            describe(box, f"Neurons in layer {number}", parameter.help)
            styled(box.setMinimumWidth, 36)
            box.valueChanged.connect(self._counted)
        self.fewer = button(
            "", "Remove the last layer.", lambda: changed(self._sizes[:-1], None), picture="minus", style="quiet"
        )
        self.more = button(
            "", "Add a layer.", lambda: changed(self._sizes + self._sizes[-1:], None), picture="plus", style="quiet"
        )
        self.count = label("", "muted")
        top = row(label(parameter.label), None, self.fewer, self.count, self.more, spacing=0)
        column(top, row(*self.boxes), spacing=2, on=self)
        self.setToolTip(tip(parameter.help))

    def show_value(self, sizes: tuple[int, ...]) -> None:
        self._sizes = sizes
        self.count.setText(counted(len(sizes), "layer"))
        for place, box in enumerate(self.boxes):
            box.setVisible(place < len(sizes))
            box.blockSignals(True)
            box.setValue(sizes[min(place, len(sizes) - 1)])
            box.blockSignals(False)
        self.fewer.setEnabled(len(sizes) > 1)
        self.more.setEnabled(len(sizes) < len(self.boxes))

    def _counted(self) -> None:
        self._changed(tuple(box.value() for box in self.boxes[: len(self._sizes)]), None)

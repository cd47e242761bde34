"""This row has a picker for each of a few methods, such as the members of an ensemble."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mllab.base.parameters import MethodList

from ..widgets.basic import Picker, button, column, label, row, tip
from ..widgets.number_row import Changed


class MethodsRow(QWidget):
    def __init__(self, parameter: MethodList, changed: Changed) -> None:
        super().__init__()
        self._parameter = parameter
        self._changed = changed
        self._ids: tuple[str, ...] = ()
        self._task = ""
        places = range(parameter.most_items)
        self.pickers = [
            Picker(f"{parameter.label}, {place + 1}", partial(self._put, place), parameter.help) for place in places
        ]
        self.removers = [
            button("", "Remove this one.", partial(self._put, place), picture="minus", style="quiet")
            for place in places
        ]
        self.more = button("", "Add one more.", self._add, picture="plus", style="quiet")
        self._lines = [QWidget() for _ in places]
        for line, picker, remover in zip(self._lines, self.pickers, self.removers, strict=True):
            row(picker, remover, on=line).setStretch(0, 1)
        column(row(label(parameter.label), None, self.more), *self._lines, spacing=2, on=self)
        self.setToolTip(tip(parameter.help))

    def show_value(self, ids: tuple[str, ...], task: str) -> None:
        self._ids = ids
        self._task = task
        names = {id: option.label for id, option in self._parameter.allowed(task).items()}
        for picker, remover, id in zip(self.pickers, self.removers, ids, strict=False):
            picker.offer(names, id)
            remover.setEnabled(len(ids) > 1)
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(ids))
        self.more.setEnabled(len(ids) < len(self._lines))

    def _put(self, place: int, *ids: str) -> None:
        """Put a method in place of the one that is there."""
        self._changed((*self._ids[:place], *ids, *self._ids[place + 1 :]), None)

    def _add(self) -> None:
        candidates = [*self._parameter.options_for(self._task), *self._parameter.allowed(self._task)]
        self._put(len(self._ids), min(candidates, key=self._ids.count))

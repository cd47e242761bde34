"""This section sets how the points are split, and what is done to their features."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from mllab.base.parameters import Number, real
from mllab.data.extras import Extras
from mllab.data.preparation import Preparation
from mllab.data.split import is_given
from mllab.evaluation.experiment import MOST_HELD_OUT

from ..document.document import Document
from ..widgets.basic import column
from ..widgets.number_row import NumberRow
from .form import Form

_HELD_OUT: Number = real(
    "Held out for test",
    0.3,
    (0, MOST_HELD_OUT),
    "The share of each class that is not trained on. Its points are hollow.",
).metadata["parameter"]
_LABELLED: Number = real(
    "Share labelled",
    1,
    (0.01, 1),
    "The share of the training points that keep their labels, one of each class at least. "
    "The others are grey, and only a semi-supervised method learns from them.",
    log=True,
    limits=(1e-9, 1),
).metadata["parameter"]
SHARE_PARAMETERS = {"held_out": _HELD_OUT, "share_labelled": _LABELLED}


@dataclass(frozen=True, kw_only=True)
class _Steps(Extras, Preparation):
    """Both are in one form, so that they fold away together."""


class PrepareSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: object = None
        self.held_out = NumberRow(_HELD_OUT, partial(self._change_share, "held_out", "Held-out share"))
        self.share_labelled = NumberRow(_LABELLED, partial(self._change_share, "share_labelled", _LABELLED.label))
        self.form = Form(_Steps(), self._change_step)
        column(self.held_out, self.share_labelled, self.form, spacing=2, on=self)
        document.edited.connect(self._show_state)
        self._show_state()

    def _change_share(self, field: str, text: str, share: Any, gesture: object) -> None:
        self._document.edit(replace(self._document.experiment, **{field: share}), text, gesture)

    def _change_step(self, name: str, value: Any, gesture: object) -> None:
        now = self._document.experiment
        change = {name: value}
        if name in Extras.parameters():
            changed = replace(now, extras=replace(now.extras, **change))
        else:
            changed = now.with_preparation(replace(now.preparation, **change))
        self._document.edit(changed, _Steps.parameters()[name].label, gesture)

    def _show_state(self) -> None:
        now = self._document.experiment
        self.held_out.setVisible(not is_given(now.points.tickets))
        if (shown := (now.held_out, now.share_labelled, now.method.task, now.preparation, now.extras)) != self._shown:
            self._shown = shown
            self.held_out.show_value(now.held_out, default=_HELD_OUT.default)
            self.share_labelled.show_value(now.share_labelled, default=_LABELLED.default)
            self.share_labelled.setVisible(now.points.supervised)
            self.form.show_settings(_Steps(task=now.method.task, **now.preparation.settings(), **now.extras.settings()))

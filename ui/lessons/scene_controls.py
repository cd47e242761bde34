"""A scene shows the two or three controls that matter in it, wherever their settings live."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import make_dataclass, replace
from typing import Any

from PySide6.QtWidgets import QWidget

from mllab.base.errors import InputError
from mllab.base.parameters import Choice, Option, Parameter, Settings, always, declare
from mllab.evaluation.experiment import Experiment
from mllab.lessons.changes import SHARES, owner_of, value_of
from mllab.schools.registry import methods_for

from ..controls.form import Form
from ..controls.method_column import MethodColumn
from ..controls.prepare_section import SHARE_PARAMETERS
from ..document.document import Document
from ..style.look import styled
from ..widgets.basic import column, discard


def parameters_for(controls: Sequence[str], experiment: Experiment) -> dict[str, Parameter]:
    """Return the parameters that apply now. `name=a,b` offers only some options, and `method=a,b` some methods."""
    found: dict[str, Parameter] = {}
    for name, _, listed in (control.partition("=") for control in controls):
        with suppress(InputError):
            parameter = _parameter(name, experiment)
            if isinstance(parameter, Choice) and listed:
                keys = dict.fromkeys([*listed.split(","), value_of(experiment, name)])
                parameter = replace(
                    parameter, options={key: parameter.options[key] for key in keys if key in parameter.options}
                )
            found[name] = replace(parameter, rare=False, when=always, part=0)
    return found


def _parameter(name: str, experiment: Experiment) -> Parameter:
    if name in SHARES:
        return SHARE_PARAMETERS[name]
    if name == "method":
        options = {
            kind.id: Option(kind.name) for kind in (*methods_for(experiment.method.task), type(experiment.method))
        }
        return Choice(label="Method", help="The method that is trained.", default=experiment.method.id, options=options)
    part, own = owner_of(experiment, name)
    settings: Settings = getattr(experiment, part)
    if not settings.parameters()[own].when(settings):
        raise InputError(f"{name} has no effect.")
    return settings.parameters()[own]


class SceneControls(QWidget):
    def __init__(
        self,
        document: Document,
        method_column: MethodColumn,
        controls: Sequence[str],
        change: Callable[[str, object, object], object],
    ) -> None:
        super().__init__()
        self._document = document
        self._controls = controls
        self._change = change
        self._method_column = method_column
        self._layout = column(on=self)
        self._shape: object = None
        self.form: Form | None = None
        document.edited.connect(self.show_state)
        method_column.automatic_changed.connect(self.show_state)
        self.show_state()

    def show_state(self) -> None:
        now = self._document.experiment
        parameters = parameters_for(self._controls, now)
        values = {name: value_of(now, name) for name in parameters}
        # A name may come to mean another parameter, as when the data or the method changes.
        shape = now.method.task, parameters
        if shape != self._shape:
            self._shape = shape
            declared = [(name, Any, declare(parameter)) for name, parameter in parameters.items()]
            self._kind = make_dataclass("Scene", declared, bases=(Settings,), frozen=True, kw_only=True)
            discard(self.form)
            self.form = Form(self._kind(task=now.method.task, **values), self._change)
            # The strip is low, so the rows close up.
            if rows := self.form.layout():
                styled(rows.setSpacing, 0)
            self._layout.addWidget(self.form)
        if self.form:
            self.form.show_settings(self._kind(task=now.method.task, **values), self._method_column.automatic)

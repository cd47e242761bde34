"""A form generates its controls from declared parameters."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QWidget

from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Choice, MethodList, Number, Parameter, Settings, Sizes

from ..widgets.basic import Field, Picker, button, column, switch, tip
from ..widgets.number_row import NumberRow
from .methods_row import MethodsRow
from .sizes_row import SizesRow


class Form(QWidget):
    """It serves any settings of one class. Parameters that have no effect are hidden.

    Most rows are never seen, so each is built when it is first shown.
    """

    def __init__(self, settings: Settings, changed: Callable[[str, object, object], object]) -> None:
        super().__init__()
        self._settings = settings
        self._changed = changed
        self._current: Mapping[str, float] | None = None
        self._unfolded = False
        self._controls: dict[str, QWidget] = {}
        self._rows: dict[str, QWidget] = {}
        self.resets: dict[str, QAction] = {}
        self.more = button("", "Options that are seldom needed.", self._toggle_fold, style="quiet")
        self._column = column(self.more, spacing=3, on=self)

    @property
    def controls(self) -> dict[str, QWidget]:
        """Give a control for each parameter, hidden or not."""
        self._add_rows(self._settings.parameters())
        self._refresh(renewed=False)
        return self._controls

    def _add_rows(self, names: Iterable[str]) -> None:
        """Each goes to its declared place, where the rare ones follow the button that unfolds them."""
        parameters = self._settings.parameters()
        order = sorted(parameters, key=lambda name: parameters[name].rare)
        for name in (name for name in names if name not in self._rows):
            parameter = parameters[name]
            control = self._controls[name] = self._control(name, parameter)
            self._rows[name] = Field(parameter.label, control) if isinstance(control, Picker) else control
            self.resets[name] = self._reset_action(name)
            above = sum(other in self._rows for other in order[: order.index(name)])
            self._column.insertWidget(above + parameter.rare, self._rows[name])

    def _reset_action(self, name: str) -> QAction:
        parameter = self._settings.parameters()[name]
        place = self._rows[name]
        action = QAction("Reset to default", place)
        action.triggered.connect(lambda: self._changed(name, parameter.default_for(self._settings.task), None))
        for each in {place, self._controls[name]}:
            each.addAction(action)
            each.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        return action

    def _conflict(self, name: str, value: Any) -> str:
        try:
            replace(self._settings, **{name: value})
        except InputError as error:
            return str(error)
        return ""

    def _control(self, name: str, parameter: Parameter) -> QWidget:
        if isinstance(parameter, Number):
            return NumberRow(parameter, partial(self._changed, name))
        if isinstance(parameter, Sizes):
            return SizesRow(parameter, partial(self._changed, name))
        if isinstance(parameter, MethodList):
            return MethodsRow(parameter, partial(self._changed, name))
        if isinstance(parameter, Choice):
            return Picker(parameter.label, lambda key: self._changed(name, key, None), parameter.help)
        box = switch(parameter.label, parameter.help)
        box.clicked.connect(lambda checked: self._changed(name, checked, None))
        return box

    def show_settings(self, settings: Settings, current: Mapping[str, float] | None = None) -> None:
        """`current` has the values that differ from those set: what `AUTO` came to, or a change in mid-run."""
        if (settings, current or {}) != (self._settings, self._current):
            renewed = self._current is None or settings != self._settings
            self._settings = settings
            self._current = current or {}
            self._refresh(renewed)

    def _refresh(self, renewed: bool) -> None:
        settings = self._settings
        current = self._current or {}
        relevant = {name: each for name, each in settings.parameters().items() if each.when(settings)}
        shown = [name for name in relevant if not self._is_folded(name)]
        self._add_rows(shown)
        for name, control in self._controls.items():
            parameter = settings.parameters()[name]
            value = getattr(settings, name)
            default = parameter.default_for(settings.task)
            resettable = value != default and not self._conflict(name, default)
            self.resets[name].setEnabled(resettable)
            self._rows[name].setVisible(name in shown)
            if isinstance(control, NumberRow):
                control.show_value(
                    value if isinstance(value, str) else current.get(name, value),
                    current.get(name),
                    default if resettable else None,
                )
                control.slider.set_blank(value == AUTO and name not in current)
            elif isinstance(control, SizesRow):
                control.show_value(value)
            elif isinstance(control, MethodsRow):
                control.show_value(value, settings.task)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            elif isinstance(control, Picker) and isinstance(parameter, Choice) and (renewed or not control.count()):
                control.offer({key: each.label for key, each in parameter.allowed(settings.task).items()}, value)
                self._disable_conflicts(name, control)
        self.more.setVisible(any(each.rare for each in relevant.values()))
        self.more.setText("Fewer options" if self._unfolded else "More options…")

    def _is_folded(self, name: str) -> bool:
        """A value that was changed is never hidden."""
        parameter = self._settings.parameters()[name]
        is_default = getattr(self._settings, name) == parameter.default_for(self._settings.task)
        return bool(parameter.rare and not self._unfolded and is_default)

    def _disable_conflicts(self, name: str, picker: Picker) -> None:
        model = picker.model()
        assert isinstance(model, QStandardItemModel)
        for index in range(picker.count()):
            reason = self._conflict(name, picker.itemData(index))
            model.item(index).setEnabled(not reason)
            model.item(index).setToolTip(tip(reason))

    def _toggle_fold(self) -> None:
        self._unfolded = not self._unfolded
        self._refresh(renewed=False)

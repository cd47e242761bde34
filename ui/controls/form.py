"""A form generates its controls from declared parameters."""

from collections.abc import Callable, Mapping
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
    """It serves any settings of one class. Parameters that have no effect are hidden."""

    def __init__(self, settings: Settings, changed: Callable[[str, object, object], object]) -> None:
        super().__init__()
        self._settings = settings
        self._changed = changed
        self._current: Mapping[str, float] | None = None
        self._unfolded = False
        self.controls = {name: self._control(name, each) for name, each in settings.parameters().items()}
        self._rows = {
            name: Field(settings.parameters()[name].label, control) if isinstance(control, Picker) else control
            for name, control in self.controls.items()
        }
        self.resets = {name: self._reset_action(name) for name in self.controls}
        self.more = button("", "Options that are seldom needed.", self._toggle_fold, style="quiet")
        common, rare = (
            [row for name, row in self._rows.items() if settings.parameters()[name].rare == flag]
            for flag in (False, True)
        )
        column(*common, self.more, *rare, spacing=3, on=self)

    def _reset_action(self, name: str) -> QAction:
        parameter = self._settings.parameters()[name]
        place = self._rows[name]
        action = QAction("Reset to default", place)
        action.triggered.connect(lambda: self._changed(name, parameter.default_for(self._settings.task), None))
        for each in {place, self.controls[name]}:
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
        for name, control in self.controls.items():
            parameter = settings.parameters()[name]
            value = getattr(settings, name)
            default = parameter.default_for(settings.task)
            resettable = value != default and not self._conflict(name, default)
            self.resets[name].setEnabled(resettable)
            # A value that was changed is never hidden.
            folded = parameter.rare and not self._unfolded and value == default
            self._rows[name].setVisible(name in relevant and not folded)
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
            elif isinstance(control, Picker) and isinstance(parameter, Choice) and renewed:
                control.offer({key: each.label for key, each in parameter.allowed(settings.task).items()}, value)
                self._disable_conflicts(name, control)
        self.more.setVisible(any(each.rare for each in relevant.values()))
        self.more.setText("Fewer options" if self._unfolded else "More options…")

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

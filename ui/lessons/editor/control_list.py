"""The author chooses a scene's controls from those of the lab, and may leave a menu only some of its options."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mllab.evaluation.experiment import Experiment
from mllab.lessons.changes import SHARES
from mllab.lessons.phrasing import labels_of, options_of, settings_of

from ...widgets.basic import Picker, button, column, discard, label, row
from ..scene_controls import parameters_for

_ALL = "*"


class ControlList(QWidget):
    def __init__(self, edited: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self._edited = edited
        self._controls: tuple[str, ...] = ()
        self._shown: object = None
        self._rows: list[QWidget] = []
        self.options: dict[str, Picker] = {}
        self.adder = Picker(
            "Add a control", self._add, "The student gets these after the reveal. Two or three will do."
        )
        self.adder.setPlaceholderText("Add a control…")
        self._layout = column(self.adder, spacing=3, on=self)

    def show_controls(self, controls: tuple[str, ...], experiment: Experiment) -> None:
        """A control that the lab has no use for now stays listed, since a reveal or another control may call for it."""
        labels = labels_of(experiment)
        usable = parameters_for([*settings_of(experiment), *SHARES, "method"], experiment)
        names = [control.partition("=")[0] for control in controls]
        self.adder.offer({name: labels[name] for name in usable if name not in names}, "")
        self._controls = controls
        options = [options_of(name, experiment) for name in names]
        if (shown := (controls, labels, options)) == self._shown:
            return
        self._shown = shown
        focused = next((name for name, picker in self.options.items() if picker.hasFocus()), None)
        if self.isAncestorOf(self.window().focusWidget() or self):
            self.adder.setFocus()
        self.options = {}
        for old in self._rows:
            discard(old)
        self._rows = [self._row(place, labels.get(name, name), options[place]) for place, name in enumerate(names)]
        for new in self._rows:
            self._layout.insertWidget(self._layout.count() - 1, new)
        if focused in self.options:
            self.options[focused].setFocus()

    def _row(self, place: int, title: str, options: dict[str, str]) -> QWidget:
        name, _, listed = self._controls[place].partition("=")
        remove = button("", f"Remove the control {title}.", partial(self._put, place), picture="minus", style="quiet")
        made = QWidget()
        line = row(label(title), on=made)
        if options:
            chosen = listed.split(",") if listed else []
            picker = Picker(f"Options of {title}", partial(self._toggle, place), "Tick the options that are offered.")
            picker.setPlaceholderText(", ".join(options.get(key, key) for key in chosen) or "All options")
            ticked = {key: f"✓ {text}" if key in chosen else text for key, text in options.items()}
            picker.offer({_ALL: "All options"} | ticked, "")
            self.options[name] = picker
            line.addWidget(picker, 1)
        else:
            line.addStretch()
        line.addWidget(remove)
        return made

    def _add(self, name: str) -> None:
        self._edited((*self._controls, name))

    def _put(self, place: int, *control: str) -> None:
        self._edited((*self._controls[:place], *control, *self._controls[place + 1 :]))

    def _toggle(self, place: int, key: str) -> None:
        name, _, listed = self._controls[place].partition("=")
        chosen = listed.split(",") if listed else []
        chosen = [each for each in chosen if each != key] if key in chosen else [*chosen, key]
        self._put(place, f"{name}={','.join(chosen)}" if chosen and key != _ALL else name)

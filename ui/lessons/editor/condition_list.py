"""Goals and claims are typed, or put together from menus. Under each stands what the checker found."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from mllab.lessons.checking import Finding
from mllab.lessons.goal_menus import SIGNS, PresentValue, measures_for, settings_for
from mllab.lessons.phrasing import options_of

from ...lab.arranging import workspace_of
from ...lab.lab import Lab
from ...style.look import styled
from ...widgets.basic import Picker, button, column, row
from .checker import Checker
from .fields import Entries, Entry, Words, note, say

_HELP = "A measure or a control, a comparison and a value, such as: test error below 17% and k > 3."


class _Condition(Entry):
    def __init__(self, name: str, edited: Callable[[], object]) -> None:
        super().__init__(name, _HELP, "Type one, such as test error < 17%", edited)
        self.note = note()
        self.lines.addWidget(self.note)


class Builder(QWidget):
    def __init__(self, lab: Lab, checker: Checker, built: Callable[[str], object]) -> None:
        super().__init__()
        self._lab = lab
        self._checker = checker
        self._built = built
        self._present = ""
        self.subject = Picker("Measure", lambda key: self._choose_subject(), "What is compared.")
        self.sign = Picker("Comparison", lambda key: None, "How it is compared.")
        self.value = Words("Value", "What it is compared with, such as 17% or 0.17.", lambda text: None)
        self.option = Picker("Option", lambda key: None, "The option that it is compared with.")
        self.now = note()
        self.add = button("Add", "Add this condition to the list.", self._build)
        styled(self.sign.setFixedWidth, 104)
        comparison = row(self.sign, self.value, self.option, self.add)
        comparison.setStretch(2, 1)
        column(self.subject, comparison, self.now, spacing=3, on=self)
        checker.measured.connect(self._show_value)
        lab.document.changed.connect(self._follow_lab)

    def showEvent(self, event: QEvent) -> None:
        self._follow_lab()

    def _follow_lab(self) -> None:
        if not self.isVisible():
            return
        experiment = self._lab.document.experiment
        measures = measures_for(experiment)
        settings = settings_for(experiment)
        subjects = measures | settings
        first, *_ = measures
        chosen = self.subject.currentData() if self.subject.currentData() in subjects else first
        self.subject.offer(subjects, chosen, {first: "Measures", next(iter(settings)): "Controls"})
        options = options_of(chosen, experiment)
        signs = {sign: words for sign, words in SIGNS.items() if not options or sign in "=≠"}
        for picker, offered in ((self.sign, signs), (self.option, options)):
            picker.offer(offered, picker.currentData() if picker.currentData() in offered else next(iter(offered), ""))
        self.option.setVisible(bool(options))
        self.value.setVisible(not options)
        self._checker.measure(PresentValue(chosen, workspace_of(self._lab)))

    def _choose_subject(self) -> None:
        self._present = ""
        self.value.setPlaceholderText("")
        say(self.now, "Measuring…")
        self._follow_lab()

    def _show_value(self, subject: str, words: str) -> None:
        if subject in ("", self.subject.currentData()):
            self._present = words if subject else ""
            self.value.setPlaceholderText(self._present)
            self.value.viewport().update()
            shown = options_of(subject, self._lab.document.experiment).get(words, words)
            say(self.now, f"In the lab now: {shown}" if subject else words)

    def _build(self) -> None:
        value = self.option.currentData() or self.value.text.strip() or self._present
        self._built(f"{self.subject.currentData()} {self.sign.currentData()} {value}".strip())
        self.value.clear()


class ConditionList(QWidget):
    def __init__(self, name: str, lab: Lab, checker: Checker, edited: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self.lines = Entries(lambda report: _Condition(name, report), edited)
        self.builder = Builder(lab, checker, lambda condition: edited((*self.lines.values, condition)))
        self.menus = button("Build from menus", "Choose a measure, a comparison and a value.", self.open, style="chip")
        self.builder.hide()
        column(self.lines, row(self.menus, None), self.builder, spacing=3, on=self)

    def open(self) -> None:
        self.builder.show()
        self.menus.hide()

    def show_findings(self, findings: Sequence[Finding], are_final: bool) -> None:
        """While a check is under way the old notes stay, so that the lines do not jump under the hand."""
        found = {finding.condition: finding for finding in findings if finding.condition}
        for entry in self.lines.entries:
            if finding := found.get(entry.value):
                say(entry.note, finding.words, finding.is_fault)
            elif are_final or entry.is_blank:
                say(entry.note, "")
            entry.note.setEnabled(are_final)

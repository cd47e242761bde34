"""The right column chooses the school and the method, and shows its card and its controls."""

from collections.abc import Callable, Mapping
from functools import cache, partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from mllab.base.parameters import AUTO
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.external.method import EXTERNAL_SCHOOL, successor
from mllab.model.method import Method
from mllab.schools.names import Found, search
from mllab.schools.registry import SCHOOLS, methods

from ..document.document import Document
from ..style.look import styled
from ..widgets.basic import Paper, Picker, button, column, heading, label, row, scrolling, tip
from ..widgets.keys import native
from .form import Form
from .method_search import IDEA, IdeaDelegate, MethodSearch
from .statement_card import StatementCard


@cache
def _showcase_recipe(generator: str) -> Recipe:
    """The offer is looked over at every edit, so its recipe is built only once."""
    return Recipe(generator=generator)


class _MethodPicker(Picker):
    opening = Signal()

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()


class MethodColumn(Paper):
    task_wanted = Signal(str)
    showcase_wanted = Signal(str, float)
    automatic_changed = Signal()

    def __init__(self, document: Document, playing_at: Callable[[], int | None]) -> None:
        """`playing_at` gives the step on view while the timeline plays."""
        super().__init__()
        self._document = document
        self._playing_at = playing_at
        # The settings last used for each method and task, the most recent last.
        self._used: dict[tuple[str, str], Method] = {}
        self._automatic: Mapping[str, float] = {}
        self._method: Method | None = None
        self._offers_all = False
        self._forms: dict[type[Method], Form] = {}
        self.schools = {
            school: button(school.capitalize(), "", partial(self._choose_school, school), checkable=True)
            for school in (*SCHOOLS, EXTERNAL_SCHOOL)
        }
        grid = QGridLayout()
        styled(grid.setSpacing, 2)
        for index, school_button in enumerate(self.schools.values()):
            grid.addWidget(school_button, *divmod(index, 2))
            grid.setColumnStretch(index % 2, 1)
        self.picker = _MethodPicker("Method", self._choose_method)
        self.picker.opening.connect(self.offer_all)
        self.idea = label(wrap=True)
        self._form_place = column()
        self.picker.setItemDelegate(IdeaDelegate(self.picker))
        self.search = MethodSearch(
            lambda text: search(self._kinds().values(), text, document.experiment.method.task), self._go_to
        )
        styled(self.search.setFixedWidth, 170)
        self.showcase = button(
            "", "Replace the points by some that show this method's point.", self._try, style="quiet"
        )
        self.card = StatementCard(self.showcase)
        self.school_part = QWidget()
        column(row(heading("School"), None, self.search), grid, on=self.school_part)
        self.defaults = button(
            "",
            f"Reset all the method's settings to their defaults ({native('Ctrl+R')}).",
            self.reset,
            picture="default",
        )
        choice = row(self.picker, self.defaults)
        choice.setStretch(0, 1)
        self.scroller = scrolling(self.school_part, choice, self.idea, self.card, self._form_place, None)
        self.to_lesson = button("Back to the lesson", "The scene's text and controls.", lambda: None, style="primary")
        foot = row(self.to_lesson, margins=(12, 0, 12, 0))
        column(self.scroller, foot, on=self, margins=(0, 4, 0, 3))
        self.to_lesson.hide()
        document.reconfigured.connect(self._show_state)
        document.method_loaded.connect(lambda: self._switch_to(document.experiment.method))
        self._show_state()

    @property
    def form(self) -> Form:
        return self._forms[type(self._document.experiment.method)]

    def reset(self) -> None:
        method = self._document.experiment.method
        self._document.set_method(type(method)(task=method.task), "Defaults")

    def _try(self) -> None:
        method = self._document.experiment.method
        self.showcase_wanted.emit(method.showcase, method.showcase_labelled)

    def _offer_showcase(self, experiment: Experiment) -> None:
        """The offer stands while the method has data for this task, and the points are not that data already."""
        method = experiment.method
        suited = _showcase_recipe(method.showcase) if method.showcase else None
        generator = experiment.recipe and experiment.recipe.generator
        lacks_unlabelled = method.showcase_labelled < 1 and experiment.share_labelled == 1
        on_offer = suited and suited.task == method.task and (generator != suited.generator or lacks_unlabelled)
        self.showcase.setVisible(bool(on_offer))
        if suited:
            data = "few labels" if method.showcase_labelled < 1 else suited.source.name
            self.showcase.setText(f"Try it on {data if suited.has_truth else 'wider data'}")

    def show_automatic(self, automatic: Mapping[str, float]) -> None:
        if automatic != self._automatic:
            self._automatic = automatic
            self._show_state()
            self.automatic_changed.emit()

    @property
    def automatic(self) -> dict[str, float]:
        """Tell what each of the method's settings that is on auto came to, once that is known."""
        method = self._document.experiment.method
        return {name: value for name, value in self._automatic.items() if getattr(method, name, None) == AUTO}

    def _offered(self, school: str) -> list[type[Method]]:
        task = self._document.experiment.method.task
        return [kind for kind in self._kinds().values() if kind.school == school and task in kind.tasks]

    def _kinds(self) -> dict[str, type[Method]]:
        own = type(self._document.experiment.method)
        return {kind.id: kind for kind in (*methods(), own)} | self._document.external_methods

    def _choose_school(self, school: str) -> None:
        task = self._document.experiment.method.task
        offered = [kind.id for kind in self._offered(school)]
        used = [id for id, its_task in self._used if id in offered and its_task == task]
        if offered:
            self._choose_method(used[-1] if used else offered[0])
        self.offer_all()

    def _choose_method(self, id: str) -> None:
        task = self._document.experiment.method.task
        kind = self._kinds()[id]
        used = self._used.get((id, task)) or kind(task=task)
        self._document.set_method(used if type(used) is kind else successor(used, kind), kind.name)

    def _go_to(self, found: Found) -> None:
        """Choose the method, in its first task if it lacks this one. If the data refuse that, nothing changes."""
        if self._document.experiment.method.task not in found.tasks:
            self.task_wanted.emit(found.tasks[0])
        task = self._document.experiment.method.task
        if task not in found.tasks:
            return
        if found.variant:
            self._document.set_method(found.method(task), found.names[0])
            if found.variant.generator:
                self.showcase_wanted.emit(found.variant.generator, 1.0)
        else:
            self._choose_method(found.kind.id)

    def _change(self, name: str, value: object, gesture: object) -> None:
        method = self._document.experiment.method
        parameter = method.parameters()[name]
        step = self._playing_at() if parameter.live else None
        self._document.set_method(method.changed(name, value, step), parameter.label, gesture)

    def _show_state(self) -> None:
        method = self._document.experiment.method
        step = self._document.experiment.step
        if not self._method or (type(method), method.task) != (type(self._method), self._method.task):
            self._switch_to(method)
        if method is not self._method:
            self.defaults.setEnabled(method != type(method)(task=method.task))
        self._method = method
        self._used.pop((method.id, method.task), None)
        self._used[method.id, method.task] = method
        changed = {change.parameter: method.value_at(change.parameter, step) for change in method.changes}
        self._offer_showcase(self._document.experiment)
        self.form.show_settings(method, self.automatic | changed)

    def offer_all(self) -> None:
        """Until this is called, only the present method is listed, so that the others need not be loaded."""
        self._offers_all = True
        self._show_offers(self._document.experiment.method)

    def _show_offers(self, method: Method) -> None:
        for school, school_button in self.schools.items():
            school_button.setChecked(school == method.school)
            if self._offers_all:
                names = ", ".join(kind.name for kind in self._offered(school))
                school_button.setEnabled(bool(names))
                school_button.setToolTip(tip(names or "It has no method for this task."))
        listed = self._offered(method.school) if self._offers_all else [type(method)]
        self.picker.offer({kind.id: kind.name for kind in listed}, method.id)
        for index, kind in enumerate(listed):
            self.picker.setItemData(index, kind.idea, IDEA)
        has_own = method.school == EXTERNAL_SCHOOL or (self._offers_all and self._offered(EXTERNAL_SCHOOL))
        self.schools[EXTERNAL_SCHOOL].setVisible(bool(has_own))

    def _switch_to(self, method: Method) -> None:
        self._automatic = {}
        self.automatic_changed.emit()
        self._show_offers(method)
        self.picker.setToolTip(tip(method.idea))
        self.idea.setText(method.idea)
        if type(method) not in self._forms:
            self._forms[type(method)] = Form(method, self._change)
            self._form_place.addWidget(self.form)
        for kind, form in self._forms.items():
            form.setVisible(kind is type(method))

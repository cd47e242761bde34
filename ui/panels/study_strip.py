"""This strip runs a study on a worker of its own, and shows its choices, its progress and its figures."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.base.errors import InputError
from mllab.data.column_edits import unused_columns, with_every_column
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, with_hint
from mllab.files.workspace import BESIDE, FILL, ROW
from mllab.scene.messages import ViewState
from mllab.scene.studies.service import STUDIES, Report, StudyRequest, headings_among, studies_for
from mllab.scene.studies.study import MOMENT, Study, StudyResult

from ..document.document import Document
from ..document.worker_client import WorkerClient
from ..style.look import px, styled
from ..widgets.basic import Paper, Picker, ProgressLine, button, column, describe, label, row
from .corner import Corner
from .figure_grid import PICTURES, FigureGrid
from .titled_view import TitledView

_MOST_MENUS = 3
_MOST_FIGURES = 5
_QUIET_MILLISECONDS = 80
_BUTTONS_WIDTH = 150
_LEGEND_WIDTH = 200


def _heading(title: QWidget, note: QWidget) -> QWidget:
    heading = QWidget()
    row(title, note, spacing=8, on=heading)
    return heading


class StudyStrip(Paper):
    overlaid = Signal(object)
    """It carries marks for the canvas."""
    moment_shown = Signal(object, int)
    """It carries the moment on view, if the study has one, and the step that was last asked for."""
    study_chosen = Signal()
    options_changed = Signal()
    noisy_data_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.worker = WorkerClient()
        self._names: dict[bool, str] = {}
        self._options: dict[str, str] = {}
        self._asked: StudyRequest | None = None
        self._choices: object = None
        self._running = False
        self._follows_hand = False
        """This is true from a move of a dial or a handle until its first picture has come."""
        self.picker = Picker("Study", self._choose, "What is studied.")
        self.picker.setObjectName("title")
        self.menu_names = [label("", "muted") for _ in range(_MOST_MENUS)]
        self.menus = [Picker("Choice", lambda key: self._read_menus()) for _ in range(_MOST_MENUS)]
        self.progress = ProgressLine()
        self.switch = button("Cancel", "Start the work, or stop it and keep what is done.", self._toggle)
        self.overfit = button(
            "Overfit",
            "Replace the points by a few noisy ones, on which this method's curve shows overfitting best.",
            self.noisy_data_wanted.emit,
        )
        self.overfit.hide()
        self.use_all = button(
            "Use all", "Train on all the table's columns, so that each can be judged.", self._use_all, style="primary"
        )
        self.use_all.hide()
        # They share one place, since an offer waits until the work is done.
        self._action = QWidget()
        row(self.switch, self.overfit, self.use_all, spacing=0, on=self._action)
        styled(self._action.setFixedWidth, 66)
        self.notice = label("", "muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._titles = [label("", "strong") for _ in range(_MOST_FIGURES)]
        self._notes = [label("", "caption") for _ in range(_MOST_FIGURES)]
        self.views = [TitledView(document, _heading(*pair)) for pair in zip(self._titles, self._notes, strict=True)]
        for view in self.views:
            view.options_set.connect(self._set_by_hand)
        self._grid = FigureGrid(self.views)
        self._layout = ROW
        self.main_figure = button(
            "Curve", "Show this figure, or leave its room to the three pictures.", self._place_figures, checkable=True
        )
        self.main_figure.setChecked(True)
        self.corner = Corner()
        self._top = row(
            self.picker,
            *(part for pair in zip(self.menu_names, self.menus, strict=True) for part in pair),
            None,
            self._action,
            self.main_figure,
            self.corner,
            spacing=5,
        )
        for picker in (self.picker, *self.menus):
            picker.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        styled(self._fit_pickers)
        layout = column(self._top, self.progress, self.notice, self._grid, spacing=2, on=self)
        styled(layout.setContentsMargins, 8, 5, 8, 4)
        layout.setStretch(2, 1000)
        layout.setStretch(3, 1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        # A drag would start the work anew at every event, so the request waits for a short lull.
        self._asking = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._asking.timeout.connect(self._ask)
        document.changed.connect(self.refresh)
        self.worker.replied.connect(self._receive)
        self.worker.failed.connect(lambda reason: self._receive(self.worker.asked, InputError(reason)))
        self._show_result(StudyResult([]), "")

    @property
    def study(self) -> Study:
        name = self._names.get(self._document.comparing, "")
        offered = self._offered
        return STUDIES[name if name in offered else offered[0]]

    @property
    def _offered(self) -> list[str]:
        return studies_for(self._document.experiment.method.task, self._document.comparing)

    @property
    def settled(self) -> bool:
        return not self._asking.isActive() and self.worker.completed == self.worker.asked

    @property
    def options(self) -> dict[str, str]:
        return dict(self._options)

    @property
    def finished_result(self) -> StudyResult | None:
        """Return what is on view, unless more is on its way."""
        return self.result if self.isVisible() and self.result.figures and not self._running else None

    def restore(self, name: str, options: Mapping[str, str]) -> None:
        self._keep(options)
        if name in STUDIES:
            self._names[STUDIES[name].compares] = name
        self.study_chosen.emit()
        self.refresh()

    def _keep(self, options: Mapping[str, str]) -> None:
        self._options = dict(options)
        for view in self.views:
            view.options = self._options
        self.options_changed.emit()

    def _set_by_hand(self, options: Mapping[str, str]) -> None:
        """The old picture stays until the new one comes. Moves made meanwhile wait, so that no picture is dropped."""
        self._keep(options)
        if not self._follows_hand and self._request() != self._asked:
            self._ask(follows_hand=True)

    def set_moment(self, step: int) -> None:
        self._set_by_hand({**self._options, MOMENT: str(step)})

    def lay_out(self, layout: str) -> None:
        self._layout = layout
        # Beside the canvas there is no width to keep free for a button that is not there.
        policy = self._action.sizePolicy()
        policy.setRetainSizeWhenHidden(layout != BESIDE)
        self._action.setSizePolicy(policy)
        self.corner.show_state(layout != ROW, layout == FILL)
        self._place_figures()
        self._show_figures()
        self.refresh()

    @property
    def _has_pictures(self) -> bool:
        """Tell whether three pictures stand for the canvas, under a low main figure."""
        return self._layout == FILL and len(self.result.figures) > PICTURES

    def _show_figures(self) -> None:
        """Among pictures every line of height counts, so a caption that fits moves up beside its title."""
        plots = len(self.result.figures) - PICTURES
        for place, figure in enumerate(self.result.figures[:_MOST_FIGURES]):
            view = self.views[place]
            title = figure.title
            content = figure.content
            if self._has_pictures and place < plots and isinstance(content, Figure) and content.y_label:
                # The upright axis is too short for its name.
                title = f"{title} ({content.y_label})" if content.y_label != title.lower() else title
                content = replace(content, y_label="")
            self._titles[place].setText(title)
            note = self._notes[place]
            room = self.width() // plots - px(_LEGEND_WIDTH) if place < plots else self.width() // 3 - px(24)
            caption = with_hint(content.caption, content.hint)
            needed = self._titles[place].sizeHint().width() + note.fontMetrics().horizontalAdvance(caption)
            moves_up = self._has_pictures and needed <= room and self._document.view.model
            note.setText(caption if moves_up else "")
            note.setVisible(moves_up)
            view.caption.setVisible(not moves_up)
            view.figure_view.setAccessibleName(figure.title)
            view.show_content(content)

    def _place_figures(self) -> None:
        figures = self.result.figures
        has_pictures = self._has_pictures
        self.main_figure.setVisible(has_pictures)
        if has_pictures:
            self.main_figure.setText(figures[0].title.replace("&", "&&"))
        # The pictures come last, so the growing curve is shown until then.
        with_main = self.main_figure.isChecked() or not (has_pictures and all(each.title for each in figures))
        self._grid.place([each.width for each in figures], self._layout, self.height(), with_main)
        for place, view in enumerate(self.views):
            view.setVisible(place < len(figures) and (with_main or place >= len(figures) - PICTURES))

    def refresh(self) -> None:
        if not self.isVisible():
            return
        request = self._request()
        old = self._asked
        self._show_choices(request)
        if request == old or (old and self._follows_hand and self._differs_by_hand(request, old)):
            return
        self._follows_hand = False
        same_work = bool(old and (old.study, old.options) == (request.study, request.options))
        same_data = bool(
            old and same_work and self.study.basis(old.experiment).splits_like(self.study.basis(request.experiment))
        )
        if self.study.on_demand:
            # Taking a candidate changes the method, and must not end the search that found it.
            if not same_data:
                self._stop("Press Start. The search uses the training points alone.")
                self._asked = request
            return
        if not (old and same_data and old.experiment.method == request.experiment.method):
            self.overlaid.emit(())
        if not same_work:
            self._show_result(StudyResult([]), "Computing…")
        if not (same_data or self._asking.isActive()):
            # Work on the old points would only take time from the drag.
            self._call_off()
        self._set_running(True)
        self.progress.setValue(0)
        self._asking.start(0 if same_data else _QUIET_MILLISECONDS)

    def _differs_by_hand(self, request: StudyRequest, old: StudyRequest) -> bool:
        changed = {key for key, _ in request.options.items() ^ old.options.items()}
        return changed <= set(self.study.by_hand) and replace(request, options=old.options) == old

    def showEvent(self, event: object) -> None:
        self.refresh()

    def resizeEvent(self, event: object) -> None:
        self._fit_pickers()
        self._place_figures()
        self._show_figures()

    def hideEvent(self, event: object) -> None:
        if not self.isVisible():
            self._stop("")
            self._asked = None

    def _request(self) -> StudyRequest:
        whole = self._document.experiment
        now: Experiment = replace(whole if self.study.is_about_columns else whole.bare, step=None)
        view = ViewState(
            self._document.view.window, picked=self._document.view.picked, fills_stage=self._layout == FILL
        )
        return StudyRequest(now, view, self.study.name, self.study.chosen(now, self._options))

    def _ask(self, follows_hand: bool = False) -> None:
        self._follows_hand = follows_hand
        self._asked = self._request()
        self._set_running(True)
        self.worker.ask(self._asked)

    def _stop(self, notice: str | None = None) -> None:
        self._asking.stop()
        self._follows_hand = False
        self._set_running(False)
        self._call_off()
        if notice is not None:
            self.progress.setValue(0)
            self._show_result(StudyResult([]), notice)

    def _call_off(self) -> None:
        if self.worker.completed < self.worker.asked:
            self.worker.ask(StudyRequest(self._document.experiment.bare, self._document.view))

    def _toggle(self) -> None:
        if self._running:
            self._stop()
            self._asked = self._request()
        else:
            self._ask()

    def _set_running(self, running: bool) -> None:
        self._running = running
        self.switch.setText("Cancel" if running else "Start" if self.study.on_demand else "Resume")
        # Under a drag the button would flicker.
        if not self._follows_hand:
            has_work = running or self.study.on_demand or self.progress.value() < 100
            points = self._document.experiment.points
            offers_data = self.study.offers_noisy_data and points.supervised
            offers_columns = self.study.is_about_columns and bool(unused_columns(points))
            self.switch.setVisible(has_work)
            self.overfit.setVisible(offers_data and not has_work)
            self.use_all.setVisible(offers_columns and not has_work)
            self._action.setVisible(has_work or offers_data or offers_columns)

    def _use_all(self) -> None:
        now = self._document.experiment
        self._document.edit(now.with_columns(with_every_column(now.points, now.seed)), "Features")

    def _choose(self, name: str) -> None:
        self._names[self._document.comparing] = name
        self.study_chosen.emit()
        self.refresh()

    def _read_menus(self) -> None:
        self._keep({key: value for key, value in self._options.items() if key not in self.study.by_hand})
        for menu, picker in zip(self.study.menus(self._document.experiment), self.menus, strict=False):
            # A choice left at its default follows the default, as when another method has another capacity.
            self._options[menu.key] = picker.currentData() if picker.currentIndex() > 0 else ""
        self.refresh()

    def _show_choices(self, request: StudyRequest) -> None:
        menus = self.study.menus(request.experiment)
        offers = [(menu.label, [*menu.given(request.options).items()], request.options[menu.key]) for menu in menus]
        # Fitting the pickers lays the whole window out again, which is too slow for each event of a drag.
        if (choices := (self._offered, request.study, offers)) == self._choices:
            return
        self._choices = choices
        self.picker.offer({name: name for name in self._offered}, self.study.name, headings_among(self._offered))
        self.corner.setVisible(not self.study.takes_stage)
        for place, (name, picker) in enumerate(zip(self.menu_names, self.menus, strict=True)):
            picker.setVisible(place < len(menus))
            if place < len(menus):
                name.setText(menus[place].label)
                describe(picker, menus[place].label, f"{menus[place].label}: a choice for this study.")
                picker.offer(menus[place].given(request.options), request.options[menus[place].key])
        self._fit_pickers()

    def _fit_pickers(self) -> None:
        """Where room is short, they share it by the lengths of their texts."""
        named = [(name, menu) for name, menu in zip(self.menu_names, self.menus, strict=True) if not menu.isHidden()]
        needed = self.picker.needed_width() + sum(name.sizeHint().width() + menu.needed_width() for name, menu in named)
        # The menus' names go first, since the tooltips have them too.
        has_room = needed + px(_BUTTONS_WIDTH) <= self.width()
        for name, menu in zip(self.menu_names, self.menus, strict=True):
            name.setVisible(has_room and not menu.isHidden())
        for picker in (self.picker, *self.menus):
            picker.setMaximumWidth(picker.needed_width())
            self._top.setStretchFactor(picker, picker.needed_width())

    def _receive(self, number: int, reply: Report | InputError) -> None:
        if number != self.worker.asked or self._asking.isActive() or not self._running:
            return
        report = Report(1.0, StudyResult([]), str(reply)) if isinstance(reply, InputError) else reply
        if self._follows_hand and not report.result:
            return
        followed_hand = self._follows_hand
        self._follows_hand = False
        self.progress.show_share(report.done)
        self._set_running(report.done < 1)
        if report.result:
            self._show_result(report.result, report.notice)
        if followed_hand:
            self._set_by_hand(self._options)

    def _show_result(self, result: StudyResult, notice: str) -> None:
        self.result = result
        self.notice.setText(notice)
        self.notice.setVisible(not result.figures)
        self._place_figures()
        self.show_again()

    def show_again(self) -> None:
        """Show the result, less what would give a hidden model away."""
        self._show_figures()
        self.overlaid.emit(self.result.overlay if self._document.view.model else ())
        moment = self.result.moment
        wanted = self._options.get(MOMENT, "")
        self.moment_shown.emit(moment, int(wanted) if wanted.isdecimal() else moment.step if moment else 0)

"""At a lesson's end, the summary tells how each scene went, and leads back to it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QLabel, QPushButton, QWidget

from mllab.figures.marks import Ink
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.progress import LessonRecord, SceneRecord

from ..style.look import px, type_px
from ..style.theme import colour
from ..widgets.basic import button, column, discard, label, row, scrolling
from ..widgets.prose import ProseLabel, rich_text
from .wordy_button import WordyButton

_TYPE = 13
_WIDTH = 820
_Line = tuple[str, Ink, str]
"""A line has an outcome, that outcome's colour, and some words of the lesson."""


def words_to_typeset(lesson: Lesson) -> Scene:
    """Gather in one scene all the words of the lesson that the summary may quote."""
    texts = []
    for scene in lesson.scenes:
        texts += [scene.question.ask, *scene.question.options] if scene.question else []
        texts += [scene.challenge.ask] if scene.challenge else []
    return Scene(title="", text="\n\n".join(texts))


def _question_lines(record: SceneRecord, is_homework: bool) -> list[_Line]:
    question = record.scene.question
    if not (question and question.options):
        return []
    if not record.answer:
        return [("Not answered", "accent", question.ask)]
    chosen = question.options[record.answer - 1]
    if is_homework:
        return [("Answered", "ink", question.ask), ("You chose", "muted", chosen)]
    if record.answer == question.answer:
        return [("Right", "third", question.ask), ("You chose", "muted", chosen)]
    right = question.options[question.answer - 1]
    return [("Wrong", "accent", question.ask), ("You chose", "muted", chosen), ("The answer", "muted", right)]


def _challenge_lines(record: SceneRecord) -> list[_Line]:
    challenge = record.scene.challenge
    if not challenge:
        return []
    if record.is_solved_unaided:
        return [("Solved", "third", challenge.ask)]
    return [("Shown to you", "fifth", challenge.ask) if record.solution else ("Not solved", "accent", challenge.ask)]


def _line_label(line: _Line, formulas: Mapping[str, bytes]) -> QLabel:
    outcome, ink, words = line
    made = ProseLabel()
    made.setAccessibleName(f"{outcome}: {words}")
    lead = f'<td width="{px(104)}" style="color: {colour(ink).name()}; font-weight: {400 if ink == "muted" else 600}">'
    made.setText(f"<table><tr>{lead}{outcome}</td><td>{rich_text(words, formulas, type_px(_TYPE))}</td></tr></table>")
    return made


class Summary(QDialog):
    scene_chosen = Signal(int)

    def __init__(self, parent: QWidget, record: LessonRecord, formulas: Mapping[str, bytes]) -> None:
        super().__init__(parent)
        self._record = record
        self._formulas = formulas
        self.setWindowTitle("Summary")
        self.tally = label("", wrap=True)
        self.rows: list[WordyButton] = []
        self.ways: dict[str, QPushButton] = {}
        self._shown: list[list[_Line]] = []
        self._list = column()
        self._scroller = scrolling(self._list, None)
        self._foot = row(label("Click a scene to go back to it.", "muted"), None, spacing=6, margins=(12, 0, 12, 0))
        title = f"{record.lesson.title}, by {record.name}" if record.name else record.lesson.title
        head = column(label(title, "brand", wrap=True), self.tally, margins=(12, 0, 12, 0))
        column(head, self._scroller, self._foot, spacing=10, on=self, margins=(6, 14, 6, 12)).setStretch(1, 1)
        self.show_record()
        height = self._list.heightForWidth(px(_WIDTH - 50)) + px(140)
        self.resize(QSize(px(_WIDTH), height).boundedTo(parent.size() - QSize(40, 40)))

    def offer(self, text: str, help: str, go: Callable[[], object], is_main: bool = False) -> None:
        def chosen() -> None:
            self.accept()
            go()

        self.ways[text] = way = button(text, help, chosen, style="primary" if is_main else "")
        self._foot.addWidget(way)
        way.setDefault(is_main)
        if is_main:
            way.setFocus(Qt.FocusReason.OtherFocusReason)

    def show_record(self) -> None:
        """The last challenge may still be with the judge when the summary opens."""
        record = self._record
        self.tally.setText(record.tally())
        scenes = [_question_lines(each, record.lesson.homework) + _challenge_lines(each) for each in record.scenes]
        if scenes == self._shown:
            return
        self._shown = scenes
        for old in self.rows:
            discard(old)
        self.rows = [self._row(place, lines) for place, lines in enumerate(scenes)]
        for each in self.rows:
            self._list.addWidget(each)

    def _row(self, place: int, lines: list[_Line]) -> WordyButton:
        record = self._record.scenes[place]
        title = f"{place + 1}. {record.scene.title}" + ("" if record.is_seen else " (not opened yet)")
        labels = [_line_label(line, self._formulas) for line in lines]
        made = WordyButton(title, "Go back to this scene.", label(title, "strong", wrap=True), *labels, rim=5)
        made.setAutoDefault(False)
        made.clicked.connect(partial(self._go_to, place))
        return made

    def _go_to(self, place: int, checked: bool = False) -> None:
        self.accept()
        self.scene_chosen.emit(place)

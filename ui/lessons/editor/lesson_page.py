"""This page has what belongs to the whole lesson: its title, summary, glossary, schools and cover."""

from collections.abc import Callable
from itertools import pairwise

from mllab.schools.registry import SCHOOLS

from ...widgets.basic import Picker, column, heading, row
from .fields import Entries, Entry, Words, note, say, tick
from .scene_pages import Page
from .session import Session


class _Term(Entry):
    def __init__(self, edited: Callable[[], object]) -> None:
        super().__init__("Term", "A word or a symbol. Set its other forms apart with a semicolon.", "A term", edited)
        self.meaning = Words("Meaning", "A sentence or two on the term.", lambda text: edited(), hint="Its meaning")
        self.line.removeWidget(self.remove)
        self.lines.addLayout(row(self.meaning, self.remove, spacing=2, margins=(14, 0, 0, 3)))
        self.remove.clicked.connect(self.meaning.clear)

    @property
    def value(self) -> tuple[str, str]:
        return self.words.text.strip(), self.meaning.text

    def show_value(self, value: tuple[str, str]) -> None:
        self.words.show_text(value[0])
        self.meaning.show_text(value[1])

    def show_blank(self) -> None:
        self.show_value(("", ""))


class LessonPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        put = session.set_lesson
        self.title = Words("Lesson's title", "The lesson's title.", lambda text: put(title=text))
        self.summary = Words("Summary", "A sentence for the browser.", lambda text: put(summary=text), lines=2)
        self.glossary = Entries(_Term, self._set_glossary)
        self.doubled = note()
        self.schools = {
            school: tick(school.capitalize(), f"The lesson is about {school}.", self._set_schools) for school in SCHOOLS
        }
        self.cover = Picker("Cover", lambda key: put(cover=int(key)), "The scene that stands for the lesson.")
        switches = list(self.schools.values())
        column(
            *(heading("Title"), self.title, heading("Summary"), self.summary),
            *(heading("Glossary, shown on hover"), self.glossary, self.doubled, heading("Schools")),
            *(row(*switches[start:end]) for start, end in pairwise(range(0, len(switches) + 2, 2))),
            *(heading("Cover"), self.cover, None),
            spacing=3,
            on=self,
        )

    def _set_glossary(self, terms: tuple[tuple[str, str], ...]) -> None:
        glossary = dict(terms)
        say(self.doubled, "A term is listed twice. Only its last meaning is kept." * (len(glossary) < len(terms)), True)
        self._session.set_lesson(glossary=glossary)

    def _set_schools(self, ticked: bool) -> None:
        self._session.set_lesson(schools=tuple(name for name, switch in self.schools.items() if switch.isChecked()))

    def show_draft(self) -> None:
        lesson = self._session.draft.lesson
        self.title.show_text(lesson.title)
        self.summary.show_text(lesson.summary)
        if dict(self.glossary.values) != lesson.glossary:
            self.glossary.show_values(list(lesson.glossary.items()))
        for school, switch in self.schools.items():
            switch.setChecked(school in lesson.schools)
        scenes = {str(number): f"{number}. {scene.title}" for number, scene in enumerate(lesson.scenes, 1)}
        self.cover.offer(scenes, str(lesson.cover))

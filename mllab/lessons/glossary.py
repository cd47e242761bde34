"""A glossary finds the terms and symbols that lessons have explained, so that the reader can be reminded of them."""

import re
from collections.abc import Iterator, Mapping

from mllab.lessons.course import lessons
from mllab.lessons.lesson import Lesson


def spellings_of(entries: Mapping[str, str]) -> dict[str, str]:
    """One entry's key may hold several spellings, with a `;` between them."""
    return {
        spelling.strip(): meaning for key, meaning in entries.items() for spelling in key.split(";") if spelling.strip()
    }


def _is_word(spelling: str) -> bool:
    return spelling[0].isascii() and spelling[0].isalpha()


def _pattern(spelling: str) -> str:
    """A word may be in the plural and start a sentence. An abbreviation or a symbol must be as it is written."""
    exact = r"\s+".join(map(re.escape, spelling.split()))
    if not _is_word(spelling):
        return exact + ("(?![A-Za-z])" if re.search(r"\\[A-Za-z]+$", spelling) else "")
    first = f"[{spelling[0]}{spelling[0].upper()}]"
    return rf"(?<![\w\\-]){first}{exact[1:]}(?:e?s)?(?![\w-])"


class Glossary:
    def __init__(self, meanings: Mapping[str, str]) -> None:
        self.meanings = meanings
        # The longest comes first, so that "support vector" is not taken for "vector".
        self._spellings = sorted(meanings, key=len, reverse=True)
        self._terms = re.compile("|".join(f"({_pattern(spelling)})" for spelling in self._spellings) or "(?!)")

    def found_in(self, text: str) -> Iterator[tuple[re.Match[str], str]]:
        """Yield each place where a term stands, with the term's spelling in the glossary."""
        for found in self._terms.finditer(text):
            assert found.lastindex
            yield found, self._spellings[found.lastindex - 1]

    def meanings_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(self.meanings[spelling] for _, spelling in self.found_in(text)))


def glossary_for(lesson: Lesson) -> Glossary:
    """A lesson knows its own terms, and those of the course. Of two meanings, the later one holds."""
    course = lessons()
    ids = [each.id for each in course]
    earlier = course[: ids.index(lesson.id)] if lesson.id in ids else course
    meanings: dict[str, str] = {}
    for each in (*earlier, lesson):
        meanings |= spellings_of(each.glossary)
    return Glossary(meanings)

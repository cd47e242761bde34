"""Telling several spellings of one label from labels that only look alike."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from mllab.data.labels import Label, folded

_STRAY_SHARE = 0.2


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Give each cell its label. `adelie` joins `Adelie`, but the genotypes AA, Aa and aa stay three."""
    # An accent may be stored in several ways, and a letter may be full-width.
    stored: dict[str, str] = {}
    plain = {
        cell: stored.setdefault(normalize("NFKC", cell), normalize("NFC", cell)) for cell, _ in counts.most_common()
    }
    composed: Counter[str] = Counter()
    for cell, count in counts.items():
        composed[plain[cell]] += count
    groups: dict[str, list[str]] = {}
    for spelling, _ in composed.most_common():
        groups.setdefault(folded(spelling), []).append(spelling)
    if len(groups) == 1 or any(_case_matters(group, composed) for group in groups.values()):
        return plain
    return {cell: groups[folded(cell)][0] for cell in counts}


def _case_matters(group: list[str], counts: Counter[str]) -> bool:
    """Letter case matters if a second spelling is common, and is more than a word typed with or without capitals."""
    common = [spelling for spelling in group if counts[spelling] > _STRAY_SHARE * counts[group[0]]]
    word = group[0].lower()
    is_word = len(set(word)) >= 3 or word == "no"
    typed = {word, word.upper(), word.title(), word.capitalize()}
    return len(common) > 1 and not (is_word and typed.issuperset(common))


def tell_numbers_apart(cells: Iterable[str], values: int) -> bool:
    """Tell whether the cells spell more labels than the count of their `values`, as the releases 1.1 and 1.10 do."""
    labels = {re.sub(r"^\+|[.,]0*$", "", cell).replace(",", ".").replace("−", "-") for cell in cells}
    return len(labels) > values


def as_known(labels: Iterable[Label], known: Sequence[Label]) -> dict[Label, Label]:
    """Match another table's labels to the `known` ones: exactly, or but for letter case if that is unambiguous."""
    exact = {normalize("NFC", str(label)): label for label in known}
    loose = {folded(label): label for label in known}
    if len(loose) < len(known):
        loose = {}
    return {label: exact.get(normalize("NFC", str(label)), loose.get(folded(label), label)) for label in labels}

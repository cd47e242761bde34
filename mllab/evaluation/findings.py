"""What a table's user should know before trusting an error: repeated rows, unlike answers, a target given away."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import counted
from mllab.data.column_edits import columns_of
from mllab.data.giveaways import GiveawaySearch
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment

NOTHING_FOUND = "No row is repeated, no equal objects have unlike answers, and no column gives the target away."
_MOST_GIVEAWAYS = 5
_MIXERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], dtype=np.uint64)


class Finding(NamedTuple):
    kind: Literal["giveaway", "duplicates", "conflicts"]
    sentence: str
    rows: Ints
    """The finding is about these rows, numbered from 0."""
    column: str = ""


def findings(experiment: Experiment) -> list[Finding]:
    """Check all the table's columns, whichever of them are the features now. The gravest finding comes first."""
    points = experiment.points
    columns = {name: np.ascontiguousarray(column) for name, column in columns_of(points).items()}
    # A number that is set aside as a row's name would hide every repeat.
    names = [name for name in points.spare if _numbers_the_rows(columns[name])]
    telling = [column for name, column in columns.items() if name not in names]
    apart = f", apart from '{names[0]}'" + (" and the like" if names[1:] else "") if names else ""
    objects = _fingerprints(telling, np.zeros(len(points), dtype=np.uint64))
    repeats = []
    if (np.diff(np.sort(objects)) == 0).any():
        rows = _fingerprints([points.y.astype(np.float64)], objects)
        repeats = [*_duplicates(experiment, rows, apart), *_conflicts(points, objects, apart)]
    # A generator's features are honest, however strong.
    if experiment.recipe:
        return repeats
    # In a table that is sorted by its target, a running number tells the answer, but does no harm while it is spare.
    running = [name for name in names if (np.diff(columns[name]) > 0).all()]
    suspects = {name: column for name, column in columns.items() if name not in running}
    return [*_giveaways(points, suspects), *repeats]


def _numbers_the_rows(column: Floats) -> bool:
    return not (column[:100] % 1).any() and not (column % 1).any() and bool(np.diff(np.sort(column)).all())


def _fingerprints(columns: Iterable[Floats], start: Array) -> Array:
    """Hash each row to 64 bits. Among a million unlike rows, the chance that any two agree is 3 in 100 million."""
    hashes = start.copy()
    for column in columns:
        # Zeros of either sign are equal, and so are all gaps.
        plain = column + 0.0
        plain[np.isnan(plain)] = np.nan
        hashes ^= plain.view(np.uint64)
        for mixer in _MIXERS:
            hashes ^= hashes >> np.uint64(31)
            hashes *= mixer
    return hashes


def _first_equal(keys: Array) -> Ints:
    """Find for each key the first place at which it occurs."""
    distinct, groups = np.unique(keys, return_inverse=True)
    firsts = np.full(len(distinct), len(keys))
    np.minimum.at(firsts, groups, np.arange(len(keys)))
    return firsts[groups]


def _duplicates(experiment: Experiment, keys: Array, apart: str) -> list[Finding]:
    originals = _first_equal(keys)
    copies = np.flatnonzero(originals != np.arange(len(keys)))
    if not len(copies):
        return []
    is_trained_on = np.zeros(len(keys), dtype=bool)
    is_trained_on[originals[experiment.training]] = True
    seen = int(np.count_nonzero(is_trained_on[originals[experiment.testing]]))
    example = f"row {copies[0] + 1} equals row {originals[copies[0]] + 1}"
    sentence = f"{counted(len(copies), 'row repeats', 'rows repeat')} an earlier row{apart} ({example})."
    if seen:
        tested = counted(int(experiment.testing.sum()), "test row")
        verb = "has" if seen == 1 else "have"
        sentence += f" {seen:,} of {tested} {verb} a copy in training, which can flatter the test error."
    return [Finding("duplicates", sentence, np.flatnonzero(np.bincount(originals)[originals] > 1))]


def _conflicts(points: Points, keys: Array, apart: str) -> list[Finding]:
    """Objects with a gap in a feature are not known to be equal, and are passed over."""
    rows = np.flatnonzero(points.labelled & points.complete)
    y = points.y[rows]
    originals = _first_equal(keys[rows])
    unlike = np.flatnonzero(y != y[originals])
    if not len(unlike):
        return []
    involved = rows[np.isin(originals, originals[unlike])]
    example = f"rows {rows[originals[unlike[0]]] + 1} and {rows[unlike[0]] + 1}"
    sentence = (
        f"{len(involved):,} rows have a twin that differs only in '{points.target_name}'{apart} ({example}). "
        "No model can be right on both."
    )
    return [Finding("conflicts", sentence, involved)]


def _giveaways(points: Points, columns: Mapping[str, Floats]) -> list[Finding]:
    # The only column of a table is meant to determine the target.
    if len(columns) < 2 or not points.labelled.any():
        return []
    search = GiveawaySearch(points)
    found: list[Finding] = []
    for name, column in columns.items():
        if relation := search.relation(column, name in points.levels):
            sentence = f"'{name}' gives '{points.target_name}' away: it is {relation} of it."
        elif feat := search.feat(column):
            sentence = f"'{name}' may give '{points.target_name}' away: alone, it {feat}."
        else:
            continue
        advice = "Leave it out" if name in points.feature_names else "Keep it out of the features"
        sentence += f" {advice}, unless it is known before the answer."
        if len(found) == _MOST_GIVEAWAYS:
            sentence = f"'{name}' may do so too. The columns after it were not checked."
        found.append(Finding("giveaway", sentence, np.arange(0), name))
        if len(found) > _MOST_GIVEAWAYS:
            break
    return found

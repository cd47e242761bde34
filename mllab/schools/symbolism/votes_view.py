"""The Votes panel is a checklist: which conditions of each rule hold at one place, and what the rules then answer."""

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.words import class_name, counted, number
from mllab.data.recodings import typical_row
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, Spots, nothing_to_show
from mllab.figures.marks import Area, Dots, Ink, Line, Mark, Text
from mllab.schools.common.drawings import conditions, place_in_words
from mllab.schools.symbolism.page_view import (
    LINE,
    at,
    block,
    is_low,
    low_page_size,
    page,
    page_size,
    text_width,
    words,
    zoomed,
)
from mllab.schools.symbolism.rule_set import Rule, RuleSet

_ROW = LINE + 3
_CONDITIONS_START = 40
_NUMBER_ROOM = 52
_MOST_TOTALS = 4
_ZOOMS = (1.8, 1.55, 1.35, 1.18)
_NARROWEST_ZOOMED = 300
_LOWEST_ZOOMED = 260
_Piece = tuple[float, str, Ink]
"""A piece of a line has a start, a text and an ink."""


def conditions_of(rule: Rule, sample: Sample) -> list[str]:
    """Word each of a rule's conditions alone."""
    alone = (np.arange(sample.features) == j for j in rule.features)
    return [conditions(sample, np.where(j, rule.low, -np.inf), np.where(j, rule.high, np.inf)) for j in alone]


def holding(rule: Rule, X: Floats) -> Bools:
    """Tell which of a rule's conditions hold for each object, as (objects, conditions)."""
    j = rule.features
    return np.asarray((rule.low[j] < X[:, j]) & (X[:, j] <= rule.high[j]))


def votes_figure(model: RuleSet, focus: Focus) -> Figure:
    rules = model.rules
    sample = model.sample
    if not rules:
        return nothing_to_show("There is no rule yet.")
    x = typical_row(sample.X, []) if focus.spot is None else focus.spot
    zoom = next((zoom for zoom in _ZOOMS if _fits(model, x, focus, zoom)), 1.0)
    width, height = low_page_size(focus) if is_low(focus) else np.divide(page_size(focus), zoom).tolist()
    bars = _bars_start(width)
    fires = np.array([rule.covers(x[None])[0] for rule in rules])
    counts = fires & (fires.cumsum() == 1) if model.is_list else fires
    votes = np.array([rule.vote for rule in rules]) * counts
    labels = np.array([rule.label for rule in rules])
    totals = np.bincount(labels, votes, sample.outputs)
    scale = (width - bars - _NUMBER_ROOM) / (totals.max() or 1.0)
    leaders = np.argsort(-totals, kind="stable")[: _MOST_TOTALS if height > 12 * _ROW else 2].tolist()

    # The rules that count have the first claim to the room, and one line is kept to tell of the rest.
    room = height - (len(leaders) + 1) * _ROW - 8
    checklists: dict[int, list[list[_Piece]]] = {}
    crowded = set()
    for t in np.argsort(-votes, kind="stable").tolist():
        lines = _checklist(rules[t], sample, x, width)
        # A silent rule whose first condition is too long takes the room of the word "silent".
        if not lines[0] and not fires[t]:
            lines = lines[1:]
            crowded.add(t)
        room -= len(lines) * _ROW + 4
        if room < 0 and (checklists or is_low(focus)):
            break
        checklists[t] = lines

    marks: list[Mark] = []
    middles = []
    top = 0.0
    for t, lines in sorted(checklists.items()):
        middle = top + 2 + _ROW / 2
        middles.append(middle)
        if counts[t]:
            marks.append(Area(block(0, top + 1, width, len(lines) * _ROW + 2), rules[t].label, 0.13))
            marks += _bar(rules[t].label, votes[t], bars, middle, scale)
        elif t not in crowded:
            marks.append(words("too late" if fires[t] else "silent", bars, middle, "muted"))
        marks.append(Text(at(11, middle), "muted", text=str(t + 1)))
        marks.append(Dots(at(28, middle), rules[t].label, size=8, shape="class"))
        for place, line in enumerate(lines):
            marks += [words(text, _CONDITIONS_START + start, middle + place * _ROW, ink) for start, text, ink in line]
        top += len(lines) * _ROW + 4
    if folded := [t for t in range(len(rules)) if t not in checklists]:
        rest = f"{counted(len(folded), 'more rule')}, with {counted(counts[folded].sum(), 'vote')} here"
        if not checklists:
            rest = f"{counted(counts.sum(), 'vote')} from {counted(len(rules), 'rule')}"
        marks.append(words(rest, _CONDITIONS_START if checklists else 8, top + _ROW / 2, "muted"))
        top += _ROW

    marks.append(Line(at([0, width], top + 2), "muted"))
    for place, label in enumerate(leaders):
        middle = top + 6 + (place + 0.5) * _ROW
        is_answer = place == 0 and counts.any()
        name = class_name(sample.classes[label]) + (" wins" if is_answer else "")
        marks += [Dots(at(28, middle), label, size=8, shape="class"), words(name, _CONDITIONS_START, middle)]
        marks += _bar(label, totals[label], bars, middle, scale)

    across = np.arange(10, width, 20 / zoom)
    spots = Spots("part", at(across, np.c_[middles]).reshape(-1, 2), np.repeat(sorted(checklists), len(across)))
    numbers = {"rule": np.arange(len(rules)) + 1, "class": np.array(sample.classes)[labels], "vote here": votes}
    window = page(width, max(height, top + 8 + len(leaders) * _ROW))
    caption = _caption(model, x, fires, focus)
    marks = [zoomed(mark, zoom) for mark in marks]
    hint = "Enlarge to see the rules." if folded and not checklists else ""
    return Figure(marks, window, caption=caption, hint=hint, spots=spots if checklists else None, numbers=numbers)


def _bars_start(width: float) -> float:
    return 0.8 * width - _NUMBER_ROOM


def _fits(model: RuleSet, x: Floats, focus: Focus, zoom: float) -> bool:
    """Tell whether the panel holds every rule in type so much larger."""
    width, height = np.divide(page_size(focus), zoom)
    room = height - (min(model.sample.outputs, _MOST_TOTALS) + 1) * _ROW - 8 - 4 * len(model.rules)
    if width < _NARROWEST_ZOOMED or height < _LOWEST_ZOOMED or room < len(model.rules) * _ROW:
        return False
    return bool(sum(len(_checklist(rule, model.sample, x, width)) for rule in model.rules) * _ROW <= room)


def _caption(model: RuleSet, x: Floats, fires: Bools, focus: Focus) -> str:
    where = "With no probe, at" if focus.spot is None else "At"
    place = f"{where} {place_in_words(model.sample, x, most=2)}"
    if not fires.any():
        return f"{place} no rule fires, so there is no answer."
    return f"{place} the first rule that fires answers." if model.is_list else f"{place} the rules that fire vote."


def _checklist(rule: Rule, sample: Sample, x: Floats, width: float) -> list[list[_Piece]]:
    """Set a rule's ticked and crossed conditions in lines. The first is shorter, as the vote stands beside it."""
    held = holding(rule, x[None])[0]
    pieces: list[tuple[str, Ink]] = [
        (f"✓ {text}", "ink") if holds else (f"✗ {text}", "muted")
        for text, holds in zip(conditions_of(rule, sample), held, strict=True)
    ]
    needed = len(held) - rule.misses
    if needed <= 0:
        pieces = [("✓ everywhere", "ink")]
    elif rule.misses:
        pieces.insert(0, (f"Needs {needed}, has {held.sum()}:", "ink" if held.sum() >= needed else "muted"))
    lines: list[list[_Piece]] = [[]]
    start = 0.0
    for text, ink in pieces:
        end = _bars_start(width) if len(lines) == 1 else width - 16
        if _CONDITIONS_START + start + text_width(text) > end:
            lines.append([])
            start = 0.0
        lines[-1].append((start, text, ink))
        start += text_width(text) + 8
    return lines


def _bar(label: int, vote: float, left: float, middle: float, scale: float) -> list[Mark]:
    length = vote * scale
    return [Area(block(left, middle - 5, length, 10), label), words(number(round(vote, 2)), left + length + 4, middle)]

"""The probe is compared with every training object, feature by feature, and the votes follow from that."""

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.words import class_name, counted, number, subscript
from mllab.data.recodings import typical_row
from mllab.figures.figure import Figure, Focus, Spots, nothing_to_show
from mllab.figures.labels import LETTER_WIDTH
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Text, rectangles, xy
from mllab.schools.common.drawings import answer_of
from mllab.schools.compositionism.eca_model import EstimatesModel
from mllab.schools.compositionism.eca_weights import WeightedEstimates

_ROW = 17
_MOST_SUBSETS = 4
_MOST_APART = 60
_LONGEST_NAME = 14
_USUAL_AXIS = 35
_SUM_ROOM = 36


def probe_of(model: EstimatesModel, focus: Focus) -> Floats:
    """Until the user probes or picks, a typical object stands in."""
    return typical_row(model.sample.X, []) if focus.spot is None else focus.spot


def likeness_chart(model: EstimatesModel, focus: Focus) -> Figure:
    """Draw a column for each object. Each subset has a row for each feature, and then a row of its votes."""
    subsets = len(model.supports)
    if not subsets:
        return nothing_to_show("No subset votes yet.")
    sample = model.sample
    x = probe_of(model, focus)
    weights = model.ballots.sum(axis=1)
    is_weighted = isinstance(model, WeightedEstimates)
    votes = model.votes(x[None])[0] * weights if is_weighted else model.votes(x[None])[0].astype(np.int64)
    low = focus.height < 200
    foot = 0.0 if low else 0.36 if subsets > 1 else 3.4 * _ROW / focus.height
    shown = _subsets_to_show(model, x, focus, room=(1 - foot) * focus.height / _ROW)
    likenesses = [model.likeness(x, model.supports[t]) for t in shown]

    # Within a class, those that are most alike come first, so that equal columns stand together.
    order = np.lexsort([*~np.concatenate(likenesses)[::-1], -votes, sample.y])
    y = sample.y[order]
    columns = np.arange(len(order)) + y * max(1.0, len(order) / 25)
    row = (1 - foot) / sum(len(likeness) + 1.5 for likeness in likenesses)
    marks: list[Mark] = []
    ticks: list[tuple[float, str]] = []
    numbers: dict[str, Array] = {"object": sample.rows[order] + 1, "class": np.array(sample.classes)[y]}
    has_gaps = False
    level = 1 - row / 2
    for t, likeness in zip(shown, likenesses, strict=True):
        support = model.supports[t]
        may_vote = np.isin(order, support.voters) & (weights[order] > 0)
        for j, alike in zip(support.features, likeness[:, order], strict=True):
            missing = np.isnan(sample.X[order, j] - x[j])
            has_gaps |= bool(missing.any())
            marks.append(_cells(columns, ~alike, level, row, "muted", 0.13))
            marks.append(_cells(columns, alike & ~missing, level, row, "ink", 0.75))
            marks.append(_cells(columns, missing, level, row, "fourth", 0.75))
            value = "?" if np.isnan(x[j]) else sample.in_users_units(j, x[j])
            ticks.append((level, f"{_shortened(sample.feature_names[j])} ≈ {value}"))
            numbers[f"alike in {sample.feature_names[j]}"] = alike
            level -= row
        ballot = model.ballot(x, support)[order] & may_vote
        for k in range(sample.outputs):
            marks.append(_cells(columns, may_vote & ~ballot & (y == k), level, row, k, 0.16))
            marks.append(_cells(columns, ballot & (y == k), level, row, k))
        ticks.append((level, f"votes on ω{subscript(t + 1)}"))
        numbers[f"vote on subset {t + 1}"] = ballot
        level -= 1.5 * row
    numbers["all votes"] = votes[order]

    class_votes = np.bincount(y, votes[order])
    gammas = class_votes / model.divisors
    middles = [float(columns[y == k].mean()) for k in range(sample.outputs)]
    if not low:
        line = _ROW / focus.height
        # Long names of features take their room from the columns.
        width = focus.aspect * focus.height + _USUAL_AXIS - LETTER_WIDTH * max(len(text) for _, text in ticks)
        room = np.diff(middles).min() / (columns[-1] + 2) * width
        fractions = [f"{count:.0f}/{size:.0f}" for count, size in zip(class_votes, model.divisors, strict=True)]
        if is_weighted:
            fractions = [counted(count, "voter") for count in np.bincount(y[votes[order] > 0], minlength=len(gammas))]
        marks += _sums(gammas, fractions, middles, line, room)
        ticks += [(2 * line, "weights of" if is_weighted else "votes ÷ objects"), (0.8 * line, "= Γ")]
        if subsets > 1:
            marks += _totals(columns, y, votes[order], 2.8 * line, foot)
            ticks.append(((2.8 * line + foot) / 2, "all votes"))
    legend: list[tuple[str, Ink]] = [("solid: close", "ink")]
    verdict = f"The largest Γ wins: {answer_of(sample, gammas)}" if votes.any() else "Nobody votes"
    scope = f"objects; {len(shown)} of {subsets} subsets ω" if len(shown) < subsets else "a column for each object"
    caption = f"{_rule(model, focus)}. {verdict}"
    if low:
        answer = answer_of(sample, gammas) if votes.any() else "no class"
        caption = f"An object (column) votes if close in every row. In sum, {answer} wins"
    return Figure(
        marks,
        Bounds(-1, columns[-1] + 1, 0, 1 + 6 / focus.height),
        " " if low else scope,
        " ",
        caption,
        [*legend, ("missing: close too", "fourth")] if has_gaps else legend,
        spots=Spots("object", xy(columns, 1 - row / 2), sample.rows[order], upright=True),
        x_ticks=[(middle, class_name(name)) for middle, name in zip(middles, sample.classes, strict=True)],
        y_ticks=sorted(ticks),
        numbers=numbers,
    )


def _rule(model: EstimatesModel, focus: Focus) -> str:
    probe = "the probe" if focus.spot is not None else "the mean point"
    voter = "An object with a weight" if isinstance(model, WeightedEstimates) else "An object"
    subset = "its own ω (tinted)" if model.system == "representative" else "ω"
    return f"{voter} votes if it is close to {probe} in all features of {subset}"


def _subsets_to_show(model: EstimatesModel, x: Floats, focus: Focus, room: float) -> list[int]:
    """Show the subset pointed at, or the newest, and then those that cast most votes, while there are rows to spare."""
    subsets = len(model.supports)
    first = focus.part if focus.part is not None and focus.part < subsets else subsets - 1
    cast = np.array([model.ballot(x, support).sum() for support in model.supports])
    shown = [first]
    room -= len(model.supports[first].features) + 1.5
    for t in np.argsort(-cast, kind="stable").tolist():
        rows = len(model.supports[t].features) + 1.5
        if t != first and rows <= room and len(shown) < _MOST_SUBSETS:
            shown.append(t)
            room -= rows
    return sorted(shown)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _blocks(columns: Floats, bottom: float, tops: Floats) -> Floats:
    """Outline a bar over each column whose top is above the bottom. Among many columns, equal neighbours merge."""
    few = len(columns) <= _MOST_APART
    starts = np.flatnonzero(np.append(True, (np.diff(tops) != 0) | (np.diff(columns) > 1.5) | few))
    ends = np.append(starts[1:], len(columns)) - 1
    half = 0.43 if few else 0.5
    drawn = tops[starts] > bottom
    return rectangles(xy(columns[starts] - half, bottom)[drawn], xy(columns[ends] + half, tops[starts])[drawn])


def _cells(columns: Floats, filled: Bools, level: float, row: float, ink: Ink, opacity: float = 1.0) -> Area:
    bottom = level - 0.44 * row
    return Area(_blocks(columns, bottom, bottom + 0.88 * row * filled), ink, opacity)


def _totals(columns: Floats, y: Ints, votes: Array, bottom: float, top: float) -> list[Mark]:
    """Draw each object's votes over all the subsets."""
    heights = votes / (votes.max() or 1) * (top - bottom)
    bars = [Area(_blocks(columns, bottom, bottom + heights * (y == k)), k) for k in range(y.max() + 1)]
    return [*bars, Line(xy([-1, columns[-1] + 1], bottom), "muted")]


def _sums(gammas: Floats, sources: list[str], middles: list[float], line: float, room: float) -> list[Mark]:
    """Write each class's estimate under its objects. With too few pixels for each, only the winner's is written."""
    marks: list[Mark] = []
    for k in range(len(gammas)) if room > _SUM_ROOM else [int(gammas.argmax())]:
        wins = bool(gammas.any() and k == gammas.argmax())
        marks.append(Text(xy(middles[k], 2 * line), text=sources[k]))
        marks.append(Text(xy(middles[k], 0.8 * line), text=number(gammas[k]), boxed=wins))
    return marks

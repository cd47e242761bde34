"""The Simplex panel: the vote's error for every choice of weights, with the best choice marked."""

from dataclasses import replace
from textwrap import shorten
from typing import Literal

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number, vector
from mllab.figures.contours import lines_by_level
from mllab.figures.figure import Figure, Focus, Spots, nothing_to_show
from mllab.figures.labels import LETTER_WIDTH
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, xy
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.pictures import ink_of
from mllab.schools.compositionism.voting import OptimisedVotingModel

_HEIGHT = np.sqrt(3) / 2
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, _HEIGHT]])
_KNOTS = 61
_LEVELS = 8
_LINE = 15


def simplex_figure(model: OptimisedVotingModel, focus: Focus) -> Figure:
    if not model.step:
        return nothing_to_show("There are no members yet.")
    if model.step == 1:
        return nothing_to_show("One member has all the weight.")
    return _segment(model) if model.step == 2 else _triangle(model, focus)


def _errors(C: Floats, weights: Floats) -> Floats:
    return np.asarray(((weights @ C) * weights).sum(axis=-1)).clip(0)


def _segment(model: OptimisedVotingModel) -> Figure:
    """The simplex of two members is a segment, over which Q is a parabola."""
    first, second = map(member_name, model.members)
    shares = np.linspace(0, 1, _KNOTS)
    errors = _errors(model.products, xy(1 - shares, shares))
    best = xy(model.weights[0, 1], _errors(model.products, model.weights))
    figure = curves(shares, [("", "ink", errors)], f"weight of {second}", "Q")
    figure = with_marks(figure, Dots(xy(0.5, model.products.mean()), size=9, filled=False), _star(best))
    caption = f"The rest of the weight goes to {first}. The star is the least Q, and the ring is the equal vote."
    return replace(figure, caption=caption)


def _star(place: Floats) -> Dots:
    return Dots(place, "second", size=17, shape="star")


def _corner_weights(alpha: Floats) -> Floats:
    """Give the weights at three corners, whose triangle holds α. Of many members, the lightest share the third."""
    if len(alpha) == 3:
        return np.eye(3)
    order = np.argsort(-alpha, kind="stable")
    rest = order[2:]
    corners = np.eye(len(alpha))[order[:3]]
    corners[2, rest] = alpha[rest] / alpha[rest].sum() if alpha[rest].any() else 1 / len(rest)
    return corners


def _triangle(model: OptimisedVotingModel, focus: Focus) -> Figure:
    (alpha,) = model.weights
    corners = _corner_weights(alpha)
    C = corners @ model.products @ corners.T
    best = (corners > 0) @ alpha
    least = float(_errors(C, best))

    # The grid is a square whose top side has shrunk into the third corner.
    along, up = np.meshgrid(*[np.linspace(0, 1, _KNOTS)] * 2)
    shares = _shares(along, up)
    errors = _errors(C, shares)
    rise = C.diagonal().max() - least
    levels = least + rise * np.linspace(0, 1, _LEVELS + 2)[1:-1] ** 2 if rise > 1e-9 * least else np.empty(0)
    outline = _CORNERS[[0, 1, 2, 0]]
    marks: list[Mark] = [Area(outline, "muted", 0.08)]
    for rank, line in enumerate(lines_by_level(errors, levels.tolist())):
        places = _shares(*(line.T / (_KNOTS - 1))) @ _CORNERS
        marks.append(Line(places, "second", 1 - 0.7 * rank / _LEVELS, width=1.4))
    marks.append(Line(outline, width=1.4))

    # Two lines of text stand over the triangle and two under it, or in a low panel one name beside each corner.
    lines = 2 if focus.height > 220 else 1
    pixel = _HEIGHT / max(min(focus.height - 2 * (lines + 1) * _LINE, 0.8 * _HEIGHT * focus.aspect * focus.height), 30)
    letters = max(int(focus.aspect * focus.height / 2.1 / LETTER_WIDTH), 10)
    members = corners.argmax(axis=1)
    for corner, (place, member) in enumerate(zip(_CORNERS, members.tolist(), strict=True)):
        is_mix = corner == 2 and len(alpha) > 3
        name = f"the other {len(alpha) - 2}" if is_mix else member_name(model.members[member])
        texts = [
            shorten(name, letters, placeholder="…"),
            f"α = {number(best[corner], 2)}, Q alone {number(C[corner, corner])}",
        ]
        beside = shorten(
            name, max(int((focus.aspect * focus.height - 1 / pixel) / 2 / LETTER_WIDTH), 12), placeholder="…"
        )
        marks.append(Dots(place[None], "muted" if is_mix else ink_of(member), size=10))
        if lines == 1 and corner < 2:
            side: Literal["left", "right"] = "right" if corner else "left"
            marks.append(Text(xy(place[0] + (16 * corner - 8) * pixel, 0), text=beside, anchor=side))
            continue
        for row, text in enumerate(texts[:lines]):
            height = _HEIGHT + (lines - row) * _LINE * pixel if corner == 2 else -(row + 1.1) * _LINE * pixel
            marks.append(Text(xy(0.5 + 0.72 * (place[0] - 0.5), height), "muted" if row else "ink", text=text))
    caption = f"Each place is a choice of α, and Q is constant along each line. The star has the least, {number(least)}"
    if len(alpha) == 3:
        marks.append(Dots(_CORNERS.mean(axis=0)[None], size=9, filled=False))
        caption += f"; the ring, the equal vote, has {number(C.mean())}."
    else:
        caption += f", at α = {vector(alpha, 2)}. This triangle is a section of the simplex through it."
    marks.append(_star((best @ _CORNERS)[None]))
    room = (lines + 0.8) * _LINE * pixel
    alone = slice(3 if len(alpha) == 3 else 2)
    weights = shares[::5, ::5].reshape(-1, 3) @ corners
    numbers = {f"weight of member {t + 1}": column for t, column in enumerate(weights.T)}
    return Figure(
        marks,
        Bounds(-0.12, 1.12, -room, _HEIGHT + room),
        caption=caption,
        ratio=1.0,
        spots=Spots("part", _CORNERS[alone], members[alone]),
        numbers=numbers | {"Q": errors[::5, ::5].ravel()},
    )


def _shares(along: Floats, up: Floats) -> Floats:
    """Turn places in the unit square into the shares of the three corners."""
    return np.stack([(1 - along) * (1 - up), along * (1 - up), up], axis=-1)

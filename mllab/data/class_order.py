"""The order that the names of classes imply, such as 2 ≺ 10 or low ≺ medium ≺ high."""

import re
from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Ints
from mllab.data.labels import folded

# A scale runs from its least to its greatest, and a slash parts the names of one grade.
_SCALES = (
    "none/no/zero, very low/vlow/lowest, low/lo, lower, medium/med/mid/middle/moderate/normal/average, upper/higher, "
    "high/hi, very high/vhigh/highest, critical/extreme",
    "tiny/xs, small/s/little, medium/med/m, large/l/big, very large/extra large/xl, huge/xxl",
    "terrible/awful/very bad/very poor, bad/poor/unacc, fair/average/ok/medium/neutral/acc, good, very good/vgood, "
    "great/premium, excellent/ideal",
    "none/no/healthy/normal, mild/slight/minor, moderate, severe/major, critical",
    "strongly disagree, disagree, neutral/undecided, agree, strongly agree",
    "never, rarely/seldom, sometimes, often/frequently, usually, always",
    "negative, neutral, positive",
    "freezing, cold, cool, mild, warm, hot",
    "short, medium/average, long/tall",
    "easy, medium/normal, hard",
    "slow, medium/normal, fast",
    "child, young, adult/middle/middle aged, old/senior",
    "bronze, silver, gold, platinum",
    "first, second, third, fourth, fifth",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
)
# A dash is a minus only where it does not join two parts, as it does in 10-19 and in grade-2.
_NUMBER = re.compile(r"((?:(?<!\w)-)?\d+(?:\.\d+)?(?:e[+-]?\d+)?)")


def class_ranks(classes: Sequence[str]) -> Ints:
    """Give each class its place in the order, from 0. Names on no known scale go by their numbers and the alphabet."""
    keys = _grades(classes) or [_natural_key(name) for name in classes]
    return np.argsort(sorted(range(len(classes)), key=keys.__getitem__))


def names_imply_order(classes: Sequence[str]) -> bool:
    """Tell whether the order rests on more than the alphabet of whole words."""
    return bool(_grades(classes)) or all(len(name) == 1 or _NUMBER.search(name) for name in classes)


def _grades(classes: Sequence[str]) -> list[tuple[float | str, ...]]:
    """Place the names on the first scale that has them all. The list is empty if none does."""
    names = [re.sub(r"[\s_-]+", " ", folded(name)).strip() for name in classes]
    for scale in _SCALES:
        places = {name: place for place, grade in enumerate(scale.split(", ")) for name in grade.split("/")}
        if all(name in places for name in names):
            return [(places[name],) for name in names]
    return []


def _natural_key(name: str) -> tuple[float | str, ...]:
    """Text and numbers alternate in the key. Of `<5`, `5-9` and `>9`, the signs only break ties."""
    name = folded(name).replace("−", "-").strip()
    side = -1 if name.startswith(("<", "≤")) else int(name.startswith((">", "≥")))
    parts = _NUMBER.split(name.lstrip("<>≤≥= "))
    key = [float(part) if place % 2 else part for place, part in enumerate(parts)]
    return (*key[:2], side, *key[2:]) if len(key) > 1 else (key[0],)

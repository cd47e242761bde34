"""What a card says only for some samples: a rescaling inside the method, or a weakness that the sample exposes."""

from dataclasses import replace
from functools import lru_cache

from mllab.base.words import class_name, number
from mllab.data.rebalancing import COPY
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.view import Card, method_view

_MOST_WEIGHTS_LISTED = 4


def card_for(method: Method, classes: int, data: Sample | None) -> Card:
    """Give the method's card, with its remarks on the sample if there is one."""
    card = method_view(method).card(classes)
    if data is not None and data.class_weights is not None:
        card = replace(card, criterion=tuple(map(method_view(method).weighted, card.criterion)))
    return card if data is None else replace(card, note=sentences(card.note, *_remarks(method, data)))


@lru_cache(maxsize=1)
def _remarks(method: Method, data: Sample) -> list[str]:
    """A remark may take a pass over the sample, and a card is asked for with every picture."""
    return [_rebalancing_remark(method, data), *method_view(method).remarks(data)]


def _rebalancing_remark(method: Method, data: Sample) -> str:
    if data.rebalancing == COPY:
        return "ℓ counts the copies."
    if data.class_weights is None:
        return ""
    named = [
        f"{number(weight)} for {class_name(name)}"
        for name, weight in zip(data.classes, data.class_weights, strict=True)
    ]
    listed = f": {', '.join(named)}" if len(named) <= _MOST_WEIGHTS_LISTED else ""
    return f"Each object's {method.class_weighted} is multiplied by c = ℓ/(classes × its class's size){listed}."


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def sign_remark(data: Sample) -> str:
    return f"y is +1 for {class_name(data.classes[1])}." if len(data.classes) == 2 else ""


def scaling_remark(symbol: str, scaler: Scaler) -> str:
    """Tell of a scaler that subtracts the mean, and divides every column by one number."""
    if scaler.changes_nothing:
        return ""
    return f"Here {symbol} is first centred, and divided by {number(scaler.unit[0], 4)}."


def is_wide(data: Sample) -> bool:
    """A wide sample has too few objects to tell the useful features from many idle ones by their weights."""
    return data.features >= 10 and len(data) < 4 * data.features


def width_remark(data: Sample, cure: str = "Select features") -> str:
    """Warn where a method gives every feature a say, and a tree would pick a few."""
    if not is_wide(data):
        return ""
    return f"It uses every feature, so with this few objects, idle ones can drown the rest. Try {cure}."

"""The keys of a saved experiment and their types, which msgspec checks. docs/experiments.md explains them."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, convert, field

FORMAT = "mllab experiment"
VERSION = 3
Settings = dict[str, Any]
Numbers = list[float | None]
"""None stands for a gap."""


class Heading(Struct):
    """These keys are read first, since they tell how to read the rest."""

    format: str
    version: int


class SavedChange(Struct):
    step: int
    parameter: str
    value: float


class SavedOrigin(Struct):
    name: str
    origin: str


class SavedMethod(Struct, omit_defaults=True):
    id: str
    task: str
    settings: Settings
    start: tuple[float, ...]
    changes: list[SavedChange]
    external: SavedOrigin | None = field(default=None, name="guest")


class SavedThreshold(Struct):
    label: int
    lead: float


class SavedSource(Struct, omit_defaults=True):
    name: str
    notes: tuple[str, ...]
    columns: tuple[str, ...]
    units: dict[str, str] = field(default_factory=dict)


class SavedArrangement(Struct):
    mode: str
    panels: tuple[str, str, str]
    enlarged: int | None
    window: tuple[float, float, float, float] | None
    switches: dict[str, bool]
    picked: int | None
    selected: tuple[int, ...]
    probe: tuple[float, float] | None
    study: str
    choices: dict[str, str]
    ghost: tuple[tuple[tuple[float, float], ...], ...]
    layout: str = "row"
    alongside: tuple[int, ...] = ()
    dials: dict[str, float] = field(default_factory=dict)
    pinned: dict[str, Any] | None = None
    """These are the keys of `SavedExperiment` in which the ghost's experiment differs from the present one."""
    turned_back: tuple[str, ...] = ()
    data_view: str = "Rows"


class SavedProjection(Struct):
    axes: tuple[int, int]
    directions: tuple[tuple[float, ...], ...]
    origin: tuple[float, ...]
    unit: tuple[float, ...]
    shares: tuple[float, ...]


class SavedPoints(Struct):
    features: tuple[str, ...]
    target: str
    former_target: str
    classes: tuple[str | bool | int | float, ...]
    levels: dict[str, tuple[str, ...]]
    projection: SavedProjection = field(name="lens")
    X: list[Numbers]
    y: list[int | float | None]
    tickets: list[float]
    spare: dict[str, Numbers]


class SavedExperiment(Heading):
    method: SavedMethod
    pinned: list[SavedMethod]
    compared: list[SavedMethod]
    extras: Settings
    threshold: SavedThreshold | None
    held_out: float
    share_labelled: float
    preparation: Settings
    seed: int
    step: int | None
    recipe: Settings | None
    edited: bool
    source: SavedSource | None
    arrangement: SavedArrangement | None
    points: SavedPoints
    racing: bool = False


class _Format1(Struct):
    standardise: bool
    points: dict[str, Any]


def upgraded_from_format_1(keys: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a switch in place of the preparation, and no gaps, text, spare columns or arrangement."""
    old = convert(keys, _Format1)
    plain_axes = SavedProjection((0, 1), (), (), (), ())
    return keys | {
        "preparation": {"scale": "standard" if old.standardise else "none"},
        "share_labelled": 1,
        "source": None,
        "arrangement": None,
        "points": old.points | {"levels": {}, "spare": {}, "lens": plain_axes, "former_target": ""},
    }


def upgraded_from_format_2(saved: SavedExperiment) -> SavedExperiment:
    """Format 2 had the same keys, but another title for one panel."""
    if saved.arrangement:
        first, second, third = retitled(saved.arrangement.panels, saved.method.id)
        saved.arrangement.panels = (first, second, third)
    return saved


def retitled(panels: Iterable[str], method_id: str) -> list[str]:
    """Before every method had a Code panel, that was the title of the autoencoder's picture of its codes."""
    return ["Code space" if (method_id, title) == ("autoencoder", "Code") else title for title in panels]

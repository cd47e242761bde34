"""What the window asks of the worker, and what it gets back. All of it is plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mllab.base.arrays import Array, Floats, Ints
from mllab.data.scaling import Scaler
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, Listing
from mllab.figures.marks import Bounds, Mark
from mllab.model.measures import Measure
from mllab.model.view import Grip

CLASS_SHADES, VALUE_SHADES, UNANSWERED = 64, 256, 0
CODE = "Code"
PREPARED_DATA = "Prepared data"
Outlines = tuple[tuple[tuple[float, ...], ...], ...]
"""Lines through points, in the user's units."""


@dataclass(frozen=True)
class ViewState:
    """What the user looks at. None of it affects training."""

    window: Bounds
    """Of the canvas, in the user's units."""
    pixels: tuple[int, int] = (512, 512)
    panels: tuple[str, ...] = ("", "", "")
    """The titles that the user chose. For one that is empty or not on offer, the scene chooses."""
    panel_aspect: float = 1.5
    weight_window: Bounds | None = None
    """Holds weight space still while the start is dragged."""
    picked: int | None = None
    selected: tuple[int, ...] = ()
    """Objects chosen together, as by a box in a panel."""
    probe: tuple[float, float] | None = None
    part: int | None = None
    test_points: bool = True
    errors: bool = True
    band: bool = True
    working: bool = True
    truth: bool = False
    model: bool = True
    ghost: Outlines = ()
    card: bool = True

    def picked_among(self, count: int) -> int | None:
        """The picked object, unless it is gone."""
        return self.picked if self.picked is not None and self.picked < count else None


@dataclass(frozen=True)
class Request:
    experiment: Experiment
    view: ViewState
    comparing: bool = False


class ColourBar(NamedTuple):
    """What a heat map's shades mean. Its ends are places from 0 to 1 on the colour scale of values."""

    text: str
    left: float = 0.0
    right: float = 1.0


@dataclass(frozen=True, eq=False)
class Memberships:
    """The colours of a clustering."""

    palette: Ints
    """Each cluster's ink."""
    inks: Ints
    """Each point's."""
    tickets: Floats
    """The points' own, by which they can be found after some were erased."""


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The decision map or fitted curve. Once the user rests, an exact one may follow a `Picture`."""

    window: Bounds
    shades: Array | None
    """Rows from the bottom up. `UNANSWERED`; or 1 + class × `CLASS_SHADES` + confidence; or 1 + a value's shade."""
    of_values: bool
    marks: Sequence[Mark]
    exact: bool
    bar: ColourBar | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    """The canvas at one step. Without a backdrop there is no model, and `notice` says why."""

    backdrop: Backdrop | None = None
    notice: str = ""
    marks: Sequence[Mark] = ()
    sizes: Floats | None = None
    """A factor for each point's diameter."""
    callout: Sequence[str] = ()
    legend: Sequence[str] = ()
    """Words on what the lines and shades mean."""
    train_error: float | None = None
    test_error: float | None = None
    measure: Measure | None = None
    memberships: Memberships | None = None
    grips: Sequence[Grip] = ()
    """Their places and shifts are in the canvas's units."""
    box_units: Scaler | None = None
    """From the canvas's units to those of the method's `start`, if a box may be drawn."""
    step: int = 0
    first_step: int = 0
    last_step: int = 0
    training: bool = False
    sentence: str = ""
    automatic: Mapping[str, float] = field(default_factory=dict)
    """What each parameter on `AUTO` came to."""


@dataclass(frozen=True, eq=False)
class Panels:
    offered: Sequence[str] = ()
    shown: Sequence[tuple[str, Figure | Listing]] = ()


@dataclass(frozen=True)
class Statement:
    """The method's card."""

    given: str
    find: str
    formulas: tuple[bytes, ...]
    """Each an SVG picture."""
    note: str


Reply = Picture | Backdrop | Panels | Statement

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

CLASS_SHADES = 64
VALUE_SHADES = 256
UNANSWERED = 0
NO_CLUSTER_YET = -1
NOISE_INK = -2
CODE = "Code"
WORKED_STEP = "Worked step"
PREPARED_DATA = "Prepared data"
ROWS = "Rows"
Outlines = tuple[tuple[tuple[float, ...], ...], ...]
"""An outline is a line through points, in the user's units."""


@dataclass(frozen=True)
class ViewState:
    """The view state says what the user looks at. None of it affects training."""

    window: Bounds
    """The canvas shows this window, in the user's units."""
    pixels: tuple[int, int] = (512, 512)
    panels: tuple[str, ...] = ("", "", "")
    """The user chose these titles. For one that is empty or not on offer, the scene chooses."""
    holds_panels: bool = False
    """During a drag the titles are those on view, and a panel stays even where it has little to say."""
    dials: tuple[tuple[str, float], ...] = ()
    """Each pair is a panel's title, and where the user has moved its dial."""
    hidden_panels: tuple[int, ...] = ()
    """The panels in these places are out of view, so they need a title but no drawing."""
    panel_aspect: float = 1.5
    panel_height: float = 400.0
    """The panel is so many pixels high, at the scale at which a figure's text is 11 pixels."""
    weight_window: Bounds | None = None
    """This window holds weight space still while the start is dragged."""
    picked: int | None = None
    selected: tuple[int, ...] = ()
    """These objects were chosen together, as by a box in a panel."""
    probe: tuple[float, float] | None = None
    part: int | None = None
    test_points: bool = True
    errors: bool = True
    band: bool = True
    working: bool = True
    truth: bool = False
    model: bool = True
    ghost: Outlines = ()
    pinned: Experiment | None = None
    """While there is a ghost, the panels show this earlier experiment too."""
    turned_back: tuple[str, ...] = ()
    """The panels with these titles show the pinned experiment in place of the present one."""
    fills_stage: bool = False
    """A study that fills the stage has room for pictures as large as the canvas."""
    card: bool = True

    def picked_among(self, count: int) -> int | None:
        """Return the picked object's number, or None if it is gone."""
        return self.picked if self.picked is not None and self.picked < count else None


@dataclass(frozen=True)
class Request:
    experiment: Experiment
    view: ViewState
    comparing: bool = False


class ColourBar(NamedTuple):
    """A colour bar says what a heat map's shades mean. Its ends are places from 0 to 1 on the scale of values."""

    text: str
    left: float = 0.0
    right: float = 1.0


@dataclass(frozen=True, eq=False)
class Memberships:
    """Memberships give a clustering its colours."""

    palette: Ints
    """The palette has an ink for each cluster."""
    inks: Ints
    """Each point has the ink of its cluster, `NOISE_INK` or `NO_CLUSTER_YET`."""
    tickets: Floats
    """The points are found by their tickets after some were erased."""


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A backdrop is the decision map or the fitted curve. Once the user rests, an exact one may follow a `Picture`."""

    window: Bounds
    shades: Array | None
    """Rows run from the bottom up.

    A pixel is `UNANSWERED`, or 1 + class × `CLASS_SHADES` + confidence, or 1 + a value's shade.
    """
    of_values: bool
    marks: Sequence[Mark]
    exact: bool
    bar: ColourBar | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture is the canvas at one step. Without a backdrop there is no model, and `notice` says why."""

    backdrop: Backdrop | None = None
    notice: str = ""
    marks: Sequence[Mark] = ()
    sizes: Floats | None = None
    """Each point's diameter is multiplied by its size."""
    callout: Sequence[str] = ()
    legend: Sequence[str] = ()
    """The legend says what the lines and shades mean."""
    train_error: float | None = None
    test_error: float | None = None
    measure: Measure | None = None
    second_opinion: str = ""
    """This stands beside the errors: R², or the balanced error if the classes are uneven."""
    memberships: Memberships | None = None
    grips: Sequence[Grip] = ()
    """The grips' places and shifts are in the canvas's units."""
    box_units: Scaler | None = None
    """If a box may be drawn, this converts the canvas's units to those of the method's `start`."""
    step: int = 0
    first_step: int = 0
    last_step: int = 0
    training: bool = False
    sentence: str = ""
    hint: str = ""
    legend_hint: str = ""
    """These follow the sentence and the legend, and say what the user can do. Only the window shows them."""
    automatic: Mapping[str, float] = field(default_factory=dict)
    """This gives the value that each parameter on `AUTO` came to."""


@dataclass(frozen=True, eq=False)
class Placed:
    """Under Compare, a reply is for the canvas in this place."""

    place: int
    reply: Picture | Backdrop
    next_is_near: bool = False
    """The next canvas's picture will follow in a moment, so the two may travel and be painted together."""


@dataclass(frozen=True, eq=False)
class Panels:
    offered: Sequence[str] = ()
    shown: Sequence[tuple[str, Figure | Listing]] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    """In the menu, each of these titles has a heading above it."""


@dataclass(frozen=True)
class Statement:
    """A statement is the method's card: what is given, what to find, and by which criterion."""

    given: str
    find: str
    formulas: tuple[bytes, ...]
    """Each formula is an SVG picture."""
    note: str
    hint: str = ""


Reply = Picture | Backdrop | Panels | Statement

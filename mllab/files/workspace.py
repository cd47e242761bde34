"""All that a file restores: the experiment, where its points came from, and how the lab was arranged."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds
from mllab.scene.messages import CODE, ROWS, Outlines, ViewState
from mllab.scene.plane import home_window
from mllab.tables.reading import Reading

LAB = "Lab"
DATA = "Data"
STUDY = "Study"
COMPARE = "Compare"
MODES = (LAB, DATA, STUDY, COMPARE)
ROW = "row"
BESIDE = "beside"
FILL = "fill"
CANVAS_ALONE = "canvas"
LAYOUTS = (ROW, BESIDE, FILL, CANVAS_ALONE)
SWITCHES = ("test_points", "errors", "band", "working", "truth", "model")


@dataclass(frozen=True)
class Source:
    """The source is the table that the points came from. Its paths and reading are not saved."""

    name: str
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """The columns are in the file's order."""
    path: Path | None = None
    reading: Reading = field(default_factory=Reading)
    """This holds what the user chose, without the guesses."""
    test: Path | None = None
    """This table holds the test rows, if the split was given."""
    units: Mapping[str, str] = field(default_factory=dict)
    """A column whose cells were written with a unit, such as mm, has it here."""

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.path, self.test) if path]


@dataclass(frozen=True)
class Arrangement:
    mode: str = LAB
    panels: tuple[str, ...] = ("", "", "")
    enlarged: int | None = None
    window: Bounds | None = None
    """The user zoomed or panned to these bounds."""
    switches: Mapping[str, bool] = field(default_factory=dict)
    picked: int | None = None
    selected: tuple[int, ...] = ()
    probe: tuple[float, float] | None = None
    study: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """These were chosen in the study's menus."""
    ghost: Outlines = ()
    layout: str = ROW
    """The views lie in a row under the canvas, stand beside it, fill the stage, or leave it to the canvas."""
    alongside: tuple[int, ...] = ()
    """Outside the row, the panels in these places share the room of the enlarged one."""
    dials: Mapping[str, float] = field(default_factory=dict)
    """The dials of the panels with these titles have been moved."""
    pinned: Experiment | None = None
    """The ghost is of this earlier experiment."""
    turned_back: tuple[str, ...] = ()
    """The panels with these titles show the pinned experiment in place of the present one."""
    data_view: str = ROWS
    """The Data mode shows this one of its views."""

    def __post_init__(self) -> None:
        if self.layout == CANVAS_ALONE and self.mode != LAB:
            # Another mode is chosen for the sake of its views.
            object.__setattr__(self, "layout", BESIDE)

    @property
    def places_on_view(self) -> list[int]:
        """List the panels that are shown. Outside the row, the first one is enlarged if no other is."""
        if self.layout == CANVAS_ALONE:
            return []
        if self.layout == ROW:
            return list(range(len(self.panels))) if self.enlarged is None else [self.enlarged]
        return [self.enlarged or 0] if self.shows_large_code else sorted({self.enlarged or 0, *self.alongside})

    @property
    def shows_large_code(self) -> bool:
        """Code needs the whole stage, so that is what it takes once it is enlarged."""
        is_enlarged = self.enlarged is not None or self.layout != ROW
        has_panels = self.mode == LAB and self.layout != CANVAS_ALONE
        return has_panels and is_enlarged and self.panels[self.enlarged or 0] == CODE

    def view(self, experiment: Experiment) -> ViewState:
        window = self.window or home_window(experiment)
        view = ViewState(
            window, panels=self.panels, picked=self.picked, selected=self.selected, probe=self.probe, ghost=self.ghost
        )
        view = replace(view, dials=tuple(self.dials.items()), fills_stage=self.layout == FILL)
        view = replace(view, pinned=self.pinned, turned_back=self.turned_back)
        if self.pinned and self.pinned.method.task != experiment.method.task:
            view = replace(view, ghost=(), pinned=None)
        return replace(view, **{"working": self.mode in (LAB, DATA), **self.switches})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Workspace:
    experiment: Experiment
    source: Source | None = None
    arrangement: Arrangement | None = None
    path: Path | None = None
    """The workspace was saved in this file."""

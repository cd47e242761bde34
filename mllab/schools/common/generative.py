"""What every generative method shares: new objects drawn from the model, and flags on atypical ones."""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.parameters import OPTIMISER, PENALTY, real, switch, whole
from mllab.base.words import counted, number
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ring, xy
from mllab.model.method import Method
from mllab.model.unsupervised import Density, Generative
from mllab.schools.common.drawings import level_outline

# Controls that change only what is shown come after all the others.
_SHOWN = OPTIMISER + 1


def strength_field(default: float, slider: tuple[float, float], help: str) -> Any:
    """For a method whose `estimate` may be "map"."""
    return real(
        "Prior's strength",
        default,
        slider,
        help,
        log=True,
        limits=(1e-9, 1e9),
        symbol="κ",
        simplifies=True,
        when=lambda method: method.estimate == "map",
        part=PENALTY,
    )


class Sampling(NamedTuple):
    """A model keeps these settings for drawing new objects and for flagging atypical ones."""

    samples: int
    flag: bool
    rarity: float
    rng: np.random.Generator
    """Only copies of it are drawn from."""


@dataclass(frozen=True, kw_only=True)
class GenerativeSettings(Method):
    samples: int = whole(
        "New objects",
        0,
        (0, 500),
        "Objects drawn from the model, and shown as stars.",
        when=lambda method: method.generates,
        part=_SHOWN,
    )
    flag: bool = switch(
        "Flag atypical objects",
        False,
        "Outline the region that the model takes to be typical, and ring the training objects outside it.",
        when=lambda method: method.generates,
        part=_SHOWN,
    )
    rarity: float = real(
        "Rarity",
        0.05,
        (0.002, 0.5),
        "Objects are atypical where the density is so low that only this share of the model's own objects fall there.",
        log=True,
        when=lambda method: method.generates and method.flag,
        part=_SHOWN,
    )

    @property
    def generates(self) -> bool:
        """In the present task."""
        return True

    def sampling(self, rng: np.random.Generator) -> Sampling:
        return Sampling(self.samples, self.flag, self.rarity, deepcopy(rng))

    showing = sampling  # UNPORTED


@dataclass(frozen=True, eq=False)
class GenerativeModel(Generative):
    sampling: Sampling = field(kw_only=True, default=None)  # UNPORTED
    showing: Sampling = field(kw_only=True, default=None)  # UNPORTED

    def __post_init__(self) -> None:  # UNPORTED
        for name in ("sampling", "showing"):
            object.__setattr__(self, name, self.sampling or self.showing)

    @cached_property
    def invented(self) -> list[Floats]:
        return self.draw(self.showing.samples, deepcopy(self.showing.rng))

    @property
    def _draws_for_level(self) -> int:
        return 10_000

    @cached_property
    def typical_level(self) -> float:
        """The log-density below which the share `rarity` of the model's own objects fall, estimated by drawing them."""
        own = np.concatenate(self.draw(self._draws_for_level, np.random.default_rng(0)))
        return float(np.quantile(self.log_density(own), self.showing.rarity, method="lower"))

    def atypical(self, X: Floats) -> Bools:
        return self.log_density(X) < self.typical_level

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        return self.log_density(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(len(ys), len(xs))

    @cached_property
    def _flagged(self) -> Floats:
        return self.sample.X[self.atypical(self.sample.X)]

    def generative_marks(self, window: Bounds) -> list[Mark]:
        marks: list[Mark] = []
        if self.showing.samples:
            for k, new in enumerate(self.invented):
                # A density has no colours for its components.
                marks.append(Dots(new, "fifth" if isinstance(self, Density) else k, 0.8, size=9, shape="star"))
        if self.showing.flag:
            outline = level_outline(self.log_density_on_grid, self.typical_level, window, 160)
            count = counted(len(self._flagged), "atypical object")
            marks += [Line(outline, "fourth", width=2, dashed=True), ring(self._flagged, "fourth", 14)]
            marks.append(Text(xy(window.right, window.top), "fourth", text=count, boxed=True))
        return marks

    def typicality(self, x: Floats) -> list[str]:
        """A line for the probe, if atypical objects are flagged."""
        if not self.showing.flag:
            return []
        verdict = "Atypical: ln p(x) = {} is below {}." if self.atypical(x[None])[0] else "Typical: ln p(x) = {} ≥ {}."
        return [verdict.format(number(self.log_density(x[None])[0]), number(self.typical_level))]

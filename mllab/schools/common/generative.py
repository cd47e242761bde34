"""Every generative method can draw new objects from its model, and flag the atypical ones.

An object is atypical where the density is so low that only the share `rarity` of the model's own objects fall there.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.parameters import OPTIMISER, PENALTY, real, switch, whole
from mllab.model.method import Method
from mllab.model.unsupervised import Generative

# Controls that change only what is shown come after all the others.
_SHOWN = OPTIMISER + 1


def strength_field(default: float, slider: tuple[float, float], help: str) -> Any:
    """Declare the prior's strength, for a method whose `estimate` may be "map"."""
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
    random_state: Mapping[str, Any]

    @property
    def rng(self) -> np.random.Generator:
        """Each new generator starts from the same state, so the new objects stay the same."""
        bits = getattr(np.random, self.random_state["bit_generator"])()
        bits.state = self.random_state
        return np.random.Generator(bits)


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
        """A method may model the objects in only some of its tasks."""
        return True

    def sampling(self, rng: np.random.Generator) -> Sampling:
        return Sampling(self.samples, self.flag, self.rarity, rng.bit_generator.state)


@dataclass(frozen=True, eq=False)
class GenerativeModel(Generative):
    sampling: Sampling = field(kw_only=True)

    @property
    def _draws_for_level(self) -> int:
        return 10_000

    @cached_property
    def typical_level(self) -> float:
        """The share `rarity` of the model's own objects fall below this log-density. Drawing them estimates it."""
        own = np.concatenate(self.draw(self._draws_for_level, np.random.default_rng(0)))
        return float(np.quantile(self.log_density(own), self.sampling.rarity, method="lower"))

    def atypical(self, X: Floats) -> Bools:
        return self.log_density(X) < self.typical_level

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """Compute ln p(x) on a grid of two features. The result is (len(ys), len(xs))."""
        places = np.stack(np.broadcast_arrays(xs, ys[:, None]), axis=-1)
        return self.log_density(places.reshape(-1, 2)).reshape(len(ys), len(xs))

"""An evolved model is the fittest individual of a generation."""

from dataclasses import dataclass

from mllab.model.protocols import Rewindable
from mllab.optimisers.evolution import Generation


@dataclass(frozen=True, eq=False)
class EvolvedModel(Rewindable):
    """Step 0 is the founders. While they are being evaluated, the fittest so far answers."""

    history: list[Generation]
    """The whole run shares this list, and this model's generation is number `step`."""
    patience: int
    price: float

    @property
    def generation(self) -> Generation:
        return self.history[self.step]

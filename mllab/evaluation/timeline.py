"""Every step of a training run, in bounded memory."""

from collections.abc import Callable, Iterator

from mllab.base.blocks import evenly_chosen
from mllab.model.model import Model
from mllab.model.protocols import Rewindable

_MOST_KEPT = 512


class Timeline:
    def __init__(self, train: Callable[[], Iterator[Model]]) -> None:
        """`train` starts the run, and must give the same one each time."""
        self._train = train
        self._running = train()
        self.last = next(self._running)
        self.first_step = 0 if isinstance(self.last, Rewindable) else self.last.step
        self.finished = False
        self._kept = {self.last.step: self.last}
        self._stride = 1

    def advance(self) -> None:
        """Train on to the next model, or finish."""
        model = next(self._running, None)
        if model is None:
            self.finished = True
            return
        self.last = model
        if not isinstance(model, Rewindable) and model.step % self._stride == 0:
            self._kept[model.step] = model
            if len(self._kept) > _MOST_KEPT:
                self._stride *= 2
                self._kept = {step: kept for step, kept in self._kept.items() if step % self._stride == 0}

    def finish(self) -> None:
        while not self.finished:
            self.advance()

    def at(self, step: int | None) -> Model:
        """Return the model after `step` updates, or the latest if there are not so many."""
        if step is None or step >= self.last.step:
            return self.last
        if isinstance(self.last, Rewindable):
            return self.last.at_step(step)
        return self._kept.get(step) or next(model for model in self._train() if model.step >= step)

    def checkpoints(self, most: int) -> list[Model]:
        """Return up to about `most` models, spread over the run."""
        if isinstance(self.last, Rewindable):
            return [self.at(step) for step in evenly_chosen(self.last.step + 1, most).tolist()]
        kept = list({**self._kept, self.last.step: self.last}.values())
        return [kept[index] for index in evenly_chosen(len(kept), most)]

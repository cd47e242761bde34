"""How an external model is shown: its own sentence on the step, and the places that it marks."""

from collections.abc import Sequence

from mllab.external.model import ExternalModel
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.view import ModelView, shows


@shows(ExternalModel)
class ExternalModelView(ModelView[ExternalModel]):
    def describe_step(self) -> str:
        return self.model.sentence

    def marks(self, window: Bounds) -> Sequence[Mark]:
        stars = self.model.stars
        return () if stars is None else [Dots(stars, "ink", size=15, shape="star")]

"""How any generative model is shown: the objects that it invents, and the outline of its typical region."""

from functools import cached_property
from typing import TypeVar

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ring, xy
from mllab.model.unsupervised import Density
from mllab.model.view import ModelView
from mllab.schools.common.drawings import level_outline
from mllab.schools.common.generative import GenerativeModel

AnyGenerative = TypeVar("AnyGenerative", bound=GenerativeModel, covariant=True)


class GenerativeView(ModelView[AnyGenerative]):
    @cached_property
    def invented(self) -> list[Floats]:
        """These are the new objects of each class or component. The same random numbers make them at every step."""
        sampling = self.model.sampling
        return self.model.draw(sampling.samples, sampling.rng)

    @cached_property
    def _atypical_objects(self) -> Floats:
        return self.sample.X[self.model.atypical(self.sample.X)]

    def generative_marks(self, window: Bounds) -> list[Mark]:
        """Draw the new objects and the typical region, if the user has asked for them."""
        model = self.model
        marks: list[Mark] = []
        if model.sampling.samples:
            for k, new in enumerate(self.invented):
                # A density has no colours for its components.
                marks.append(Dots(new, "fifth" if isinstance(model, Density) else k, 0.8, size=9, shape="star"))
        if model.sampling.flag:
            outline = level_outline(model.log_density_on_grid, model.typical_level, window, 160)
            count = counted(len(self._atypical_objects), "atypical object")
            marks.append(Line(outline, "fourth", width=2, dashed=True))
            marks.append(ring(self._atypical_objects, "fourth", 14))
            marks.append(Text(xy(window.right, window.top), "fourth", text=count, boxed=True))
        return marks

    def typicality(self, x: Floats) -> list[str]:
        """Say whether x is typical, if atypical objects are flagged."""
        if not self.model.sampling.flag:
            return []
        log_density = number(self.model.log_density(x[None])[0])
        level = number(self.model.typical_level)
        if self.model.atypical(x[None])[0]:
            return [f"Atypical: ln p(x) = {log_density} is below {level}."]
        return [f"Typical: ln p(x) = {log_density} ≥ {level}."]

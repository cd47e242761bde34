"""What the best possible model would draw, for generated data."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mllab.arrays import Floats
from mllab.contract.marks import Line, Window, xy
from mllab.contract.model import Model
from mllab.data.generators import Recipe
from mllab.scene.backdrop import Raster
from mllab.scene.contours import boundary, level_lines
from mllab.scene.decision_map import answers_on_grid
from mllab.scene.plane import value_range

_PIXELS = 40_000


@dataclass(frozen=True, eq=False)
class _Truth(Model):
    recipe: Recipe

    def scores(self, X: Floats) -> Floats:
        return self.recipe.truth(X)

    def describe_step(self) -> str:
        return "The truth is not trained."


@lru_cache(maxsize=1)
def truth_line(recipe: Recipe, window: Window, pixels: tuple[int, int]) -> Line:
    """The Bayes-optimal boundary, the true curve, or the true function's level lines."""
    points, screen = recipe.points(), Raster(window, *pixels)
    raster = screen.at_most(_PIXELS)
    xs, ys = raster.axes()
    if points.is_curve:
        xs = screen.axes()[0]
        line = xy(xs, recipe.truth(xs[:, None])[:, 0])
    elif points.classes:
        # The sample only seeds the search for boundaries, so a few points of each class will do.
        seeds = Recipe(generator=recipe.generator, size=60).points()
        truth = _Truth(seeds.sample(seeds.labelled)[0], 0, recipe)
        line = raster.places(boundary(answers_on_grid(truth, xs, ys), continuous=True))
    else:
        values = recipe.truth(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(len(ys), len(xs))
        levels = np.linspace(*value_range(points), 9)[1:-1]
        line = raster.places(np.vstack([part for z in levels for part in (level_lines(values, z), xy(np.nan, np.nan))]))
    return Line(line, "truth", width=2)

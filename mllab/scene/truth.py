"""What the best possible model would draw, for generated data."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.tasks import CLASSIFY, CLUSTER, DENSITY, REDUCE, REGRESS
from mllab.data.distributions import NoisyCurve
from mllab.data.generators import Recipe
from mllab.figures.contours import level_lines
from mllab.figures.marks import Bounds, Line, xy
from mllab.model.boundaries import boundary
from mllab.model.decision_map import answers_on_grid
from mllab.model.model import Model
from mllab.scene.backdrop import Raster
from mllab.scene.heat import holding_levels
from mllab.scene.plane import value_range

_PIXELS = 40_000
TRUTH_WORDS = {
    CLASSIFY: "Bayes boundary",
    REGRESS: "true function",
    CLUSTER: "true groups",
    DENSITY: "the true lines",
    REDUCE: "true curve",
}


@dataclass(frozen=True, eq=False)
class _Truth(Model):
    recipe: Recipe

    def scores(self, X: Floats) -> Floats:
        return self.recipe.truth(X)


@lru_cache(maxsize=1)
def truth_line(recipe: Recipe, window: Bounds, pixels: tuple[int, int]) -> Line:
    """Trace the Bayes-optimal boundary, the true curve, or the level lines of the true function or density."""
    points = recipe.points()
    screen = Raster(window, *pixels)
    raster = screen.at_most(_PIXELS)
    xs, ys = raster.axes()
    if points.is_curve:
        xs = screen.axes()[0]
        line = xy(xs, recipe.truth(xs[:, None])[:, 0])
    elif recipe.task == REDUCE:
        (manifold,) = recipe.distributions
        assert isinstance(manifold, NoisyCurve)
        line = manifold.curve(np.linspace(0, 1, 200))
    elif recipe.task in (CLASSIFY, CLUSTER):
        # The sample only seeds the search for boundaries, so a few points of each class will do.
        seeds = Recipe(generator=recipe.generator, size=60).points()
        truth = _Truth(seeds.sample(seeds.eligible)[0], 0, recipe)
        line = raster.places(boundary(answers_on_grid(truth, xs, ys), continuous=True))
    else:
        function = recipe.log_density if recipe.task == DENSITY else recipe.truth
        values = function(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(len(ys), len(xs))
        levels = np.linspace(*value_range(points), 9)[1:-1].tolist()
        if recipe.task == DENSITY:
            levels = holding_levels(recipe.log_density(replace(recipe, size=4000).grouped()[0]))
        gap = xy(np.nan, np.nan)
        pieces = [part for level in levels for part in (level_lines(values, level), gap)]
        line = raster.places(np.vstack(pieces))
    return Line(line, "truth", width=1.3 if recipe.task == DENSITY else 2)

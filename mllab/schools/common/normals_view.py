"""How Gaussians are shown: as ellipses on the canvas, and as LaTeX on a card."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.normals import Normals
from mllab.figures.marks import ball


def ellipses(normals: Normals, sigmas: float) -> Floats:
    """Find the places that lie so many standard deviations from each mean. The result is (k, points, 2)."""
    circle = ball(np.zeros(2), sigmas)
    return normals.means[:, None] + circle @ normals.roots.swapaxes(1, 2)


def shaped_formula(shape: str, matrix: str) -> str:
    """Write in LaTeX the likeliest covariance of this shape, for objects whose own covariance is `matrix`."""
    forms = {"diagonal": rf"\mathrm{{diag}}\,{matrix}", "spherical": rf"\frac{{\mathrm{{tr}}\,{matrix}}}{{n}}I"}
    return forms.get(shape, matrix)

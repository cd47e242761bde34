"""What the canvas draws and says of clusterings, densities and codes."""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import number, vector
from mllab.figures.marks import Dots, Line, Mark, segments
from mllab.model.implicit import Implicit
from mllab.model.model import Model
from mllab.model.partition import NOISE, Partition, clusters_at
from mllab.model.unsupervised import Clustering, Density, Reduction, Unsupervised
from mllab.scene.context import RenderContext
from mllab.scene.heat import HELD_SHARES
from mllab.scene.messages import NO_CLUSTER_YET, NOISE_INK, Memberships

_MOST_RECONSTRUCTED = 5000


def clusters_of(context: RenderContext) -> Ints:
    """Return each point's cluster. Between two assignments, a training object stays in the one that it last got."""
    clusters = context.assessment.answers.copy()
    model = context.model
    assert isinstance(model, Clustering)
    clusters[model.sample.rows] = model.members
    return clusters


def memberships(context: RenderContext) -> Memberships | None:
    if not isinstance(context.model, Clustering):
        return None
    palette = context.plane.inks(context.model)
    inks = np.append(palette, NO_CLUSTER_YET if _is_growing(context.model) else NOISE_INK)
    return Memberships(palette, inks[clusters_of(context)], context.experiment.points.tickets)


def _is_growing(model: Model) -> bool:
    return isinstance(model, Partition) and not model.is_complete


def cluster_name(model: Model, cluster: int) -> str:
    if cluster != NOISE:
        return f"cluster {cluster}"
    return "not reached yet" if _is_growing(model) else "noise"


def verdict(model: Unsupervised, spot: Floats) -> str:
    """Return the end of a sentence that begins with the place, such as "the cluster is 2"."""
    if isinstance(model, Clustering):
        cluster = clusters_at(model, spot[None])[0]
        return f"a point is {cluster_name(model, NOISE)}" if cluster == NOISE else f"the cluster is {cluster}"
    scores = model.scores(spot[None])[0]
    if isinstance(model, Implicit):
        return f"the discriminator says D = {number(scores[0], 2)}"
    if not isinstance(model, Density):
        return f"the code is {vector(scores)}, and the squared error {number(model.costs(spot[None])[0])}"
    if not model.has_density:
        return f"the score is {number(scores[0])}, which is {'outside' if scores[0] < 0 else 'inside'} the region"
    with np.errstate(over="ignore"):
        density = f"the density is {number(np.exp(scores[0]))}"
    return f"{density}, so ln p = {number(scores[0])}" if scores[0] > -np.inf else density


def _shows_reconstructions(context: RenderContext) -> bool:
    few = len(context.experiment.points) <= _MOST_RECONSTRUCTED
    return isinstance(context.model, Reduction) and context.view.errors and context.run.sample.only_scaled and few


def reconstruction_marks(context: RenderContext) -> list[Mark]:
    """Draw a stick from each point to where it comes back from its code."""
    model = context.model
    run = context.run
    if not (_shows_reconstructions(context) and isinstance(model, Reduction)):
        return []
    shown = run.training | (run.testing & context.view.test_points)
    feet = context.plane.places_of(model.decode(context.assessment.scores[shown]))
    return [Line(segments(context.plane.places[shown], feet), "accent", 0.4), Dots(feet, "accent", size=3)]


def legend_words(context: RenderContext) -> list[str]:
    model = context.model
    if isinstance(model, Density) and model.has_density:
        shares = ", ".join(f"{100 * share:.0f}" for share in HELD_SHARES)
        return [f"blue lines hold {shares}% of training points" if context.plane.is_whole else "lines: equal density"]
    if isinstance(model, Implicit) and context.plane.is_whole and context.view.working:
        return ["stars: generated", "arrows: D's pull"]
    if _shows_reconstructions(context):
        return ["orange: reconstructions"]
    return ["reconstructions are not drawn"] if isinstance(model, Reduction) and context.view.errors else []

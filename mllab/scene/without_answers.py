"""What the canvas draws and says of clusterings, densities and codes."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.contract.marks import Dots, Line, Mark, segments
from mllab.contract.unsupervised import Clustering, Density, Reduction, Unsupervised
from mllab.scene.heat import HELD_SHARES
from mllab.scene.messages import Memberships
from mllab.scene.moment import Moment
from mllab.words import number, vector

_MOST_RECONSTRUCTED = 5000


def clusters_of(moment: Moment) -> Ints:
    """Each point's cluster. Between two assignments, a training object stays with the one that it was last given."""
    clusters, model = moment.assessment.answers.copy(), moment.model
    assert isinstance(model, Clustering)
    clusters[model.sample.rows] = model.members
    return clusters


def memberships(moment: Moment) -> Memberships | None:
    if not isinstance(moment.model, Clustering):
        return None
    palette = moment.plane.inks(moment.model)
    return Memberships(palette, palette[clusters_of(moment)], moment.experiment.points.tickets)


def verdict(model: Unsupervised, spot: Floats) -> str:
    """The end of a sentence that begins with the place."""
    scores = model.scores(spot[None])[0]
    if isinstance(model, Clustering):
        return f"the cluster is {scores.argmax()}"
    if not isinstance(model, Density):
        return f"the code is {vector(scores)}, and the squared error {number(model.costs(spot[None])[0])}"
    if not model.has_density:
        return f"the score is {number(scores[0])}, which is {'outside' if scores[0] < 0 else 'inside'} the region"
    with np.errstate(over="ignore"):
        density = f"the density is {number(np.exp(scores[0]))}"
    return f"{density}, so ln p = {number(scores[0])}" if scores[0] > -np.inf else density


def _shows_reconstructions(moment: Moment) -> bool:
    few = len(moment.experiment.points) <= _MOST_RECONSTRUCTED
    return isinstance(moment.model, Reduction) and moment.view.errors and moment.run.sample.only_scaled and few


def reconstruction_marks(moment: Moment) -> list[Mark]:
    """A stick from each point to where it comes back from its code."""
    model, run = moment.model, moment.run
    if not (_shows_reconstructions(moment) and isinstance(model, Reduction)):
        return []
    shown = run.training | (run.testing & moment.view.test_points)
    feet = moment.plane.places_of(model.decode(moment.assessment.scores[shown]))
    return [Line(segments(moment.plane.places[shown], feet), "accent", 0.4), Dots(feet, "accent", size=3)]


def legend_words(moment: Moment) -> list[str]:
    model = moment.model
    if isinstance(model, Density) and model.has_density:
        shares = ", ".join(f"{100 * share:.0f}" for share in HELD_SHARES)
        return [f"blue lines hold {shares}% of training points" if moment.plane.is_whole else "lines: equal density"]
    if _shows_reconstructions(moment):
        return ["orange: reconstructions"]
    return ["reconstructions are not drawn"] if isinstance(model, Reduction) and moment.view.errors else []

"""A mixture of Gaussians by EM: share each object among the components, then fit each component to its shares."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, PENALTY, choice, real
from mllab.base.tasks import CLUSTER, DENSITY
from mllab.base.words import counted, number, percent
from mllab.criteria.kernels import squared_distances
from mllab.criteria.normals import (
    SHAPES,
    SHAPES_HELP,
    Mixture,
    Normals,
    feature_units,
    moments,
    require_room,
    require_spread,
    shaped_formula,
)
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, segments, xy
from mllab.model.protocols import Gridded
from mllab.model.unsupervised import Clustering, Density
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.em import Half, alternate, responsibilities
from mllab.schools.common.centres import CentredModel, CentreSettings
from mllab.schools.common.drawings import ellipse_marks, place_in_words, spreads_in_words, zoomed_curve
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings, strength_field
from mllab.schools.common.scoring import LogOdds

_LEAST_WEIGHT = 1e-100
_MOST_BARS, _MOST_WORK_FOR_BIC = 400, 1_000_000


@dataclass(frozen=True, eq=False)
class MixtureFit:
    """The E and M steps on one sample.

    For MAP, each component also holds `strength` imagined objects, which lie around its mean with `prior_covariance`.
    """

    X: Floats
    shape: str
    units: Floats
    strength: float
    prior_covariance: Floats

    def run(self, centres: Floats, tolerance: float, iterations: int) -> Iterator[Half[Mixture]]:
        """Start with equal weights, and all as wide as the objects lie around their nearest centres."""
        offsets = self.X - centres[squared_distances(centres, self.X).argmin(axis=0)]
        variances = (offsets**2).mean(axis=0)
        covariances = np.tile(np.diag(variances), (len(centres), 1, 1))
        start = Mixture(
            np.full(len(centres), 1 / len(centres)), Normals.of(centres, covariances, self.units, self.shape)
        )
        return alternate(start, self.expect, self.maximise, tolerance, iterations)

    def expect(self, mixture: Mixture) -> tuple[Floats, float]:
        """The responsibilities, and the log-likelihood or log-posterior for one object."""
        shares, objective = responsibilities(mixture.log_joint(self.X))
        if self.strength:
            imagined = np.log(mixture.weights) + mixture.normals.expected_log_densities(self.prior_covariance)
            objective += self.strength * imagined.sum() / len(self.X)
        return shares, objective

    def maximise(self, mixture: Mixture, shares: Floats) -> Mixture:
        totals, means, scatters = moments(self.X, shares)
        # A component that no object wants stays where it is.
        means[totals == 0] = mixture.normals.means[totals == 0]
        totals = np.maximum(totals + self.strength, _LEAST_WEIGHT)
        covariances = (scatters + self.strength * self.prior_covariance) / totals[:, None, None]
        return Mixture(totals / totals.sum(), Normals.of(means, covariances, self.units, self.shape))


def em_formulas(shape: str, with_prior: bool) -> tuple[str, ...]:
    """The E step and the M step, in LaTeX."""
    count = r"\sum_ig_{ij}" + r"+\kappa" * with_prior
    scatter = r"\sum_ig_{ij}(x_i-\mu_j)(x_i-\mu_j)^T" + r"+\kappa V" * with_prior
    covariance = r"\Sigma_j" if shape == "full" else rf"\Sigma_j={shaped_formula(shape, 'S')},\;S"
    return (
        r"\mathrm{E}:\;g_{ij}\propto w_j\mathcal{N}(x_i;\mu_j,\Sigma_j),\;\sum_jg_{ij}=1",
        rf"\mathrm{{M}}:\;w_j\propto N_j={count},\;\mu_j=\frac{{\sum_ig_{{ij}}x_i}}{{\sum_ig_{{ij}}}}",
        rf"{covariance}=\frac{{1}}{{N_j}}({scatter})",
    )


def in_doubt(shares: Floats) -> Bools:
    """The objects that give no component as much as 90%."""
    return np.asarray(shares.max(axis=1) < 0.9)


@dataclass(frozen=True, kw_only=True)
class GaussianMixture(GenerativeSettings, CentreSettings):
    id = "mixture"
    name = "Gaussian mixture"
    idea = "Share objects among k Gaussians, refit each to its shares, and repeat."
    school = "bayesianism"
    place = 8
    tasks = (CLUSTER, DENSITY)

    covariance: str = choice("Covariance", "full", SHAPES, SHAPES_HELP)
    estimate: str = choice(
        "Estimate",
        "mle",
        {"mle": "Likelihood", "map": "Posterior"},
        "Maximum likelihood lets a component collapse onto a few objects. A prior (MAP) prevents that.",
        part=PENALTY,
    )
    strength: float = strength_field(
        1.0,
        (0.01, 100),
        "Each component also holds so many imagined objects, spread over a k-th of the sample's volume.",
    )
    tolerance: float = real(
        "Tolerance",
        1e-7,
        (1e-10, 0.01),
        "EM stops when an iteration adds no more than this to the objective, for one object.",
        log=True,
        limits=(0, 1),
        rare=True,
        part=OPTIMISER,
    )

    def card(self, classes: int) -> Card:
        with_prior = self.estimate == "map"
        likelihood = r"\sum_{i=1}^{\ell}\ln\sum_{j=1}^{k}w_j\mathcal{N}(x_i;\mu_j,\Sigma_j)"
        criterion = likelihood + r"+\ln p(w,\Sigma\mid\kappa)" * with_prior + r"\to\max"
        note = "EM finds a local maximum. Ellipses lie at 1σ and 2σ; drag their centres."
        if with_prior:
            note += " V is diagonal: the n features' variances, over k^(2/n)."
        lines = (criterion, *em_formulas(self.covariance, with_prior))
        return Card("Weights wⱼ, means μⱼ and covariances Σⱼ.", lines, note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["MixtureModel"]:
        require_room(self.k, data.features)
        require_spread(data.X)
        units, strength = feature_units(data.X), self.strength * (self.estimate == "map")
        fit = MixtureFit(data.X, self.covariance, units, strength, np.diag(units**2) / self.k ** (2 / data.features))
        run = partial(fit.run, tolerance=self.tolerance, iterations=self.iterations)
        kind = MixtureClustering if self.task == CLUSTER else MixtureDensity
        showing, criteria = self.showing(rng), dict[int, float]()
        # A collapse can make the likelihood as large as one likes, so it counts against a run.
        for log in self.runs(data, rng, run, lambda end: (-end.parameters.normals.flat.sum(), end.objectives[-1])):
            yield kind(data, len(log) - 1, self, log, criteria, showing=showing)


@dataclass(frozen=True, eq=False)
class MixtureModel(CentredModel[Mixture], GenerativeModel, Gridded):
    method: GaussianMixture
    other_bics: dict[int, float]
    """By k. Worked out when first shown, and shared by the whole training."""

    loss_name = "negative log-likelihood"

    def centres_of(self, parameters: Mixture) -> Floats:
        return parameters.normals.means

    @property
    def mixture(self) -> Mixture:
        return self.half.parameters

    def log_density(self, X: Floats) -> Floats:
        return self.mixture.log_density(X)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        return self.mixture.log_density_on_grid(xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.mixture.draw(count, rng)

    @cached_property
    def shares(self) -> Floats:
        """The responsibilities for the training objects, as the latest E step left them."""
        return responsibilities(self.assigner.log_joint(self.sample.X))[0]

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.log_density(self.sample.X).sum())

    @property
    def bic(self) -> float:
        """−2 ln L + (free parameters) · ln ℓ. The less, the better."""
        k, n = self.centres.shape
        spreads = {"full": n * (n + 1) // 2, "diagonal": n, "spherical": 1}[self.method.covariance]
        return float(-2 * self.log_likelihood + (k * (1 + n + spreads) - 1) * np.log(len(self.sample)))

    @property
    def _objective_name(self) -> str:
        return "log-posterior" if self.method.estimate == "map" else "log-likelihood"

    def describe_step(self) -> str:
        result = f"the {self._objective_name} is {number(self.half.objectives[-1] * len(self.sample), 6)}"
        if self.half.converged:
            sentence = f"E step: nothing more is gained, so EM has converged; {result}."
        elif self.half.after_e_step:
            doubtful = counted(int(in_doubt(self.shares).sum()), "object")
            sentence = (
                f"E step: objects are shared among the components, leaving {doubtful} in doubt (no share of 90%)."
            )
        else:
            sentence = f"M step: each component is fitted to its shares of the objects; {result}."
        empty = self.mixture.weights <= _LEAST_WEIGHT
        if collapsed := int(np.count_nonzero(self.mixture.normals.flat[~empty])):
            sentence += f" {counted(collapsed, 'component has', 'components have')} collapsed; a prior prevents that."
        if empty.any():
            sentence += f" No object is with {counted(int(empty.sum()), 'component')}."
        return self.in_run(sentence, result)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        inks: list[Ink] = [j if isinstance(self, Clustering) else "ink" for j in range(self.method.k)]
        marks = ellipse_marks(self.mixture.normals, inks)
        if self.half.after_e_step and not self.half.ended and len(self.sample) <= 2000:
            marks.append(Dots(self.sample.X[in_doubt(self.shares)], "ink", 0.6, size=12, filled=False))
        return [*marks, *self.centre_marks(inks), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        shares = responsibilities(self.mixture.log_joint(x[None]))[0][0]
        with np.errstate(over="ignore"):
            densities = np.exp(self.mixture.normals.log_densities(x[None])[0])
        order = np.argsort(-shares, kind="stable")[:3]
        lines = ["Weight × density → responsibility"]
        lines += [
            f"Component {j}: {number(self.mixture.weights[j])} × {number(densities[j])} → {percent(shares[j])}"
            for j in order
        ]
        links = [
            Line(segments(x, self.centres[j, None]), width=1 + 3 * shares[j])
            for j in order
            if window and shares[j] > 0.01
        ]
        return Explanation([*lines, *self.typicality(x)], links)

    def panels(self) -> OwnPanels:
        return {
            "Likelihood": self._likelihood_figure,
            "Responsibilities": self._shares_figure,
            "BIC": self._bic_figure,
            "Components": self._listing,
        }

    def _likelihood_figure(self, focus: Focus) -> Figure:
        return self.objective_figure(self._objective_name, len(self.sample), "Within a run, EM never lowers it")

    def _shares_figure(self, focus: Focus) -> Figure:
        """A bar for each object, with those of one component together."""
        count, k = self.shares.shape
        order = np.lexsort((self.shares @ np.arange(k), self.shares.argmax(axis=1)))
        shown: Ints = evenly_chosen(count, _MOST_BARS)
        edges = np.append(shown, count).repeat(2)[1:-1]
        tops = np.column_stack([np.zeros(len(shown)), self.shares[order[shown]].cumsum(axis=1)]).repeat(2, axis=0)
        marks = [Area(np.vstack([xy(edges, tops[:, j]), xy(edges, tops[:, j + 1])[::-1]]), j, 0.85) for j in range(k)]
        spots = Spots("object", xy(np.arange(count) + 0.5, 0.5), self.sample.rows[order], upright=True)
        numbers = {"object": self.sample.rows + 1} | {f"component {j}": self.shares[:, j] for j in range(k)}
        caption = "Each object's shares" if count <= _MOST_BARS else f"Of {_MOST_BARS} evenly chosen objects"
        window = Bounds(0, count, 0, 1)
        return Figure(marks, window, "objects, by component", "share", caption, spots=spots, numbers=numbers)

    def _bic_figure(self, focus: Focus) -> Figure:
        own = self.method.k
        ks = range(max(own - 5, 1), min(max(own + 2, 7), len(np.unique(self.sample.X, axis=0))) + 1)
        if self.sample.X.size * sum(ks) > _MOST_WORK_FOR_BIC:
            raise InputError(f"BIC is {number(self.bic, 6)}. The sample is too large to try other k here; sweep k.")
        for k in set(ks) - {own} - self.other_bics.keys():
            self.other_bics[k] = self._bic_with(k)
        values = {k: self.bic if k == own else self.other_bics[k] for k in ks}
        tried = np.array([k for k in ks if k == own or np.isfinite(values[k])])
        figure = zoomed_curve(tried, np.array([values[k] for k in tried]), "k", "BIC", int(np.sum(tried < own)))
        best = min(tried, key=values.__getitem__)
        return replace(figure, caption=f"Least at k = {best}, by short trial runs")

    def _bic_with(self, k: int) -> float:
        """NaN where the run is refused, or collapses further than this model has."""
        try:
            method = replace(self.method, k=k, start=(), restarts=1, tolerance=1e-4, iterations=60)
            model = deque(method.train(self.sample, np.random.default_rng(0)), maxlen=1).pop()
        except InputError:
            return np.nan
        return np.nan if model.mixture.normals.flat.max() > self.mixture.normals.flat.max() else model.bic

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(j), percent(weight), place_in_words(self.sample, mean), spreads_in_words(self.sample, covariance))
            for j, (weight, mean, covariance) in enumerate(
                zip(self.mixture.weights, self.centres, self.mixture.normals.covariances, strict=True)
            )
        ]
        return Listing(("j", "weight", "mean", "deviations"), rows, f"BIC is {number(self.bic, 6)}")


@dataclass(frozen=True, eq=False)
class MixtureClustering(MixtureModel, Clustering, LogOdds):
    @property
    def clusters(self) -> int:
        return self.method.k

    @property
    def members(self) -> Ints:
        """Each training object's cluster, as the latest E step left it."""
        return np.asarray(self.shares.argmax(axis=1))

    def scores(self, X: Floats) -> Floats:
        return self.mixture.log_joint(X)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.mixture.log_joint_on_grid(xs, ys)

    def costs(self, X: Floats) -> Floats:
        return -self.log_density(X)


@dataclass(frozen=True, eq=False)
class MixtureDensity(MixtureModel, Density):
    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.log_density_on_grid(xs, ys)[None]

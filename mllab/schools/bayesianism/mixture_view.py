"""How a mixture of Gaussians is shown: its ellipses, each object's shares, and the BIC at other k."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.words import counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, segments, xy
from mllab.figures.working import Working, working
from mllab.model.unsupervised import Clustering
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.em import responsibilities
from mllab.schools.bayesianism.em_working import (
    E_STEP_HINT,
    E_STEP_NOTE,
    M_STEP_HINT,
    M_STEP_NOTE,
    e_step_lines,
    m_step_lines,
)
from mllab.schools.bayesianism.mixture import LEAST_COUNT, GaussianMixture, MixtureModel, MixtureProblem
from mllab.schools.common.centres_view import CentresView
from mllab.schools.common.drawings import ellipse_marks, place_in_words, spreads_in_words, zoomed_curve
from mllab.schools.common.generative_view import GenerativeView
from mllab.schools.common.normals_view import shaped_formula
from mllab.schools.common.written_sums import board_caption, object_in_focus

_MOST_BARS = 400
_MOST_WORK_FOR_BIC = 1_000_000


def em_formulas(shape: str, with_prior: bool) -> tuple[str, ...]:
    """Write the E step and the M step in LaTeX."""
    count = r"\sum_ig_{ij}"
    scatter = r"\sum_ig_{ij}(x_i-\mu_j)(x_i-\mu_j)^T"
    if with_prior:
        count += r"+\kappa"
        scatter += r"+\kappa V"
    covariance = r"\Sigma_j" if shape == "full" else rf"\Sigma_j={shaped_formula(shape, 'S')},\;S"
    return (
        r"\mathrm{E}:\;g_{ij}\propto w_j\mathcal{N}(x_i;\mu_j,\Sigma_j),\;\sum_jg_{ij}=1",
        rf"\mathrm{{M}}:\;w_j\propto N_j={count},\;\mu_j=\frac{{\sum_ig_{{ij}}x_i}}{{\sum_ig_{{ij}}}}",
        rf"{covariance}=\frac{{1}}{{N_j}}({scatter})",
    )


def in_doubt(shares: Floats) -> Bools:
    """Find the objects that give no component as much as 90%."""
    return np.asarray(shares.max(axis=1) < 0.9)


@shows(GaussianMixture)
class GaussianMixtureView(MethodView[GaussianMixture]):
    def card(self, classes: int) -> Card:
        with_prior = self.method.estimate == "map"
        likelihood = r"\sum_{i=1}^{\ell}\ln\sum_{j=1}^{k}w_j\mathcal{N}(x_i;\mu_j,\Sigma_j)"
        prior = r"+\ln p(w,\Sigma\mid\kappa)" if with_prior else ""
        criterion = likelihood + prior + r"\to\max"
        note = "EM finds a local maximum. Ellipses lie at 1σ and 2σ."
        if with_prior:
            note += " The prior adds κ imagined objects, with the covariance V, to each component."
            note += " V is diagonal: the n features' variances, over k^(2/n)."
        lines = (criterion, *em_formulas(self.method.covariance, with_prior))
        return Card("Weights wⱼ, means μⱼ and covariances Σⱼ.", lines, note, "Drag their centres.")

    def code(self, data: Sample) -> Functions:
        return MixtureProblem.e_step, responsibilities, MixtureProblem.m_step


@shows(MixtureModel)
class MixtureModelView(CentresView[MixtureModel], GenerativeView[MixtureModel]):
    opening_panels = ("Score surface", "Worked step", "Likelihood", "Responsibilities")

    @property
    def _objective_name(self) -> str:
        return "log-posterior" if self.model.method.estimate == "map" else "log-likelihood"

    def describe_step(self) -> str:
        result = f"the {self._objective_name} is {number(self.model.state.objectives[-1] * len(self.sample), 6)}"
        if self.model.state.converged:
            sentence = f"E step: nothing more is gained, so EM has converged; {result}."
        elif self.model.state.after_e_step:
            doubtful = counted(int(in_doubt(self.model.shares).sum()), "object")
            sentence = (
                f"E step: objects are shared among the components, leaving {doubtful} in doubt (no share of 90%)."
            )
        else:
            sentence = f"M step: each component is fitted to its shares of the objects; {result}."
        empty = self.model.mixture.weights <= LEAST_COUNT
        if collapsed := int(np.count_nonzero(self.model.mixture.normals.flat[~empty])):
            sentence += f" {counted(collapsed, 'component has', 'components have')} collapsed; a prior prevents that."
        if empty.any():
            sentence += f" No object is with {counted(int(empty.sum()), 'component')}."
        return self.in_run(sentence, result)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        inks: list[Ink] = [j if isinstance(self.model, Clustering) else "ink" for j in range(self.model.method.k)]
        marks = ellipse_marks(self.model.mixture.normals, inks)
        if self.model.state.after_e_step and not self.model.state.ended and len(self.sample) <= 2000:
            marks.append(Dots(self.sample.X[in_doubt(self.model.shares)], "ink", 0.6, size=12, filled=False))
        return [*marks, *self.centre_marks(inks), *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        shares = responsibilities(self.model.mixture.log_joint(x[None]))[0][0]
        with np.errstate(over="ignore"):
            densities = np.exp(self.model.mixture.normals.log_densities(x[None])[0])
        order = np.argsort(-shares, kind="stable")[:3]
        lines = ["Weight × density → responsibility"]
        lines += [
            f"Component {j}: {number(self.model.mixture.weights[j])} × {number(densities[j])} → {percent(shares[j])}"
            for j in order
        ]
        links = [
            Line(segments(x, self.model.centres[j, None]), width=1 + 3 * shares[j])
            for j in order
            if window and shares[j] > 0.01
        ]
        return Explanation([*lines, *self.typicality(x)], links)

    def worked_step(self, focus: Focus) -> Working | None:
        model = self.model
        sample = self.sample
        if not model.state.step:
            return None
        doubtful = np.flatnonzero(in_doubt(model.shares))
        i = object_in_focus(
            sample, focus, doubtful if len(doubtful) else model.shares.max(axis=1).argmin(keepdims=True)
        )
        if model.state.after_e_step:
            names = [f"component {j}" for j in range(model.method.k)]
            lines, shares = e_step_lines(model.mixture, sample.X[i], names)
            return working(
                f"E step: {sample.name_of(i)}",
                lines,
                shares,
                board_caption(sample, E_STEP_NOTE),
                key=-2,
                hint=E_STEP_HINT,
            )
        j = int(model.shares[i].argmax())
        lines, outcome = m_step_lines(model.method.problem(sample), model.e_step_parameters, j)
        return working(
            f"M step: component {j}", lines, outcome, board_caption(sample, M_STEP_NOTE), key=2, hint=M_STEP_HINT
        )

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
        """Draw a bar for each object, with those of one component together."""
        count, k = self.model.shares.shape
        order = np.lexsort((self.model.shares @ np.arange(k), self.model.shares.argmax(axis=1)))
        shown: Ints = evenly_chosen(count, _MOST_BARS)
        edges = np.append(shown, count).repeat(2)[1:-1]
        tops = np.column_stack([np.zeros(len(shown)), self.model.shares[order[shown]].cumsum(axis=1)]).repeat(2, axis=0)
        marks = [Area(np.vstack([xy(edges, tops[:, j]), xy(edges, tops[:, j + 1])[::-1]]), j, 0.85) for j in range(k)]
        spots = Spots("object", xy(np.arange(count) + 0.5, 0.5), self.sample.rows[order], upright=True)
        numbers = {"object": self.sample.rows + 1} | {f"component {j}": self.model.shares[:, j] for j in range(k)}
        caption = "Each object's shares" if count <= _MOST_BARS else f"Of {_MOST_BARS} evenly chosen objects"
        window = Bounds(0, count, 0, 1)
        return Figure(marks, window, "objects, by component", "share", caption, spots=spots, numbers=numbers)

    def _bic_figure(self, focus: Focus) -> Figure:
        own = self.model.method.k
        ks = range(max(own - 5, 1), min(max(own + 2, 7), len(np.unique(self.sample.X, axis=0))) + 1)
        if self.sample.X.size * sum(ks) > _MOST_WORK_FOR_BIC:
            raise InputError(
                f"BIC is {number(self.model.bic, 6)}. The sample is too large to try other k here; sweep k."
            )
        for k in set(ks) - {own} - self.model.other_bics.keys():
            self.model.other_bics[k] = self._bic_with(k)
        values = {k: self.model.bic if k == own else self.model.other_bics[k] for k in ks}
        tried = np.array([k for k in ks if k == own or np.isfinite(values[k])])
        figure = zoomed_curve(tried, np.array([values[k] for k in tried]), "k", "BIC", int(np.sum(tried < own)))
        best = min(tried, key=values.__getitem__)
        return replace(figure, caption=f"Least at k = {best}, by short trial runs")

    def _bic_with(self, k: int) -> float:
        """Fit k components by one short run. The BIC is NaN if that is refused, or collapses more than this model."""
        try:
            method = replace(self.model.method, k=k, start=(), restarts=1, tolerance=1e-4, iterations=60)
            model = deque(method.train(self.sample, np.random.default_rng(0)), maxlen=1).pop()
        except InputError:
            return np.nan
        return np.nan if model.mixture.normals.flat.max() > self.model.mixture.normals.flat.max() else model.bic

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(j), percent(weight), place_in_words(self.sample, mean), spreads_in_words(self.sample, covariance))
            for j, (weight, mean, covariance) in enumerate(
                zip(self.model.mixture.weights, self.model.centres, self.model.mixture.normals.covariances, strict=True)
            )
        ]
        return Listing(("j", "weight", "mean", "deviations"), rows, f"BIC is {number(self.model.bic, 6)}")

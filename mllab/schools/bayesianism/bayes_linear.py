"""A Bayesian linear model: a Gaussian belief about the weights, updated object by object.

For values the posterior is exact. For classes it is Laplace's approximation: a Gaussian at the posterior's mode.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.scores import softmax
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, number, percent, scaling_note, subscript, weighted_sum
from mllab.criteria.features import FeatureMap, feature_note, is_raw
from mllab.criteria.normals import Normals
from mllab.criteria.risk import as_scores
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, ring, straight_line, xy
from mllab.model.boundaries import grid_boundary
from mllab.model.protocols import Banded, Rewindable, Staged, Weighting
from mllab.model.view import Card, OwnPanels, Tube
from mllab.optimisers.newton import MOST_WEIGHTS
from mllab.schools.bayesianism.posterior import Belief, Evidence
from mllab.schools.common.drawings import curves
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.common.scoring import LogLoss

_PRIORS_TRIED = np.geomspace(0.03, 300, 17)
# Each point of a curve is a belief of its own, whose cost grows as the cube of the weights.
_MOST_WEIGHTS_FOR_CURVES = 800


@dataclass(frozen=True, kw_only=True)
class BayesianLinear(Remarking):
    id = "bayes_linear"
    name = "Bayesian linear model"
    idea = "Keep a whole distribution of weights, and narrow it with each object."
    school = "bayesianism"
    capacity = "degree"
    place = 6
    tasks = (CLASSIFY, REGRESS)

    features: str = choice(
        "Features",
        "polynomial",
        {"polynomial": "Polynomial", "radial": "Radial", "sine": "Sine"},
        "What the model is linear in.",
    )
    degree: int = whole(
        "Degree", 1, (1, 12), "The highest power or frequency. A polynomial of degree 1 is the raw features.", most=30
    )
    prior: float | Auto = real(
        "Prior's spread",
        {CLASSIFY: 5.0, REGRESS: AUTO},
        (0.03, 100),
        "The standard deviation of each weight beforehand. Auto maximises the evidence.",
        log=True,
        limits=(1e-6, 1e6),
        or_auto=True,
        symbol="s",
    )
    noise: float | Auto = real(
        "Noise",
        AUTO,
        (0.01, 10),
        "The standard deviation of y about the model. Auto maximises the evidence.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="σ",
        simplifies=True,
        when=lambda method: method.task == REGRESS,
    )
    samples: int = whole("Sampled models", 8, (0, 40), "Models drawn from the posterior, and shown faintly.")

    def vc_dimension(self, data: Sample) -> int:
        return 1 + len(FeatureMap.fitted(self.features, self.degree, data.X).terms)

    def card(self, classes: int) -> Card:
        form = "x" if is_raw(self.features, self.degree) else "f(u)"
        posterior = r"p(w\mid X^t)\propto\mathcal{N}(w;0,s^2I)\prod_{i=1}^t p(y_i\mid x_i,w)"
        if not classes:
            likelihood = r"\mathcal{N}(y;g(x),\sigma^2)"
            answer = r"a(x)=\mathbb{E}\,g(x)"
            note = ""
        elif classes == 2:
            likelihood = r"1/(1+e^{-y\,g(x)})"
            answer = r"g\gets\mathbb{E}\,g/\sqrt{1+\pi v/8}"
            note = "Laplace's approximation makes it Gaussian. The last line answers, with v the variance of g(x)."
        else:
            likelihood = r"\mathrm{softmax}_y\,g_y(x)"
            answer = r"g_y\gets\mathbb{E}\,g_y/\sqrt{1+\pi v/8}"
            note = (
                "Laplace's approximation makes it Gaussian. The last line answers, with v the mean variance of the "
                "difference of two classes' g."
            )
        return Card(
            f"Posterior weights of g = w₀ + ⟨w, {form}⟩" + " for each class" * (classes > 2),
            (posterior, rf"p(y\mid x,w)={likelihood}", answer),
            sentences(note, feature_note(self.features, self.degree), "Objects not yet seen are small."),
        )

    def remarks(self, data: Sample) -> list[str]:
        scaling = scaling_remark("x", Scaler.near_origin(data.X)) if is_raw(self.features, self.degree) else ""
        answers = sign_remark(data) if data.classes else scaling_remark("y", Scaler.near_origin(data.targets))
        if answers and not data.classes:
            answers += " σ is divided by the same."
        return [scaling, answers, width_remark(data)]

    def automatic(self, name: str, data: Sample) -> float:
        model = next(self.train(data, np.random.default_rng(0)))
        return model.prior if name == "prior" else float(f"{model.noise * model.target_scaler.unit[0]:.2g}")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BeliefModel"]:
        # A prior centred on zero presumes data near the origin.
        features = FeatureMap.fitted(self.features, self.degree, data.X).near_origin(data.X)
        target_scaler = Scaler.identity(1) if data.classes else Scaler.near_origin(data.targets)
        order = rng.permutation(len(data))
        y = data.y if data.classes else target_scaler.apply(data.y)
        evidence = Evidence(_design(features, data.X[order]), y[order], len(data.classes))
        # Newton's method also counts an intercept for each output, which stays at zero here.
        if data.classes and evidence.weight_count > (most := MOST_WEIGHTS - evidence.outputs):
            raise InputError(
                f"Laplace's approximation takes up to {most:,} weights, and this model has {evidence.weight_count:,}. "
                "Lower the degree, or use fewer features."
            )
        noise = 1.0 if data.classes else None if self.noise == AUTO else self.noise / target_scaler.unit[0]
        spreads = evidence.most_evident(None if self.prior == AUTO else self.prior, noise)
        draws = rng.normal(size=(self.samples, evidence.weight_count))
        yield BeliefModel(data, len(data), features, target_scaler, order, evidence, *spreads, draws)


def _design(features: FeatureMap, X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), features.apply(X)])


class Marginal(NamedTuple):
    """As much of a belief as the answers need."""

    means: Floats
    """Shape (terms, outputs)."""
    covariance: Floats
    """Of one output's weights or, among many classes, of a typical difference of two."""

    def moments(self, design: Floats) -> tuple[Floats, Floats]:
        """The outputs' means (objects, outputs), and their variance at each object."""
        return design @ self.means, np.maximum(np.einsum("ij,ij->i", design @ self.covariance, design), 0)


@dataclass(frozen=True, eq=False)
class BeliefModel(Rewindable, Staged, Banded, LogLoss, Weighting):
    features: FeatureMap
    target_scaler: Scaler
    order: Ints
    evidence: Evidence
    prior: float
    noise: float
    draws: Floats
    """Standard normal numbers, the same at every step, so that the sampled models move smoothly."""

    continuous = True
    has_margin_band = False

    @cached_property
    def belief(self) -> Belief:
        return self.evidence.belief(self.step, self.prior, self.noise)

    def identified(self, root: Floats) -> Floats:
        """Less what is common to all classes' weights: softmax ignores it, so no data can narrow it."""
        if self.evidence.outputs == 1:
            return root
        by_class = root.reshape(-1, self.evidence.outputs, root.shape[-1])
        return np.asarray(by_class - by_class.mean(axis=1, keepdims=True)).reshape(root.shape)

    def _marginal(self, belief: Belief) -> Marginal:
        terms, outputs = self.evidence.design.shape[1], self.evidence.outputs
        root = self.identified(belief.root).reshape(terms, -1)
        return Marginal(belief.mean.reshape(terms, -1), root @ root.T * (2 / (outputs - 1) if outputs > 1 else 1))

    @cached_property
    def marginal(self) -> Marginal:
        return self._marginal(self.belief)

    def _scores(self, marginal: Marginal, design: Floats) -> Floats:
        means, variances = marginal.moments(design)
        if not self.sample.classes:
            return self.target_scaler.undo(means)
        # MacKay's approximation: doubt about the weights draws the probabilities together.
        return as_scores(means / np.sqrt(1 + np.pi * variances / 8)[:, None], self.sample.outputs)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(
            lambda some: self._scores(self.marginal, _design(self.features, some)), X, len(self.belief.mean)
        )

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        """The steps crowd at the start, where the belief changes most. Costly beliefs get fewer."""
        count = min(most, 12 if self.evidence.weight_count <= _MOST_WEIGHTS_FOR_CURVES else 4)
        steps = np.unique(np.geomspace(1, self.step + 1, count).round().astype(np.int64) - 1)
        design, staged, near = _design(self.features, X), [], None
        for step in steps.tolist():
            belief = self.belief if step == self.step else self.evidence.belief(step, self.prior, self.noise, near)
            staged.append(self._scores(self._marginal(belief), design))
            near = belief.mean
        return steps, np.array(staged)

    def tube(self, X: Floats) -> Tube:
        variances = self.marginal.moments(_design(self.features, X))[1]
        reach = 1.96 * np.sqrt(variances + self.noise**2) * self.target_scaler.unit[0]
        return Tube("95% predictive band", -reach, reach)

    def object_weights(self) -> Floats | None:
        return None if self.step == len(self.sample) else np.where(self.order.argsort() < self.step, 1.0, 0.0)

    def _log_evidence(self, belief: Belief) -> float:
        """Of the values in the user's units."""
        return belief.log_evidence - self.step * float(np.log(self.target_scaler.unit[0]))

    @property
    def _scaling(self) -> str:
        return scaling_note(self.features.scaler.name or self.sample.scaler.name)

    @property
    def _units(self) -> str:
        if self.target_scaler.changes_nothing:
            return ""
        origin, unit = self.target_scaler.origin[0], self.target_scaler.unit[0]
        return f" They model ({weighted_sum([1, -origin], ['y', '']).removeprefix('1 ')}) / {number(unit)}."

    def describe_step(self) -> str:
        if not self.step:
            spread = f"{number(self.prior)}{self._scaling}"
            return f"The start: the prior, under which each weight is 0 ± {spread}.{self._units}"
        spread = number(np.sqrt((self.identified(self.belief.root) ** 2).sum(axis=1).mean()), 2)
        return (
            f"{self.sample.name_of(self.order[self.step - 1]).capitalize()} is seen, and the last posterior is its "
            f"prior. The weights are known to ± {spread}{self._scaling}; the log evidence is "
            f"{number(self._log_evidence(self.belief), 4)}.{self._units}"
        )

    def _sampled(self) -> Floats:
        return self.belief.mean + self.draws @ self.identified(self.belief.root).T

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = [ring(self.sample.places[self.order[max(self.step - 1, 0) : self.step]], "ink", 15)]
        if self.sample.is_curve or self.sample.classes:
            matrices = (weights.reshape(-1, self.evidence.outputs) for weights in self._sampled())
            marks += [Line(self._outline(matrix, window), "ink", 0.3) for matrix in matrices]
        return marks

    def _outline(self, matrix: Floats, window: Bounds) -> Floats:
        """The curve, or the boundary, of one set of weights."""
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 120)
            return xy(xs, self.target_scaler.undo(_design(self.features, xs[:, None]) @ matrix)[:, 0])
        if self.features.kind == "raw" and self.sample.outputs == 2:
            return straight_line(matrix[0, 0], matrix[1:, 0], window)
        xs, ys = np.linspace(window.left, window.right, 48), np.linspace(window.bottom, window.top, 32)
        scores = self.features.on_grid(as_scores(matrix, self.sample.outputs), xs, ys)
        return grid_boundary(np.moveaxis(scores, 0, -1), window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        (means,), (variance,) = self.marginal.moments(_design(self.features, x[None]))
        doubt, noise = (number(each * self.target_scaler.unit[0]) for each in (variance**0.5, self.noise))
        if not self.sample.classes:
            return Explanation([f"The weights leave a doubt of ± {doubt}, and the noise adds ± {noise}."])
        sure, averaged = softmax(as_scores(means, self.sample.outputs)), self.probabilities(x[None])[0]
        k = int(averaged.argmax())
        return Explanation(
            [
                f"The most probable weights (MAP) give {percent(sure[k])} to {class_name(self.sample.classes[k])}.",
                f"Averaged over the posterior, where g is unsure by ± {doubt}, it gets {percent(averaged[k])}.",
            ]
        )

    def panels(self) -> OwnPanels:
        return {"Posterior": self._posterior_figure, "Evidence": self._evidence_figure}

    def _posterior_figure(self, focus: Focus) -> Figure:
        outputs = self.evidence.outputs
        terms = [1, 2] if self.evidence.design.shape[1] > 2 else [0, 1]
        axes = [term * outputs for term in terms]

        def ellipse(belief: Belief, sigmas: float) -> Floats:
            root = self.identified(belief.root)[axes]
            marginal = Normals.of(belief.mean[None, axes], (root @ root.T)[None], np.linalg.norm(root, axis=1))
            return np.asarray(marginal.ellipses(sigmas)[0])

        mode, outer = self.belief.mean[None, axes], ellipse(self.belief, 2)
        marks: list[Mark] = [
            Line(ellipse(self.evidence.belief(0, self.prior, self.noise), 2), "muted", dashed=True),
            Area(outer, "terrain", 0.25),
            Area(ellipse(self.belief, 1), "terrain", 0.35),
            Dots(self._sampled()[:, axes], "ink", 0.6, size=3),
            Dots(mode, "accent", size=8),
            Text(mode, "accent", text="MAP", anchor="left"),
        ]
        if (likeliest := self.likeliest()) is not None:
            marks += [
                Dots(likeliest[None, axes], size=9, shape="star"),
                Text(likeliest[None, axes], text="MLE", anchor="right"),
            ]
        x_name, y_name = (f"w{subscript(term)}" for term in terms)
        if outputs > 1:
            x_name, y_name = (f"{name} of {class_name(self.sample.classes[0])}" for name in (x_name, y_name))
        caption = ("Marginal posterior" if len(self.belief.mean) > 2 else "Posterior") + f", 1σ and 2σ{self._scaling}"
        window = Bounds.around(np.vstack([outer, [0, 0]]), 0.15)
        return Figure(marks, window, x_name, y_name, caption, [("dashed: prior", "muted")], ratio=1.0)

    def likeliest(self) -> Floats | None:
        """The weights of maximum likelihood, if they exist: those that a widening prior settles on."""
        if self.step < len(self.belief.mean):
            return None
        wide = self.evidence.belief(self.step, 100 * max(self.prior, 5), self.noise, self.belief.mean).mean
        wider = self.evidence.belief(self.step, 300 * max(self.prior, 5), self.noise, wide).mean
        return wider if np.abs(wider - wide).max() < 0.01 * np.abs(wide).max() else None

    def _evidence_figure(self, focus: Focus) -> Figure:
        if self.evidence.weight_count > _MOST_WEIGHTS_FOR_CURVES:
            raise InputError(
                f"The log evidence is {number(self._log_evidence(self.belief), 4)}. Other priors are tried for up to "
                f"{_MOST_WEIGHTS_FOR_CURVES} weights; lower the degree."
            )
        belief, values = self.belief, []
        for prior in _PRIORS_TRIED:
            values.append(self._log_evidence(belief := self.evidence.belief(self.step, prior, self.noise, belief.mean)))
        below_best = np.maximum(np.array(values) - max(values), -30)
        figure = curves(
            np.log10(_PRIORS_TRIED), [("", "ink", below_best)], "prior's spread", "log evidence", np.log10(self.prior)
        )
        ticks = [(float(power), f"{10.0**power:g}") for power in range(-1, 3)]
        return replace(figure, caption=f"Less its largest value, {number(max(values), 4)}", x_ticks=ticks)

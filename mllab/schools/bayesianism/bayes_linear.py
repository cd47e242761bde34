"""A Bayesian linear model: a Gaussian belief about the weights, updated object by object.

For values the posterior is exact. For classes it is Laplace's approximation: a Gaussian at the posterior's mode.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.boundaries import grid_boundary
from mllab.contract.drawings import curves
from mllab.contract.figures import Explanation, Figure, Focus
from mllab.contract.marks import Area, Dots, Line, Mark, Text, Window, ring, straight_line, xy
from mllab.contract.method import CLASSIFY, REGRESS, Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Banded, Rewindable, Staged, Tube, Weighting
from mllab.criteria.features import FeatureMap
from mllab.criteria.kernels import in_blocks
from mllab.criteria.losses import LN2
from mllab.criteria.normals import Normals
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import as_scores, logistic_risk, output_count
from mllab.criteria.scoring import LogLoss
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.evaluation.metrics import softmax
from mllab.optimisers.newton import Newton
from mllab.optimisers.problem import Problem
from mllab.words import number, percent, subscript, weighted_sum

_PRIORS_TRIED = np.geomspace(0.03, 300, 17)


class Belief(NamedTuple):
    mean: Floats
    """Of the weights (terms, outputs), flattened."""
    root: Floats
    """The covariance is root · rootᵀ."""
    log_evidence: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """The objects in the order that they are seen, and the belief after any number of them."""

    design: Floats
    y: Array
    classes: int

    @property
    def outputs(self) -> int:
        return output_count(self.classes)

    def belief(self, seen: int, prior: float, noise: float, near: Floats | None = None) -> Belief:
        count = self.design.shape[1] * self.outputs
        if not seen:
            return Belief(np.zeros(count), prior * np.eye(count), 0.0)
        F, y = self.design[:seen], self.y[:seen]
        if self.classes:
            risk, tau = logistic_risk(self.classes), 1 / (2 * prior**2 * seen * LN2)
            # The constant term is a column of the design, so that it has a prior too.
            problem = Problem(F, y, risk, (F.shape[1], self.outputs), L2, tau, intercept=False)
            newton, start = (
                Newton(problem),
                np.append(np.zeros(self.outputs), np.zeros(count) if near is None else near),
            )
            weights = newton.optimum(start)
            mean, misfit = weights[self.outputs :], float(problem.mean_loss(weights)) * seen * LN2
            precision = newton.hessian(weights)[self.outputs :, self.outputs :] * seen * LN2
        else:
            precision = F.T @ F / noise**2 + np.eye(count) / prior**2
        curvatures, axes = np.linalg.eigh(precision)
        root = axes / np.sqrt(curvatures := np.maximum(curvatures, 1 / prior**2))
        if not self.classes:
            mean = root @ (root.T @ (F.T @ y)) / noise**2
            misfit = ((F @ mean - y) ** 2).sum() / (2 * noise**2) + seen * np.log(noise * np.sqrt(2 * np.pi))
        return Belief(
            mean, root, float(-misfit - mean @ mean / (2 * prior**2) - np.log(curvatures * prior**2).sum() / 2)
        )

    def most_evident(self, prior: float | None, noise: float | None) -> tuple[float, float]:
        """The spreads that make the data most probable, for those not given (MacKay's iteration)."""
        seen, spreads, belief = len(self.y), (prior or 3.0, noise or 0.5), None
        for _ in range(0 if prior and noise else 40):
            belief = self.belief(seen, *spreads, near=belief.mean if belief else None)
            # How many weights the data determine, rather than the prior.
            determined = max(len(belief.mean) - (belief.root**2).sum() / spreads[0] ** 2, 1e-3)
            squares = 1.0 if self.classes else ((self.design @ belief.mean - self.y) ** 2).sum()
            found = np.sqrt([float(belief.mean @ belief.mean) / determined, squares / max(seen - determined, 0.5)])
            before, spreads = (
                spreads,
                (prior or float(np.clip(found[0], 0.03, 1e4)), noise or max(float(found[1]), 1e-4)),
            )
            if np.allclose(before, spreads, rtol=0.003, atol=0):
                break
        return prior or float(f"{spreads[0]:.2g}"), noise or float(f"{spreads[1]:.2g}")


@dataclass(frozen=True, kw_only=True)
class BayesianLinear(Method):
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
        5.0,
        (0.03, 100),
        "The standard deviation of each weight beforehand. Auto maximises the evidence.",
        log=True,
        limits=(1e-6, 1e6),
        or_auto=True,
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
        likelihood = r"\mathcal{N}(y;⟨w,f(x)⟩,\sigma^2)"
        if classes:
            likelihood = r"\mathrm{softmax}_y⟨w_y,f(x)⟩" if classes > 2 else r"1/(1+e^{-y⟨w,f(x)⟩})"
        lines = (
            r"p(w\mid X^t)\propto\mathcal{N}(w;0,\sigma_w^2I)\prod_{i=1}^t p(y_i\mid x_i,w)",
            rf"p(y\mid x,w)={likelihood}",
        )
        note = "Laplace's approximation makes it Gaussian. " * bool(classes) + "Objects not yet seen are small."
        return Card("The posterior distribution of all the weights", lines, note)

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
        noise = 1.0 if data.classes else None if self.noise == AUTO else self.noise / target_scaler.unit[0]
        spreads = evidence.most_evident(None if self.prior == AUTO else self.prior, noise)
        draws = rng.normal(size=(self.samples, evidence.design.shape[1] * evidence.outputs))
        yield BeliefModel(data, len(data), features, target_scaler, order, evidence, *spreads, draws)


def _design(features: FeatureMap, X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), features.apply(X)])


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
        by_class = root.reshape(-1, self.evidence.outputs, root.shape[-1])
        return np.asarray(
            (by_class - by_class.mean(axis=1, keepdims=True) * (self.evidence.outputs > 1)).reshape(root.shape)
        )

    def _moments(self, belief: Belief, design: Floats) -> tuple[Floats, Floats]:
        """The outputs' means (objects, outputs), and the variance of one output or of a difference of two."""
        root: Floats = self.identified(belief.root).reshape(design.shape[1], self.evidence.outputs, -1)
        if (outputs := self.evidence.outputs) > 1:
            root = root * np.sqrt(2 / (outputs - 1))
        root = root.reshape(len(root), -1)
        return design @ belief.mean.reshape(len(root), -1), np.maximum(
            np.einsum("ij,ij->i", design @ (root @ root.T), design), 0
        )

    def _scores(self, belief: Belief, design: Floats) -> Floats:
        means, variances = self._moments(belief, design)
        if not self.sample.classes:
            return self.target_scaler.undo(means)
        # MacKay's approximation: doubt about the weights draws the probabilities together.
        return as_scores(means / np.sqrt(1 + np.pi * variances / 8)[:, None], self.sample.outputs)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self._scores(self.belief, _design(self.features, some)), X, len(self.belief.mean))

    def _history(self, most: int) -> Iterator[tuple[int, Belief]]:
        """Beliefs at steps that crowd at the start, where they change most."""
        belief = None
        for step in np.unique(np.geomspace(1, self.step + 1, most).round().astype(np.int64) - 1).tolist():
            yield step, (belief := self.evidence.belief(step, self.prior, self.noise, belief.mean if belief else None))

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        design, (steps, beliefs) = _design(self.features, X), zip(*self._history(min(most, 12)), strict=True)
        return np.array(steps), np.array([self._scores(belief, design) for belief in beliefs])

    def tube(self, X: Floats) -> Tube:
        variances = self._moments(self.belief, _design(self.features, X))[1]
        reach = 1.96 * np.sqrt(variances + self.noise**2) * self.target_scaler.unit[0]
        return Tube("95% predictive band", -reach, reach)

    def object_weights(self) -> Floats | None:
        return None if self.step == len(self.sample) else np.where(self.order.argsort() < self.step, 1.0, 0.0)

    def _log_evidence(self, belief: Belief) -> float:
        """Of the values in the user's units."""
        return belief.log_evidence - self.step * float(np.log(self.target_scaler.unit[0]))

    @property
    def _units(self) -> str:
        origin, unit = self.target_scaler.origin[0], self.target_scaler.unit[0]
        scaled = f" They model ({weighted_sum([1, -origin], ['y', '']).removeprefix('1 ')}) / {number(unit)}."
        return scaled * (not self.target_scaler.changes_nothing)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: the prior, under which each weight is 0 ± {number(self.prior)}.{self._units}"
        spread = np.sqrt((self.identified(self.belief.root) ** 2).sum(axis=1).mean())
        return (
            f"{self.sample.name_of(self.order[self.step - 1]).capitalize()} is seen, and the last posterior is its "
            f"prior. The weights are known to ± {number(spread, 2)}; the log evidence is "
            f"{number(self._log_evidence(self.belief), 4)}.{self._units}"
        )

    def _sampled(self) -> Floats:
        return self.belief.mean + self.draws @ self.identified(self.belief.root).T

    def marks(self, window: Window) -> Sequence[Mark]:
        marks: list[Mark] = [ring(self.sample.places[self.order[max(self.step - 1, 0) : self.step]], "ink", 15)]
        if self.sample.is_curve or self.sample.classes:
            matrices = (weights.reshape(-1, self.evidence.outputs) for weights in self._sampled())
            marks += [Line(self._outline(matrix, window), "ink", 0.3) for matrix in matrices]
        return marks

    def _outline(self, matrix: Floats, window: Window) -> Floats:
        """The curve, or the boundary, of one set of weights."""
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 120)
            return xy(xs, self.target_scaler.undo(_design(self.features, xs[:, None]) @ matrix)[:, 0])
        if self.features.kind == "raw" and self.sample.outputs == 2:
            return straight_line(matrix[0, 0], matrix[1:, 0], window)
        xs, ys = np.linspace(window.left, window.right, 48), np.linspace(window.bottom, window.top, 32)
        scores = self.features.on_grid(as_scores(matrix, self.sample.outputs), xs, ys)
        return grid_boundary(np.moveaxis(scores, 0, -1), window)

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        (means,), (variance,) = self._moments(self.belief, _design(self.features, x[None]))
        doubt, noise = (number(each * self.target_scaler.unit[0]) for each in (variance**0.5, self.noise))
        if not self.sample.classes:
            return Explanation([f"The weights leave a doubt of ± {doubt}, and the noise adds ± {noise}."])
        sure, averaged = softmax(as_scores(means, self.sample.outputs)), self.probabilities(x[None])[0]
        k = int(averaged.argmax())
        return Explanation(
            [
                f"The most probable weights (MAP) give {self.sample.classes[k]} {percent(sure[k])}.",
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
            x_name, y_name = (f"{name} of {self.sample.classes[0]}" for name in (x_name, y_name))
        caption = ("Marginal posterior" if len(self.belief.mean) > 2 else "Posterior") + ", 1σ and 2σ"
        window = Window.around(np.vstack([outer, [0, 0]]), 0.15)
        return Figure(marks, window, x_name, y_name, caption, [("dashed: prior", "muted")], ratio=1.0)

    def likeliest(self) -> Floats | None:
        """The weights of maximum likelihood, if they exist: those that a widening prior settles on."""
        if self.step < len(self.belief.mean):
            return None
        wide = self.evidence.belief(self.step, 100 * max(self.prior, 5), self.noise, self.belief.mean).mean
        wider = self.evidence.belief(self.step, 300 * max(self.prior, 5), self.noise, wide).mean
        return wider if np.abs(wider - wide).max() < 0.01 * np.abs(wide).max() else None

    def _evidence_figure(self, focus: Focus) -> Figure:
        belief, values = self.belief, []
        for prior in _PRIORS_TRIED:
            values.append(self._log_evidence(belief := self.evidence.belief(self.step, prior, self.noise, belief.mean)))
        below_best = np.maximum(np.array(values) - max(values), -30)
        figure = curves(
            np.log10(_PRIORS_TRIED), [("", "ink", below_best)], "prior's spread", "log evidence", np.log10(self.prior)
        )
        ticks = [(float(power), f"{10.0**power:g}") for power in range(-1, 3)]
        return replace(figure, caption=f"Less its largest value, {number(max(values), 4)}", x_ticks=ticks)

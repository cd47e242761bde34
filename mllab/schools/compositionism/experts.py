"""A mixture of experts: linear models, and a softmax gate that shares the plane among them. EM trains both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import blocks, in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted, number, percent
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, segments, xy
from mllab.model.boundaries import score_boundary
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.protocols import Composite, Probabilistic, Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.em import alternate, responsibilities
from mllab.schools.common.drawings import curves
from mllab.schools.compositionism.pictures import ink_of, opinion, outline, weight_maps

# Of the standardised answers. An expert that fits a few objects exactly would have an infinite likelihood.
_LEAST_VARIANCE = 1e-3
_MOST_WEIGHTS, _MOST_LINES, _GRID = 1000, 4, 96


class Mixture(NamedTuple):
    """Weights act on the constant 1 and the standardised features."""

    gate: Floats
    """Shape (experts, 1 + features)."""
    experts: Floats
    """Shape (experts, outputs, 1 + features)."""
    variances: Floats
    """Of each expert's noise, in regression."""


@dataclass(frozen=True, kw_only=True)
class Experts(Method):
    id = "experts"
    name = "Mixture of experts"
    idea = "Let each linear model take the region where it is competent."
    school = "compositionism"
    capacity = "experts"
    place = 107
    tasks = (CLASSIFY, REGRESS)

    experts: int = whole("Experts", 4, (1, 8), "How many linear models share the plane.", most=30, symbol="T")
    tau: float | Auto = real(
        "Regularisation",
        AUTO,
        (1e-6, 0.1),
        "The penalty on all weights. It softens the borders between regions. Auto is 0.0001 for up to two features, "
        "and for more 1/ℓ.",
        log=True,
        limits=(1e-9, 1e6),
        symbol="τ",
        simplifies=True,
    )
    iterations: int = whole("Iterations", 60, (1, 200), "The most rounds of E and M.", log=True, most=10_000)
    tolerance: float = real(
        "Tolerance", 1e-4, (1e-6, 1e-2), "EM ends when an iteration gains less.", log=True, limits=(0, 1), rare=True
    )

    def card(self, classes: int) -> Card:
        total = r"\frac{1}{\ell}\sum_{i=1}^{\ell}\ln\sum_{t=1}^{T}g_t(x_i)\,p_t(y_i\mid x_i)-\tau R\to\max"
        gate = r"g_t(x)\propto e^{\langle v_t,x\rangle},\quad R=\|v\|^2+\|w\|^2"
        expert = r"\propto e^{\langle w_{ty},x\rangle}" if classes else r"=N(y\mid\langle w_t,x\rangle,\sigma_t^2)"
        note = (
            f"{'x is' if classes else 'x and y are'} standardised, and x has a constant 1. E shares each object out in "
            "proportion to gₜpₜ, and M improves the fit to those shares, up to a local optimum. Dashed lines part the "
            "regions. With few objects for each weight it overfits."
        )
        return Card("Experts pₜ and their competences gₜ.", (total, gate, r"p_t(y\mid x)" + expert), note)

    def automatic(self, name: str, data: Sample) -> float:
        # With many features an expert can fit its few objects exactly, unless a prior holds its weights to unit size.
        return 1e-4 if data.features <= 2 else float(f"{1 / len(data):.2g}")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ExpertsModel"]:
        if (count := (1 + data.features) * max(self.experts, data.outputs)) > _MOST_WEIGHTS:
            raise InputError(
                f"An expert or the gate takes up to {_MOST_WEIGHTS:,} weights, not {count:,}. Use fewer features."
            )
        problem = Likelihood(data, self.settled("tau", data))
        history: list[tuple[Mixture, float]] = []
        start = problem.start(self.experts, rng)
        for half in alternate(start, problem.expect, problem.maximise, self.tolerance, self.iterations):
            if not half.after_e_step:
                history.append((half.parameters, half.objectives[-1]))
            ending = "converged" if half.converged else "exhausted" if half.exhausted else ""
            yield ExpertsModel(data, half.step, problem, history, ending)


def _log_shares(logits: Floats) -> Floats:
    """The logarithm of the softmax over the last axis but one. Objects run along the last, where NumPy is fast."""
    logits = logits - logits.max(axis=-2, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=-2, keepdims=True)))


def _newton_step(weights: Floats, inputs: Floats, counts: Floats, penalty: float) -> Floats:
    """Better weights (models, outputs, inputs) for softmax models, given how much of each output every object has."""
    (models, outputs, width), totals = weights.shape, counts.sum(axis=1, keepdims=True)

    def gains(trial: Floats, logs: Floats) -> Floats:
        return np.asarray((counts * logs).sum(axis=(1, 2)) - penalty * (trial**2).sum(axis=(1, 2)))

    logs = _log_shares(weights @ inputs)
    shares, before = np.exp(logs), gains(weights, logs)
    slopes = (counts - totals * shares) @ inputs.T - 2 * penalty * weights
    bends = np.tile(2 * penalty * np.eye(outputs * width), (models, 1, 1))
    for some in blocks(inputs.shape[1], weights.size):
        spread = shares[:, :, None, some] * inputs[:, some]
        weighted = spread * totals[:, :, None, some]
        bends -= weighted.reshape(*bends.shape[:2], -1) @ spread.reshape(*bends.shape[:2], -1).swapaxes(1, 2)
        for k, own in enumerate((weighted @ inputs[:, some].T).swapaxes(0, 1)):
            bends[:, k * width : (k + 1) * width, k * width : (k + 1) * width] += own
    step = np.linalg.solve(bends, slopes.reshape(models, -1, 1)).reshape(weights.shape)
    for _ in range(30):
        worse = gains(trial := weights + step, _log_shares(trial @ inputs)) < before - 1e-12 * np.abs(before)
        if not worse.any():
            break
        step[worse] /= 2
    return np.asarray(np.where(worse[:, None, None], weights, trial))


class Likelihood:
    """The criterion on one sample, with its E and M steps. Inputs have the shape (1 + features, objects)."""

    def __init__(self, sample: Sample, tau: float) -> None:
        self._sample, self._tau, self._scaler = sample, tau, Scaler.standard(sample.X)
        self._values = Scaler.identity(sample.outputs) if sample.classes else Scaler.standard(sample.targets)
        self._inputs, self._targets = self.inputs(sample.X), self._values.apply(sample.targets).T.copy()

    def inputs(self, X: Floats) -> Floats:
        return np.vstack([np.ones(len(X)), self._scaler.apply(X).T])

    def competences(self, mixture: Mixture, inputs: Floats) -> Floats:
        return np.exp(_log_shares(mixture.gate @ inputs))

    def answers(self, experts: Floats, inputs: Floats) -> Floats:
        """Shape (experts, outputs, objects): probabilities or values."""
        outputs = experts @ inputs
        return np.exp(_log_shares(outputs)) if self._sample.classes else self._values.undo(outputs)

    def start(self, count: int, rng: np.random.Generator) -> Mixture:
        """Experts that know nothing, and a gate that gives each the cell around a centre, far from the others."""
        points = self._inputs[1:].T
        centres: Floats = points[rng.integers(len(points), size=1)]
        for _ in range(count - 1):
            centres = np.vstack([centres, points[squared_distances(centres, points).min(axis=0).argmax()]])
        # −‖x − centre‖², less the term that all share.
        gate = np.column_stack([-(centres**2).sum(axis=1), 2 * centres])
        experts = np.zeros((count, self._sample.outputs, len(self._inputs)))
        return Mixture(gate - gate.mean(axis=0), experts, np.ones(count))

    def expect(self, mixture: Mixture) -> tuple[Floats, float]:
        outputs, variances = mixture.experts @ self._inputs, mixture.variances[:, None]
        if self._sample.classes:
            fits = (self._targets * _log_shares(outputs)).sum(axis=1)
        else:
            fits = -((outputs[:, 0] - self._targets) ** 2 / variances + np.log(2 * np.pi * variances)) / 2
        shares, likelihood = responsibilities((_log_shares(mixture.gate @ self._inputs) + fits).T)
        return shares, likelihood - self._tau * float((mixture.gate**2).sum() + (mixture.experts**2).sum())

    def maximise(self, mixture: Mixture, hidden: Array) -> Mixture:
        """Each part improves on its weighted objects; that is enough for the likelihood to rise."""
        inputs, shares, penalty = self._inputs, hidden.T, self._tau * len(hidden)
        gate = _newton_step(mixture.gate[None], inputs, shares[None], penalty)[0]
        if self._sample.classes:
            experts = _newton_step(mixture.experts, inputs, shares[:, None] * self._targets, penalty)
            return Mixture(gate, experts, mixture.variances)
        weighted = shares[:, None] * inputs
        ridges = 2 * penalty * mixture.variances[:, None, None] * np.eye(len(inputs))
        experts = np.asarray(np.linalg.solve(weighted @ inputs.T + ridges, weighted @ self._targets.T).swapaxes(1, 2))
        squares = (shares * ((experts @ inputs)[:, 0] - self._targets) ** 2).sum(axis=1)
        return Mixture(gate, experts, np.maximum(squares / np.maximum(shares.sum(axis=1), 1e-300), _LEAST_VARIANCE))


@dataclass(frozen=True, eq=False)
class Expert(Model):
    problem: Likelihood
    weights: Floats

    continuous = True

    def scores(self, X: Floats) -> Floats:
        return np.asarray(self.problem.answers(self.weights[None], self.problem.inputs(X))[0].T)

    def describe_step(self) -> str:
        return "One expert alone, as though it were competent everywhere."


@dataclass(frozen=True, eq=False)
class ExpertsModel(Rewindable, Probabilistic, Composite):
    problem: Likelihood
    history: list[tuple[Mixture, float]]
    """The whole run's weights and criterion, at the start and after each M step."""
    ending: str = ""

    continuous = True

    @property
    def mixture(self) -> Mixture:
        return self.history[self.step // 2][0]

    def at_step(self, step: int) -> "ExpertsModel":
        return replace(self, step=step, ending=self.ending if step == self.step else "")

    def competences(self, X: Floats) -> Floats:
        """Shape (objects, experts)."""
        return self.problem.competences(self.mixture, self.problem.inputs(X)).T

    def scores(self, X: Floats) -> Floats:
        def mixed(some: Floats) -> Floats:
            inputs, mixture = self.problem.inputs(some), self.mixture
            gates = self.problem.competences(mixture, inputs)[:, None]
            return np.asarray((gates * self.problem.answers(mixture.experts, inputs)).sum(axis=0).T)

        return in_blocks(mixed, X, 4 * self.mixture.experts[..., 0].size)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    @cached_property
    def shares(self) -> Floats:
        """Each expert's share of each object, as the latest E step found it."""
        return self.problem.expect(self.history[max(self.step - 1, 0) // 2][0])[0]

    @property
    def _names(self) -> list[str]:
        return [f"expert {part + 1}" for part in range(len(self.mixture.gate))]

    def describe_step(self) -> str:
        if not self.step:
            return "The start: the gate gives each expert a cell, and no expert has learned anything."
        if self.step % 2 == 0:
            was, now = (number(criterion, 4) for _, criterion in self.history[self.step // 2 - 1 : self.step // 2 + 1])
            return f"M step: the experts and the gate are fitted to the shares. The criterion goes from {was} to {now}."
        endings = {"converged": " EM has converged.", "exhausted": " The iterations are used up."}
        loads = ", ".join(f"{load:.0%}" for load in self.shares.mean(axis=0)[:8]) + ", …" * (len(self._names) > 8)
        return f"E step: objects are shared out by competence and fit: {loads}.{endings.get(self.ending, '')}"

    def alone(self, part: int) -> Expert | None:
        experts = self.mixture.experts
        return Expert(self.sample, self.step, self.problem, experts[part]) if 0 <= part < len(experts) else None

    def _regions(self, window: Bounds) -> Line:
        """Where the most competent expert changes."""
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 800)
            changes = xs[1:][np.diff(self.competences(xs[:, None]).argmax(axis=1)) != 0]
            points = segments(xy(changes, window.bottom), xy(changes, window.top))
        else:
            points = score_boundary(self.competences, window, _GRID) if len(self._names) > 1 else np.empty((0, 2))
        return Line(points, "ink", 0.7, width=1.2, dashed=True)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        sample, leaders = self.sample, self.competences(self.sample.X).argmax(axis=1)
        marks: list[Mark] = [self._regions(window)]
        labels: list[Mark] = []
        for part, name in enumerate(self._names):
            if (expert := self.alone(part)) and self.step > 1:
                whole = outline(expert, window)
                points = np.linspace(whole[:-1], whole[1:], 8, axis=1).reshape(-1, 2)
                points[self.competences(np.nan_to_num(points[:, : sample.features])).argmax(axis=1) != part] = np.nan
                marks += [Line(whole, ink_of(part), 0.25), Line(points, ink_of(part), width=2.5)]
            if self.step % 2 and not self.ending:
                taken = sample.places[self.shares.argmax(axis=1) == part]
                marks.append(Dots(taken, ink_of(part), size=14 if len(sample) < 1500 else 7, filled=False))
            if (leaders == part).any():
                middle = sample.places[leaders == part].mean(axis=0, keepdims=True)
                labels.append(Text(middle, ink_of(part), text=name, boxed=True))
        return marks + labels

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        (competences,) = self.competences(x[None])
        answers = self.problem.answers(self.mixture.experts, self.problem.inputs(x[None]))[..., 0]
        heard = [part for part in np.argsort(-competences, kind="stable")[:_MOST_LINES] if competences[part] >= 0.001]
        return Explanation(
            [f"Expert {t + 1}, competence {percent(competences[t])}: {opinion(self.sample, answers[t])}" for t in heard]
        )

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if (expert := self.alone(part)) is None:
            return None
        shares = self.shares[:, part]
        lines = [f"Expert {part + 1} takes {percent(shares.mean())} of the objects."]
        if window is None:
            return Explanation(lines)
        taken = shares > 0.1
        rings = Dots(self.sample.places[taken], ink_of(part), size=20 * shares[taken] ** 0.5, filled=False)
        marks = [self._regions(window), rings, Line(outline(expert, window), ink_of(part), width=2.5)]
        return Explanation([*lines, "A ring's area is its share of the object."], marks)

    def panels(self) -> OwnPanels:
        return {"Competence": self._maps, "Likelihood": self._likelihood_figure, "Experts": self._expert_list}

    def _maps(self, focus: Focus) -> Figure:
        return weight_maps(self.sample, self.competences, self._names, focus)

    def _likelihood_figure(self, focus: Focus) -> Figure:
        criteria = np.array([criterion for _, criterion in self.history])
        figure = curves(np.arange(len(criteria)), [("", "ink", criteria)], "iteration", "criterion", self.step // 2)
        return replace(figure, caption="With its penalty, it never falls")

    def _expert_list(self, focus: Focus) -> Listing:
        leaders = np.bincount(self.competences(self.sample.X).argmax(axis=1), minlength=len(self._names))
        rows = [
            (str(part + 1), percent(load), counted(leaders[part], "object"))
            for part, load in enumerate(self.shares.mean(axis=0))
        ]
        return Listing(("t", "Share", "Its region"), rows, "Point at one to see it alone", numbers=range(len(rows)))

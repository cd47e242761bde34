"""A deep belief net: Boltzmann machines learn the layers one by one without labels, and backpropagation tunes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, Auto, real, whole
from mllab.base.words import counted, number
from mllab.criteria.activations import SIGMOID
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import logistic_risk, output_count
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Ink, Line, Mark, Text, xy
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.descent import Trail
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    tau_field,
)
from mllab.schools.common.drawings import curves, level_outline
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, width_remark
from mllab.schools.connectionism.boltzmann import MOMENTUM, Machine
from mllab.schools.connectionism.network import (
    NetworkModel,
    centring,
    epoch_result,
    hidden_field,
    random_weights,
    reconstruction_marks,
)
from mllab.schools.connectionism.partly_labelled import every_object, unlabelled_hint

_INKS: tuple[Ink, ...] = ("ink", "accent", "second", "third")
_BINARY_PACE, _DENSITY_PIXELS, _MOST_NUMBERS_KEPT = 10, 70, 5_000_000


@dataclass(frozen=True, kw_only=True)
class BeliefNet(DescentSettings, Remarking):
    id = "belief_net"
    name = "Deep belief net"
    idea = "Learn each layer without labels, as a Boltzmann machine; then fine-tune."
    school = "connectionism"
    capacity = "epochs"
    place = 7
    uses_unlabelled = True

    hidden: tuple[int, ...] = hidden_field((12, 8), "The hidden units of each machine.", most_items=len(_INKS))
    noise: float = real(
        "Visible noise",
        0.45,
        (0.1, 1),
        "The spread of a Gaussian visible unit, against that of the data. No finer detail is modelled.",
        log=True,
        limits=(0.01, 10),
        symbol="σ",
        simplifies=True,
    )
    pretraining: int = whole("Pretraining", 20, (0, 100), "Epochs for each machine. With 0 none is trained.", most=1000)
    gibbs_steps: int = whole(
        "Gibbs steps",
        1,
        (1, 10),
        "The length of the chain in contrastive divergence. A longer one follows the likelihood more truly.",
        most=100,
        symbol="k",
        part=OPTIMISER,
        rare=True,
    )
    pretraining_rate: float = real(
        "Pretraining rate",
        0.05,
        (1e-3, 0.3),
        "The Gaussian machine's first learning rate. The binary ones have gentler slopes, and take ten times this.",
        symbol="η",
        log=True,
        limits=(1e-9, 100),
        part=OPTIMISER,
        rare=True,
    )
    tau: float = tau_field(1e-4)
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.03)
    batch: int | Auto = batch_field(16, "Objects drawn at random for each update of fine tuning.")
    epochs: int = epochs_field(100, "Fine tuning")

    def card(self, classes: int) -> Card:
        tuning = (r"Q=-\frac{1}{\ell}\sum_{i=1}^{\ell}\log_2P(y_i|x_i)+\tau{‖W‖}^2\to\min_w", self.step_formula())
        note = sentences("A step is an epoch of updates, and the optimum found is local.", self.step_note())
        if not self.pretraining:
            return Card("The weights of sigmoid layers and a logistic output P", tuning, note)
        pretraining = (
            r"\sum_i\ln\frac{1}{Z}\sum_z e^{-E(v_i,z)}\to\max",
            rf"\Delta W\gets{MOMENTUM}\,\Delta W+\eta\,(⟨vz^T⟩_0-⟨vz^T⟩_k)",
        )
        machines = (
            "E is the energy of inputs v, Gaussian in layer 1, and binary units z. ⟨ ⟩ averages their centred values "
            "and chances over a batch, labelled or not, after 0 or k Gibbs steps. "
            f"η falls evenly, and is {_BINARY_PACE} times larger above layer 1."
        )
        find = "Sigmoid layers, first each as a Boltzmann machine, then all under a logistic output P"
        return Card(find, (*pretraining, *tuning), sentences(machines, note))

    def remarks(self, data: Sample) -> list[str]:
        return [scaling_remark("x", centring(every_object(data), self.noise)), width_remark(data)]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BeliefModel"]:
        X = every_object(data)
        # In units of the noise, the visible units have variance 1.
        scaler = centring(X, self.noise)
        sizes = (data.features, *self.hidden, output_count(data.outputs))
        problem = Problem(scaler.apply(data.X), data.y, logistic_risk(data.outputs), sizes, L2, self.tau, 0.0, SIGMOID)
        if len(problem.roles) * len(self.hidden) * self.pretraining > _MOST_NUMBERS_KEPT:
            raise InputError("So many weights cannot be kept for every epoch. Lower the pretraining.")
        weights = random_weights(problem, rng)
        weights[problem.route[-1].start :] = 0.0
        start = self.starting_weights(problem, weights)

        lessons: list[Lesson] = []
        pretraining = self._pretrain(problem, start, scaler.apply(X), lessons, rng)
        for pretrained in Trail.growing(start, pretraining):
            yield BeliefModel(data, pretrained.last_step, problem, pretrained, scaler, tuple(lessons))

        epoch, done = self.epoch_length(data, problem), pretrained.last_step
        tuning = replace(self.descent(data, problem, rng), stride=epoch, first_step=done)
        for trail in tuning.trails(pretrained.weights_at(done), self.epochs):
            yield BeliefModel(data, trail.last_step, problem, trail.after(pretrained), scaler, tuple(lessons))

    def _pretrain(
        self, problem: Problem, start: Floats, visible: Floats, lessons: list["Lesson"], rng: np.random.Generator
    ) -> Iterator[Floats]:
        """The network's weights after each epoch. Each machine's hidden units are the next one's data."""
        weights = start.copy()
        below: tuple[Machine, ...] = ()
        for matrix in islice(problem.matrices(weights), len(self.hidden) * (self.pretraining > 0)):
            fresh = Machine(np.column_stack([np.zeros(len(matrix)), matrix]), gaussian=not below)
            rate = self.pretraining_rate * (1 if fresh.gaussian else _BINARY_PACE)
            for machine in fresh.trained(visible, self.pretraining, rate, self.gibbs_steps, rng):
                matrix[:] = machine.layer
                error = ((machine.down(machine.up(visible)) - visible) ** 2).mean() / (visible.var(axis=0).mean() or 1)
                lessons.append(Lesson((*below, machine), float(error)))
                yield weights.copy()
            visible, below = machine.up(visible), (*below, machine)


@dataclass(frozen=True, eq=False)
class Lesson:
    """An epoch of pretraining."""

    machines: tuple[Machine, ...]
    """The last is the one in training."""
    error: float
    """Its squared error in reconstructing its own inputs, over their variance."""

    def reconstruct(self, values: Floats) -> Floats:
        for machine in self.machines:
            values = machine.up(values)
        for machine in reversed(self.machines):
            values = machine.down(values)
        return values


@dataclass(frozen=True, eq=False)
class BeliefModel(NetworkModel):
    lessons: tuple[Lesson, ...]

    @property
    def lesson(self) -> Lesson | None:
        """That of this step, during pretraining."""
        return self.lessons[self.step - 1] if 0 < self.step <= len(self.lessons) else None

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        """There is no answer until fine tuning has given the output layer weights."""
        scores = super().scores_of(weights, inputs)
        scores[~weights[..., self.problem.route[-1].start :].any(axis=-1)] = np.nan
        return scores

    def describe_step(self) -> str:
        objects = len(self.sample) + len(self.sample.unlabelled)
        if not self.step:
            return f"The start: small random weights.{unlabelled_hint(self.sample)}"
        if lesson := self.lesson:
            depth = len(lesson.machines)
            epoch = sum(len(each.machines) == depth for each in self.lessons[: self.step])
            source = counted(objects, "object") if depth == 1 else f"layer {depth - 1}'s outputs"
            return (
                f"Pretraining, epoch {epoch}: machine {depth} learns {source} without labels. "
                f"Its reconstructions miss {number(100 * lesson.error, 2)}% of the variance."
            )
        epoch, result = self.step - len(self.lessons), epoch_result(self.trail, self.step)
        return f"Fine tuning, epoch {epoch:,}: {result}{unlabelled_hint(self.sample)}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not (lesson := self.lesson):
            return []
        X = every_object(self.sample)
        marks = reconstruction_marks(X, lambda some: self.scaler.undo(lesson.reconstruct(self.inputs(some))))
        return [*self._density_lines(lesson.machines[0], window), *marks] if len(lesson.machines) == 1 else marks

    def _density_lines(self, machine: Machine, window: Bounds) -> list[Mark]:
        """Lines of equal density, around a quarter, a half, three quarters and nearly all of the objects."""

        def energies(xs: Floats, ys: Floats) -> Floats:
            return machine.free_energy(self.inputs(xy(xs, ys[:, None]).reshape(-1, 2))).reshape(len(ys), len(xs))

        levels = np.quantile(machine.free_energy(self.inputs(every_object(self.sample))), [0.25, 0.5, 0.75, 0.98])
        lines = [level_outline(energies, level, window, _DENSITY_PIXELS) for level in levels]
        marks: list[Mark] = [Line(line, "third", width=1.6) for line in lines]
        if len(outer := lines[-1]):
            marks.append(Text(outer[None, np.nanargmin(outer[:, 1])], "third", text="machine 1's density", boxed=True))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        *hidden, output = super().explain(x, window).lines
        if not (lesson := self.lesson):
            return Explanation([*hidden, output] if self.step else hidden)
        back = self.scaler.undo(lesson.reconstruct(self.inputs(x[None])))
        lines = [*hidden[: len(lesson.machines)], f"It comes back {number(float(np.linalg.norm(back - x)))} away."]
        return Explanation(lines, [Line(np.vstack([x, back]), "ink", width=2, arrow=True)] if window else [])

    def panels(self) -> OwnPanels:
        return {**super().panels(), **({"Pretraining": self._pretraining_figure} if self.lessons else {})}

    def _pretraining_figure(self, focus: Focus) -> Figure:
        depths, errors = np.array([(len(lesson.machines), lesson.error) for lesson in self.lessons]).T
        named = [
            (f"machine {depth}", ink, np.where(depths == depth, errors, np.nan))
            for depth, ink in zip(range(1, int(depths[-1]) + 1), _INKS, strict=False)
        ]
        figure = curves(1 + np.arange(len(errors)), named, "step", "error", self.step if self.lesson else None, 2.0)
        return replace(figure, caption="Share of the variance not restored")

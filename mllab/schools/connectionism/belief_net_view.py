"""How the deep belief net is shown: in pretraining, the first machine's density and the reconstructions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, nothing_to_show
from mllab.figures.marks import Bounds, Ink, Line, Mark, Text, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.backpropagation import backward, forward
from mllab.schools.common.descent_settings_view import step_formula, step_note, update_functions
from mllab.schools.common.drawings import curves, level_outline
from mllab.schools.common.remarks import scaling_remark, sentences, width_remark
from mllab.schools.connectionism.belief_net import BINARY_RATE_FACTOR, BeliefNet, DeepBeliefModel, PretrainingEpoch
from mllab.schools.connectionism.belief_stages_view import LAYER_BY_LAYER, BeliefStages
from mllab.schools.connectionism.boltzmann import MOMENTUM, BoltzmannMachine
from mllab.schools.connectionism.boltzmann_view import worked_divergence
from mllab.schools.connectionism.network import centring
from mllab.schools.connectionism.network_view import NetworkView, epoch_result, reconstruction_marks
from mllab.schools.connectionism.partly_labelled import every_object
from mllab.schools.connectionism.partly_labelled_view import unlabelled_hint, unlabelled_remark

_INKS: tuple[Ink, ...] = ("ink", "accent", "second", "third")  # There is one for each machine.
_DENSITY_PIXELS = 70


@shows(BeliefNet)
class BeliefNetView(MethodView[BeliefNet]):
    def card(self, classes: int) -> Card:
        tuning = (r"Q=-\frac{1}{\ell}\sum_{i=1}^{\ell}\log_2P(y_i|x_i)+\tau{‖W‖}^2\to\min_w", step_formula(self.method))
        note = sentences("A step is an epoch of updates, and the optimum found is local.", step_note(self.method))
        if not self.method.pretraining:
            return Card("The weights of sigmoid layers and a logistic output P", tuning, note)
        pretraining = (
            r"\sum_i\ln\frac{1}{Z}\sum_z e^{-E(v_i,z)}\to\max",
            rf"\Delta W\gets{MOMENTUM}\,\Delta W+\eta\,(⟨vz^T⟩_0-⟨vz^T⟩_k)",
        )
        machines = (
            "A machine has inputs v and on-or-off units z, and finds a pair likely if its energy E is low. "
            "⟨ ⟩₀ is a mean over the data, and ⟨ ⟩ₖ over what comes back after k trips up and down; both are centred. "
            f"The rate η falls evenly, and is {BINARY_RATE_FACTOR} times larger above layer 1."
        )
        find = "Sigmoid layers, first each as a Boltzmann machine, then all under a logistic output P"
        return Card(find, (*pretraining, *tuning), sentences(machines, note))

    def remarks(self, data: Sample) -> list[str]:
        return [scaling_remark("x", centring(every_object(data), self.method.noise)), width_remark(data)]

    def code(self, data: Sample) -> Functions:
        if not self.method.pretraining:
            return forward, backward, *update_functions(self.method)
        machine = BoltzmannMachine
        return machine.up, machine.gibbs_step, machine.contrastive_divergence, BeliefNet.pretrain


@shows(DeepBeliefModel)
class DeepBeliefModelView(NetworkView[DeepBeliefModel]):
    opening_panels = (LAYER_BY_LAYER, "Hidden space", "Pretraining", "Loss")
    idle_panels = ("Weight space",)

    @property
    def epoch(self) -> PretrainingEpoch | None:
        """This step is such an epoch, unless it is the start or a part of fine tuning."""
        history = self.model.pretraining
        return history[self.step - 1] if 0 < self.step <= len(history) else None

    def step_hint(self) -> str:
        return "" if self.step and self.epoch else unlabelled_hint(self.sample)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: small random weights.{unlabelled_remark(self.sample)}"
        if self.epoch:
            return self._describe_pretraining(self.epoch)
        count = self.step - len(self.model.pretraining)
        result = epoch_result(self.model.trail, self.step)
        return f"Fine tuning, epoch {count:,}: {result}{unlabelled_remark(self.sample)}"

    def _describe_pretraining(self, epoch: PretrainingEpoch) -> str:
        count = sum(each.depth == epoch.depth for each in self.model.pretraining[: self.step])
        objects = len(self.sample) + len(self.sample.unlabelled)
        source = counted(objects, "object") if epoch.depth == 1 else f"layer {epoch.depth - 1}'s outputs"
        return (
            f"Pretraining, epoch {count}: machine {epoch.depth} learns {source} without labels. "
            f"Its reconstructions miss {number(100 * epoch.error, 2)}% of the variance."
        )

    def _restored(self, epoch: PretrainingEpoch, X: Floats) -> Floats:
        return self.model.scaler.undo(epoch.reconstruct(self.model.inputs(X)))

    def marks(self, window: Bounds) -> Sequence[Mark]:
        epoch = self.epoch
        if not epoch:
            return []
        marks = reconstruction_marks(every_object(self.sample), lambda some: self._restored(epoch, some))
        return [*self._density_lines(epoch.machines[0], window), *marks] if epoch.depth == 1 else marks

    def _density_lines(self, machine: BoltzmannMachine, window: Bounds) -> list[Mark]:
        """Draw lines of equal density, around a quarter, a half, three quarters and nearly all of the objects."""

        def energies(X: Floats) -> Floats:
            return machine.free_energy(self.model.inputs(X))

        def on_grid(xs: Floats, ys: Floats) -> Floats:
            return energies(xy(xs, ys[:, None]).reshape(-1, 2)).reshape(len(ys), len(xs))

        levels = np.quantile(energies(every_object(self.sample)), [0.25, 0.5, 0.75, 0.98])
        lines = [level_outline(on_grid, level, window, _DENSITY_PIXELS) for level in levels]
        marks: list[Mark] = [Line(line, "third", width=1.6) for line in lines]
        outer = lines[-1]
        if len(outer):
            marks.append(Text(outer[None, np.nanargmin(outer[:, 1])], "third", text="machine 1's density", boxed=True))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        *hidden, output = super().explain(x, window).lines
        if not self.epoch:
            return Explanation([*hidden, output] if self.step else hidden)
        back = self._restored(self.epoch, x[None])
        lines = [*hidden[: self.epoch.depth], f"It comes back {number(float(np.linalg.norm(back - x)))} away."]
        return Explanation(lines, [Line(np.vstack([x, back]), "ink", width=2, arrow=True)] if window else [])

    def panels(self) -> OwnPanels:
        if not self.model.pretraining:
            return super().panels()
        return {LAYER_BY_LAYER: self._stages_figure, **super().panels(), "Pretraining": self._pretraining_figure}

    def _stages_figure(self, focus: Focus) -> Figure:
        return BeliefStages(self.model, self.diagram, focus).figure()

    def passes_figure(self, focus: Focus) -> Figure:
        if self.step <= len(self.model.pretraining):
            return nothing_to_show("Backpropagation starts with fine tuning.")
        return super().passes_figure(focus)

    def worked_step(self, focus: Focus) -> Working | None:
        if self.epoch and (update := self.epoch.machines[-1].last_update):
            return worked_divergence(update, self.epoch.depth)
        return super().worked_step(focus)

    def _pretraining_figure(self, focus: Focus) -> Figure:
        depths = np.array([epoch.depth for epoch in self.model.pretraining])
        errors = np.array([epoch.error for epoch in self.model.pretraining])
        named = [
            (f"machine {depth}", ink, np.where(depths == depth, errors, np.nan))
            for depth, ink in zip(range(1, int(depths[-1]) + 1), _INKS, strict=False)
        ]
        figure = curves(1 + np.arange(len(errors)), named, "step", "error", self.step if self.epoch else None, 2.0)
        return replace(figure, caption="The share of its inputs' variance that each machine fails to restore")

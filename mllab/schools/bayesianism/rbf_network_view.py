"""How an RBF network is shown: an ellipse for each neuron, and those that answer loudest at one place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, segments
from mllab.figures.working import Working, working
from mllab.model.view import Card, Functions, OwnPanels, shows
from mllab.optimisers.em import responsibilities
from mllab.schools.bayesianism.bayes_rule import BayesClassifier
from mllab.schools.bayesianism.bayes_rule_view import BayesClassifierView, BayesSettingsView
from mllab.schools.bayesianism.em_working import (
    E_STEP_HINT,
    E_STEP_NOTE,
    M_STEP_HINT,
    M_STEP_NOTE,
    e_step_lines,
    m_step_lines,
)
from mllab.schools.bayesianism.mixture import MixtureProblem
from mllab.schools.bayesianism.mixture_view import em_formulas, in_doubt
from mllab.schools.bayesianism.rbf_network import RbfModel, RbfNetwork
from mllab.schools.common.drawings import ellipse_marks, mean_marks, place_in_words, zoomed_curve
from mllab.schools.common.normals_view import ellipses
from mllab.schools.common.written_sums import board_caption, object_in_focus

_MOST_ROWS = 300


@shows(RbfNetwork)
class RbfNetworkView(BayesSettingsView[RbfNetwork]):
    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\sum_{j=1}^{k}w_{yj}\mathcal{N}(x;\mu_{yj},\Sigma_{yj})")
        with_prior = bool(self.method.strength)
        prior = r"+\ln p(w,\Sigma\mid\kappa)" if with_prior else ""
        criterion = r"\sum_i\ln p(x_i\mid y_i)" + prior + r"\to\max"
        note = "Each ellipse is one neuron of the hidden layer. EM runs separately in each class."
        if with_prior:
            note += " The prior adds κ imagined objects, with the covariance V, to each component."
            note += " V is diagonal: the n features' pooled variances within the classes, over k^(2/n)."
        lines = (rule, criterion, *em_formulas(self.method.covariance, with_prior))
        return Card("A mixture of Gaussians for each class.", lines, note)

    def code(self, data: Sample) -> Functions:
        return MixtureProblem.e_step, MixtureProblem.m_step, RbfModel.class_log_densities, BayesClassifier.scores


@shows(RbfModel)
class RbfModelView(BayesClassifierView[RbfModel]):
    opening_panels = ("Score surface", "Worked step", "Likelihood", "Neurons")

    @property
    def _objective_name(self) -> str:
        return "log-posterior" if self.model.method.strength else "log-likelihood"

    @property
    def _neurons(self) -> list[tuple[int, int]]:
        """Each neuron has a class, and a number in that class's mixture."""
        return [(k, j) for k, mixture in enumerate(self.model.mixtures) for j in range(len(mixture.weights))]

    def _doubtful(self) -> Floats:
        """Find the objects that their class's components share."""
        doubtful = []
        for label, mixture in enumerate(self.model.mixtures):
            own = self.sample.X[self.sample.y == label]
            shares, _ = responsibilities(mixture.log_joint(own))
            doubtful.append(own[in_doubt(shares)])
        return np.concatenate(doubtful)

    def describe_step(self) -> str:
        states = self.model.log[self.step]
        result = f"the {self._objective_name} is {number(self.model.objective(self.step), 6)}"
        if not self.step:
            return (
                f"The start: {counted(len(self._neurons), 'component')} stand on objects chosen by k-means++; {result}."
            )
        if all(state.converged for state in states):
            return f"E step: nothing more is gained, so EM has converged in every class; {result}."
        if all(state.ended for state in states):
            limit = counted(self.model.method.iterations, "iteration")
            return f"E step: the limit of {limit} ends the run early; {result}."
        if self.step % 2:
            doubtful = counted(len(self._doubtful()), "object")
            return f"E step: objects are shared among their class's components, leaving {doubtful} in doubt."
        return f"M step: each component is fitted to its shares of the objects; {result}."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        for k, mixture in enumerate(self.model.mixtures):
            inks = [k] * len(mixture.weights)
            marks += [*ellipse_marks(mixture.normals, inks), *mean_marks(mixture.normals.means, inks)]
        if self.step % 2 and not all(state.ended for state in self.model.log[self.step]) and len(self.sample) <= 2000:
            marks.append(Dots(self._doubtful(), "ink", 0.6, size=12, filled=False))
        return [*marks, *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        priors = np.log(self.model.priors_and_costs.priors)
        joint = np.hstack(
            [mixture.log_joint(x[None]) + prior for mixture, prior in zip(self.model.mixtures, priors, strict=True)]
        )
        shares = responsibilities(joint)[0][0]
        neurons = self._neurons
        loudest = [(n, *neurons[n]) for n in np.argsort(-shares)[:3] if shares[n] > 0.005]
        listed = ", ".join(
            f"{n + 1} of {class_name(self.sample.classes[k])} with {percent(shares[n])}" for n, k, _ in loudest
        )
        lines = [*super().explain(x, window).lines, f"Most active neurons: {listed}"]
        if window is None:
            return Explanation(lines)
        means = [mixture.normals.means for mixture in self.model.mixtures]
        return Explanation(
            lines, [Line(segments(x, means[k][j, None]), width=1 + 3 * shares[n]) for n, k, j in loudest]
        )

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self._neurons):
            return None
        k, j = self._neurons[part]
        mixture = self.model.mixtures[k]
        lines = [f"Neuron {part + 1} has {percent(mixture.weights[j])} of class {self.sample.classes[k]}."]
        if window is None:
            return Explanation(lines)
        outline = ellipses(mixture.normals, 2)[j]
        return Explanation(lines, [Area(outline, k, 0.3), Line(outline, width=2.5)])

    def worked_step(self, focus: Focus) -> Working | None:
        """A picked object whose class has finished shows that class's last E step."""
        if not self.step:
            return None
        sample = self.sample
        before = self.model.log[self.step - 1]
        running = np.array([not state.ended for state in before])
        i = object_in_focus(sample, focus, np.flatnonzero(running[sample.y]))
        k = sample.y[i]
        whose = class_name(sample.classes[k])
        mixture = before[k].parameters
        names = [f"neuron {n + 1}" for n, (label, _) in enumerate(self._neurons) if label == k]
        lines, shares = e_step_lines(mixture, sample.X[i], names)
        if self.model.log[self.step][k].after_e_step:
            return working(
                f"E step: {sample.name_of(i)}, of {whose}",
                lines,
                shares,
                board_caption(sample, E_STEP_NOTE),
                key=-2,
                hint=E_STEP_HINT,
            )
        j = int(shares.argmax())
        lines, outcome = m_step_lines(self.model.method.problems(sample)[k], mixture, j)
        return working(
            f"M step: {names[j]}, of {whose}",
            lines,
            outcome,
            board_caption(sample, M_STEP_NOTE),
            key=2,
            hint=M_STEP_HINT,
        )

    def panels(self) -> OwnPanels:
        return {"Likelihood": self._likelihood_figure, "Neurons": self._listing}

    def _likelihood_figure(self, focus: Focus) -> Figure:
        steps = np.arange(len(self.model.log))
        values = np.array([self.model.objective(step) for step in range(len(self.model.log))])
        figure = zoomed_curve(steps, values, "step", self._objective_name, self.step)
        return replace(figure, caption="Of all classes; EM never lowers it")

    def _listing(self, focus: Focus) -> Listing:
        neurons = self._neurons
        rows = []
        for n, (k, j) in enumerate(neurons[:_MOST_ROWS]):
            weight = self.model.mixtures[k].weights[j]
            mean = self.model.mixtures[k].normals.means[j]
            rows.append((str(n + 1), self.sample.classes[k], percent(weight), place_in_words(self.sample, mean)))
        caption = f"{len(rows)} of {counted(len(neurons), 'neuron')}"
        return Listing(("j", "class", "weight", "mean"), rows, caption, numbers=range(len(rows)))

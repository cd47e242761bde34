"""How a mixture of experts is shown: each expert's line and region, and the objects that it takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, percent
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, segments, xy
from mllab.figures.working import Working
from mllab.model.boundaries import score_boundary
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.common.drawings import curves
from mllab.schools.compositionism.experts import Expert, Experts, ExpertsModel, ExpertsProblem
from mllab.schools.compositionism.experts_working import mixing_step, sharing_step
from mllab.schools.compositionism.pictures import ink_of, opinion, outline, weight_maps

_MOST_LINES = 4
_GRID = 96


@shows(Experts)
class ExpertsView(MethodView[Experts]):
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

    def code(self, data: Sample) -> Functions:
        fit = ExpertsProblem.fit_classifiers if data.classes else ExpertsProblem.fit_regressions
        return ExpertsProblem.e_step, ExpertsProblem.m_step, fit, ExpertsModel.mix_answers


@shows(Expert)
class ExpertView(ModelView[Expert]):
    def describe_step(self) -> str:
        return "One expert alone, as though it were competent everywhere."


@shows(ExpertsModel)
class ExpertsModelView(ModelView[ExpertsModel]):
    opening_panels = ("Competence", "Worked step", "Likelihood")

    @property
    def _names(self) -> list[str]:
        return [f"expert {part + 1}" for part in range(len(self.model.mixture.gate))]

    def describe_step(self) -> str:
        if not self.step:
            return "The start: the gate gives each expert a cell, and no expert has learned anything."
        if self.step % 2 == 0:
            iteration = self.step // 2
            was, now = (number(criterion, 4) for _, criterion in self.model.history[iteration - 1 : iteration + 1])
            return f"M step: the experts and the gate are fitted to the shares. The criterion goes from {was} to {now}."
        loads = ", ".join(f"{load:.0%}" for load in self.model.shares.mean(axis=0)[:8])
        if len(self._names) > 8:
            loads += ", …"
        sentence = f"E step: objects are shared out by competence and fit: {loads}."
        if self.model.converged:
            return f"{sentence} EM has converged."
        if self.model.exhausted:
            return f"{sentence} The iterations are used up."
        return sentence

    def alone(self, part: int) -> Expert | None:
        experts = self.model.mixture.experts
        return Expert(self.sample, self.step, self.model.problem, experts[part]) if 0 <= part < len(experts) else None

    def _regions(self, window: Bounds) -> Line:
        """Draw where the most competent expert changes."""
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 800)
            changes = xs[1:][np.diff(self.model.competences(xs[:, None]).argmax(axis=1)) != 0]
            points = segments(xy(changes, window.bottom), xy(changes, window.top))
        elif len(self._names) > 1:
            points = score_boundary(self.model.competences, window, _GRID)
        else:
            points = np.empty((0, 2))
        return Line(points, "ink", 0.7, width=1.2, dashed=True)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        sample = self.sample
        leaders = self.model.competences(self.sample.X).argmax(axis=1)
        marks: list[Mark] = [self._regions(window)]
        labels: list[Mark] = []
        for part, name in enumerate(self._names):
            if (expert := self.alone(part)) and self.step > 1:
                whole = outline(expert, window)
                points = np.linspace(whole[:-1], whole[1:], 8, axis=1).reshape(-1, 2)
                competences = self.model.competences(np.nan_to_num(points[:, : sample.features]))
                points[competences.argmax(axis=1) != part] = np.nan
                marks += [Line(whole, ink_of(part), 0.25), Line(points, ink_of(part), width=2.5)]
            if self.step % 2 and not (self.model.converged or self.model.exhausted):
                taken = sample.places[self.model.shares.argmax(axis=1) == part]
                marks.append(Dots(taken, ink_of(part), size=14 if len(sample) < 1500 else 7, filled=False))
            if (leaders == part).any():
                middle = sample.places[leaders == part].mean(axis=0, keepdims=True)
                labels.append(Text(middle, ink_of(part), text=name, boxed=True))
        return marks + labels

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        (competences,) = self.model.competences(x[None])
        problem = self.model.problem
        answers = problem.answers(self.model.mixture.experts, problem.inputs_of(x[None]))[..., 0]
        heard = [part for part in np.argsort(-competences, kind="stable")[:_MOST_LINES] if competences[part] >= 0.001]
        return Explanation(
            [f"Expert {t + 1}, competence {percent(competences[t])}: {opinion(self.sample, answers[t])}" for t in heard]
        )

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if (expert := self.alone(part)) is None:
            return None
        shares = self.model.shares[:, part]
        lines = [f"Expert {part + 1} takes {percent(shares.mean())} of the objects."]
        if window is None:
            return Explanation(lines)
        taken = shares > 0.1
        rings = Dots(self.sample.places[taken], ink_of(part), size=20 * shares[taken] ** 0.5, filled=False)
        marks = [self._regions(window), rings, Line(outline(expert, window), ink_of(part), width=2.5)]
        return Explanation([*lines, "A ring's area is its share of the object."], marks)

    def worked_step(self, focus: Focus) -> Working | None:
        if self.step % 2:
            return sharing_step(self.model, focus.picked)
        return mixing_step(self.model, focus.spot) if self.step and focus.spot is not None else None

    def panels(self) -> OwnPanels:
        return {"Competence": self._maps, "Likelihood": self._likelihood_figure, "Experts": self._expert_list}

    def _maps(self, focus: Focus) -> Figure:
        return weight_maps(self.sample, self.model.competences, self._names, focus)

    def _likelihood_figure(self, focus: Focus) -> Figure:
        criteria = np.array([criterion for _, criterion in self.model.history])
        figure = curves(np.arange(len(criteria)), [("", "ink", criteria)], "iteration", "criterion", self.step // 2)
        return replace(figure, caption="EM never lowers the penalised likelihood")

    def _expert_list(self, focus: Focus) -> Listing:
        leaders = np.bincount(self.model.competences(self.sample.X).argmax(axis=1), minlength=len(self._names))
        rows = [
            (str(part + 1), percent(load), counted(leaders[part], "object"))
            for part, load in enumerate(self.model.shares.mean(axis=0))
        ]
        return Listing(
            ("t", "Share", "Its region"), rows, hint="Point at one to see it alone", numbers=range(len(rows))
        )

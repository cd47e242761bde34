"""Syndromes are shown as other rules are, and also condition by condition."""

from collections.abc import Sequence

from mllab.base.words import counted
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, nothing_to_show
from mllab.figures.marks import Bounds, Mark
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.box_search import improve_box
from mllab.schools.symbolism.rule_search import add_rules, reweight
from mllab.schools.symbolism.rule_search_view import REWEIGHTING, SearchedRulesView
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.rule_set_view import vote_formulas, with_letters
from mllab.schools.symbolism.symptoms_view import band_marks, symptoms_figure
from mllab.schools.symbolism.syndromes import Syndromes, SyndromeSet


@shows(Syndromes)
class SyndromesView(MethodView[Syndromes]):
    def card(self, classes: int) -> Card:
        method = self.method
        syndrome = r"R(x)=[\,\sum_{j\in\omega}[a_j<x_j\le b_j]\ge d\,]"
        criterion = INFORMATIVENESS[method.criterion].latex + r"\to\max_{\omega,a,b,d}"
        misses = min(method.misses, method.terms - 1)
        allowed = f"up to {misses}" if misses else "none"
        find = (
            f"Syndromes R of up to {counted(method.terms, 'condition')}, of which {allowed} may fail, "
            "by local search. Each covers p objects of its class and n < p others."
        )
        return Card(find, (syndrome, criterion, *vote_formulas()), with_letters(REWEIGHTING, method.criterion))

    def code(self, data: Sample) -> Functions:
        return Rule.covers, add_rules, improve_box, reweight


@shows(SyndromeSet)
class SyndromeSetView(SearchedRulesView):
    opening_panels = ("Symptoms", "Votes", "Rules")

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step or self.sample.features != 2:
            return super().marks(window)
        return [*band_marks(self.model.rules[-1], window), *super().marks(window)]

    def panels(self) -> OwnPanels:
        return {**super().panels(), "Symptoms": self._symptoms}

    def _symptoms(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show("There is no rule yet.")
        part = self.rule_in_focus(focus)
        return symptoms_figure(self.sample, self.model.rules[part], part, focus)

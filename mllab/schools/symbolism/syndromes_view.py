"""Syndromes have their own card and code. Their model is shown by `rule_search_view.py`."""

from mllab.base.words import counted
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.box_search import improve_box
from mllab.schools.symbolism.rule_search import add_rules, reweight
from mllab.schools.symbolism.rule_search_view import REWEIGHTING
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.rule_set_view import vote_formulas, with_letters
from mllab.schools.symbolism.syndromes import Syndromes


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

"""Rule induction has its own card and code. Its model is shown by `rule_search_view.py`."""

from mllab.base.words import counted
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.box_search import improve_box
from mllab.schools.symbolism.rule_search import add_rules, reweight, set_aside
from mllab.schools.symbolism.rule_search_view import REWEIGHTING
from mllab.schools.symbolism.rule_set_view import CRITERION_CODE, vote_formulas, with_letters
from mllab.schools.symbolism.rules import Rules


@shows(Rules)
class RulesView(MethodView[Rules]):
    def card(self, classes: int) -> Card:
        method = self.method
        criterion = INFORMATIVENESS[method.criterion].latex + r"\to\max_R"
        find = (
            f"Rules R(x) = ⋀ [aⱼ < xⱼ ≤ bⱼ] on up to {counted(method.terms, 'feature')}, by local search. "
            "Each covers p objects of its class and n < p others."
        )
        if method.form == "list":
            note = "The first rule that fires answers. What a rule covers is set aside."
            return Card(find, (criterion,), with_letters(note, method.criterion))
        return Card(find, (criterion, *vote_formulas()), with_letters(REWEIGHTING, method.criterion))

    def code(self, data: Sample) -> Functions:
        update = set_aside if self.method.form == "list" else reweight
        return add_rules, improve_box, CRITERION_CODE[self.method.criterion], update

"""How GMDH is shown: its card, and the functions that make a layer."""

from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.schools.evolutionism.gmdh import (
    MOST_PAIRED,
    NOISE,
    GroupMethod,
    external_criterion,
    fit_neuron,
    next_layer,
    next_pairs,
    select,
)
from mllab.schools.evolutionism.gmdh_model import largest_output

_CRITERIA = {
    "regularity": r"\frac{1}{|K|}\sum_{i\in K}(a_L(x_i)-y_i)^2",
    "cross_validation": r"\frac{1}{\ell}(\sum_{K}(a_L-y)^2+\sum_{L}(a_K-y)^2)",
    "consistency": r"\frac{1}{\ell}\sum_{i=1}^{\ell}(a_L(x_i)-a_K(x_i))^2",
    "noise_immunity": r"\frac{1}{\ell}\sum_{i=1}^{\ell}(a_L(x_i)-\tilde{a}_L(x_i))^2",
}


@shows(GroupMethod)
class GroupMethodView(MethodView[GroupMethod]):
    def card(self, classes: int) -> Card:
        method = self.method
        notes = ["Squares mark the control part K. Choosing the best on K flatters the winner."]
        if not classes:
            notes.append("u and z are x and y scaled to −1…1.")
        elif classes == 2:
            notes.append("u is x scaled to −1…1, and y = ±1.")
        else:
            notes.append("u is x scaled to −1…1, and y = ±1 for each class against the rest.")
        limit = largest_output(method.is_multilayer)
        if method.is_multilayer:
            neuron = r"z=c_0+c_1p+c_2q+c_3pq+c_4p^2+c_5q^2"
            notes.append(f"p and q are powers of u, or earlier z. u stops at ±1, and z at ±{limit:g}.")
        else:
            neuron = r"z=c_0+c_1p_1+\dots+c_tp_t"
            notes.append(f"Each p is a product of powers of u, and z stops at ±{limit:g}.")
        if method.criterion == "noise_immunity":
            notes.append(f"ã is fitted with noise of σ = {NOISE} added to z's targets.")
        if method.criterion in ("consistency", "noise_immunity"):
            notes.append("This criterion ignores the error, so it favours the simplest models.")
        find = "The structure of a polynomial, which least squares fits to the learning part L."
        return Card(find, (_CRITERIA[method.criterion] + r"\to\min", neuron), " ".join(notes))

    def remarks(self, data: Sample) -> list[str]:
        if not self.method.is_multilayer or data.features <= MOST_PAIRED:
            return []
        return [f"The first layer pairs only the {MOST_PAIRED} most relevant features."]

    def code(self, data: Sample) -> Functions:
        layer: Functions = [next_layer, fit_neuron, external_criterion, select]
        return [*layer, next_pairs] if self.method.is_multilayer and self.method.layers > 1 else layer

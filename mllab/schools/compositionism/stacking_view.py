"""How stacking is stated. Its model is shown as any committee is."""

from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.schools.compositionism.committee import out_of_fold
from mllab.schools.compositionism.stacking import StackedModel, Stacking, fit_weights


@shows(Stacking)
class StackingView(MethodView[Stacking]):
    def card(self, classes: int) -> Card:
        plain = self.method.form == "plain"
        weight = r"\alpha_t" if plain else r"\alpha_t(x)"
        free = r"\alpha" if plain else "v"
        lines = [
            rf"\sum_i\|F(x_i)-y_i\|^2+\tau S\|{free}-{free}^0\|^2\to\min",
            rf"F(x)=\bar{{y}}+\sum_t{weight}(b_t(x)-\bar{{y}})",
        ]
        if not plain:
            lines.append(r"\alpha_t(x)=v_{t0}+\sum_j v_{tj}f_j(x)")
        notes = [f"{'α' if plain else 'v'}⁰ is the simple vote, ȳ the mean of y, and S = Σ ‖yᵢ − ȳ‖²."]
        if not plain:
            notes.append("The features f are standardised.")
        if classes:
            notes.append("y and b are vectors over classes.")
        if self.method.out_of_fold:
            notes.append("b(xᵢ) is out of fold.")
        return Card("Members bₜ, then their weights αₜ.", tuple(lines), " ".join(notes))

    def code(self, data: Sample) -> Functions:
        stacking: Functions = [fit_weights, StackedModel.scores]
        return [out_of_fold, *stacking] if self.method.out_of_fold else stacking

"""This view states the problem of estimate calculation, and lists its code."""

from mllab.base.parameters import AUTO
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.irreducible import irreducible_tests
from mllab.schools.compositionism.eca import EstimateCalculation
from mllab.schools.compositionism.eca_model import cast_votes, differ, estimates
from mllab.schools.compositionism.eca_search import contrast


@shows(EstimateCalculation)
class EstimateCalculationView(MethodView[EstimateCalculation]):
    def card(self, classes: int) -> Card:
        lines = (
            r"\Gamma_y(x)=\frac{1}{\ell_y}\sum_{y_i=y}\sum_{\omega\in\Omega_i}B_\omega(x,x_i)\to\max_y",
            r"B_\omega=\prod_{j\in\omega}[\,|x_j-x_{ij}|<\varepsilon\sigma_j]",
        )
        find = {
            AUTO: "Small feature subsets ω on which objects of different classes are never alike.",
            "tests": "Irreducible tests ω: minimal feature subsets on which different classes are never alike.",
            "representative": "For each object, minimal feature subsets ω on which it is like none of another class.",
            "subsets": "Feature subsets ω of one length.",
        }[self.method.system]
        note = (
            "B = 1 is a vote: xᵢ is close to x in every feature of ω. Ωᵢ holds the subsets that xᵢ votes on. "
            "A missing value, or a constant feature, always counts as close."
        )
        return Card(find, lines, note)

    def code(self, data: Sample) -> Functions:
        search = contrast if self.method.system == "subsets" else irreducible_tests
        return differ, search, cast_votes, estimates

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
            AUTO: "Least subsets ω with B = 0 for unlike classes: tests or, if those are long, each object's own.",
            "tests": "Irreducible tests ω: least subsets with B = 0 for unlike classes.",
            "representative": "For each object, the least subsets ω with B = 0 for all of other classes.",
            "subsets": "Feature subsets ω of one length.",
        }[self.method.system]
        note = "Ωᵢ holds the kept subsets that xᵢ votes on. A gap, or a constant feature, is alike to any value."
        return Card(find, lines, note)

    def code(self, data: Sample) -> Functions:
        search = contrast if self.method.system == "subsets" else irreducible_tests
        return differ, search, cast_votes, estimates

"""This view states the problem of estimate calculation, and lists its code."""

from mllab.base.parameters import AUTO
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.irreducible import irreducible_tests
from mllab.schools.compositionism.eca import EstimateCalculation
from mllab.schools.compositionism.eca_model import cast_votes, differ, estimates
from mllab.schools.compositionism.eca_search import contrast
from mllab.schools.compositionism.eca_weights import best_weights, coordinate_descent, gains_of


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
        if self.method.weights == "equal":
            return Card(find, lines, note)
        has_price = self.method.weights == "prototypes"
        squares = r"Q=\sum_{k,y}(\Gamma_y(x_k)-[y_k=y])^2"
        least = r"\to\min_{w\geq 0}"
        weighted = (
            r"\Gamma_y(x)=\sum_{y_i=y}w_i\sum_{\omega\in\Omega_i}B_\omega(x,x_i)\to\max_y",
            lines[1],
            *((squares, r"+\,\tau\sum_i[w_i>0]" + least) if has_price else (squares + least,)),
        )
        learning = "A step moves one weight. In Q, an object votes for itself no more than for any other."
        optimum = " The optimum found is local. The prototypes are drawn large." if has_price else ""
        return Card(f"{find} A weight wᵢ for each object.", weighted, f"{note} {learning}{optimum}")

    def code(self, data: Sample) -> Functions:
        if self.method.weights != "equal":
            return cast_votes, best_weights, gains_of, coordinate_descent
        search = contrast if self.method.system == "subsets" else irreducible_tests
        return differ, search, cast_votes, estimates

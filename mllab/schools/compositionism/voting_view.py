"""How voting is stated. Its model is shown as any committee is, and optimised weights also on their simplex."""

from functools import partial

import numpy as np

from mllab.base.words import number, subscript, vector
from mllab.data.sample import Sample
from mllab.figures.figure import Focus
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.simplex import least_on_face, least_on_simplex
from mllab.schools.common.written_sums import products_added, spot_in_focus
from mllab.schools.compositionism.committee import weighted_vote
from mllab.schools.compositionism.committee_view import CommitteeView
from mllab.schools.compositionism.committee_working import AT_THE_PROBE, leading_output
from mllab.schools.compositionism.simplex_view import simplex_figure
from mllab.schools.compositionism.voting import OptimisedVotingModel, Voting, residual_products


@shows(Voting)
class VotingView(MethodView[Voting]):
    def card(self, classes: int) -> Card:
        if classes:
            ballot = "[b_t(x)=y]" if self.method.ballots == "answers" else r"b_t(y\mid x)"
            answer = r"a(x)=\arg\max_y\sum_{t=1}^{T}\alpha_t\," + ballot
        else:
            answer = r"a(x)=\sum_{t=1}^{T}\alpha_t\,b_t(x)"
        if self.method.weights == "equal":
            return Card("Members bₜ, each trained alone.", (answer, r"\alpha_t=1/T"))
        if self.method.weights == "optimised":
            total = r"Q=\frac{1}{\ell}\sum_i{‖F(x_i)-y_i‖}^2\to\min_\alpha"
            vote = r"F=\sum_t\alpha_t\,b_t"
            limits = r"\alpha_t\geq 0,\quad\sum_t\alpha_t=1"
            note = "In Q, each object is answered out of fold."
            note += " There b, F and y are vectors, with a place for each class." if classes else ""
            return Card(
                "Members bₜ, each trained alone, and their weights αₜ.",
                (answer, total, rf"{vote},\quad {limits}"),
                note,
            )
        if classes:
            rivals = "(|Y|-1)" if classes > 2 else ""
            merit = r"\left(\ln\frac{" + rivals + r"(1-\varepsilon_t)}{\varepsilon_t}\right)_+"
            note = "ε is the out-of-fold error, and at least ½ an object."
        else:
            merit = r"1/\varepsilon_t"
            note = "ε is the out-of-fold mean squared error."
        weight = r"\alpha_t\propto" + merit + r",\quad\sum_t\alpha_t=1"
        return Card("Members bₜ, each trained alone, and their weights αₜ.", (answer, weight), note)

    def code(self, data: Sample) -> Functions:
        if self.method.weights == "optimised":
            return residual_products, least_on_simplex, least_on_face, weighted_vote
        return Voting.train, self.method.weighting(), weighted_vote


@shows(OptimisedVotingModel)
class OptimisedVotingView(CommitteeView):
    model: OptimisedVotingModel
    opening_panels = ("Simplex", "Worked step", "Members' weights")

    def describe_step(self) -> str:
        if self.step < 2:
            return super().describe_step()
        C = self.model.products
        (alpha,) = self.model.weights
        gain = f"Q is {number(alpha @ C @ alpha)}, against {number(C.mean())} with equal weights."
        return f"{super().describe_step()} {gain}"

    def panels(self) -> OwnPanels:
        return {"Simplex": partial(simplex_figure, self.model), **super().panels()}

    def worked_step(self, focus: Focus) -> Working | None:
        """Check that the weights are the best, and then vote with them. The outcome is the leading score at x."""
        if not self.step:
            return None
        model = self.model
        C = model.products
        (alpha,) = model.weights
        slopes = C @ alpha
        x = spot_in_focus(self.sample, focus)[None]
        k, subject = leading_output(self.sample, model.scores(x)[0])
        answers = np.array([member.scores(x)[0, k] for member in model.members])
        t = subscript(self.step)
        equations = [
            Equation("The mean products of its residuals with each member's", f"C{t}", result=vector(C[-1])),
            Equation("The weights with the least Q = αᵀCα on the simplex", "α", result=vector(alpha)),
            Equation(
                "Half the slope of Q by its weight",
                f"s{t} = ⟨C{t}, α⟩",
                products_added(C[-1], alpha),
                number(slopes[-1]),
            ),
            Equation("The slopes are equal where α > 0, and no less where α = 0", "s", result=vector(slopes)),
            Equation(
                "So no shift of weight lowers", "Q = ⟨α, s⟩", products_added(alpha, slopes), number(alpha @ slopes)
            ),
            Equation(
                f"The vote gives {subject} at x", "Σ αₜ·bₜ(x)", products_added(alpha, answers), number(alpha @ answers)
            ),
        ]
        return working(f"Member {self.step} joins", equations, np.array([alpha @ answers]), AT_THE_PROBE, key=3)

"""How voting is stated. Its model is shown as any committee is."""

from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.schools.compositionism.committee import weighted_vote
from mllab.schools.compositionism.voting import Voting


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
        return Voting.train, self.method.weighting(), weighted_vote

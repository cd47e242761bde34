"""How a random forest is stated. Its model is shown as bagging's is."""

from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.cart import best_split
from mllab.schools.compositionism.bagging import average, bootstrap
from mllab.schools.compositionism.bagging_view import LEAF_NOTE, MARKS_NOTE, averaging_formula
from mllab.schools.compositionism.forest import RandomForest

_IMPURITIES = {"gini": "Gini's index", "entropy": "the entropy"}


@shows(RandomForest)
class RandomForestView(MethodView[RandomForest]):
    def card(self, classes: int) -> Card:
        split = r"\max_{j\in J_v,\,\theta}\Delta I(x_j\leq\theta),\quad|J_v|=m"
        find = "Trees bₜ from bootstrap samples. A node v asks about random features J."
        impurity = f"I is {_IMPURITIES[self.method.criterion]}. {LEAF_NOTE}" if classes else "I is the variance."
        return Card(find, (averaging_formula(classes), split), f"{impurity} {MARKS_NOTE}")

    def code(self, data: Sample) -> Functions:
        return RandomForest.train, bootstrap, best_split, average

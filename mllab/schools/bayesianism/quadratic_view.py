"""How the quadratic discriminant is shown: its card, and a word on classes that are flat."""

import numpy as np

from mllab.base.words import counted
from mllab.model.view import Card, shows
from mllab.schools.bayesianism.gaussian_classes_view import DiscriminantView, GaussianClassesView
from mllab.schools.bayesianism.quadratic import QuadraticDiscriminant, QuadraticModel


@shows(QuadraticDiscriminant)
class QuadraticDiscriminantView(DiscriminantView):
    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\mathcal{N}(x;\mu_y,\Sigma_y)")
        covariance = r"\Sigma_y=\frac{1}{\ell_y}\sum_{y_i=y}(x_i-\mu_y)(x_i-\mu_y)^T"
        lines = (rule, covariance, *self.shrinkage_formula(r"\Sigma_y"))
        return Card("Each class's mean and covariance.", lines, "Ellipses lie at 1 and 2 standard deviations.")


@shows(QuadraticModel)
class QuadraticModelView(GaussianClassesView[QuadraticModel]):
    def describe_step(self) -> str:
        sentence = "There are no steps: each class's mean and covariance are estimated directly."
        if flat := int(np.count_nonzero(self.model.normals.flat)):
            classes = counted(flat, "class is", "classes are")
            sentence += f" {classes} flat, with no spread in some direction; shrinkage helps."
        return sentence

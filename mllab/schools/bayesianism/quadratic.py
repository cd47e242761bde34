"""The quadratic discriminant: each class is a Gaussian with a covariance of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.model.view import Card
from mllab.schools.bayesianism.gaussian_classes import DiscriminantSettings, GaussianClasses


@dataclass(frozen=True, kw_only=True)
class QuadraticDiscriminant(DiscriminantSettings):
    id = "quadratic"
    name = "Quadratic discriminant"
    idea = "Fit a Gaussian to each class; unequal ellipses bend the boundary."
    school = "bayesianism"
    place = 3
    shared = False

    def vc_dimension(self, data: Sample) -> int:
        return (data.features + 1) * (data.features + 2) // 2

    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\mathcal{N}(x;\mu_y,\Sigma_y)")
        covariance = r"\Sigma_y=\frac{1}{\ell_y}\sum_{y_i=y}(x_i-\mu_y)(x_i-\mu_y)^T"
        lines = (rule, covariance, *self.shrinkage_formula(r"\Sigma_y"))
        return Card("Each class's mean and covariance.", lines, "Ellipses lie at 1 and 2 standard deviations.")

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["QuadraticModel"]:
        normals = self.normals(data)
        yield QuadraticModel(data, 0, normals, priors_and_costs=self.priors_and_costs(data), showing=self.showing(rng))


class QuadraticModel(GaussianClasses):
    def describe_step(self) -> str:
        sentence = "There are no steps: each class's mean and covariance are estimated directly."
        if flat := int(np.count_nonzero(self.normals.flat)):
            classes = counted(flat, "class is", "classes are")
            sentence += f" {classes} flat, with no spread in some direction; shrinkage helps."
        return sentence

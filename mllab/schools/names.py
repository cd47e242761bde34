"""The names that textbooks give to methods, and the search among them.

Many a name means a method at certain settings: the lasso is the linear model with squared errors and an L1 penalty.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from mllab.base.parameters import AUTO, Choice
from mllab.base.tasks import CLASSIFY, DENSITY, REGRESS
from mllab.base.words import value_text
from mllab.model.method import Method

SYNONYMS = {
    "kora": ("Bongard",),
    "tree": ("CART",),
    "symbolic": ("genetic programming",),
    "knn": ("k-NN", "nearest neighbor"),
    "prototypes": ("STOLP",),
    "svm": ("SMO",),
    "svdd": ("anomaly detection", "outlier detection"),
    "kmeans": ("Lloyd", "centroids"),
    "dbscan": ("density-based clustering",),
    "hierarchical": ("agglomerative clustering", "dendrogram"),
    "mixture": ("GMM", "EM"),
    "gaussian": ("normal distribution",),
    "gaussian_process": ("GP", "GPR", "kriging"),
    "ranking": ("AUC",),
    "mlp": ("neural network", "multilayer perceptron", "backpropagation", "deep learning"),
    "belief_net": ("DBN", "RBM", "neural network"),
    "autoencoder": ("neural network",),
    "gan": ("neural network", "generative model"),
    "vae": ("neural network", "generative model", "ELBO"),
    "adaboost": ("boosting", "SAMME"),
    "gradient_boosting": ("GBM", "XGBoost"),
    "eca": ("Zhuravlev",),
}
"""Words that lead to a method whatever its settings, by its id."""


@dataclass(frozen=True)
class Variant:
    """A method at the settings that a name stands for. The settings that it leaves out are the defaults."""

    names: tuple[str, ...]
    """The first is the one shown."""
    task: str
    """Empty, if the name serves all the method's tasks."""
    settings: Mapping[str, object]
    generator: str = ""
    """A ready-made problem brings this generator's points with it."""
    start: tuple[float, ...] = ()
    idea: str = ""
    """This line is then shown in place of the settings."""


def _variant(names: str, task: str = "", **settings: object) -> Variant:
    return Variant(tuple(names.split(", ")), task, settings)


def _problem(names: str, idea: str, generator: str, start: tuple[float, ...], **settings: object) -> Variant:
    """Make a regression with just two weights, so that Weight space and Loss surface show the whole criterion."""
    descent = {"optimiser": "gd", "steps": 100}
    return Variant(tuple(names.split(", ")), REGRESS, descent | settings, generator, start, idea)


VARIANTS = {
    "rules": (_variant("Decision list", form="list"),),
    "tree": (_variant("Decision stump", max_depth=1),),
    "parzen": (
        _variant("Kernel density estimation, KDE", DENSITY),
        _variant("Nadaraya-Watson regression, kernel smoothing", REGRESS),
    ),
    "svm": (
        _variant("Support vector classifier, SVC", CLASSIFY),
        _variant("Support vector regression, SVR", REGRESS),
        _variant("Linear SVM", kernel="linear"),
        Variant(
            ("Convex hulls", "nearest points of two hulls"),
            CLASSIFY,
            {"kernel": "linear", "C": 100},
            "separable",
            idea="The SVM's dual finds the nearest points of the classes' hulls.",
        ),
    ),
    "kmeans": (
        _variant("k-means++", seeding="plus_plus"),
        _variant("k-medians, Manhattan k-means, L1 clustering", metric="manhattan"),
    ),
    "ranking": (
        _variant("Ordinal regression, ordered classes", CLASSIFY, ordered=True),
        _variant("Learning to rank, rank regression, RankNet, Kendall's tau", REGRESS, loss="logistic"),
        Variant(
            ("Grades problem", "ordinal"),
            CLASSIFY,
            {"ordered": True},
            "grades",
            idea="Four classes in order share one score, with thresholds between them.",
        ),
    ),
    "autoencoder": (
        _variant("Autoencoder with a regression predictor, semi-supervised regression", REGRESS),
        Variant(
            ("Few values problem",),
            REGRESS,
            {"components": 1},
            "few_values",
            idea="An autoencoder learns the curve from all objects, and y along it from a few.",
        ),
    ),
    "voting": (_variant("Weighted voting, convex combination, simplex, super learner", weights="optimised"),),
    "eca": (
        _variant("Estimate calculation with learned weights", weights="learned"),
        _variant("Estimate calculation with prototypes", weights="prototypes"),
    ),
    "hierarchical": (
        _variant("Single linkage", linkage="single"),
        _variant("Complete linkage", linkage="complete"),
        _variant("Average linkage, UPGMA", linkage="average"),
        _variant("Ward's method", linkage="ward"),
    ),
    "naive_bayes": (_variant("Gaussian naive Bayes", marginals="gaussian"),),
    "fisher": (_variant("Linear discriminant analysis, LDA", shrinkage=0),),
    "quadratic": (_variant("Quadratic discriminant analysis, QDA", shrinkage=0),),
    "bayes_net": (_variant("Tree-augmented naive Bayes, TAN, Chow-Liu", edges=AUTO),),
    "gaussian": (
        _variant("Maximum likelihood estimate, MLE", estimate="mle"),
        _variant("Maximum a posteriori estimate, MAP", estimate="map"),
    ),
    "linear": (
        _variant("Logistic regression", CLASSIFY, loss="logistic"),
        _variant("Softmax regression", CLASSIFY, loss="logistic", multiclass="softmax"),
        _variant("Linear regression, ordinary least squares, OLS", REGRESS, loss="quadratic", regulariser="none"),
        _variant("Polynomial regression", REGRESS, degree=3, loss="quadratic", regulariser="none"),
        _variant("Quantile regression", REGRESS, loss="quantile"),
        _variant("Huber regression, robust regression", REGRESS, loss="huber"),
        _variant("Poisson regression, generalised linear model, generalized, GLM, log link", REGRESS, loss="poisson"),
        Variant(
            ("Counts problem",),
            REGRESS,
            {"loss": "poisson"},
            "counts",
            idea="Counts spread more as they grow. Compare Poisson's loss with the quadratic.",
        ),
        # A penalty of weight zero is no penalty, so these name a weight whose effect can be seen.
        _variant("Ridge regression", REGRESS, loss="quadratic", regulariser="l2", tau=0.05),
        _variant("Ridge penalty", CLASSIFY, loss="logistic", regulariser="l2", tau=0.02),
        _variant("Lasso regression", REGRESS, loss="quadratic", regulariser="l1", tau=0.05),
        _variant("Lasso penalty", CLASSIFY, loss="logistic", regulariser="l1", tau=0.02),
        _variant("Elastic net", regulariser="elastic_net", tau=0.02),
        _variant("Gradient descent, GD", optimiser="gd"),
        _variant("Stochastic gradient descent, SGD", optimiser="sgd"),
        _variant("Momentum", optimiser="momentum"),
        _variant("Nesterov's accelerated gradient, NAG", optimiser="nesterov"),
        _variant("AdaGrad", optimiser="adagrad"),
        _variant("RMSProp", optimiser="rmsprop"),
        _variant("Adam", optimiser="adam"),
        _variant("Newton's method, IRLS", optimiser="newton"),
        _problem(
            "Valley problem, ravine, ill-conditioned",
            "Q is a narrow valley, in which GD zigzags. Try Race on it.",
            "collinear",
            intercept=False,
            tau=0.02,
            rate=0.13,
            start=(0, -2.0, 2.1),
        ),
        _problem(
            "Saddle problem, saddle point",
            "Q has a saddle between two minima, where GD lingers. Try Race on it.",
            "collinear",
            intercept=False,
            regulariser="rfm",
            mu=100,
            tau=0.2,
            rate=0.02,
            start=(0, 0.3, 0.3),
        ),
        _problem(
            "Plateau problem, vanishing gradient",
            "Q is nearly flat far from the points, so GD crawls. Try Race on it.",
            "line",
            loss="meshalkin",
            rate=0.3,
            steps=150,
            start=(3.4, 0.4),
        ),
    ),
    "mlp": (
        _variant("Dropout", dropout=0.25, hidden=(12, 12)),
        _variant("Zero initialisation, zero initialization", initialisation="zeros"),
        _variant("Equal initialisation, symmetry breaking", initialisation="equal"),
        _variant("Saturated neurons, saturation", initialisation="large"),
    ),
    "gan": (
        Variant(
            ("Mode collapse",),
            DENSITY,
            {"generator_updates": 3, "rate": 0.02, "discriminator_rate": 0.002},
            "ring_of_blobs",
            idea="A GAN whose generator outruns its discriminator, and so hops from blob to blob.",
        ),
    ),
    "gradient_boosting": (_variant("Boosting as in CatBoost, CatBoost", oblivious=True, ordered=True),),
}


@dataclass(frozen=True)
class Found:
    """One result of a search: a method as such, or one of its variants."""

    kind: type[Method]
    variant: Variant | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The first is the one shown."""
        if self.variant:
            return self.variant.names
        return (self.kind.name, self.kind.id, *SYNONYMS.get(self.kind.id, ()))

    @property
    def tasks(self) -> tuple[str, ...]:
        return (self.variant.task,) if self.variant and self.variant.task else self.kind.tasks

    @property
    def idea(self) -> str:
        """For a variant, this is the method's own name with the settings that will be made."""
        if not self.variant:
            return self.kind.idea
        if self.variant.idea:
            return self.variant.idea
        settings = ", ".join(self._setting_text(name, value) for name, value in self.variant.settings.items())
        return f"{self.kind.name}. {settings or self.kind.idea}"

    def _setting_text(self, name: str, value: object) -> str:
        parameter = self.kind.parameters()[name]
        if value is True:
            return parameter.label
        text = parameter.options[str(value)].label if isinstance(parameter, Choice) else value_text(value)
        return f"{parameter.symbol or parameter.label}: {text}"

    def method(self, task: str) -> Method:
        if not self.variant:
            return self.kind.configured(task=task)
        return replace(self.kind.configured(task=task, **self.variant.settings), start=self.variant.start)


def search(kinds: Iterable[type[Method]], text: str, task: str) -> list[Found]:
    """Finds the methods and variants in which every word of the text begins one of their own words.

    First come those with exactly that name, then those with the words in their names, and of these, those of the task.
    """
    words = _words(text)

    def holds(*texts: str) -> bool:
        own = _words(" ".join(texts))
        return all(any(each.startswith(word) for each in own) for word in words)

    def rank(found: Found) -> tuple[bool, ...]:
        is_exact = words in map(_words, found.names)
        return not is_exact, not holds(*found.names), task not in found.tasks, found.variant is not None

    everything = [Found(kind, variant) for kind in kinds for variant in (None, *VARIANTS.get(kind.id, ()))]
    return sorted(
        (each for each in everything if holds(*each.names, each.idea, each.kind.school, *each.tasks)), key=rank
    )


def _words(text: str) -> list[str]:
    """Dashes of any kind part words as spaces do. Plus signs count, for the sake of k-means++."""
    return re.findall(r"(?:[^\W_]|\+)+", text.casefold())

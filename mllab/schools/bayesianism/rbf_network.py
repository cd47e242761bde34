"""A network of radial basis functions: each class's density is a mixture of Gaussians, fitted by EM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO, OPTIMISER, PENALTY, Auto, choice, real, whole
from mllab.base.words import class_name, counted, number, percent
from mllab.criteria.normals import SHAPES, SHAPES_HELP, Mixture, feature_units, require_room
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, segments
from mllab.model.protocols import Composite, Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.em import Half, responsibilities
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings
from mllab.schools.bayesianism.gaussian_classes import class_moments
from mllab.schools.bayesianism.mixture import MixtureFit, em_formulas, in_doubt
from mllab.schools.common.centres import seed_centres
from mllab.schools.common.drawings import ellipse_marks, mean_marks, place_in_words, zoomed_curve

_MOST_ROWS = 300


@dataclass(frozen=True, kw_only=True)
class RbfNetwork(BayesSettings):
    id = "rbf_network"
    name = "RBF network"
    idea = "Fit a mixture of Gaussians to each class by EM, then apply Bayes' rule."
    school = "bayesianism"
    place = 5
    capacity = "k"

    k: int = whole(
        "Components",
        3,
        (1, 12),
        "For each class. A class with fewer distinct objects gets fewer.",
        most=100,
        symbol="k",
    )
    covariance: str = choice("Covariance", "full", SHAPES, SHAPES_HELP)
    strength: float | Auto = real(
        "Prior's strength",
        AUTO,
        (0, 20),
        "Each component also holds so many imagined objects, which keeps it from collapsing. 0 is maximum likelihood. "
        "Auto is one for every two features.",
        limits=(0, 1e9),
        symbol="κ",
        simplifies=True,
        part=PENALTY,
    )
    tolerance: float = real(
        "Tolerance",
        1e-3,
        (1e-8, 0.1),
        "A class's EM stops when an iteration adds no more than this to the objective, for one object.",
        log=True,
        limits=(0, 1),
        rare=True,
        part=OPTIMISER,
    )
    iterations: int = whole("Most iterations", 200, (1, 500), "Of EM.", log=True, most=3000, rare=True, part=OPTIMISER)

    def card(self, classes: int) -> Card:
        rule = self.rule_formula(r"\sum_{j=1}^{k}w_{yj}\mathcal{N}(x;\mu_{yj},\Sigma_{yj})")
        criterion = r"\sum_i\ln p(x_i\mid y_i)" + r"+\ln p(w,\Sigma\mid\kappa)" * bool(self.strength) + r"\to\max"
        note = "Each ellipse is one neuron of the hidden layer. EM runs in each class apart."
        if self.strength:
            note += " V is diagonal: the n features' pooled variances within the classes, over k^(2/n)."
        lines = (rule, criterion, *em_formulas(self.covariance, bool(self.strength)))
        return Card("A mixture of Gaussians for each class.", lines, note)

    def automatic(self, name: str, data: Sample) -> float:
        """The more features, the more objects a covariance needs."""
        return max(data.features / 2, 1.0)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NetworkModel"]:
        require_room(self.k * data.outputs, data.features)
        # The imagined objects of a component fill a k-th of a typical class's volume.
        within = class_moments(data)[2].sum(axis=0).diagonal() / len(data)
        prior, units = np.diag(within) / self.k ** (2 / data.features), feature_units(data.X)
        runs = []
        for own in (data.X[data.y == k] for k in range(data.outputs)):
            fit = MixtureFit(own, self.covariance, units, self.settled("strength", data), prior)
            runs.append(fit.run(seed_centres(own, self.k, rng), self.tolerance, self.iterations))
        log = [[next(run) for run in runs]]
        model = NetworkModel(
            data, 0, self, log, priors_and_costs=self.priors_and_costs(data), showing=self.showing(rng)
        )
        yield model
        # The classes take their steps together, and one that has finished waits.
        while not all(half.ended for half in log[-1]):
            log.append(
                [
                    half if half.ended else replace(next(run), hidden=None)
                    for run, half in zip(runs, log[-1], strict=True)
                ]
            )
            yield model.at_step(len(log) - 1)


@dataclass(frozen=True, eq=False)
class NetworkModel(Rewindable, BayesClassifier, Composite):
    method: RbfNetwork
    log: list[list[Half[Mixture]]]
    """By step, then by class. Shared by the whole run, so it may reach beyond this step."""

    @property
    def mixtures(self) -> list[Mixture]:
        return [half.parameters for half in self.log[self.step]]

    def class_log_densities(self, X: Floats) -> Floats:
        return np.array([mixture.log_density(X) for mixture in self.mixtures]).T

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        scores = np.array([mixture.log_density_on_grid(xs, ys) for mixture in self.mixtures])
        scores += self.priors_and_costs.log_factors[:, None, None]
        return scores

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        counts = rng.multinomial(count, self.priors_and_costs.priors)
        return [np.concatenate(mixture.draw(own, rng)) for mixture, own in zip(self.mixtures, counts, strict=True)]

    def objective(self, step: int) -> float:
        return float(np.bincount(self.sample.y) @ [half.objectives[-1] for half in self.log[step]])

    @property
    def _objective_name(self) -> str:
        return "log-posterior" if self.method.strength else "log-likelihood"

    @property
    def _neurons(self) -> list[tuple[int, int]]:
        """Each one's class, and its number in that class's mixture."""
        return [(k, j) for k, mixture in enumerate(self.mixtures) for j in range(len(mixture.weights))]

    def _doubtful(self) -> Floats:
        """The objects that their class's components share."""
        classes = [self.sample.X[self.sample.y == k] for k in range(self.sample.outputs)]
        shares = (
            responsibilities(mixture.log_joint(own))[0] for mixture, own in zip(self.mixtures, classes, strict=True)
        )
        return np.concatenate([own[in_doubt(each)] for own, each in zip(classes, shares, strict=True)])

    def describe_step(self) -> str:
        halves = self.log[self.step]
        result = f"the {self._objective_name} is {number(self.objective(self.step), 6)}"
        if not self.step:
            return (
                f"The start: {counted(len(self._neurons), 'component')} stand on objects chosen by k-means++; {result}."
            )
        if all(half.converged for half in halves):
            return f"E step: nothing more is gained, so EM has converged in every class; {result}."
        if all(half.ended for half in halves):
            return f"E step: the limit of {counted(self.method.iterations, 'iteration')} ends the run early; {result}."
        if self.step % 2:
            doubtful = counted(len(self._doubtful()), "object")
            return f"E step: objects are shared among their class's components, leaving {doubtful} in doubt."
        return f"M step: each component is fitted to its shares of the objects; {result}."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        for k, mixture in enumerate(self.mixtures):
            inks = [k] * len(mixture.weights)
            marks += [*ellipse_marks(mixture.normals, inks), *mean_marks(mixture.normals.means, inks)]
        if self.step % 2 and not all(half.ended for half in self.log[self.step]) and len(self.sample) <= 2000:
            marks.append(Dots(self._doubtful(), "ink", 0.6, size=12, filled=False))
        return [*marks, *self.generative_marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        priors = np.log(self.priors_and_costs.priors)
        joint = np.hstack(
            [mixture.log_joint(x[None]) + prior for mixture, prior in zip(self.mixtures, priors, strict=True)]
        )
        shares, neurons = responsibilities(joint)[0][0], self._neurons
        loudest = [(n, *neurons[n]) for n in np.argsort(-shares)[:3] if shares[n] > 0.005]
        listed = ", ".join(
            f"{n + 1} of {class_name(self.sample.classes[k])} with {percent(shares[n])}" for n, k, _ in loudest
        )
        lines = [*super().explain(x, window).lines, f"Loudest neurons: {listed}"]
        if window is None:
            return Explanation(lines)
        means = [mixture.normals.means for mixture in self.mixtures]
        return Explanation(
            lines, [Line(segments(x, means[k][j, None]), width=1 + 3 * shares[n]) for n, k, j in loudest]
        )

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self._neurons):
            return None
        k, j = self._neurons[part]
        mixture = self.mixtures[k]
        lines = [f"Neuron {part + 1} has {percent(mixture.weights[j])} of class {self.sample.classes[k]}."]
        if window is None:
            return Explanation(lines)
        outline = mixture.normals.ellipses(2)[j]
        return Explanation(lines, [Area(outline, k, 0.3), Line(outline, width=2.5)])

    def panels(self) -> OwnPanels:
        return {"Likelihood": self._likelihood_figure, "Neurons": self._listing}

    def _likelihood_figure(self, focus: Focus) -> Figure:
        steps = np.arange(len(self.log))
        values = np.array([self.objective(step) for step in range(len(self.log))])
        figure = zoomed_curve(steps, values, "step", self._objective_name, self.step)
        return replace(figure, caption="Of all classes; EM never lowers it")

    def _listing(self, focus: Focus) -> Listing:
        neurons, rows = self._neurons, []
        for n, (k, j) in enumerate(neurons[:_MOST_ROWS]):
            weight, normals = self.mixtures[k].weights[j], self.mixtures[k].normals
            rows.append(
                (str(n + 1), self.sample.classes[k], percent(weight), place_in_words(self.sample, normals.means[j]))
            )
        caption = f"{len(rows)} of {counted(len(neurons), 'neuron')}"
        return Listing(("j", "class", "weight", "mean"), rows, caption, numbers=range(len(rows)))

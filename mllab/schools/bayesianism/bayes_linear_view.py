"""How a Bayesian linear model is shown: models drawn from the posterior, its ellipse, and the evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO
from mllab.base.scores import softmax
from mllab.base.words import class_name, number, percent, scaling_note, subscript, weighted_sum
from mllab.criteria.features import feature_note, is_raw
from mllab.criteria.normals import Normals
from mllab.criteria.risk import as_scores
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, ring, straight_line, xy
from mllab.figures.ticks import log_ticks
from mllab.figures.working import Working
from mllab.model.boundaries import grid_boundary
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, Tube, shows
from mllab.schools.bayesianism.bayes_linear import (
    MOST_WEIGHTS_FOR_CURVES,
    BayesianLinear,
    BayesianLinearModel,
    Predictive,
    design_matrix,
    moderated,
)
from mllab.schools.bayesianism.bayes_linear_working import worked_observation
from mllab.schools.bayesianism.posterior import (
    Posterior,
    determined_weights,
    exact_posterior,
    laplace_posterior,
    log_evidence,
    reestimated_noise,
    reestimated_prior,
)
from mllab.schools.common.drawings import curves
from mllab.schools.common.normals_view import ellipses
from mllab.schools.common.remarks import scaling_remark, sentences, sign_remark, width_remark

_PRIORS_TRIED = np.geomspace(0.03, 300, 17)


@shows(BayesianLinear)
class BayesianLinearView(MethodView[BayesianLinear]):
    def card(self, classes: int) -> Card:
        form = "x" if is_raw(self.method.features, self.method.degree) else "f(u)"
        posterior = r"p(w\mid X^t)\propto\mathcal{N}(w;0,s^2I)\prod_{i=1}^t p(y_i\mid x_i,w)"
        if not classes:
            likelihood = r"\mathcal{N}(y;g(x),\sigma^2)"
            answer = r"a(x)=\mathbb{E}\,g(x)"
            note = ""
        elif classes == 2:
            likelihood = r"1/(1+e^{-y\,g(x)})"
            answer = r"g\gets\mathbb{E}\,g/\sqrt{1+\pi v/8}"
            note = (
                "Laplace's approximation takes the posterior to be Gaussian. The last line shrinks the score where "
                "the weights are unsure, with v the variance of g(x)."
            )
        else:
            likelihood = r"\mathrm{softmax}_y\,g_y(x)"
            answer = r"g_y\gets\mathbb{E}\,g_y/\sqrt{1+\pi v/8}"
            note = (
                "Laplace's approximation takes the posterior to be Gaussian. The last line shrinks the scores where "
                "the weights are unsure, with v the mean variance of the difference of two classes' g."
            )
        whose = " for each class" if classes > 2 else ""
        return Card(
            f"Posterior weights of g = w₀ + ⟨w, {form}⟩{whose}",
            (posterior, rf"p(y\mid x,w)={likelihood}", answer),
            sentences(
                note, feature_note(self.method.features, self.method.degree), "Objects not yet seen are drawn small."
            ),
        )

    def remarks(self, data: Sample) -> list[str]:
        raw = is_raw(self.method.features, self.method.degree)
        scaling = scaling_remark("x", Scaler.near_origin(data.X)) if raw else ""
        answers = sign_remark(data) if data.classes else scaling_remark("y", Scaler.near_origin(data.targets))
        if answers and not data.classes:
            answers += " σ is divided by the same."
        return [scaling, answers, width_remark(data)]

    def code(self, data: Sample) -> Functions:
        prior = [determined_weights, reestimated_prior] if self.method.prior == AUTO else []
        if data.classes:
            return [laplace_posterior, log_evidence, *prior, Predictive.moments, moderated]
        noise = [reestimated_noise] if self.method.noise == AUTO else []
        return [exact_posterior, log_evidence, *prior, *noise, Predictive.moments]


@shows(BayesianLinearModel)
class BayesianLinearModelView(ModelView[BayesianLinearModel]):
    opening_panels = ("Posterior", "Worked step", "Evidence")
    steps_dwindle = True

    def tube(self, X: Floats) -> Tube:
        model = self.model
        variances = model.predictive.moments(design_matrix(model.features, X))[1]
        reach = 1.96 * np.sqrt(variances + model.noise**2) * model.target_scaler.unit[0]
        return Tube("95% predictive band", -reach, reach)

    def object_weights(self) -> Floats | None:
        return None if self.step == len(self.sample) else np.where(self.model.order.argsort() < self.step, 1.0, 0.0)

    def _log_evidence(self, posterior: Posterior) -> float:
        """Give the log evidence of the values in the user's units."""
        return posterior.log_evidence - self.step * float(np.log(self.model.target_scaler.unit[0]))

    @property
    def _scaling(self) -> str:
        return scaling_note(self.model.features.scaler.name or self.sample.scaler.name)

    @property
    def _units(self) -> str:
        model = self.model
        if model.target_scaler.changes_nothing:
            return ""
        origin = model.target_scaler.origin[0]
        unit = model.target_scaler.unit[0]
        return f" They model ({weighted_sum([1, -origin], ['y', '']).removeprefix('1 ')}) / {number(unit)}."

    def describe_step(self) -> str:
        model = self.model
        if not self.step:
            spread = f"{number(model.prior)}{self._scaling}"
            return f"The start: the prior, under which each weight is 0 ± {spread}.{self._units}"
        spread = number(np.sqrt((model.identified(model.posterior.root) ** 2).sum(axis=1).mean()), 2)
        return (
            f"{self.sample.name_of(model.order[self.step - 1]).capitalize()} is seen, and updates the "
            f"posterior. The weights are known to ± {spread}{self._scaling}; the log evidence is "
            f"{number(self._log_evidence(model.posterior), 4)}.{self._units}"
        )

    def _sampled(self) -> Floats:
        model = self.model
        return model.posterior.mean + model.draws @ model.identified(model.posterior.root).T

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = [ring(self.sample.places[self.model.order[max(self.step - 1, 0) : self.step]], "ink", 15)]
        if self.sample.is_curve or self.sample.classes:
            matrices = (weights.reshape(-1, self.model.observations.outputs) for weights in self._sampled())
            marks += [Line(self._outline(matrix, window), "ink", 0.3) for matrix in matrices]
        return marks

    def _outline(self, matrix: Floats, window: Bounds) -> Floats:
        """Trace the curve, or the boundary, of one set of weights."""
        model = self.model
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 120)
            return xy(xs, model.target_scaler.undo(design_matrix(model.features, xs[:, None]) @ matrix)[:, 0])
        if model.features.kind == "raw" and self.sample.outputs == 2:
            return straight_line(matrix[0, 0], matrix[1:, 0], window)
        xs = np.linspace(window.left, window.right, 48)
        ys = np.linspace(window.bottom, window.top, 32)
        scores = model.features.on_grid(as_scores(matrix, self.sample.outputs), xs, ys)
        return grid_boundary(np.moveaxis(scores, 0, -1), window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        model = self.model
        (means,), (variance,) = model.predictive.moments(design_matrix(model.features, x[None]))
        unit = model.target_scaler.unit[0]
        doubt = number(variance**0.5 * unit)
        if not self.sample.classes:
            noise = number(model.noise * unit)
            return Explanation([f"The weights leave a doubt of ± {doubt}, and the noise adds ± {noise}."])
        sure = softmax(as_scores(means, self.sample.outputs))
        averaged = model.probabilities(x[None])[0]
        k = int(averaged.argmax())
        return Explanation(
            [
                f"The most probable weights (MAP) give {percent(sure[k])} to {class_name(self.sample.classes[k])}.",
                f"Averaged over the posterior, where g is unsure by ± {doubt}, it gets {percent(averaged[k])}.",
            ]
        )

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            return None
        scaling = f"The weights are in the model's units{self._scaling}." if self._scaling else ""
        return worked_observation(self.model, (scaling + self._units).strip())

    def panels(self) -> OwnPanels:
        return {"Posterior": self._posterior_figure, "Evidence": self._evidence_figure}

    def _posterior_figure(self, focus: Focus) -> Figure:
        model = self.model
        outputs = model.observations.outputs
        terms = [1, 2] if model.observations.design.shape[1] > 2 else [0, 1]
        axes = [term * outputs for term in terms]

        def ellipse(posterior: Posterior, sigmas: float) -> Floats:
            root = model.identified(posterior.root)[axes]
            marginal = Normals.of(posterior.mean[None, axes], (root @ root.T)[None], np.linalg.norm(root, axis=1))
            return np.asarray(ellipses(marginal, sigmas)[0])

        mode = model.posterior.mean[None, axes]
        outer = ellipse(model.posterior, 2)
        marks: list[Mark] = [
            Line(ellipse(model.observations.posterior(0, model.prior, model.noise), 2), "muted", dashed=True),
            Area(outer, "terrain", 0.25),
            Area(ellipse(model.posterior, 1), "terrain", 0.35),
            Dots(self._sampled()[:, axes], "ink", 0.6, size=3),
            Dots(mode, "accent", size=8),
            Text(mode, "accent", text="MAP", anchor="left"),
        ]
        if (likeliest := self._maximum_likelihood()) is not None:
            marks += [
                Dots(likeliest[None, axes], size=9, shape="star"),
                Text(likeliest[None, axes], text="MLE", anchor="right"),
            ]
        x_name, y_name = (f"w{subscript(term)}" for term in terms)
        if outputs > 1:
            x_name, y_name = (f"{name} of {class_name(self.sample.classes[0])}" for name in (x_name, y_name))
        caption = (
            "Marginal posterior" if len(model.posterior.mean) > 2 else "Posterior"
        ) + f", 1σ and 2σ{self._scaling}"
        window = Bounds.around(np.vstack([outer, [0, 0]]), 0.15)
        return Figure(marks, window, x_name, y_name, caption, [("dashed: prior", "muted")], ratio=1.0)

    def _maximum_likelihood(self) -> Floats | None:
        """Find the weights of maximum likelihood, if they exist: those that a widening prior settles on."""
        model = self.model
        if self.step < len(model.posterior.mean):
            return None
        wide = model.observations.posterior(
            self.step, 100 * max(model.prior, 5), model.noise, model.posterior.mean
        ).mean
        wider = model.observations.posterior(self.step, 300 * max(model.prior, 5), model.noise, wide).mean
        return wider if np.abs(wider - wide).max() < 0.01 * np.abs(wide).max() else None

    def _evidence_figure(self, focus: Focus) -> Figure:
        model = self.model
        if model.observations.weight_count > MOST_WEIGHTS_FOR_CURVES:
            raise InputError(
                f"The log evidence is {number(self._log_evidence(model.posterior), 4)}. Other priors are tried "
                f"for up to {MOST_WEIGHTS_FOR_CURVES} weights; lower the degree."
            )
        posterior = model.posterior
        values = []
        for prior in _PRIORS_TRIED:
            posterior = model.observations.posterior(self.step, prior, model.noise, posterior.mean)
            values.append(self._log_evidence(posterior))
        below_best = np.maximum(np.array(values) - max(values), -30)
        figure = curves(
            np.log10(_PRIORS_TRIED), [("", "ink", below_best)], "prior's spread", "log evidence", np.log10(model.prior)
        )
        ticks = log_ticks(_PRIORS_TRIED[0], _PRIORS_TRIED[-1])
        return replace(
            figure,
            caption=f"How well each prior explains the data; 0 is the best, {number(max(values), 4)}",
            x_ticks=ticks,
        )

"""How a VAE is shown: the objects' clouds in the code, the decoded grid, and the two terms of the ELBO."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Tile, ball, strokes, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.schools.common.drawings import curves
from mllab.schools.common.generative_view import GenerativeView
from mllab.schools.common.remarks import scaling_remark
from mllab.schools.common.written_sums import added, short_vector, term
from mllab.schools.connectionism.network import centring
from mllab.schools.connectionism.two_networks import even_noise
from mllab.schools.connectionism.two_networks_view import adam_line, mean_losses, warped_grid
from mllab.schools.connectionism.vae import (
    LEAST_SIGMA,
    PACES,
    VariationalAutoencoder,
    VariationalModel,
    cloud_of,
    elbo_gradients,
    kl_terms,
    reconstruction_terms,
)

CODE_SPACE = "Code space"
DECODED_GRID = "Decoded grid"
TWO_TERMS = "Reconstruction and KL"
_MOST_CLOUDS = 300
_MAP_SIDE = 80


@shows(VariationalAutoencoder)
class VariationalAutoencoderView(MethodView[VariationalAutoencoder]):
    def card(self, classes: int) -> Card:
        is_plain = self.method.kl_weight == 1
        weight = "" if is_plain else r"\beta\,"
        return Card(
            "An encoder μ, s, a decoder g, and the noise σ",
            (
                r"z\sim N(0,I),\quad x\sim N(g(z),\sigma^2I)",
                r"q(z|x)=N(\mu(x),s^2(x))",
                rf"-\mathrm{{E}}_q\ln p(x|z)+{weight}\mathrm{{KL}}(q\,‖\,N(0,I))\to\min",
            ),
            ("This is −ELBO, which is never below −ln p(x). " if is_plain else "At β = 1 this would be −ELBO. ")
            + "The map and the errors show ln p(x) itself, estimated by a sum over a lattice of codes.",
        )

    def remarks(self, data: Sample) -> list[str]:
        return [scaling_remark("x", centring(data.X))]

    def code(self, data: Sample) -> Functions:
        return kl_terms, reconstruction_terms, elbo_gradients, VariationalAutoencoder.update


@shows(VariationalModel)
class VariationalModelView(GenerativeView[VariationalModel]):
    opening_panels = (CODE_SPACE, DECODED_GRID, TWO_TERMS)
    idle_panels = ("Held-out likelihood",)  # It would train twenty networks at every edit. The complexity curve can.
    steps_dwindle = True

    @property
    def _to_samples_units(self) -> float:
        """Adding this to a loss in the networks' units gives it in the sample's, as the scoreboard has it."""
        return float(np.log(self.model.scaler.unit).sum())

    def describe_step(self) -> str:
        if not self.step:
            return "The start: both networks have random weights, so the codes say nothing yet."
        reconstruction, kl = self.model.history.losses[self.step - 1]
        reconstruction += self._to_samples_units
        terms = f"reconstruction {number(reconstruction)} + KL {number(kl)}"
        ignored = " The decoder gets almost nothing from the code." if kl < 0.02 else ""
        return f"Step {self.step:,}: on its batch, −ELBO = {terms} = {number(reconstruction + kl)}.{ignored}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return self.generative_marks(window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        means, spreads = self.model.encode(x[None])
        elbo = -sum(self.model.elbo_terms(x))
        lines = [
            f"Its code is {short_vector(means[0])} ± {short_vector(spreads[0])}.",
            f"That ln p is an estimate. Its lower bound, the ELBO, is {number(elbo)}.",
            *self.typicality(x),
        ]
        if not window:
            return Explanation(lines)
        decoded = self.model.decode(means + spreads * even_noise(40, means.shape[1]))
        arrow = Line(np.vstack([x, self.model.decode(means)]), "ink", width=2, arrow=True)
        return Explanation(
            [*lines, "The orange dots are its cloud, decoded."], [Dots(decoded, "accent", size=5), arrow]
        )

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is the new weights of the encoder and the decoder, and then ln σ."""
        if not self.step:
            return None
        method = self.model.method
        history = self.model.history
        coders, rng = history.at(self.step - 1)
        batch, noise = method.draw_batch(history.X, rng)
        means, spreads = cloud_of(coders.encoder(batch[:1]))
        code = means + spreads * noise[:1]
        residuals = coders.decoder(code) - batch[:1]
        sigma = float(np.exp(coders.log_sigma.weights[0]))
        (reconstruction, kl), gradients = elbo_gradients(coders, batch, noise, method.kl_weight)
        rate = method.rate * method.cooling(self.step - 1)
        (_, encoder), (move, decoder), (_, log_sigma) = (
            adam_line("The decoder's steepest weight moves", learner, gradient, pace * rate)
            for learner, gradient, pace in zip(coders, gradients, PACES, strict=True)
        )
        width = sigma * np.sqrt(2 * np.pi)
        own_kl = kl_terms(means, spreads)[0]
        lines = [
            Equation(
                "The batch's first object draws a code",
                "z = μ + s·ε",
                f"{short_vector(means[0])} + {short_vector(spreads[0])}·{short_vector(noise[0])}",
                short_vector(code[0]),
            ),
            Equation(
                "Its reconstruction loss",
                "‖g(z) − x‖²/(2σ²) + n·ln(σ√(2π))",
                f"{term((residuals**2).sum())}/(2·{term(sigma)}²) + {batch.shape[1]}·ln {term(width)}",
                number(reconstruction_terms(residuals, sigma).sum()),
            ),
            Equation("Its KL", "Σⱼ ((μⱼ² + sⱼ² − 1)/2 − ln sⱼ)", added(own_kl), number(own_kl.sum())),
            Equation(
                "The mean over the batch",
                "reconstruction + β·KL",
                f"{number(reconstruction)} + {number(method.kl_weight)}·{term(kl)}",
                number(reconstruction + method.kl_weight * kl),
            ),
            move,
        ]
        outcome = np.concatenate([encoder, decoder, np.maximum(log_sigma, np.log(LEAST_SIGMA))])
        caption = "Adam's m and v are fading means of a weight's slope and its square. x is centred and scaled."
        return working(f"Step {self.step:,}", lines, outcome, caption, key=0)

    def panels(self) -> OwnPanels:
        return {
            CODE_SPACE: self._code_figure,
            DECODED_GRID: partial(warped_grid, self.sample, self.model.decode, self.model.method.components, "code"),
            TWO_TERMS: self._terms_figure,
        }

    def _clouds(self, X: Floats) -> tuple[Floats, Floats]:
        """Give each cloud's centre and outline. A code of one number has a bar, at the height of its first feature."""
        means, spreads = self.model.encode(X)
        if means.shape[1] == 1:
            means = xy(means[:, 0], self.model.scaler.apply(X)[:, 0])
            spreads = xy(spreads[:, 0], 0.0)
        return means, means[:, None] + spreads[:, None] * ball(np.zeros(2), 1.0)[::4]

    def _holes(self, objects: Floats, window: Bounds) -> Tile:
        """Shade the codes that decode further from every object than the noise σ would explain."""
        model = self.model
        xs, ys = (window.low + (np.arange(_MAP_SIDE)[:, None] + 0.5) / _MAP_SIDE * window.size).T
        codes = xy(xs, ys[:, None]).reshape(-1, 2)[:, : model.method.components]
        distances = np.sqrt(squared_distances(model.decode(codes), objects).min(axis=1))
        usual = model.sigma * np.sqrt(self.sample.features)
        values = np.interp(distances / usual, (1, 3), (0, 0.45)).reshape(_MAP_SIDE, _MAP_SIDE)
        return Tile(np.array([window.low, window.high]), values=values)

    def _code_figure(self, focus: Focus) -> Figure:
        sample = self.sample
        is_flat = self.model.method.components == 1
        shown = evenly_chosen(len(sample), _MOST_CLOUDS)
        centres, outlines = self._clouds(sample.X[shown])
        window = Bounds.around(np.vstack([centres, xy([-2.3, 2.3], [-2.3, 2.3])]))
        if is_flat:
            prior = strokes(xy([[-2], [-1], [1], [2]], [window.bottom, window.top]))
        else:
            prior = strokes(np.array([ball(np.zeros(2), radius) for radius in (1.0, 2.0)]))
        marks: list[Mark] = [
            self._holes(sample.X[shown], window if is_flat else window.widened(focus.aspect).zoomed(1.1)),
            Line(strokes(outlines), "second", float(np.clip(40 / len(shown), 0.25, 0.8))),
            Line(prior, "ink", 0.8, width=1.4, dashed=True),
            Dots(centres, "second", size=4),
        ]
        if focus.spot is not None:
            centre, outline = self._clouds(focus.spot[None])
            marks += [Line(outline[0], "ink", width=2.4), Dots(centre, "ink", size=7)]
        shape = "bar" if is_flat else "ellipse"
        caption = f"Each {shape} is an object's cloud, μ ± s. Dashed: the prior. Orange decodes far from any object."
        if focus.is_low:
            caption = "Objects' clouds in the dashed prior."
        if len(shown) < len(sample):
            caption += f" {len(shown):,} of the {len(sample):,} objects are shown."
        means, spreads = self.model.encode(sample.X[shown])
        return Figure(
            marks,
            window,
            "code z₁",
            f"{sample.feature_names[0]}, centred and scaled" if is_flat else "z₂",
            caption,
            ratio=None if is_flat else 1.0,
            spots=Spots("object", centres, sample.rows[shown]),
            numbers=dict(zip(("μ₁", "μ₂"), means.T, strict=False)) | dict(zip(("s₁", "s₂"), spreads.T, strict=False)),
        )

    def _terms_figure(self, focus: Focus) -> Figure:
        if not self.model.reached:
            return nothing_to_show("No update has been made yet.")
        steps, losses = mean_losses(self.model)
        reconstruction = losses[:, 0] + self._to_samples_units
        total = reconstruction + losses[:, 1]
        named: list[tuple[str, Ink, Floats]] = [
            ("reconstruction", "second", reconstruction),
            ("KL", "accent", losses[:, 1]),
            ("−ELBO", "ink", total),
        ]
        ceiling = max(float(np.median(total)), float(losses[:, 1].max())) + 2
        figure = curves(steps, named, "step", "nats", self.step, ceiling)
        return replace(figure, caption="KL is what the code tells of an object. It is paid for better reconstructions.")

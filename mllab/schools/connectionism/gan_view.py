"""How a GAN is shown: its objects, the pull of the discriminator on them, the warped noise, and the modes it misses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, strokes, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.common.remarks import scaling_remark
from mllab.schools.common.written_sums import short_vector, term
from mllab.schools.connectionism.gan import (
    GENERATOR_LOSSES,
    NOISE_DIMENSIONS,
    AdversarialModel,
    AdversarialNetwork,
    discriminator_gradient,
    generator_gradient,
    log_loss,
)
from mllab.schools.connectionism.network import centring
from mllab.schools.connectionism.two_networks_view import adam_line, mean_losses, on_plane, plane_figure, warped_grid

NOISE_GRID = "Noise grid"
COVERAGE = "Coverage"
TWO_PLAYERS = "Two players"
_MOST_JUDGED = 400
_NEIGHBOURS = 0.1  # An object's neighbourhood holds this share of the real objects.
_LEAST_RADIUS = 0.25  # It reaches at least this far, in the features' spread.
_STARVED = 0.25  # An object is missed if its neighbourhood gets less than this much of its fair share.
_MISSED_AT_THE_END = 0.15  # To miss this share of the objects is to have collapsed.
_MISSED_ON_THE_WAY = 0.75
_FIRST_STEPS = 50  # An untrained generator may have all its objects at one spot.
_MOST_ARROWS = 150
_LONGEST_ARROW = 0.35  # This too is in the features' spread.
_HALF_PULL = 0.15  # This pull gets an arrow of half that length.


class Coverage(NamedTuple):
    objects: Ints
    """These training objects were looked at."""
    ratios: Floats
    """Each one's neighbourhood holds so many times as large a share of the generated objects as of the real ones."""
    astray: Bools
    """These of the model's representatives are in no object's neighbourhood."""

    @property
    def missed(self) -> Bools:
        return self.ratios < _STARVED


def coverage(model: AdversarialModel) -> Coverage:
    objects = evenly_chosen(len(model.sample), _MOST_JUDGED)
    real = model.history.X[objects]
    to_real = squared_distances(real, real)
    neighbours = int(_NEIGHBOURS * len(real))
    reach = np.maximum(np.partition(to_real, neighbours, axis=1)[:, neighbours, None], _LEAST_RADIUS**2)
    near = squared_distances(real, model.scaler.apply(model.representatives)) <= reach
    return Coverage(objects, near.mean(axis=1) / (to_real <= reach).mean(axis=1), near.sum(axis=0) == 0)


def _arrows(starts: Floats, shifts: Floats) -> Floats:
    """Draw many arrows as one line, each with two barbs."""
    tips = starts + shifts
    sideways = 0.14 * shifts[:, ::-1] * (-1, 1)
    back = tips - 0.28 * shifts
    return strokes(np.stack([starts, tips, back + sideways, tips, back - sideways], axis=1))


@shows(AdversarialNetwork)
class AdversarialNetworkView(MethodView[AdversarialNetwork]):
    def card(self, classes: int) -> Card:
        saturates = self.method.loss == "minimax"
        of_generator = r"\mathrm{E}\ln(1-D(G(z)))" if saturates else r"-\mathrm{E}\ln D(G(z))"
        return Card(
            "A generator G of objects from noise, and a discriminator D",
            (r"-\mathrm{E}\ln D(x)-\mathrm{E}\ln(1-D(G(z)))\to\min_D", of_generator + r"\to\min_G,\quad z\sim N(0,I)"),
            "They take turns, by Adam. G has no density: the map is D(x), the chance that an object at x is real. "
            "The energy score judges G by its objects' distances, and less is better.",
        )

    def remarks(self, data: Sample) -> list[str]:
        flat = "The noise has two dimensions, so the generated objects lie on a surface." if data.features > 2 else ""
        return [scaling_remark("x", centring(data.X)), flat]

    def code(self, data: Sample) -> Functions:
        return discriminator_gradient, GENERATOR_LOSSES[self.method.loss], generator_gradient, AdversarialNetwork.update


@shows(AdversarialModel)
class AdversarialModelView(ModelView[AdversarialModel]):
    opening_panels = (NOISE_GRID, COVERAGE, TWO_PLAYERS)
    idle_panels = ("Ranked by loss", "Loss distributions")  # An energy score means something only as a mean.
    steps_dwindle = True

    @cached_property
    def _coverage(self) -> Coverage:
        return coverage(self.model)

    def describe_step(self) -> str:
        if not self.step:
            return "The start: both networks have random weights, so the stars lie anywhere."
        model = self.model
        real = model.scores(self.sample.X[self._coverage.objects]).mean()
        fake = model.scores(model.representatives).mean()
        answers = f"D averages {real:.2f} on real objects and {fake:.2f} on generated ones"
        return f"Step {self.step:,}: {answers}. {self._verdict}"

    @property
    def _verdict(self) -> str:
        missed = self._coverage.missed.mean()
        astray = self._coverage.astray.mean()
        is_one_spot = self.model.representatives.std(axis=0).max() < _LEAST_RADIUS * self.model.scaler.unit[0]
        # A healthy game too leaves a mode or two for a while, and comes back to them.
        is_over = self.step == self.model.method.steps
        misses_modes = self.step >= _FIRST_STEPS and missed >= (_MISSED_AT_THE_END if is_over else _MISSED_ON_THE_WAY)
        # Objects that are scattered everywhere have not collapsed: they have yet to find the modes.
        if misses_modes and (astray < 0.3 or is_one_spot):
            return f"Mode collapse: G misses {missed:.0%} of the objects."
        return f"G misses {missed:.0%} of the objects, and {astray:.0%} of its own are astray."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Draw the generated objects. An arrow's length grows with the pull, up to a limit."""
        fake = self.model.generate(self.model.shown_noise)
        pulled = fake[:_MOST_ARROWS]
        pulls = self.model.pulls(pulled)
        lengths = np.linalg.norm(pulls, axis=1, keepdims=True)
        shifts = _LONGEST_ARROW * self.model.scaler.unit * pulls / (_HALF_PULL + lengths)
        return [Line(_arrows(pulled, shifts), "fourth", 0.9, width=1.3), Dots(fake, "fifth", 0.9, size=8, shape="star")]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        pull = self.model.pulls(x[None])[0]
        length = np.linalg.norm(pull)
        if not (window and length > 1e-12):
            return Explanation(["This is the discriminator's opinion, and no density."])
        arrow = Line(np.array([x, x + window.size.min() / 8 * pull / length]), "ink", width=2, arrow=True)
        return Explanation(["A generated object here is pulled along the arrow, to where D is higher."], [arrow])

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is D's new weights, and then G's."""
        if not self.step:
            return None
        method = self.model.method
        history = self.model.history
        (G, D), rng = history.at(self.step - 1)
        cooling = method.cooling(self.step - 1)
        real, noises = method.draw_batch(history.X, rng)
        fake = G(noises[0])
        on_real = log_loss(D(real), is_real=1.0)[0].mean()
        on_fake = log_loss(D(fake), is_real=0.0)[0].mean()
        loss_of_D, gradient = discriminator_gradient(D, real, fake)
        rate = method.discriminator_rate * cooling
        move_of_D, new_D = adam_line("D's steepest weight moves", D, gradient, rate)
        D.descend(gradient, rate)
        for noise in noises:
            loss_of_G, gradient = generator_gradient(G, D, noise, method.loss)
            move_of_G, new_G = adam_line("G's steepest weight moves", G, gradient, method.rate * cooling)
            G.descend(gradient, method.rate * cooling)
        cost = "mean ln(1 − D(x̂))" if method.loss == "minimax" else "−mean ln D(x̂)"
        lines = [
            Equation("Noise becomes an object", "x̂ = G(z)", f"G{short_vector(noises[0, 0])}", short_vector(fake[0])),
            Equation(
                "D's loss on the batch",
                "−mean ln D(x) − mean ln(1 − D(x̂))",
                f"{term(on_real)} + {term(on_fake)}",
                number(loss_of_D),
            ),
            move_of_D,
            Equation("G's loss against the new D", cost, result=number(loss_of_G)),
            move_of_G,
        ]
        caption = "Adam's m and v are fading means of a weight's slope and its square. x is centred and scaled."
        if len(noises) > 1:
            caption += f" The last of G's {len(noises)} updates is shown."
        return working(f"Step {self.step:,}", lines, np.concatenate([new_D, new_G]), caption, key=1)

    def panels(self) -> OwnPanels:
        return {
            NOISE_GRID: partial(warped_grid, self.sample, self.model.generate, NOISE_DIMENSIONS, "noise vector"),
            COVERAGE: self._coverage_figure,
            TWO_PLAYERS: self._losses_figure,
        }

    def _coverage_figure(self, focus: Focus) -> Figure:
        found = self._coverage
        real = on_plane(self.sample, self.sample.X[found.objects])
        fake = on_plane(self.sample, self.model.representatives)
        marks: list[Mark] = [
            Dots(real[~found.missed], "second", 0.8, size=7),
            Dots(real[found.missed], "accent", size=7),
            Dots(fake, "ink", 0.6, size=3),
        ]
        caption = f"{self._verdict} A missed object has under a quarter of its fair share of generated ones near it."
        if focus.is_low:
            caption = self._verdict
        figure = plane_figure(self.sample, marks, found.objects, Bounds.around(real, 0.2), caption)
        numbers = {"across": real[:, 0], "up": real[:, 1], "generated share / real share": found.ratios}
        legend: list[tuple[str, Ink]] = [("covered", "second"), ("missed", "accent"), ("generated", "ink")]
        return replace(figure, legend=legend, numbers=numbers)

    def _losses_figure(self, focus: Focus) -> Figure:
        if not self.model.reached:
            return nothing_to_show("No update has been made yet.")
        steps, losses = mean_losses(self.model)
        named: list[tuple[str, Ink, Floats]] = [
            ("discriminator", "second", losses[:, 0]),
            ("generator", "accent", losses[:, 1]),
        ]
        figure = curves(steps, named, "step", "loss", self.step, ceiling=5.0)
        ends = [figure.window.left, figure.window.right]
        at_a_draw = GENERATOR_LOSSES[self.model.method.loss](np.zeros(1))[0][0]
        levels = Line(xy(ends, np.log(4)), "second", dashed=True), Line(xy(ends, at_a_draw), "accent", dashed=True)
        window = figure.window._replace(
            top=max(figure.window.top, 1.6), bottom=min(figure.window.bottom, at_a_draw - 0.2)
        )
        caption = "Neither loss is meant to reach 0. Dashed: their values when D can only guess, and says ½."
        return replace(with_marks(figure, *levels), window=window, caption=caption)

"""An autoencoder: a network that squeezes each object into a short code, and learns to restore it from that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.parameters import LOSS, Auto, real, whole
from mllab.base.tasks import CLASSIFY, REDUCE
from mllab.base.words import vector
from mllab.criteria.activations import ACTIVATIONS
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import logistic_risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, xy
from mllab.model.protocols import Composite, Rewindable
from mllab.model.unsupervised import Reduction
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import CodingProblem
from mllab.optimisers.problem import ANSWERED, RESTORED, Layer, Term
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    schedule_field,
    tau_field,
)
from mllab.schools.common.drawings import place_in_words
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, width_remark
from mllab.schools.connectionism.network import (
    NetworkModel,
    activation_field,
    centring,
    epoch_result,
    hidden_field,
    layer_formula,
    random_weights,
    reconstruction_marks,
)
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.partly_labelled import every_object, unlabelled_hint
from mllab.schools.connectionism.terms_figure import terms_figure

# From larger weights a curve is often learned in pieces; from smaller ones it stays too stiff.
_START_SCALE = 0.75


@dataclass(frozen=True, kw_only=True)
class Autoencoder(DescentSettings, Remarking):
    id = "autoencoder"
    name = "Autoencoder"
    idea = "Squeeze each object into a short code from which it can be restored."
    school = "connectionism"
    capacity = "hidden"
    place = 9
    tasks = (REDUCE, CLASSIFY)
    uses_unlabelled = True

    components: int = whole(
        "Code size", {REDUCE: 1, CLASSIFY: 2}, (1, 8), "The numbers in a code.", most=256, symbol="m"
    )
    hidden: tuple[int, ...] = hidden_field(
        (8, 8), "The neurons in each layer of the encoder. The decoder mirrors it.", most_items=3
    )
    activation: str = activation_field()
    label_weight: float = real(
        "Label weight",
        3.0,
        (0.01, 100),
        "The weight of the predictor's loss against that of reconstruction.",
        log=True,
        limits=(1e-6, 1e6),
        symbol="λ",
        part=LOSS,
        when=lambda method: method.task == CLASSIFY,
    )
    tau: float = tau_field({REDUCE: 1e-5, CLASSIFY: 1e-4})
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.03)
    batch: int | Auto = batch_field({REDUCE: 16, CLASSIFY: 32}, "Objects drawn at random for each update.")
    schedule: str = schedule_field("inverse_sqrt")
    epochs: int = epochs_field({REDUCE: 200, CLASSIFY: 120})

    def card(self, classes: int) -> Card:
        restoring = r"Q=\frac{1}{\ell}\sum_{i=1}^{\ell}{‖g(f(x_i))-x_i‖}^2"
        penalty = r"+\tau{‖W‖}^2\to\min_w"
        working = (layer_formula(self.activation), self.step_formula())
        linear = "With linear neurons, the best code spans the principal components."
        note = sentences(
            "The last layers of f and g are linear.",
            linear if self.activation == "identity" and not classes else "The optimum found is local.",
            "A step is an epoch of updates.",
            self.step_note(),
        )
        if not classes:
            return Card("An encoder f and a decoder g", (restoring + penalty, *working), note)
        predicting = r"-\frac{\lambda}{L}\sum_{i=1}^{L}\log_2P(y_i|f(x_i))" + penalty
        return Card(
            "An encoder f, a decoder g, and a logistic predictor P on the code",
            (restoring, predicting, *working),
            f"Here ℓ counts unlabelled objects too, and L only the labelled. {note}",
        )

    def remarks(self, data: Sample) -> list[str]:
        remarks = [scaling_remark("x", centring(every_object(data)))]
        if len(data.classes) > 2 * self.components and data.features > self.components:
            remarks.append("So many classes crowd so short a code. Try a longer one.")
        return [*remarks, width_remark(data) if data.classes else ""]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["CodeModel | PredictingModel"]:
        X = every_object(data)
        scaler, encoder = centring(X), (data.features, *self.hidden, self.components)
        predicting = (Term(ANSWERED, 0, len(data), self.label_weight),) if data.classes else ()
        problem = CodingProblem(
            scaler.apply(X),
            np.pad(data.y, (0, len(X) - len(data))) if data.classes else np.zeros(len(X)),
            logistic_risk(data.outputs),
            sizes=(*encoder, output_count(data.outputs)) if data.classes else encoder,
            regulariser=L2,
            tau=self.tau,
            activation=ACTIVATIONS[self.activation],
            parts=(*predicting, Term(RESTORED, 0, len(X))),
            code_layer=len(encoder) - 1,
        )
        start = self.starting_weights(problem, _START_SCALE * random_weights(problem, rng))
        descent = replace(self.descent(data, problem, rng), stride=self.epoch_length(data, problem))
        for trail in descent.trails(start, self.epochs):
            yield (PredictingModel if data.classes else CodeModel)(data, trail.last_step, problem, trail, scaler)


@dataclass(frozen=True, eq=False)
class CodeModel(Reduction, Rewindable, Composite):
    problem: CodingProblem
    trail: Trail
    scaler: Scaler

    continuous = True
    loss_name = "squared reconstruction error"

    @cached_property
    def weights(self) -> Floats:
        return self.trail.weights_at(self.step)

    def scores(self, X: Floats) -> Floats:
        return self._through(self.problem.encoder, self.scaler.apply(X))

    def decode(self, codes: Floats) -> Floats:
        return self.scaler.undo(self._through(self.problem.decoder, codes))

    def _through(self, route: Sequence[Layer], values: Floats) -> Floats:
        return in_blocks(lambda some: self.problem.outputs(self.weights, some, route), values, max(self.problem.sizes))

    @property
    def failure(self) -> str:
        return self.trail.failure(self.step, self.problem.criterion)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: {len(self.weights):,} small random weights."
        return f"Epoch {self.step:,}: {epoch_result(self.trail, self.step)}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """The curve that a code of one number traces. The canvas adds the reconstructions by itself."""
        if (codes := self.scores(every_object(self.sample))).shape[1] > 1:
            return []
        return [Line(self.decode(np.linspace(codes.min(), codes.max(), 300)[:, None]), "accent", width=2.2)]

    def reconstruct(self, X: Floats) -> Floats:
        return self.decode(self.scores(X))

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        back = self.reconstruct(x[None])
        arrow = [Line(np.vstack([x, back]), "ink", width=2, arrow=True)] if window else []
        return Explanation([f"It comes back as {place_in_words(self.sample, back[0])}."], arrow)

    @property
    def diagram(self) -> NetworkDiagram:
        return NetworkDiagram(self.sample, self.scaler, self.problem, self.weights, self.problem.restoring_route)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        return self.diagram.explain_part(part, window)

    def panels(self) -> OwnPanels:
        return {"Network": self.diagram.figure, "Code": self.code_figure}

    def code_figure(self, focus: Focus) -> Figure:
        """Where the encoder puts the objects. A code of one number is drawn against the error."""
        sample, X = self.sample, every_object(self.sample)
        flat = self.problem.encoder[-1].width == 1

        def places_of(objects: Floats) -> Floats:
            codes = self.scores(objects)
            return xy(codes[:, 0], self.costs(objects) if flat else codes[:, 1])

        places = places_of(X)
        own, unlabelled = np.split(places, [len(sample)])
        marks: list[Mark] = [Dots(unlabelled, "muted", 0.6, size=4)]
        by_class = [Dots(own[sample.y == k], k, size=6, shape="class") for k in range(len(sample.classes))]
        marks += by_class or [Dots(own, "muted", size=5)]
        marks += [] if focus.spot is None else [ring(places_of(focus.spot[None]))]
        y_label = "squared error" if flat else "z₂"
        caption = "The predictor is linear in the code" if sample.classes else "Each object at its code"
        return Figure(
            marks,
            Bounds.around(places),
            "code z₁",
            y_label,
            caption if self.problem.encoder[-1].width < 3 else "The code's first two numbers",
            spots=Spots("object", own, sample.rows),
            numbers={"z₁": places[:, 0], y_label: places[:, 1]},
        )


@dataclass(frozen=True, eq=False)
class PredictingModel(NetworkModel):
    problem: CodingProblem

    @cached_property
    def coder(self) -> CodeModel:
        return CodeModel(self.sample, self.step, self.problem, self.trail, self.scaler)

    def describe_step(self) -> str:
        return self.coder.describe_step() + unlabelled_hint(self.sample)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [*reconstruction_marks(every_object(self.sample), self.coder.reconstruct), *self.coder.marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        coded = self.coder.explain(x, window)
        code, output = vector(self.coder.scores(x[None])[0]), super().explain(x, window).lines[-1]
        return replace(coded, lines=[f"Its code is {code}. {output}.", *coded.lines])

    def panels(self) -> OwnPanels:
        return {"Code": self.coder.code_figure, **super().panels(), "Two losses": self._terms_figure}

    def _terms_figure(self, focus: Focus) -> Figure:
        return terms_figure(self.problem, self.trail, self.step, ("prediction", "reconstruction"))

"""How the autoencoder is shown: the curve that it has learned, the reconstructions, and the objects at their codes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.tasks import REDUCE, REGRESS
from mllab.base.words import vector
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.backpropagation import forward
from mllab.optimisers.gradient_loop import add_reconstruction_gradient
from mllab.schools.common.descent_settings_view import step_formula, step_note, update_functions
from mllab.schools.common.drawings import place_in_words
from mllab.schools.common.remarks import scaling_remark, sentences, width_remark
from mllab.schools.common.worked_update import Naming, WorkedUpdate
from mllab.schools.connectionism.autoencoder import Autoencoder, CodeModel, PredictingModel
from mllab.schools.connectionism.code_predictor_view import predictor_figure
from mllab.schools.connectionism.hidden_regression_view import HiddenCurve, HiddenLevels
from mllab.schools.connectionism.hidden_space_view import HIDDEN_SPACE, HiddenSpace
from mllab.schools.connectionism.network import centring
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.network_view import (
    NetworkView,
    epoch_result,
    layer_formula,
    network_weight_names,
    reconstruction_marks,
)
from mllab.schools.connectionism.partly_labelled import every_object
from mllab.schools.connectionism.partly_labelled_view import unlabelled_hint, unlabelled_remark
from mllab.schools.connectionism.passes_view import BACKPROPAGATION, backpropagation_figure
from mllab.schools.connectionism.terms_figure import terms_figure

CODE_SPACE = "Code space"


@shows(Autoencoder)
class AutoencoderView(MethodView[Autoencoder]):
    def card(self, classes: int) -> Card:
        restoring = r"Q=\frac{1}{\ell}\sum_{i=1}^{\ell}{‖g(f(x_i))-x_i‖}^2"
        penalty = r"+\tau{‖W‖}^2\to\min_w"
        working = (layer_formula(self.method.activation), step_formula(self.method))
        linear = "With linear neurons, the best code spans the principal components."
        note = sentences(
            "The last layers of f and g are linear.",
            linear
            if self.method.activation == "identity" and self.method.task == REDUCE
            else "The optimum found is local.",
            "A step is an epoch of updates.",
            step_note(self.method),
        )
        if self.method.task == REDUCE:
            return Card("An encoder f and a decoder g", (restoring + penalty, *working), note)
        counts = "Here ℓ counts unlabelled objects too, and L only the labelled."
        if self.method.task == REGRESS:
            predicting = r"+\frac{\lambda}{L}\sum_{i=1}^{L}(v_0+⟨v,f(x_i)⟩-y_i)^2" + penalty
            return Card(
                "An encoder f, a decoder g, and a linear predictor v on the code",
                (restoring, predicting, *working),
                f"{counts} In Q, y is standardised. {note}",
            )
        predicting = r"-\frac{\lambda}{L}\sum_{i=1}^{L}\log_2P(y_i|f(x_i))" + penalty
        return Card(
            "An encoder f, a decoder g, and a logistic predictor P on the code",
            (restoring, predicting, *working),
            f"{counts} {note}",
        )

    def remarks(self, data: Sample) -> list[str]:
        remarks = [scaling_remark("x", centring(every_object(data)))]
        if len(data.classes) > 2 * self.method.components and data.features > self.method.components:
            remarks.append("The code may be too short to keep so many classes apart. Try a longer one.")
        return [*remarks, width_remark(data) if data.classes else ""]

    def code(self, data: Sample) -> Functions:
        network = (Autoencoder.encoder_sizes, Autoencoder.loss_terms)
        return *network, forward, add_reconstruction_gradient, *update_functions(self.method)


@shows(CodeModel)
class CodeModelView(ModelView[CodeModel]):
    opening_panels = (HIDDEN_SPACE, "Network", "Loss")
    steps_dwindle = True

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: {len(self.model.weights):,} small random weights."
        return f"Epoch {self.step:,}: {epoch_result(self.model.trail, self.step)}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Draw the curve that a code of one number traces, over the training codes. The canvas adds the rest."""
        codes = self.model.scores(every_object(self.sample))
        if codes.shape[1] > 1:
            return []
        return [Line(self.model.decode(np.linspace(codes.min(), codes.max(), 300)[:, None]), "accent", width=2.2)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        back = self.model.reconstruct(x[None])
        arrow = [Line(np.vstack([x, back]), "ink", width=2, arrow=True)] if window else []
        return Explanation([f"It comes back as {place_in_words(self.sample, back[0])}."], arrow)

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            return None
        naming = Naming(network_weight_names(self.model.problem), self.sample.name_of, ["reconstructions"], None)
        update = WorkedUpdate(self.model.trail, self.step, naming, picked=None)
        return update.board(f"Epoch {self.step:,}", f"The features are {self.model.scaler.name}.")

    @property
    def diagram(self) -> NetworkDiagram:
        model = self.model
        return NetworkDiagram(self.sample, model.scaler, model.problem, model.weights, model.problem.restoring_route)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        return self.diagram.explain_part(part, window)

    def panels(self) -> OwnPanels:
        return {
            "Network": self.diagram.figure,
            CODE_SPACE: self.code_figure,
            HIDDEN_SPACE: HiddenSpace(self.diagram).figure,
            BACKPROPAGATION: partial(backpropagation_figure, self.diagram, self.model.trail, self.step, None, None),
        }

    def code_figure(self, focus: Focus) -> Figure:
        """Show where the encoder puts the objects. A code of one number is drawn against the error."""
        sample = self.sample
        flat = self.model.problem.encoder[-1].width == 1

        def places_of(objects: Floats) -> Floats:
            codes = self.model.scores(objects)
            return xy(codes[:, 0], self.model.costs(objects) if flat else codes[:, 1])

        places = places_of(every_object(sample))
        own, unlabelled = np.split(places, [len(sample)])
        marks: list[Mark] = [Dots(unlabelled, "muted", 0.6, size=4)]
        by_class = [Dots(own[sample.y == k], k, size=6, shape="class") for k in range(len(sample.classes))]
        marks += by_class or [Dots(own, "muted", size=5)]
        if focus.spot is not None:
            marks.append(ring(places_of(focus.spot[None])))
        y_label = "squared error" if flat else "z₂"
        caption = (
            "Each object at its code, where straight lines part the classes"
            if sample.classes
            else "Each object at its code"
        )
        return Figure(
            marks,
            Bounds.around(places),
            "code z₁",
            y_label,
            caption if self.model.problem.encoder[-1].width < 3 else "The code's first two numbers",
            spots=Spots("object", own, sample.rows),
            numbers={"z₁": places[:, 0], y_label: places[:, 1]},
        )


@shows(PredictingModel)
class PredictingModelView(NetworkView[PredictingModel]):
    idle_panels = ("Weight space",)

    def __init__(self, model: PredictingModel) -> None:
        super().__init__(model)
        self.opening_panels = (HIDDEN_SPACE if self.sample.classes else CODE_SPACE, "Two losses", "Network")

    @property
    def coder_view(self) -> CodeModelView:
        return CodeModelView(self.model.coder)

    def step_hint(self) -> str:
        return unlabelled_hint(self.sample)

    def describe_step(self) -> str:
        return self.coder_view.describe_step() + unlabelled_remark(self.sample)

    @property
    def answers(self) -> Array:
        return self.model.problem.y[: len(self.sample)]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if self.sample.is_curve:
            return ()  # The canvas has y up, so it has no place for a restored x.
        reconstructions = reconstruction_marks(every_object(self.sample), self.model.coder.reconstruct)
        return [*reconstructions, *self.coder_view.marks(window)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        coded = self.coder_view.explain(x, None if self.sample.is_curve else window)
        code = vector(self.model.coder.scores(x[None])[0])
        output = super().explain(x, window).lines[-1]
        return replace(coded, lines=[f"Its code is {code}. {output}.", *coded.lines])

    def panels(self) -> OwnPanels:
        panels = {CODE_SPACE: self.coder_view.code_figure, **super().panels(), "Two losses": self._terms_figure}
        if not self.sample.classes:
            space = HiddenCurve if self.sample.features == 1 else HiddenLevels
            panels[HIDDEN_SPACE] = space(self.diagram, self.model.target_scaler).figure
            panels[CODE_SPACE] = partial(predictor_figure, self.model)
        return panels

    def passes_figure(self, focus: Focus) -> Figure:
        figure = super().passes_figure(focus)
        scaling = "" if self.sample.classes else " The output and y are standardised."
        return replace(figure, caption=f"{figure.caption} The decoder's errors are left out.{scaling}")

    def _terms_figure(self, focus: Focus) -> Figure:
        return terms_figure(self.model.problem, self.model.trail, self.step, ("prediction", "reconstruction"))

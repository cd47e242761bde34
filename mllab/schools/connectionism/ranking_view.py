"""How ranking is shown: the pair that was drawn, how many objects a place outranks, and the order of one score."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.scores import margins
from mllab.base.words import class_name, number, percent, subscript, weighted_sum
from mllab.criteria.features import feature_note
from mllab.criteria.losses import MARGIN_LOSSES
from mllab.criteria.risk import as_outputs
from mllab.data.class_order import class_ranks, names_imply_order
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Line, Mark, segments
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.gradient_loop import add_loss_gradient
from mllab.schools.common.descent_settings_view import step_formula, step_note, update_functions
from mllab.schools.common.drawings import curves, weight_arrow
from mllab.schools.common.remarks import scaling_remark, sentences, width_remark
from mllab.schools.common.weighted_model_view import WeightedModelView
from mllab.schools.common.written_sums import joined
from mllab.schools.connectionism.order_view import order_figure
from mllab.schools.connectionism.ranking import (
    OrderModel,
    Ranking,
    RankingModel,
    TiedModel,
    pair_differences,
    stretch_to_values,
    thresholds_between,
)


@shows(Ranking)
class RankingView(MethodView[Ranking]):
    def card(self, classes: int) -> Card:
        method = self.method
        total = rf"Q=\frac{{1}}{{N}}\sum_{{i\prec j}}{MARGIN_LOSSES[method.loss].of('M_{ij}')}+\tau{{‖w‖}}^2\to\min_w"
        has_many_scores = classes > 2 and not method.ordered
        weights = "w_{y_j}-w_{y_i}" if has_many_scores else "w"
        x, difference = ("f(u)", "f(u_j)-f(u_i)") if method.degree > 1 else ("x", "x_j-x_i")
        afterwards = "The threshold is set afterwards, so that each class gets its share."
        answer: tuple[str, ...] = ()
        if not classes:
            afterwards = "Afterwards, least squares finds b₀ and b ≥ 0."
            answer = (rf"a(x)=b_0+b\,⟨w,{x}⟩",)
        elif method.ordered:
            afterwards = "The thresholds θ are set afterwards, so that each class gets its share."
            answer = (rf"a(x)=y\;\Leftrightarrow\;\theta_{{y-1}}<⟨w,{x}⟩\leq\theta_y",)
        note = sentences(
            f"A pair is an object i and an object j of a {'later class' if classes else 'greater y'}.",
            f"There are N pairs: all, or {method.pairs:,} of them at random.",
            f"The pairs fix only the order. {afterwards}",
            feature_note("polynomial", method.degree),
            step_note(method),
        )
        lines = (total, f"M_{{ij}}=⟨{weights},{difference}⟩", *answer, step_formula(method))
        owner = " for each class" if has_many_scores else ""
        return Card(f"Weights of the score ⟨w, {x}⟩{owner}", lines, note)

    def remarks(self, data: Sample) -> list[str]:
        scaling = "" if self.method.degree > 1 else scaling_remark("x", Scaler.near_origin(data.X))
        return [self._order_remark(data), scaling, width_remark(data) if data.classes else ""]

    def _order_remark(self, data: Sample) -> str:
        if not (self.method.ordered and data.classes):
            return ""
        order = joined((data.classes[k] for k in class_ranks(data.classes).argsort()), " ≺ ", most=8)
        if names_imply_order(data.classes):
            return f"The order is {order}."
        return f"The order is that of the alphabet: {order}. For another, begin the names with numbers."

    def code(self, data: Sample) -> Functions:
        loss = MARGIN_LOSSES[self.method.loss].function
        step: Functions = (pair_differences, add_loss_gradient, loss, *update_functions(self.method))
        if not self.method.has_one_score:
            return step
        return *step, thresholds_between if data.classes else stretch_to_values


@shows(RankingModel)
class RankingModelView(WeightedModelView[RankingModel]):
    loss_curve = None
    has_margin_band = False
    opening_panels = ("ROC", "Worked step", "Pair loss")

    @property
    def feature_scaling(self) -> str:
        return self.model.features.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        if self.model.features.kind != "raw":
            return None
        return as_outputs(self.model.score_weights(self.model.weights))

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return ["w₀", *self.for_each_output([f"w{subscript(j + 1)}" for j in range(len(self.model.features.terms))])]

    @property
    def weight_axes(self) -> tuple[int, int] | None:
        outputs = (len(self.model.weights) - 1) // len(self.model.features.terms)
        return (1, 1 + outputs) if len(self.model.features.terms) > 1 else None

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.model.pairs[batches].reshape(len(batches), -1)

    @property
    def input_symbol(self) -> str:
        """With many classes, a pair's difference stands once for each of its two classes, with opposite signs."""
        difference = "xⱼ − xᵢ" if self.model.features.kind == "raw" else "fⱼ − fᵢ"
        return difference if len(self.model.weights) == 1 + len(self.model.features.terms) else f"±({difference})"

    def row_of(self, index: int) -> None:
        """A row is a pair, and no single object."""

    def name_row(self, row: int) -> str:
        lower, upper = self.sample.rows[self.model.pairs[row]] + 1
        return f"the pair of objects {lower} and {upper}"

    def name_batch(self, batch: Ints | None) -> str:
        if batch is None or batch.size > 1:
            return (
                f"All {len(self.model.pairs):,} pairs are taken" if batch is None else f"{batch.size:,} pairs are drawn"
            )
        return f"{self.name_row(batch[0]).capitalize()} is drawn"

    def _pair_marks(self, window: Bounds) -> list[Mark]:
        marks = [*super().marks(window)]
        if self.step and (used := self.objects_used(self.step, self.step)) is not None:
            marks.append(Line(segments(*self.sample.places[used[0].reshape(-1, 2).T]), "accent", width=1.6))
        return marks

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = self._pair_marks(window)
        if self.model.features.kind == "raw" and self.sample.outputs == 2:
            first, second = self.model.score_weights(self.model.weights).T
            marks += weight_arrow(second[0] - first[0], (second - first)[1:], window)
        return marks

    def _ranks(self, spot: Floats | None) -> tuple[int, Floats]:
        """Give the class in focus, and its lead over the best rival for each training object and then the spot."""
        scores = self.model.scores(self.sample.X if spot is None else np.vstack([self.sample.X, spot]))
        k = 1 if self.sample.outputs == 2 else 0 if spot is None else int(scores[-1].argmax())
        return k, margins(scores, np.full(len(scores), k))

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        k, leads = self._ranks(x)
        below = leads[:-1] < leads[-1]
        own = self.sample.y == k
        name = class_name(self.sample.classes[k])
        peers, others = (percent(below[part].mean()) for part in (own, ~own))
        lines = [f"As {name} it outranks {peers} of {name}, and {others} of the rest."]
        if self.sample.outputs == 2 and len(self.model.weights) <= 7:
            lines.append(f"The score is {weighted_sum(self.model.weights[1:], self.model.features.names)}.")
        return Explanation(lines)

    def panels(self) -> OwnPanels:
        return {"Pair loss": self._pair_loss_figure}

    def _pair_loss_figure(self, focus: Focus) -> Figure:
        steps, path = self.model.weight_path()
        chosen = evenly_chosen(len(steps), 30)
        figure = curves(steps[chosen], [("", "ink", self.model.criterion(path[chosen]))], "step", "Q")
        return replace(figure, caption=f"The criterion, over {len(self.model.pairs):,} pairs")


@shows(TiedModel)
class TiedModelView(ModelView[TiedModel]):
    def describe_step(self) -> str:
        return "All the training points have the same value, so there is no order to learn."


@shows(OrderModel)
class OrderModelView(RankingModelView):
    model: OrderModel
    opening_panels = ("Order", "Worked step", "Pair loss")

    def for_each_output(self, names: Sequence[str]) -> list[str]:
        """All the classes share the weights."""
        return list(names)

    def linear_weights(self) -> Floats | None:
        """Many grades have thresholds in place of an intercept."""
        return None if self.sample.outputs > 2 else super().linear_weights()

    def describe_step(self) -> str:
        wrong = percent(float(self.model.wrong_share(self.model.weights)))
        return f"{super().describe_step()} {wrong} of the pairs are in the wrong order."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """The arrow of w stands on the median score, and points towards the greater."""
        model = self.model
        marks = self._pair_marks(window)
        if model.features.kind == "raw" and self.sample.features == 2:
            middle = np.median(model.order_scores(model.weights, model.training_features))
            marks += weight_arrow(-float(middle), model.weights[1:], window)
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        model = self.model
        scores = model.order_scores(model.weights, model.training_features)
        (score,) = model.order_scores(model.weights, model.inputs(x[None]))
        lines = [f"Its score is {number(score)}, which outranks {percent((scores < score).mean())} of the objects."]
        if len(model.weights) <= 7:
            lines.append(f"The score is {weighted_sum(model.weights[1:], model.features.names)}.")
        return Explanation(lines)

    def panels(self) -> OwnPanels:
        return {"Order": partial(order_figure, self.model), **super().panels()}

    def _pair_loss_figure(self, focus: Focus) -> Figure:
        steps, path = self.model.weight_path()
        chosen = evenly_chosen(len(steps), 30)
        bound = self.model.criterion(path[chosen])
        wrong = self.model.wrong_share(path[chosen])
        figure = curves(steps[chosen], [("Q", "ink", bound), ("share of wrong pairs", "second", wrong)], "step", "Q")
        return replace(figure, caption=f"Over {len(self.model.pairs):,} pairs, Q bounds the share in the wrong order")

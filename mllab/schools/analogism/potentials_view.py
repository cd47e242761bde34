"""How potential functions are shown: the charges, the lines of their field, and the errors that are left."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.data.sample import Sample
from mllab.figures.contours import level_lines
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ball, ring, segments, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.potentials import (
    FAINTEST,
    KERNELS,
    FieldModel,
    Potentials,
    add_charges,
    next_in_turn,
    potentials,
)
from mllab.schools.analogism.potentials_working import worked_correction, worked_return
from mllab.schools.common.drawings import by_class, curves

_LEVELS = (0.25, 0.5, 1, 2, 4)
_FIELD_PIXELS = 96
_MOST_LISTED = 200


@shows(Potentials)
class PotentialsView(MethodView[Potentials]):
    def card(self, classes: int) -> Card:
        answer = r"a(x)=\arg\max_y\sum_{i=1}^{\ell}[y_i=y]\,\gamma_iK(r_i)"
        kernel = rf"K(r)={KERNELS[self.method.kernel].formula},\;r_i=\frac{{\rho(x,x_i)}}{{h}}"
        rule = r"M_i\leq 0\;\Rightarrow\;\gamma_i\leftarrow\gamma_i+1"
        note = "A ring's area is its charge. Thin lines are contours of a class's lead over the others. "
        return Card(
            "Charges γᵢ, from zero, that answer every object rightly.", (answer, kernel, rule), note + USELESS_FEATURES
        )

    def code(self, data: Sample) -> Functions:
        return potentials, add_charges, next_in_turn, FieldModel.field


@shows(FieldModel)
class FieldModelView(ModelView[FieldModel]):
    opening_panels = ("Score surface", "Worked step", "Errors left")

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no charges, and so no field."
        made = self.model.corrections_made
        charged, errors = self.model.history[made - 1]
        left = f"Still wrong: {counted(errors, 'object')}." if errors else "No error is left."
        if made < self.step:
            return f"The corrections did not settle, so the best charges, of step {made}, return. {left}"
        objects, charges = self.model.charges
        charge = charges[objects == charged].item()
        return f"The field was wrong about {self.sample.name_of(charged)}, whose charge is now {charge}. {left}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step:
            return ()
        model = self.model
        _, charges = model.charges
        marks = self._field_lines(window)
        marks.append(Dots(model.sources, "ink", 0.7, size=15 * np.sqrt(charges.clip(max=25)), filled=False))
        if model.corrections_made == self.step:
            latest = self.sample.X[model.history[self.step - 1].charged]
            marks.append(Line(ball(latest, model.h), "accent", width=2))
        return marks

    def _field_lines(self, window: Bounds) -> list[Mark]:
        """Join the places where a class's field leads the others equally."""
        xs, ys = np.linspace(window.low, window.high, _FIELD_PIXELS).T
        field = self.model.grid_scores(xs, ys)
        if field is None:
            field = self.model.scores(xy(xs, ys[:, None]).reshape(-1, 2)).T.reshape(-1, len(ys), len(xs))
        field = np.nan_to_num(field)
        objects, _ = self.model.charges
        marks: list[Mark] = []
        for k in np.unique(self.sample.y[objects]).tolist():
            lead = field[k] - np.delete(field, k, axis=0).max(axis=0)
            lines = [np.vstack([level_lines(lead, level), xy(np.nan, np.nan)]) for level in _LEVELS]
            marks.append(Line(window.low + np.concatenate(lines) / (_FIELD_PIXELS - 1) * window.size, k, 0.55))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        model = self.model
        objects, charges = model.charges
        terms = charges * potentials(x[None], model.sources, KERNELS[model.method.kernel], model.h)[0]
        if terms.sum() < FAINTEST:
            return Explanation(["No charge reaches this place."])
        strongest = [place for place in np.argsort(-terms, kind="stable")[:2] if terms[place]]
        lines = [
            f"Each class's field: {by_class(self.sample, model.field(x[None])[0])}",
            "Strongest: " + "; ".join(f"{number(terms[t])} of {self.sample.name_of(objects[t])}" for t in strongest),
        ]
        felt = self.sample.X[objects[strongest]]
        return Explanation(lines, [Line(segments(x, felt), width=1.5), ring(felt)] if window else ())

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            return None
        if self.model.corrections_made < self.step:
            return worked_return(self.model)
        return worked_correction(self.model)

    def panels(self) -> OwnPanels:
        return {"Charges": self._charge_list, "Errors left": self._error_figure}

    def _charge_list(self, focus: Focus) -> Listing:
        sample = self.sample
        objects, charges = self.model.charges
        largest = np.argsort(-charges, kind="stable")[:_MOST_LISTED]
        rows = [(str(charges[t]), sample.name_of(objects[t]), sample.classes[sample.y[objects[t]]]) for t in largest]
        caption = f"{len(objects):,} of {len(sample):,} objects are charged"
        return Listing(("γ", "Object", "Class"), rows, caption, (), "object", sample.rows[objects[largest]].tolist())

    def _error_figure(self, focus: Focus) -> Figure:
        errors = np.array([len(self.sample), *(each.errors for each in self.model.history)], dtype=np.float64)
        named: list[tuple[str, Ink, Floats]] = [
            ("now", "muted", errors),
            ("best so far", "ink", np.minimum.accumulate(errors)),
        ]
        figure = curves(np.arange(len(errors)), named, "correction", "objects", self.model.corrections_made)
        return replace(figure, caption="Objects that the field answers wrongly, or not at all")

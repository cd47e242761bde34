"""How principal components are shown: the axes as arrows, each object's residual, and the variance explained."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, percent, scaling_note, subscript, weighted_sum
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, segments, straight_line, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.common.drawings import place_in_words
from mllab.schools.common.remarks import sentences
from mllab.schools.common.written_sums import (
    board_caption,
    joined,
    products_added,
    short_vector,
    spot_in_focus,
    squares_added,
    term,
)
from mllab.schools.connectionism.pca import (
    PrincipalComponents,
    PrincipalModel,
    encode,
    mean,
    principal_axes,
    whitening_divisors,
)

_MOST_LISTED = 50
_MOST_TERMS = 4


@shows(PrincipalComponents)
class PrincipalComponentsView(MethodView[PrincipalComponents]):
    def card(self, classes: int) -> Card:
        x = r"(x_i-\mu)" if self.method.centre else "x_i"
        criterion = rf"\sum_{{i=1}}^{{\ell}}{{‖UU^{{T}}{x}-{x}‖}}^2\to\min"
        whitening = r"\Lambda^{-1/2}" if self.method.whiten else ""
        code = "z=" + whitening + "U^{T}" + x.replace("_i", "") + r",\;U^{T}U=I_m"
        note = "An arrow is two standard deviations long." if self.method.centre else ""
        if self.method.whiten:
            note = sentences("Λ holds the mean square along each axis.", note)
        return Card("Orthonormal axes U = (u₁ … uₘ).", (criterion, code), note)

    def code(self, data: Sample) -> Functions:
        centring = [mean] if self.method.centre else []
        whitening = [whitening_divisors] if self.method.whiten else []
        return *centring, principal_axes, encode, *whitening


@shows(PrincipalModel)
class PrincipalModelView(ModelView[PrincipalModel]):
    opening_panels = ("Explained variance", "Worked step", "Codes")

    @property
    def _whole(self) -> str:
        return "variance" if self.model.method.centre else "mean square"

    def describe_step(self) -> str:
        kept = percent(self.model.explained[: len(self.model.kept)].sum())
        axes = counted(len(self.model.kept), "axis keeps", "axes keep")
        return f"There are no steps: one SVD gives every axis. {axes} {kept} of the {self._whole}."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        if len(self.model.kept) == 1:
            normal = np.array([-self.model.axes[0, 1], self.model.axes[0, 0]])
            marks.append(Line(straight_line(-float(normal @ self.model.origin), normal, window), "ink", 0.6))
        for j, (axis, spread) in enumerate(zip(self.model.axes, self.model.spreads, strict=True)):
            ink: Ink = "ink" if j < len(self.model.kept) else "muted"
            tip = self.model.origin + 2 * spread * axis
            label = f"u{subscript(j + 1)}: {percent(self.model.explained[j])}"
            marks.append(Line(np.array([self.model.origin, tip]), ink, width=3, arrow=True))
            # The label lies beyond the objects, which would cover it.
            beyond = self.model.origin + (3 * spread + window.size.min() / 12) * axis
            marks.append(Text(np.clip(beyond, window.low, window.high)[None], ink, text=label, boxed=True))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        code = self.model.scores(x[None])
        foot = self.model.decode(code)
        residual = self.model.costs(x[None])[0] ** 0.5
        lines = [f"It comes back as {place_in_words(self.sample, foot[0])}, with a residual of {number(residual)}."]
        return Explanation(lines, [Line(segments(x, foot), width=2), Dots(foot, size=8)] if window else ())

    def worked_step(self, focus: Focus) -> Working:
        """Encode a place and restore it. The mean would give only zeros, so the farthest object stands in for it."""
        model = self.model
        X = self.sample.X
        x = spot_in_focus(self.sample, focus)
        if np.allclose(x, X.mean(axis=0), rtol=0, atol=1e-9 * model.spreads[0]):
            x = X[((X - x) ** 2).sum(axis=1).argmax()]
        offset = x - model.origin
        code = model.kept @ offset
        restored = model.origin + code @ model.kept
        lines = []
        if model.method.centre:
            numbers = f"{short_vector(x)} − {short_vector(model.origin)}"
            lines.append(Equation("Measure from the mean", "d = x − μ", numbers, short_vector(offset)))
        formula = f"z₁ = ⟨u₁, {'d' if model.method.centre else 'x'}⟩"
        lines.append(
            Equation("Project on the first axis", formula, products_added(model.kept[0], offset), number(code[0]))
        )
        if len(code) > 1:
            lines.append(Equation("Do the same for each axis that is kept", "z", result=short_vector(code)))
        if model.method.whiten:
            (divisor,) = whitening_divisors(model.spreads[:1])
            numbers = f"{number(code[0])} / {number(divisor)}"
            lines.append(Equation("The whitened code starts with", "z₁ / √λ₁", numbers, number(code[0] / divisor)))
        along = joined((f"{term(z)}·{short_vector(axis)}" for z, axis in zip(code, model.kept, strict=True)), most=1)
        formula = "x̂ = Σ zⱼ·uⱼ"
        if model.method.centre:
            formula = "x̂ = μ + Σ zⱼ·uⱼ"
            along = f"{short_vector(model.origin)} + {along}"
        lost = x - restored
        lines.append(Equation("Restore it from the code", formula, along, short_vector(restored)))
        lines.append(Equation("This much is lost", "‖x − x̂‖²", squares_added(lost), number((lost**2).sum())))
        return working(f"Encoding and restoring x = {short_vector(x)}", lines, restored, board_caption(self.sample))

    def panels(self) -> OwnPanels:
        return {"Explained variance": self._variance_figure, "Axes": self._listing}

    def _variance_figure(self, focus: Focus) -> Figure:
        shares = self.model.explained
        kept = len(self.model.kept)
        places = np.arange(1, len(shares) + 1)
        total = shares.cumsum()
        low, high = xy(places - 0.38, 0), xy(places + 0.38, shares)
        marks = [
            Area(rectangles(low[:kept], high[:kept]), "second", crisp=True),
            Area(rectangles(low[kept:], high[kept:]), "faint", crisp=True),
            Line(xy(places, total), width=1.6),
            Dots(xy(places, total)[:_MOST_LISTED], size=5),
        ]
        return Figure(
            marks,
            Bounds(0.4, len(shares) + 0.6, 0, 1.08),
            "axis",
            "share",
            f"{percent(total[kept - 1])} of the {self._whole} is kept",
            legend=[("sum", "ink")],
            x_ticks=[(place, str(place)) for place in places.tolist()] if len(shares) <= 12 else None,
            numbers={"axis": places, self._whole: self.model.spreads**2, "share": shares, "cumulative share": total},
        )

    def _listing(self, focus: Focus) -> Listing:
        rows = []
        for j, axis in enumerate(self.model.axes[:_MOST_LISTED]):
            largest = np.argsort(-np.abs(axis), kind="stable")[:_MOST_TERMS]
            terms = weighted_sum(axis[largest].round(2), (self.sample.feature_names[i] for i in largest))
            if len(axis) > _MOST_TERMS:
                terms += " …"
            rows.append((str(j + 1), percent(self.model.explained[j]), terms))
        caption = f"{len(rows)} of {counted(len(self.model.axes), 'axis', 'axes')}, the widest first"
        caption += scaling_note(self.sample.scaler.name)
        return Listing(
            ("axis", "share", "direction"), rows, caption, highlighted=range(min(len(self.model.kept), len(rows)))
        )

"""Principal components: the flat of a given dimension that lies nearest to the objects, by one SVD."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import switch, whole
from mllab.base.tasks import REDUCE
from mllab.base.words import counted, number, percent, scaling_note, subscript, weighted_sum
from mllab.criteria.normals import require_spread
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, segments, straight_line, xy
from mllab.model.method import Method
from mllab.model.unsupervised import Reduction
from mllab.model.view import Card, OwnPanels
from mllab.schools.common.drawings import place_in_words
from mllab.schools.common.remarks import sentences

_MOST_LISTED, _MOST_TERMS = 50, 4


@dataclass(frozen=True, kw_only=True)
class PrincipalComponents(Method):
    id = "pca"
    name = "Principal components"
    idea = "Keep the directions in which the objects vary most."
    school = "connectionism"
    place = 8
    tasks = (REDUCE,)
    capacity = "components"

    components: int = whole("Components", 1, (1, 10), "The code's length.", most=10_000, symbol="m")
    centre: bool = switch("Centre", True, "Subtract the mean first. Without that, the axes pass through the origin.")
    whiten: bool = switch("Whiten", False, "Scale each part of the code to a mean square of 1.", rare=True)

    def card(self, classes: int) -> Card:
        x = r"(x_i-\mu)" if self.centre else "x_i"
        criterion = rf"\sum_{{i=1}}^{{\ell}}{{‖UU^{{T}}{x}-{x}‖}}^2\to\min"
        code = "z=" + r"\Lambda^{-1/2}" * self.whiten + "U^{T}" + x.replace("_i", "") + r",\;U^{T}U=I_m"
        note = "An arrow is two standard deviations long." if self.centre else ""
        if self.whiten:
            note = sentences("Λ holds the mean square along each axis.", note)
        return Card("Orthonormal axes U = (u₁ … uₘ).", (criterion, code), note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PrincipalModel"]:
        require_spread(data.X)
        if self.components > min(data.X.shape):
            raise InputError(
                f"{counted(len(data), 'training point')} of {counted(data.features, 'feature')} cannot have "
                f"{self.components:,} principal components. Lower the components to {min(data.X.shape):,}."
            )
        origin = data.X[0] + (data.X - data.X[0]).mean(axis=0) if self.centre else np.zeros(data.features)
        _, lengths, axes = np.linalg.svd(data.X - origin, full_matrices=False)
        # An axis could point either way; a rule keeps it from flipping while points are dragged.
        axes *= np.where(axes.sum(axis=1, keepdims=True) + axes[:, :1] / 2 < 0, -1, 1)
        yield PrincipalModel(data, 0, self, origin, axes, lengths / np.sqrt(len(data)))


@dataclass(frozen=True, eq=False)
class PrincipalModel(Reduction):
    method: PrincipalComponents
    origin: Floats
    axes: Floats
    """All of them, as rows, from the widest."""
    spreads: Floats
    """The root mean square along each."""

    continuous = True
    loss_name = "squared reconstruction error"

    @property
    def kept(self) -> Floats:
        return self.axes[: self.method.components]

    @property
    def explained(self) -> Floats:
        """Each axis's share of the variance."""
        variances = (self.spreads / self.spreads[0]) ** 2
        return np.asarray(variances / variances.sum())

    @property
    def _code_units(self) -> Floats:
        spreads = self.spreads[: self.method.components]
        # Whitening an axis along which nothing varies would only blow up rounding errors.
        return np.where(self.method.whiten & (spreads > 1e-12 * spreads[0]), spreads, 1.0)

    @property
    def _whole(self) -> str:
        return "variance" if self.method.centre else "mean square"

    def scores(self, X: Floats) -> Floats:
        return (X - self.origin) @ self.kept.T / self._code_units

    def decode(self, codes: Floats) -> Floats:
        return self.origin + codes * self._code_units @ self.kept

    def describe_step(self) -> str:
        kept = percent(self.explained[: len(self.kept)].sum())
        axes = counted(len(self.kept), "axis keeps", "axes keep")
        return f"There are no steps: one SVD gives every axis. {axes} {kept} of the {self._whole}."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        if len(self.kept) == 1:
            marks.append(Line(straight_line(-float(self._normal @ self.origin), self._normal, window), "ink", 0.6))
        for j, (axis, spread) in enumerate(zip(self.axes, self.spreads, strict=True)):
            ink: Ink = "ink" if j < len(self.kept) else "muted"
            tip = self.origin + 2 * spread * axis
            label = f"u{subscript(j + 1)}: {percent(self.explained[j])}"
            marks.append(Line(np.array([self.origin, tip]), ink, width=3, arrow=True))
            # Beyond the objects, which would cover it.
            beyond = self.origin + (3 * spread + window.size.min() / 12) * axis
            marks.append(Text(np.clip(beyond, window.low, window.high)[None], ink, text=label, boxed=True))
        return marks

    @property
    def _normal(self) -> Floats:
        return np.array([-self.axes[0, 1], self.axes[0, 0]])

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        code = self.scores(x[None])
        foot, residual = self.decode(code), self.costs(x[None])[0] ** 0.5
        lines = [f"It comes back as {place_in_words(self.sample, foot[0])}, with a residual of {number(residual)}."]
        return Explanation(lines, [Line(segments(x, foot), width=2), Dots(foot, size=8)] if window else ())

    def panels(self) -> OwnPanels:
        return {"Explained variance": self._variance_figure, "Axes": self._listing}

    def _variance_figure(self, focus: Focus) -> Figure:
        shares, kept = self.explained, len(self.kept)
        places, total = np.arange(1, len(shares) + 1), shares.cumsum()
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
            numbers={"axis": places, self._whole: self.spreads**2, "share": shares, "cumulative share": total},
        )

    def _listing(self, focus: Focus) -> Listing:
        rows = []
        for j, axis in enumerate(self.axes[:_MOST_LISTED]):
            largest = np.argsort(-np.abs(axis), kind="stable")[:_MOST_TERMS]
            terms = weighted_sum(axis[largest].round(2), (self.sample.feature_names[i] for i in largest))
            rows.append((str(j + 1), percent(self.explained[j]), terms + " …" * (len(axis) > _MOST_TERMS)))
        caption = f"{len(rows)} of {counted(len(self.axes), 'axis', 'axes')}, the widest first"
        caption += scaling_note(self.sample.scaler.name)
        return Listing(("axis", "share", "direction"), rows, caption, highlighted=range(min(len(self.kept), len(rows))))

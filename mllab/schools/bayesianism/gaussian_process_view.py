"""How a Gaussian process is shown: functions drawn before and after the data, its band, and the evidence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.parameters import AUTO
from mllab.base.words import counted, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, ring, strokes, xy
from mllab.figures.ticks import log_ticks, round_ticks
from mllab.figures.working import Equation, Working, working
from mllab.model.setting_handle import LevelHandle
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, Tube, shows
from mllab.schools.bayesianism.gaussian_process import GaussianProcess, ProcessModel, condition
from mllab.schools.bayesianism.process_evidence import Evidence, correlations
from mllab.schools.common.remarks import sentences, width_remark
from mllab.schools.common.written_sums import spot_in_focus, term

_KERNELS = {
    "rbf": r"e^{-r^2/2}",
    "matern": r"(1+\sqrt{3}r)e^{-\sqrt{3}r}",
    "exponential": r"e^{-r}",
    "linear": r"(1+⟨x,z⟩)",
}
_BAND = 1.96
_PLACES = 130
_MOST_FOR_A_FINE_CURVE = 400


@shows(GaussianProcess)
class GaussianProcessView(MethodView[GaussianProcess]):
    def card(self, classes: int) -> Card:
        kernel = self.method.kernel
        distance = "" if kernel == "linear" else r",\;r=‖x-z‖/h"
        symbols = {"length": "h"} if distance else {}
        symbols |= {"prior": "s", "noise": r"\sigma"}
        free = ",".join(symbol for name, symbol in symbols.items() if getattr(self.method, name) == AUTO)
        return Card(
            "A function's posterior, of mean a(x)",
            (
                rf"K(x,z)=s^2{_KERNELS[kernel]}{distance}",
                r"a(x)=\bar y+\kappa^T(K+\sigma^2I)^{-1}(y-\bar y)",
                *([rf"p(y\mid X)\to\max_{{{free}}}"] if free else []),
            ),
            "K is the covariance of two values of the function, and κᵢ = K(xᵢ, x). The features are standardised. "
            "Objects not yet seen are drawn small.",
        )

    def remarks(self, data: Sample) -> list[str]:
        return [width_remark(data)]

    def code(self, data: Sample) -> Functions:
        return correlations, condition, vars(ProcessModel)["coefficients"].func, ProcessModel.scores


@cache
def _length_handle() -> LevelHandle:
    """A drag along the logarithm of the length sets it, to two digits."""
    lengths = np.unique([float(f"{each:.2g}") for each in np.geomspace(1e-3, 1e3, 601)])
    levels = np.log10(lengths[1:] * lengths[:-1]) / 2
    return LevelHandle(GaussianProcess.id, "length", levels, lengths, axis=0)


@shows(ProcessModel)
class ProcessModelView(ModelView[ProcessModel]):
    opening_panels = ("Prior and posterior", "Evidence", "Worked step")
    steps_dwindle = True

    @property
    def _noise(self) -> float:
        return self.model.chosen.noise * self.model.unit

    def tube(self, X: Floats) -> Tube:
        reach = _BAND * np.hypot(self.model.deviations(X), self._noise)
        return Tube("95% predictive band", -reach, reach)

    def object_weights(self) -> Floats | None:
        return None if self.step == len(self.sample) else np.where(self.model.order.argsort() < self.step, 1.0, 0.0)

    def _arrival(self) -> tuple[int, float, float]:
        """Give the latest object, what the objects before it expected there, and the function's doubt."""
        latest = int(self.model.order[self.step - 1])
        before = self.model.at_step(self.step - 1)
        x = self.sample.X[latest][None]
        return latest, float(before.scores(x)[0, 0]), float(before.deviations(x)[0])

    def describe_step(self) -> str:
        model = self.model
        if not self.step:
            spread = number(model.chosen.prior * model.unit)
            where = "at the objects' centre" if model.method.kernel == "linear" else "everywhere"
            mean = number(self.sample.prior[0])
            return f"The start: the prior, under which the function is {mean} ± {spread} {where}."
        latest, expected, doubt = self._arrival()
        return (
            f"{self.sample.name_of(latest).capitalize()} is seen: y = {number(self.sample.y[latest])}, where "
            f"{number(expected)} ± {number(np.hypot(doubt, self._noise), 2)} was expected. "
            f"The log evidence is {number(model.log_evidence, 4)}."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        model = self.model
        marks: list[Mark] = [ring(self.sample.places[model.order[max(self.step - 1, 0) : self.step]], "ink", 15)]
        if self.sample.is_curve and model.method.samples:
            xs = np.linspace(window.left, window.right, _PLACES)
            marks.append(Line(strokes(xy(xs, model.functions(xs[:, None], model.method.samples))), "ink", 0.3))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        doubt = number(self.model.deviations(x[None])[0])
        before = number(self.model.at_step(0).deviations(x[None])[0])
        return Explanation(
            [
                f"The objects narrow the doubt about the function here from ± {before} to ± {doubt}.",
                f"The noise adds ± {number(self._noise)}.",
            ]
        )

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is the new mean and variance at the object itself."""
        if not self.step:
            return None
        latest, a, doubt = self._arrival()
        y = float(self.sample.y[latest])
        v = doubt**2
        gain = v / (v + self._noise**2)
        mean = a + gain * (y - a)
        variance = (1 - gain) * v
        lines = [
            Equation("What the objects before it expect at its place", "a", "", number(a)),
            Equation("The variance of the function there", "v", "", number(v)),
            Equation(
                "The share of the miss that is not put down to noise",
                "k = v / (v + σ²)",
                f"{number(v)} / ({number(v)} + {term(self._noise)}²)",
                number(gain),
            ),
            Equation(
                "The mean moves towards y",
                "a ← a + k·(y − a)",
                f"{number(a)} + {term(gain)}·({number(y)} − {term(a)})",
                number(mean),
            ),
            Equation("The doubt shrinks", "v ← (1 − k)·v", f"{number(1 - gain)}·{term(v)}", number(variance)),
        ]
        heading = f"{self.sample.name_of(latest).capitalize()} is seen: y = {number(y)}"
        caption = "Every other place moves too, in proportion to its covariance with this one."
        return working(heading, lines, np.array([mean, variance]), caption, key=-2)

    def panels(self) -> OwnPanels:
        evidence = {} if self.model.method.kernel == "linear" else {"Evidence": self._evidence_figure}
        return {"Prior and posterior": self._functions_figure, **evidence}

    def _functions_figure(self, focus: Focus) -> Figure:
        """The prior stands over the posterior. Both reach past the objects, to show the doubt coming back."""
        sample = self.sample
        low, high = sample.X[:, 0].min(), sample.X[:, 0].max()
        beyond = (high - low) / 4 or 1.0
        places = np.tile(spot_in_focus(sample, focus), (_PLACES, 1))
        places[:, 0] = np.linspace(low - beyond, high + beyond, _PLACES)
        xs = sample.scaler.undo(places)[:, 0]
        seen = self.model.order[: self.step] if sample.is_curve else self.model.order[:0]
        storeys = {
            "prior": (self.model.at_step(0), 1.15, "Prior: before any object"),
            "posterior": (self.model, 0.0, f"Posterior: after {counted(self.step, 'object')}"),
        }
        # The two share a scale, unless the prior is so wide that the objects would be lost in it.
        reach = np.abs(sample.y - sample.prior[0]).max() or self.model.unit
        widest = 2.6 * storeys["prior"][0].deviations(places).max()
        half = max(1.15 * reach, widest) if widest < 3 * reach else 1.6 * reach
        marks: list[Mark] = []
        ticks = []
        numbers: dict[str, Array] = {sample.feature_names[0]: xs}
        for name, (model, floor, title) in storeys.items():
            own = max(half, widest) if name == "prior" else half
            bottom, top = sample.prior[0] - own, sample.prior[0] + own

            def heights(values: Any, floor: float = floor, span: tuple[float, float] = (bottom, top)) -> Floats:
                return np.asarray(floor + np.interp(values, span, (0, 1)))

            mean = model.scores(places)[:, 0]
            deviations = model.deviations(places)
            lower, upper = (xy(xs, heights(mean + side * _BAND * deviations)) for side in (-1, 1))
            functions = model.functions(places, model.method.samples)
            inside = np.where((bottom <= functions) & (functions <= top), heights(functions), np.nan)
            marks.append(Area(np.vstack([lower, upper[::-1]]), "second", 0.2))
            if name == "posterior":
                objects = xy(sample.scaler.undo(sample.X[seen])[:, 0], heights(sample.y[seen]))
                marks.append(Dots(objects, "ink", 0.45, size=7 if len(seen) < 40 else 4))
            marks += [
                Line(strokes(xy(xs, inside)), "accent", 0.75, width=1.1),
                Line(xy(xs, np.where((bottom <= mean) & (mean <= top), heights(mean), np.nan)), "ink", width=2),
                Text(xy(xs[1], floor + 1.02), text=title, anchor="right", boxed=True),
            ]
            # The ends are left bare, where the two plots meet.
            marked = round_ticks(bottom + 0.16 * own, top - 0.16 * own)
            ticks += [(float(heights(value)), number(value, 6)) for value in marked]
            numbers |= {f"{name} mean": mean, f"{name} deviation": deviations}
            numbers |= {f"{name} function {k + 1}": values for k, values in enumerate(functions)}
        where = "the middle of the objects" if focus.spot is None else "the probed place"
        caption = sentences(
            "Random functions. At each x the band holds 95%.",
            "" if sample.is_curve else f"This is a slice through {where}.",
        )
        spots = Spots("object", objects, sample.rows[seen]) if seen.size else None
        window = Bounds(xs[0], xs[-1], -0.02, 2.28)
        return Figure(marks, window, sample.feature_names[0], "y", caption, spots=spots, y_ticks=ticks, numbers=numbers)

    def _evidence_figure(self, focus: Focus) -> Figure:
        model = self.model
        if self.step < 2:
            return nothing_to_show("It takes two objects to tell lengths apart.")
        whole = model.method.evidence(self.sample)
        seen = np.sort(model.order[: self.step])
        lengths, values = _curve(whole.X[seen].tobytes(), whole.y[seen].tobytes(), *whole[2:])
        values = values - self.step * np.log(model.unit)
        # The present length is a point of the curve. Before the last step, s and σ are chosen anew for it too.
        now = model.log_evidence
        if self.step < len(self.sample):
            retuned = whole._replace(X=whole.X[seen], y=whole.y[seen]).at(model.chosen.length)
            now = retuned.log_evidence - self.step * float(np.log(model.unit))
        peak = values.max()
        deepest = max(values.min(), peak - 30 - self.step / 2)
        bottom, top = round_range(min(deepest, now), max(peak, now) + 1)
        left, right = np.log10(lengths[[0, -1]]).tolist()
        window = Bounds(left, right, bottom, top + (top - bottom) / 10)
        place = lengths.searchsorted(model.chosen.length)
        lengths = np.insert(lengths, place, model.chosen.length)
        values = np.insert(values, place, now)
        points = xy(np.log10(lengths), np.maximum(values, 2 * bottom - top))
        marks: list[Mark] = [
            Line(xy(points[place, 0], [bottom, top]), "accent"),
            Line(points, "ink", width=1.8),
            Dots(points[place][None], "accent", size=10),
            Text(xy(left + 0.03, top + (top - bottom) / 25), "muted", text="wiggly", anchor="right"),
            Text(xy(right - 0.03, top + (top - bottom) / 25), "muted", text="stiff", anchor="left"),
        ]
        shortfall = values.max() - now
        verdict = f"{number(shortfall)} below the best" if shortfall > 0.05 else "the best"
        free = " and ".join(name for name, given in (("s", whole.prior), ("σ", whole.noise)) if given is None)
        caption = sentences(
            f"How probable the {self.step:,} answers were beforehand.",
            f"h = {number(model.chosen.length, 2)} is {verdict}.",
            f"Each h has its own best {free}." if free else "",
        )
        figure = Figure(
            marks, window, "length scale h", "log evidence", caption, handle=_length_handle(), hint="Drag to set h."
        )
        return replace(
            figure, x_ticks=log_ticks(10**left, 10**right), numbers={"length scale": lengths, "log evidence": values}
        )


@lru_cache(maxsize=1)
def _curve(X: bytes, y: bytes, kernel: str, prior: float | None, noise: float | None) -> tuple[Floats, Floats]:
    """Give rising lengths and the evidence at each. The objects come as bytes, so that a drag of h finds it kept."""
    answers = np.frombuffer(y)
    evidence = Evidence(np.frombuffer(X).reshape(len(answers), -1), answers, kernel, prior, noise)
    lengths = evidence.lengths()[::-1]
    if len(answers) <= _MOST_FOR_A_FINE_CURVE:
        # The four shortest cost the most, and the curve hardly bends among them.
        lengths = np.append(lengths[:4], np.geomspace(lengths[4], lengths[-1], 25))
    return lengths, np.array([evidence.at(length).log_evidence for length in lengths.tolist()])

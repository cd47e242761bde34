"""Which features matter to a model, and how its answer depends on each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import blocks, evenly_chosen
from mllab.base.words import class_name, short_name
from mllab.data.projection import Projection
from mllab.evaluation.cross_validation import LEAVE_ONE_OUT
from mllab.evaluation.dependence import own_curves, values_to_try
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.importance import Importance, validated_rises
from mllab.figures.figure import Figure, Spots, nothing_to_show, round_range
from mllab.figures.handle import OptionHandle, Options
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ring, segments, strokes, xy
from mllab.model.trained import Trained
from mllab.scene.explaining import importance_bars, leading, name_at, unused_note
from mllab.scene.studies.study import FOLDS_MENU, Menu, Progress, Study, StudyContext, StudyResult, TitledFigure

_FEATURE = "feature"
_MOST_BARS = 12
_MOST_BARS_ON_THE_STAGE = 30
_MOST_CURVES = 80
_MOST_NAMED_LEVELS = 6
_MOST_IN_THE_RUG = 400
_SHARE_OF_SHUFFLING = 0.9


@dataclass(frozen=True, eq=False)
class FeatureHandle(OptionHandle):
    """A click on a bar shows the dependence on its feature."""

    names: tuple[str, ...]

    def dragged(self, options: Options, place: Floats) -> Options:
        return {**options, _FEATURE: name_at(self.names, place)}


@dataclass(eq=False)
class _Curves:
    """The own curves are summed as they come, and only those that will be drawn are kept."""

    trained: Trained
    feature: int
    values: Floats
    rows: Ints
    """The training points are taken in this order. It is random, so the first of them stand for all."""
    count: int = 0
    total: Floats = field(default_factory=lambda: np.zeros(1))
    drawn: list[Floats] = field(default_factory=list)

    @property
    def mean(self) -> Floats:
        return self.total / self.count

    @property
    def share_done(self) -> float:
        return self.count / len(self.rows)


def _growing_curves(context: StudyContext, name: str) -> Iterator[_Curves]:
    validator = context.validator
    points = validator.points
    feature = points.feature_names.index(name)
    trained = context.memo.get("explained model", context.method, lambda: context.fitted(context.method))

    def begun() -> _Curves:
        rows = np.random.default_rng(context.experiment.seed).permutation(np.flatnonzero(validator.training))
        return _Curves(trained, feature, values_to_try(points, validator.training, feature), rows)

    curves = context.memo.get("own curves", (context.method, name), begun)
    waiting = curves.rows[curves.count :]
    # Small blocks let a slow model be cancelled soon.
    cost = len(curves.values) * max(points.X.shape[1], 50)
    for block in blocks(len(waiting), cost) if len(waiting) else ():
        if curves.count:
            yield curves
        found = own_curves(trained, points.X[waiting[block]], feature, curves.values, len(points.classes))
        curves.total = curves.total + found.sum(axis=0)
        curves.count += len(found)
        curves.drawn += list(found[: _MOST_CURVES - len(curves.drawn)])
    yield curves


def _output(context: StudyContext, curves: _Curves) -> int:
    """Return the class that is chosen, or else the one that the feature moves most. Two classes move alike."""
    labels = [str(label) for label in context.validator.points.classes]
    if context.choices.get("class"):
        return labels.index(context.choices["class"])
    return 1 if len(labels) == 2 else int(np.ptp(curves.mean, axis=0).argmax())


def _answer_names(context: StudyContext, trained: Trained) -> list[str]:
    points = context.validator.points
    what = "probability of" if trained.has_probabilities else "share answered"
    return [f"{what} {class_name(label)}" for label in points.classes] or [f"predicted {points.target_name}"]


def _rug(column: Floats, window: Bounds) -> Line:
    """Mark the objects' values along the foot. Of very many, evenly spaced quantiles are marked."""
    known = np.sort(column[~np.isnan(column)])
    marked = known[evenly_chosen(len(known), _MOST_IN_THE_RUG)]
    return Line(segments(xy(marked, window.bottom), xy(marked, window.bottom + 0.05 * window.size[1])), "ink", 0.4)


def _picked_curve(context: StudyContext, curves: _Curves, row: int, output: int) -> tuple[Floats, Floats]:
    """Return the object's own curve, and the place on it where the object really is, unless it has a gap there."""
    points = context.validator.points
    own = points.X[row, curves.feature]
    values = curves.values if np.isnan(own) else np.union1d(curves.values, [own])
    answers = own_curves(curves.trained, points.X[[row]], curves.feature, values, len(points.classes))
    line = xy(values, answers[0, :, output])
    return line, line[values == own]


def _dependence_figure(context: StudyContext, curves: _Curves, note: str = "") -> Figure:
    points = context.validator.points
    name = points.feature_names[curves.feature]
    levels = points.levels.get(name)
    values = curves.values
    output = _output(context, curves)
    answer_names = _answer_names(context, curves.trained)
    drawn = np.array(curves.drawn)[:, :, output]
    rows = curves.rows[: len(drawn)]
    lines = xy(values, drawn)
    mean = xy(values, curves.mean[:, output])
    ink: Ink = output if points.classes else "second"
    marks: list[Mark] = [Line(strokes(lines), "muted", 0.28), Line(mean, ink, width=3)]
    if levels or len(values) == 1:
        marks.append(Dots(mean, ink, size=9))
    legend: list[tuple[str, Ink]] = [("mean", ink), ("one object", "muted")]
    shown = [mean, *lines]
    if context.picked is not None and context.experiment.answerable[context.picked]:
        line, place = _picked_curve(context, curves, context.picked, output)
        marks += [Line(line, "ink", width=2.4), ring(place, size=11)]
        legend.append((f"object {context.picked + 1}", "ink"))
        shown.append(line)

    xs, ys = np.vstack(shown).T
    left, right = (xs.min() - 0.4, xs.max() + 0.4) if levels else round_range(xs.min(), xs.max())
    bottom, top = (0.0, 1.0) if points.classes else round_range(ys.min(), ys.max())
    window = Bounds(left, right, bottom - 0.08 * (top - bottom), top + 0.03 * (top - bottom))
    if not levels:
        marks.append(_rug(points.X[curves.rows, curves.feature], window))

    texts = [levels[int(value)] for value in values] if levels else []
    numbers: dict[str, Array] = {name: np.array(texts) if levels else values}
    numbers |= {f"mean {answer}": column for answer, column in zip(answer_names, curves.mean.T, strict=True)}
    numbers |= {f"{answer_names[output]} for object {row + 1}": own for row, own in zip(rows, drawn, strict=True)}
    caption = f"{note}The mean is of {curves.count:,} training objects"
    if len(drawn) < curves.count:
        caption += f", and {len(drawn)} are drawn"
    ticks = list(zip(values.tolist(), texts, strict=True)) if levels else None
    if ticks and len(ticks) > _MOST_NAMED_LEVELS:
        # So many names would each be cut to a letter or two.
        stride = math.ceil(len(ticks) / _MOST_NAMED_LEVELS)
        ticks = ticks[stride // 2 :: stride]
        highest = short_name(texts[mean[:, 1].argmax()])
        lowest = short_name(texts[mean[:, 1].argmin()])
        caption += f". Of {len(texts)} values, {highest} is highest and {lowest} lowest"
    return Figure(
        marks,
        window,
        name,
        answer_names[output],
        caption,
        legend,
        spots=Spots("object", lines.reshape(-1, 2), np.repeat(rows, len(values))),
        x_ticks=ticks,
        numbers=numbers,
    )


def _dependence(context: StudyContext) -> Progress:
    def draw_result() -> StudyResult:
        figure = _dependence_figure(context, curves, unused_note(context.experiment.points))
        return StudyResult([TitledFigure("Partial dependence", figure)])

    for curves in _growing_curves(context, context.choices[_FEATURE]):
        yield curves.share_done, draw_result


def _importance(context: StudyContext) -> Progress:
    points = context.validator.points
    most = _MOST_BARS_ON_THE_STAGE if context.view.fills_stage else _MOST_BARS
    curves: _Curves | None = None
    name = context.choices.get(_FEATURE, "")

    def draw_result() -> StudyResult:
        caption = unused_note(context.experiment.points)
        caption += "On validation folds, ± a standard deviation"
        bars = importance_bars(importance, context.measure, most, (name,), caption)
        bars = replace(bars, handle=FeatureHandle(leading(importance, most)), hint="Click a bar")
        dependence = _dependence_figure(context, curves) if curves else nothing_to_show("Computing…")
        return StudyResult(
            [TitledFigure("Feature importance", bars, 3), TitledFigure("Partial dependence", dependence, 3)]
        )

    for rises in validated_rises(context.validator, context.method):
        importance = Importance(points.feature_names, rises, context.measure.name)
        if np.isnan(rises).any():
            yield _SHARE_OF_SHUFFLING * float(np.mean(~np.isnan(rises))), draw_result
    has_values = np.count_nonzero(~np.isnan(points.X[context.validator.training]), axis=0)
    candidates = [points.feature_names[j] for j in importance.ranking if has_values[j]]
    if name not in candidates:
        name = next(iter(candidates), points.feature_names[0])
    for curves in _growing_curves(context, name):
        yield 1 - (1 - _SHARE_OF_SHUFFLING) * (1 - curves.share_done), draw_result


def _class_menus(experiment: Experiment) -> list[Menu]:
    labels = {str(label): short_name(str(label)) for label in experiment.points.classes}
    return [Menu("class", "Class", {"": "Most affected"} | labels)] if labels else []


def _importance_menus(experiment: Experiment) -> list[Menu]:
    schemes = {key: text for key, text in FOLDS_MENU.options.items() if key != str(LEAVE_ONE_OUT)}
    return [replace(FOLDS_MENU, options=schemes), *_class_menus(experiment)]


def _dependence_menus(experiment: Experiment) -> list[Menu]:
    """The feature that lies across the canvas comes first."""
    points = experiment.points
    across = points.feature_names[points.projection.axes[0]]
    names = (across, *experiment.extras.names(points.feature_names))
    return [Menu(_FEATURE, "Feature", {name: short_name(name) for name in names}), *_class_menus(experiment)]


def _seen_from_any_side(experiment: Experiment) -> Experiment:
    return replace(experiment, points=replace(experiment.points.bare, projection=Projection()))


FEATURE_IMPORTANCE = Study(
    "Feature importance",
    _importance,
    _importance_menus,
    basis=_seen_from_any_side,
    by_hand=(_FEATURE,),
    is_about_columns=True,
)
PARTIAL_DEPENDENCE = Study(
    "Partial dependence", _dependence, _dependence_menus, basis=_seen_from_any_side, is_about_columns=True
)

"""A stream that drifts, on the timeline: keeping up, forgetting, and a model that chooses what it sees."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.words import class_name, number, percent
from mllab.data.points import Points
from mllab.data.scaling import Scaler
from mllab.evaluation.drift import (
    BATCH,
    STEPS,
    Choosing,
    DriftingStream,
    Frozen,
    Online,
    Record,
    Replaying,
    Window,
    can_turn,
    prequential,
    running_mean,
    warmed_up,
)
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.random_features import RandomFeatureModel
from mllab.figures.figure import UNDER, Figure
from mllab.figures.handle import OptionHandle, Options
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.model.measures import usual_measure
from mllab.model.trained import Trained
from mllab.scene.plane import canvas_ratio, home_window, slice_features, value_range
from mllab.scene.studies.outlines import outline, raster_for
from mllab.scene.studies.study import (
    MOMENT,
    Curve,
    Menu,
    Moment,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    small_points,
)
from mllab.schools.common.drawings import curves

_RECENT = 5
"""The canvas shows so many batches, and a running error is the mean over as many."""
_EXPLORING = 0.25
_REACH = 0.45
_QUESTION = Menu("question", "Question", {"follow": "Keeping up", "forget": "Forgetting", "feedback": "Feedback"})
_WINDOW = Menu("window", "Window", {size: f"Last {int(size):,}" for size in ("120", "40", "400", "2000")})


def _menus(experiment: Experiment) -> list[Menu]:
    turns = can_turn(experiment.points)
    motion = "turn" if turns else "slide"
    kinds = {"gradual": f"Slow {motion}", "sudden": f"Sudden {motion}", "returning": f"{motion.title()} and back"}
    if turns:
        kinds["slide"] = "Slow slide"
    return [_QUESTION, Menu("motion", "Drift", kinds | {"none": "No drift"}), _WINDOW]


class _Entrant(NamedTuple):
    name: str
    ink: Ink
    learner: Frozen


def _entrants(context: StudyContext) -> list[_Entrant]:
    validator = context.validator
    trained = context.fitted(context.method)
    online = validator.kept("online model", lambda: warmed_up(validator))
    window = Window(trained, validator, context.method, int(context.choices["window"]))
    entrants = [_Entrant("frozen", "ink", Frozen(trained)), _Entrant("window", "fourth", window)]
    if context.choices["question"] == "feedback":
        seed = context.experiment.seed
        entrants.append(_Entrant("greedy", "third", Choosing(online, 0.0, seed)))
        entrants.append(_Entrant("exploring", "fifth", Choosing(online, _EXPLORING, seed)))
        return entrants
    entrants.append(_Entrant("online SGD", "third", Online(online)))
    if context.choices["question"] == "forget":
        entrants.append(_Entrant("SGD with replay", "fifth", Replaying(online, validator)))
    return entrants


class _MomentHandle(OptionHandle):
    def dragged(self, options: Options, place: Floats) -> Options:
        return {**options, MOMENT: f"{np.clip(place[0], 0, STEPS):.0f}"}


@dataclass(frozen=True, eq=False)
class _History:
    stream: DriftingStream
    entrants: list[_Entrant]
    records: list[list[Record]]
    """There is a list for each step so far, with a record for each entrant."""

    def curves_of(self, name: str, span: int) -> list[Curve]:
        values = np.full((STEPS + 1, len(self.entrants)), np.nan)
        values[: len(self.records)] = [[getattr(record, name) for record in step] for step in self.records]
        return [
            (entrant.name, entrant.ink, running_mean(column, span))
            for entrant, column in zip(self.entrants, values.T, strict=True)
        ]


def _so_far(named: list[Curve], step: int, y_label: str, caption: str, ceiling: float = np.inf) -> Figure:
    """Plot the curves up to this step, on axes that hold them whole."""
    steps = np.arange(STEPS + 1)
    whole = curves(steps, named, "step", y_label, ceiling=ceiling)
    beyond = 2 * whole.window.top
    cut: list[Curve] = [(name, ink, np.where(steps <= step, ys.clip(max=beyond), np.nan)) for name, ink, ys in named]
    marks: list[Mark] = [Line(xy(step, [whole.window.bottom, whole.window.top]), "muted")]
    marks += [Line(xy(steps, ys), ink, width=1.8) for _, ink, ys in cut]
    marks += [Dots(xy(step, ys[step]), ink, size=7) for _, ink, ys in cut if np.isfinite(ys[step])]
    numbers = {"step": steps[: step + 1]} | {name: ys[: step + 1] for name, _, ys in named}
    return replace(whole, marks=marks, numbers=numbers, caption=caption, handle=_MomentHandle())


def _batch_marks(experiment: Experiment, batch: Points, seen: Bools, size: float) -> list[Mark]:
    """Objects whose answers were not seen are hollow."""
    marks: list[Mark] = []
    placed = ~np.isnan(batch.places).any(axis=1)
    low, high = value_range(experiment.points)
    for filled in (False, True):
        chosen = placed & (seen == filled)
        dots = Dots(batch.places, "terrain", size=size, shape="class", filled=filled, are_objects=True)
        if batch.classes:
            marks += [replace(dots, ink=k).taken(chosen & (batch.y == k)) for k in np.unique(batch.y[chosen]).tolist()]
        elif batch.is_curve:
            marks.append(dots.taken(chosen))
        else:
            shades = np.clip((batch.y - low) / (high - low), 0, 1)
            marks.append(replace(dots, shape="dot" if filled else "square", filled=True, shades=shades).taken(chosen))
    return marks


def _line_of(context: StudyContext, trained: Trained, window: Bounds) -> Floats:
    raster = raster_for(context.experiment, window, 100)
    xs, ys = raster.axes()
    X = slice_features(context.experiment, xy(xs, ys[:, None]).reshape(-1, 2), context.picked)
    return outline(context.experiment, raster, trained.scores(X).reshape(len(ys), len(xs), -1))


def _near(line: Floats, places: Floats) -> Floats:
    """Keep the parts of a line that pass near these places."""
    places = places[~np.isnan(places).any(axis=1)]
    if not len(places):
        return line
    scaler = Scaler.standard(places)
    distances = np.linalg.norm(scaler.apply(line)[:, None] - scaler.apply(places), axis=2)
    return np.where((distances < _REACH).any(axis=1)[:, None], line, np.nan)


def _stream_marks(context: StudyContext, history: _History, step: int, window: Bounds) -> list[Mark]:
    marks: list[Mark] = []
    first = max(step - _RECENT, 0)
    recent = np.vstack([batch.places for batch in history.stream.shown[first : first + _RECENT]])
    for entrant, record in zip(history.entrants, history.records[step], strict=True):
        draw = partial(_line_of, context, record.trained, window)
        line = context.memo.get(f"line of {entrant.name}", (record.trained, window, context.picked), draw)
        # Far from the objects, random waves cross at random.
        if isinstance(record.trained.model, RandomFeatureModel) and not context.experiment.points.is_curve:
            line = _near(line, recent)
        marks = [Line(line, "paper", 0.7, width=5), *marks, Line(line, entrant.ink, width=2.8)]
    for past in range(first + 1, step + 1):
        # The third entrant sees every answer, unless it is the greedy one.
        seen = history.records[past][2].seen
        size = 10 - 0.8 * (step - past)
        marks += _batch_marks(context.experiment, history.stream.shown[past - 1], seen, size)
    return marks


def _hoped_for(context: StudyContext) -> str:
    sample = context.validator.sample
    return class_name(sample.classes[0]) if sample.classes else f"a value above {number(sample.prior[0])}"


def _sentence(context: StudyContext, history: _History, step: int) -> str:
    if step == 0:
        return "Every model has been trained on your points."
    stream = history.stream
    amount = stream.schedule[step]
    subject = "The classes" if context.experiment.points.classes else "The objects"
    motion = f"are turned by {90 * amount:.0f}°" if stream.turns else f"have slid by {amount:.2f} σ"
    state = f"{subject} {motion if amount else 'are where they began'}."
    if context.choices["question"] == "feedback":
        greedy, exploring = (int(record.seen.sum()) for record in history.records[step][2:])
        return (
            f"{state} Of {BATCH} objects, greedy accepts {greedy} and exploring {exploring}. "
            "Greedy never learns the answers of the hollow ones."
        )
    return (
        f"{state} The models answer {BATCH} more objects. "
        "Then the window refits your method, and SGD takes a step for each object, on random features."
    )


def _result(context: StudyContext, history: _History, step: int) -> StudyResult:
    def standings(named: list[Curve], of_shares: bool = False) -> str:
        text = percent if of_shares else measure.text
        return ", ".join(f"{name} {text(ys[step])}" for name, _, ys in named if np.isfinite(ys[step]))

    # A model far worse than a constant runs off the top, rather than flatten the rest.
    sample = context.validator.sample
    ceiling = np.inf if sample.classes else 4 * sample.constant_error or np.inf
    measure = usual_measure(context.method.task)
    question = context.choices["question"]
    named = history.curves_of("error", _RECENT)
    source = "On objects not yet seen" if history.stream.is_fresh else "On the test points, moved likewise"
    running = _so_far(named, step, measure.name, f"{source}: {standings(named)}.", ceiling)
    figures = [TitledFigure("Running error", running, 3)]
    if question == "feedback":
        named = history.curves_of("missed", _RECENT)[2:]
        caption = (
            f"Greedy SGD sees an answer only where it expects {_hoped_for(context)}. "
            f"Exploring tries {_EXPLORING:.0%} of the rest too. Missed: {standings(named, of_shares=True)}."
        )
        figures.append(TitledFigure("Good objects missed", _so_far(named, step, "share", caption), 3))
    else:
        named = history.curves_of("first_error", 1)
        caption = f"On the world as it began: {standings(named)}."
        forgetting = TitledFigure("Forgetting", _so_far(named, step, measure.name, caption, ceiling), 3)
        figures.insert(0 if question == "forget" else 1, forgetting)
    is_whole = len(history.records) > STEPS
    hint = "" if step else "Press Play to start the stream."
    moment = Moment(step, STEPS if is_whole else 0, _sentence(context, history, step), hint)
    if not context.view.fills_stage:
        return StudyResult(figures, _stream_marks(context, history, step, context.view.window), moment)
    experiment = context.experiment
    window = home_window(experiment)
    ratio = canvas_ratio(experiment)
    # A figure that keeps its ratio shows more than its window, on one side or the other.
    marks = _stream_marks(context, history, step, window.widened(ratio * 0.5).widened(ratio * 2) if ratio else window)
    marks += small_points(experiment) if step == 0 else []
    legend = [(entrant.name, entrant.ink) for entrant in history.entrants]
    picture = Figure(marks, window, *experiment.points.axis_names, legend=legend, ratio=ratio)
    return StudyResult(
        [TitledFigure("The stream", picture, 4), figures[0], figures[1]._replace(width=UNDER)], moment=moment
    )


def _drift(context: StudyContext) -> Progress:
    wanted = int(np.clip(context.numbers(MOMENT, STEPS), 0, STEPS))
    key = context.method, *(context.choices[name] for name in ("question", "motion", "window"))
    history: _History | None = context.memo.get("drift", key, lambda: None)
    if history is None:
        history = _History(DriftingStream(context.validator, context.choices["motion"]), _entrants(context), [])
        for step, records in enumerate(prequential(history.stream, [each.learner for each in history.entrants])):
            history.records.append(records)
            yield step / (STEPS + 1), partial(_result, context, history, min(step, wanted))
        context.memo.put("drift", key, history)
    yield 1.0, partial(_result, context, history, wanted)


DRIFT = Study("Drift", _drift, _menus, by_hand=(MOMENT,), has_timeline=True)

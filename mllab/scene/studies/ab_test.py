"""An A/B test of two compared methods on a drifting stream."""

from dataclasses import replace

import numpy as np

from mllab.evaluation.ab_test import drifting_stream, hold_out_difference
from mllab.figures.marks import Line, xy
from mllab.model.measures import usual_measure
from mllab.scene.studies.standings import chosen_pair, pair_menus
from mllab.scene.studies.study import Curve, Menu, Progress, Study, StudyContext, StudyResult, TitledFigure, with_band
from mllab.schools.common.drawings import curves, with_marks

_DRIFTS = {"1": "1 σ", "0": "None", "0.3": "0.3 σ", "2": "2 σ"}


def _ab_test(context: StudyContext) -> Progress:
    a, b = chosen_pair(context)
    validator = context.validator
    held, held_reach = hold_out_difference(validator, a, b)
    stream = drifting_stream(validator, a, b, float(context.choices["drift"]))
    count = len(stream.errors)

    periods = np.array_split(np.arange(count), max(min(count // 40, 10), 2))
    sides = [
        [stream.errors[period][stream.served_by_b[period] == side] for period in periods] for side in (False, True)
    ]
    first, second = (np.array([each.mean() if each.size else np.nan for each in side]) for side in sides)
    # Generated classes are called A and B too, so the models have neither their bare names nor their colours.
    named: list[Curve] = [("model A", "terrain", first), ("model B", "fourth", second)]
    # A stream serves objects as they come, so its error is never the balanced one.
    name = usual_measure(context.method.task).name
    errors = curves(np.array([period.mean() for period in periods]), named, "objects served", name)
    source = "Fresh objects" if context.experiment.truth else "The test points"

    seen = np.linspace(count // 20, count, 60).astype(np.int64)
    difference, reach = np.array([stream.difference(each) for each in seen]).T
    limits = 1.2 * max(abs(difference[-1]) + 3 * reach[-1], abs(held) + held_reach) or 1.0
    level = np.full(len(seen), held)
    named = [("stream", "ink", difference), ("hold-out", "third", level)]
    figure = curves(seen, named, "objects served", "model B − model A")
    figure = replace(figure, window=figure.window._replace(bottom=-limits, top=limits))
    figure = with_marks(figure, Line(xy(seen[[0, -1]], 0), "muted"))
    figure = with_band(figure, seen, level, np.full(len(seen), held_reach), "third")
    figure = with_band(figure, seen, difference, reach, "ink")
    text = context.error_text
    verdict = "no clear winner"
    if abs(difference[-1]) > reach[-1]:
        verdict = "model A wins" if difference[-1] > 0 else "model B wins"
    caption = (
        f"Stream {text(difference[-1])} ± {text(reach[-1])}: {verdict}. Hold-out {text(held)} ± {text(held_reach)}"
    )
    figures = [
        TitledFigure("As the stream drifts", replace(errors, caption=f"{source}, sliding along the first feature")),
        TitledFigure("Difference, with 95% intervals", replace(figure, caption=caption), 3),
    ]
    yield 1.0, lambda: StudyResult(figures)


AB_TEST = Study("A/B test", _ab_test, lambda each: [*pair_menus(each), Menu("drift", "Drift", _DRIFTS)], compares=True)

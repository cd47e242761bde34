"""Error against one parameter, with the under- and overfitted models beside the best."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.tasks import CLUSTER, EVERY_TASK
from mllab.evaluation.cross_validation import Trial, best_of, why_no_best
from mllab.figures.figure import nothing_to_show
from mllab.figures.marks import ring, xy
from mllab.scene.studies.fitting_curves import error_curves, own_loss_curves, silhouette_curves
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Progress,
    Setting,
    Study,
    StudyResult,
    TitledFigure,
    against_parameter,
    column_of,
    left_out,
    parameter_menu,
    thumbnail,
    with_band,
)
from mllab.schools.common.drawings import with_marks


def _complexity(setting: Setting) -> Progress:
    rungs = setting.ladder()
    trials: list[Trial] = []
    methods = rungs.methods(setting.method)

    def small_picture(title: str, place: int) -> TitledFigure:
        error = trials[place].validation_error
        caption = f"{setting.error_text(1 - error if trials[place].own else error)} at {rungs.texts()[place]}"
        picture = setting.validator.kept(
            ("thumbnail", methods[place]), lambda: thumbnail(setting.experiment, setting.fitted(methods[place]), "")
        )
        return TitledFigure(title, replace(picture, caption=caption))

    def sheet_of_clusters(finished: bool) -> StudyResult:
        best = small_picture("Best", best_of(trials)) if finished else TitledFigure("", nothing_to_show("…"))
        curves = ("Silhouette", silhouette_curves), ("Elbow", own_loss_curves)
        return StudyResult(
            [*(TitledFigure(title, draw(setting, rungs, trials), 4) for title, draw in curves), best._replace(width=3)]
        )

    def sheet(finished: bool) -> StudyResult:
        if setting.method.task == CLUSTER:
            return sheet_of_clusters(finished)
        named = error_curves(trials, len(methods))
        figure = against_parameter(setting, rungs, named, setting.error_name)
        figure = with_band(
            figure, np.arange(len(methods)), named[1][2], column_of(trials, "spread", len(methods)), "second"
        )
        caption = "Drag to set the value. The band is ± a standard error"
        if not finished:
            waiting = [TitledFigure("", nothing_to_show("…"))] * 3
            return StudyResult([TitledFigure("Error", replace(figure, caption=caption), 5), *waiting])
        best, worked = best_of(trials), [place for place, trial in enumerate(trials) if not trial.trouble]
        if reason := why_no_best(trials):
            ends = map(small_picture, ("First value", "Last value"), (worked[0], worked[-1]))
            return StudyResult(
                [TitledFigure("Error", replace(figure, caption=f"No value is the best. {reason}"), 6), *ends]
            )
        fitted = [trials[place].train_error for place in worked]
        if setting.validator.points.supervised and min(fitted) > 0.8 * max(fitted):
            caption = "Training hardly gains. A penalty or a short run may hold it back"
        caption = left_out(trials, "value") or caption
        figure = with_marks(
            replace(figure, caption=caption), ring(xy(best, trials[best].validation_error), "second", 13)
        )
        # An end of the ladder is called under- or overfitted only where the errors bear that out.
        first, last = (trials[place].train_error - trials[best].train_error for place in (worked[0], worked[-1]))
        titles = "Underfitted" if first > 0 else "First value", "Best", "Overfitted" if last < 0 else "Last value"
        return StudyResult(
            [TitledFigure("Error", figure, 5), *map(small_picture, titles, (worked[0], best, worked[-1]))]
        )

    for method in methods:
        trials.append(setting.validator.trial(method))
        yield len(trials) / len(methods), partial(sheet, len(trials) == len(methods))


COMPLEXITY = Study(
    "Complexity curve", _complexity, lambda experiment: [parameter_menu(experiment), FOLDS_MENU], tasks=EVERY_TASK
)

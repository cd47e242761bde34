"""The VC bound, and structural risk minimisation."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import Trial, require_a_result
from mllab.figures.marks import ring, xy
from mllab.scene.studies.fitting_curves import error_curves
from mllab.scene.studies.study import (
    Curve,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    against_parameter,
    parameter_menu,
)
from mllab.schools.common.drawings import with_marks

_DOUBT = 0.05


def vc_term(dimension: Floats, objects: int) -> Floats:
    """With probability 0.95, the true error exceeds the training error by less than this, for the whole family."""
    usable = np.minimum(dimension, 2 * objects)
    return np.asarray(np.sqrt((usable * (np.log(2 * objects / usable) + 1) - np.log(_DOUBT / 4)) / objects))


def _vc_bound(context: StudyContext) -> Progress:
    sample = context.validator.sample
    rungs = context.ladder(15)
    trials: list[Trial] = []
    dimensions: list[float] = []
    methods = rungs.methods(context.method)
    if len(sample.classes) != 2:
        raise InputError("The VC bound is for two classes.")
    if context.validator.is_balanced:
        raise InputError("The VC bound is for the plain error on an independent sample. Turn Rebalance off.")
    if context.method.vc_dimension(sample) is None:
        raise InputError(
            "This family's VC dimension is infinite or unknown. Try a linear model, or a polynomial kernel."
        )

    def draw_result() -> StudyResult:
        train, _, test = error_curves(trials, len(methods))
        sizes = np.array([*dimensions, *[np.nan] * (len(methods) - len(dimensions))])
        term = vc_term(sizes, len(sample))
        bound = train[2] + term
        named: list[Curve] = [train, test, ("capacity term", "muted", term), ("bound", "third", bound)]
        figure = against_parameter(context, rungs, named, "error")
        if np.isfinite(bound).any():
            best = int(np.nanargmin(bound))
            caption = f"Structural risk is least at {rungs.texts()[best]}: error below {bound[best]:.0%}, 95% sure"
            figure = with_marks(replace(figure, caption=caption), ring(xy(best, bound[best]), "third", 13))
        growth = against_parameter(context, rungs, [("", "ink", sizes)], "VC dimension")
        return StudyResult(
            [
                TitledFigure("VC bound", figure, 3),
                TitledFigure("Capacity", replace(growth, caption=f"ℓ = {len(sample):,}")),
            ]
        )

    for method in methods:
        trials.append(context.validator.trial(method))
        dimensions.append(np.nan if trials[-1].trouble else method.vc_dimension(sample) or np.nan)
        yield len(trials) / len(methods), draw_result
    require_a_result(trials)


VC_BOUND = Study("VC bound", _vc_bound, lambda experiment: [parameter_menu(experiment)])

"""A method's card, with its formulas typeset."""

import numpy as np

from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.evaluation.experiment import Experiment
from mllab.figures.typesetting import typeset
from mllab.scene.messages import Statement
from mllab.schools.common.remarks import card_for


def statement(experiment: Experiment, sample: Sample | None = None) -> Statement:
    """The sample, where there is one, tells what the preparation left."""
    points = experiment.points
    y = points.y[experiment.training if sample is None else sample.rows]
    features = points.X.shape[1] + experiment.extras.count if sample is None else sample.features
    classes = np.count_nonzero(np.bincount(y)) if points.classes else 0
    answers = "real values" if points.supervised else "no answers"
    if points.classes:
        answers = counted(int(classes), "class", "classes")
    if unlabelled := np.count_nonzero(experiment.answerable & ~experiment.usable):
        answers += f"; {unlabelled:,} unlabelled" + ("" if experiment.method.uses_unlabelled else ", not used")
    given = f"ℓ = {counted(len(y), 'object')}, {counted(features, 'feature')}, {answers}"
    card = card_for(experiment.method, max(int(classes), 2) if points.classes else 0, sample)
    return Statement(given, card.find, tuple(map(typeset, card.criterion)), card.note, card.hint)

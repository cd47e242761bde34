"""Clusters keep their colours while the points are edited, although each run numbers them anew."""

import numpy as np

from mllab.arrays import Ints
from mllab.contract.method import Method
from mllab.contract.model import Model
from mllab.contract.unsupervised import Clustering
from mllab.evaluation.clusters import counterparts
from mllab.evaluation.metrics import evenly_chosen
from mllab.experiment import Experiment

_MOST_COMPARED = 500


class Palette:
    def __init__(self) -> None:
        self._shown: tuple[Method, Clustering] | None = None
        self._inks = np.arange(0)

    def inks(self, experiment: Experiment, model: Model, new_run: bool) -> Ints | None:
        """For the model that is about to be shown. They change only with the run."""
        if not isinstance(model, Clustering):
            self._shown = None
            return None
        before, self._shown = self._shown, (experiment.method, model)
        if before is None or (before[1].clusters, before[1].sample.features) != (model.clusters, model.sample.features):
            self._inks = np.arange(model.clusters)
        elif new_run and not experiment.edited and not experiment.method.start:
            # Points that were not edited look the same every time.
            self._inks = np.arange(model.clusters)
        elif new_run and before[0] == experiment.method:
            X = model.sample.X[evenly_chosen(len(model.sample), _MOST_COMPARED)]
            new, old = (each.scores(X).argmax(axis=1) for each in (model, before[1]))
            self._inks = self._inks[counterparts(new, old, model.clusters)]
        return self._inks

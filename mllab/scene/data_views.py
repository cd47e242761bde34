"""The views of the Data mode. They need no model, so jobs make them apart from the canvas's requests."""

from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.jobs import Job, Progress
from mllab.data.column_summary import ColumnSummary, summarise
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.findings import Finding, findings
from mllab.figures.figure import Figure
from mllab.scene.feature_pairs import CORRELATIONS, SCATTER_MATRIX, correlations_figure, scatter_matrix
from mllab.scene.messages import ROWS
from mllab.scene.summary import Sheet, summary_figure, summary_numbers

SUMMARY = "Summary"
DATA_FIGURES = (SUMMARY, CORRELATIONS, SCATTER_MATRIX)
DATA_VIEWS = (*DATA_FIGURES, ROWS)


def data_figure(title: str, points: Points, width: float, height: float, chosen: Ints | None = None) -> Figure:
    """Draw one of the `DATA_FIGURES` for an area of so many pixels."""
    if title == SUMMARY:
        columns = summarise(points, np.arange(0))
        figure = summary_figure(columns, Sheet(len(columns), width, height), len(points))
        return replace(figure, numbers=summary_numbers(columns))
    if title == CORRELATIONS:
        return correlations_figure(points, width / height, height)
    return scatter_matrix(points, width / height, height, chosen)


@dataclass(frozen=True, eq=False)
class Summarise(Job[list[ColumnSummary]]):
    gives_way = True
    points: Points
    chosen: Ints

    def run(self, progress: Progress) -> list[ColumnSummary]:
        return summarise(self.points, self.chosen)


@dataclass(frozen=True, eq=False)
class Inspect(Job[list[Finding]]):
    gives_way = True
    experiment: Experiment

    def run(self, progress: Progress) -> list[Finding]:
        return findings(self.experiment)


@dataclass(frozen=True, eq=False)
class DrawPairs(Job[Figure]):
    gives_way = True
    title: str
    points: Points
    width: float
    height: float
    chosen: Ints

    def run(self, progress: Progress) -> Figure:
        return data_figure(self.title, self.points, self.width, self.height, self.chosen)

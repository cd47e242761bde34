"""Lines of equal value on a grid, thinned so that they are quick to draw."""

from collections.abc import Sequence

import numpy as np
from contourpy import LineType, contour_generator

from mllab.arrays import Array, Floats
from mllab.evaluation.metrics import NO_ANSWER
from mllab.scene.decision_map import GridAnswers

_NOTHING = np.empty((0, 2))


def level_lines(values: Array, level: float) -> Floats:
    """As (column, row) positions, with the pen lifted between lines."""
    return lines_by_level(values, [level])[0]


def lines_by_level(values: Array, levels: Sequence[float]) -> list[Floats]:
    if min(values.shape) < 2 or not levels:
        return [_NOTHING] * len(levels)
    contours = contour_generator(z=values, line_type=LineType.ChunkCombinedNan)
    found = (contours.lines(level)[0][0] for level in levels)
    return [_NOTHING if points is None else _thinned(np.asarray(points)) for points in found]


def boundary(answers: GridAnswers, continuous: bool) -> Floats:
    """Where the answer changes. With continuous scores it is placed between pixels."""
    winners = answers.winners
    weights = np.clip(answers.leads, 1e-300, 1e300) if continuous else 0.5
    present = np.flatnonzero(np.bincount(np.concatenate([_changes(winners), _changes(winners.T)]) - NO_ANSWER))
    lines = [_NOTHING]
    # Every border has two sides, so one region's outline can be left out.
    for k in present[1:] + NO_ANSWER:
        inside = winners == k
        rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
        top, left = max(rows[0] - 1, 0), max(columns[0] - 1, 0)
        crop = slice(top, rows[-1] + 2), slice(left, columns[-1] + 2)
        signed = (inside[crop] - 0.5) * (weights[crop] if isinstance(weights, np.ndarray) else weights)
        lines += [level_lines(signed, 0.0) + np.array([left, top]), np.full((1, 2), np.nan)]
    return np.concatenate(lines)


def _changes(winners: Array) -> Array:
    differs = winners[1:] != winners[:-1]
    return np.concatenate([winners[1:][differs], winners[:-1][differs]]).astype(np.int64)


def _thinned(points: Floats) -> Floats:
    """Keeps ends and corners, a point for every few degrees of turn, and every twelfth."""
    if len(points) < 3:
        return points
    steps = np.diff(points, axis=0)
    turns = np.abs((np.diff(np.arctan2(steps[:, 1], steps[:, 0])) + np.pi) % (2 * np.pi) - np.pi)
    turned = np.floor(np.nan_to_num(turns, nan=1.0).cumsum() / 0.06)
    keep = np.ones(len(points), dtype=bool)
    keep[1:-1] = np.diff(turned, prepend=0) > 0
    keep[::12] = True
    return points[keep]

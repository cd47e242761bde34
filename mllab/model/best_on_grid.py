"""These loops find what `winners_and_leads` does, for a whole grid in one pass, a row at a time."""

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.compiled import compiled
from mllab.base.grid_terms import GridTerms
from mllab.base.scores import NO_ANSWER, winners_and_leads

_RESULTS_TYPE = "i1[:, ::1], f8[:, ::1], f8[:, ::1]"


def best_of_terms(terms: GridTerms) -> tuple[Array, Floats]:
    """Give each pixel's winner and lead, without ever storing its scores."""
    if not _rank_terms.affordable(1):
        return best_of_scores(terms.scores())
    winners, leads, standing = _room(terms.down.shape[1], terms.across.shape[1])
    down, across, down_factor, across_factor = map(np.ascontiguousarray, terms)
    _rank_terms(down, across, down_factor, across_factor, winners, leads, standing)
    return winners, leads


def best_of_scores(scores: Floats) -> tuple[Array, Floats]:
    """Give each pixel's winner and lead, from scores of shape (classes, rows, columns)."""
    # Until the loops are compiled, NumPy is the faster.
    if not _rank_scores.affordable(1):
        return winners_and_leads(np.moveaxis(scores, 0, -1))
    winners, leads, standing = _room(*scores.shape[1:])
    _rank_scores(np.require(scores, np.float64, ("C", "W")), winners, leads, standing)
    return winners, leads


def _room(rows: int, columns: int) -> tuple[Array, Floats, Floats]:
    """The third array holds the standing in one row: each pixel's best score so far, and whose that is."""
    return np.empty((rows, columns), dtype=np.int8), np.empty((rows, columns)), np.empty((2, columns))


@compiled(f"void(f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], {_RESULTS_TYPE})", allocates=False)
def _rank_terms(
    down: Floats,
    across: Floats,
    down_factor: Floats,
    across_factor: Floats,
    winners: Array,
    leads: Floats,
    standing: Floats,
) -> None:
    for row in range(len(leads)):
        best = standing[0]
        winner = standing[1]
        lead = leads[row]
        for column in range(len(best)):
            best[column] = down[0, row] + down_factor[0, row] * across_factor[0, column] + across[0, column]
        _begin(winner, lead)
        for k in range(1, len(down)):
            height = down[k, row]
            slope = down_factor[k, row]
            for column in range(len(best)):
                score = height + slope * across_factor[k, column] + across[k, column]
                _compete(k, score, best, winner, lead, column)
        _declare(winner, lead, winners[row])


@compiled(f"void(f8[:, :, ::1], {_RESULTS_TYPE})", allocates=False)
def _rank_scores(scores: Floats, winners: Array, leads: Floats, standing: Floats) -> None:
    for row in range(len(leads)):
        best = standing[0]
        winner = standing[1]
        lead = leads[row]
        for column in range(len(best)):
            best[column] = scores[0, row, column]
        _begin(winner, lead)
        for k in range(1, len(scores)):
            for column in range(len(best)):
                _compete(k, scores[k, row, column], best, winner, lead, column)
        _declare(winner, lead, winners[row])


def _begin(winner: Floats, lead: Floats) -> None:
    for column in range(len(lead)):
        winner[column] = 0.0
        lead[column] = np.inf


def _compete(k: int, score: float, best: Floats, winner: Floats, lead: Floats, column: int) -> None:
    """Let class k compete for a pixel. A lead that is NaN stays so.

    With no branch, and no store that depends on one, the processor takes several pixels at once.
    """
    behind = best[column] - score
    narrows = (behind < lead[column]) | (behind != behind)
    lead[column] = abs(behind if narrows else lead[column])
    winner[column] = max(winner[column], float(k) if behind < 0 else 0.0)
    best[column] = max(best[column], score)


def _declare(winner: Floats, lead: Floats, winners: Array) -> None:
    for column in range(len(lead)):
        is_answered = lead[column] >= 0
        winners[column] = np.int32(winner[column] if is_answered else float(NO_ANSWER))
        lead[column] = abs(lead[column] if is_answered else 0.0)

"""These loops find what `winners_and_leads` does, for a whole grid in one pass, a row at a time."""

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.compiled import compiled
from mllab.base.grid_terms import GridTerms
from mllab.base.scores import NO_ANSWER, winners_and_leads

_TERM_TYPE = "f8[:, ::1]"
_RESULTS_TYPE = "f8[::1], i1[:, ::1], f8[:, ::1]"
_SECONDS_SAVED_ON_A_SCORE = 1e-9


def best_of_terms(terms: GridTerms) -> tuple[Array, Floats]:
    """Give each pixel's winner among two or more classes, and its lead, without ever storing its scores."""
    classes, rows = terms.down.shape
    columns = terms.across.shape[1]
    # The compiled loop checks no index.
    if classes < 2 or [term.shape for term in terms] != [(classes, rows), (classes, columns)] * 2:
        raise ValueError("The terms must be for two or more classes, and for one grid.")
    if not _rank_terms.is_worth_loading(classes * rows * columns * _SECONDS_SAVED_ON_A_SCORE):
        return best_of_scores(terms.scores())
    best, winners, leads = _room(rows, columns)
    down, across, down_factor, across_factor = (np.array(term, np.float64, order="C") for term in terms)
    _rank_terms(down, across, down_factor, across_factor, best, winners, leads)
    return winners, leads


def best_of_scores(scores: Floats) -> tuple[Array, Floats]:
    """Give each pixel's winner and lead, from scores of shape (two or more classes, rows, columns)."""
    if not _rank_scores.is_worth_loading(scores.size * _SECONDS_SAVED_ON_A_SCORE):
        return winners_and_leads(np.moveaxis(scores, 0, -1))
    best, winners, leads = _room(*scores.shape[1:])
    _rank_scores(np.require(scores, np.float64, ("C", "W")), best, winners, leads)
    return winners, leads


def _room(rows: int, columns: int) -> tuple[Floats, Array, Floats]:
    """Make room for the best scores so far in one row, and for all the winners and leads."""
    return np.empty(columns), np.empty((rows, columns), dtype=np.int8), np.empty((rows, columns))


@compiled(f"void({_TERM_TYPE}, {_TERM_TYPE}, {_TERM_TYPE}, {_TERM_TYPE}, {_RESULTS_TYPE})", allocates=False)
def _rank_terms(
    down: Floats,
    across: Floats,
    down_factor: Floats,
    across_factor: Floats,
    best: Floats,
    winners: Array,
    leads: Floats,
) -> None:
    for row in range(len(leads)):
        winner = winners[row]
        lead = leads[row]
        heights = down[0, row], down[1, row]
        slopes = down_factor[0, row], down_factor[1, row]
        for x in range(len(best)):
            first = heights[0] + slopes[0] * across_factor[0, x] + across[0, x]
            second = heights[1] + slopes[1] * across_factor[1, x] + across[1, x]
            best[x], winner[x], lead[x] = _compete(1, second, first, np.int8(0), np.inf)
        for k in range(2, len(down)):
            height = down[k, row]
            slope = down_factor[k, row]
            for x in range(len(best)):
                score = height + slope * across_factor[k, x] + across[k, x]
                best[x], winner[x], lead[x] = _compete(k, score, best[x], winner[x], lead[x])
        _mark_unanswered(winner, lead)


@compiled(f"void(f8[:, :, ::1], {_RESULTS_TYPE})", allocates=False)
def _rank_scores(scores: Floats, best: Floats, winners: Array, leads: Floats) -> None:
    for row in range(len(leads)):
        winner = winners[row]
        lead = leads[row]
        for x in range(len(best)):
            best[x], winner[x], lead[x] = _compete(1, scores[1, row, x], scores[0, row, x], np.int8(0), np.inf)
        for k in range(2, len(scores)):
            for x in range(len(best)):
                best[x], winner[x], lead[x] = _compete(k, scores[k, row, x], best[x], winner[x], lead[x])
        _mark_unanswered(winner, lead)


def _compete(k: int, score: float, best: float, winner: np.int8, lead: float) -> tuple[float, np.int8, float]:
    """Let class k compete for a pixel, and give its new best score, winner and lead. A lead that is NaN stays so.

    With no branch, the processor takes several pixels at once. Adding 0 keeps the compiler from storing only a best
    score that has changed, which is slow on AMD's processors.
    """
    behind = best - score
    narrows = (behind < lead) | (behind != behind)
    return max(best, score) + 0.0, max(winner, np.int8(k if behind < 0 else 0)), abs(behind if narrows else lead)


def _mark_unanswered(winner: Array, lead: Floats) -> None:
    """Few rows have such pixels, and looking for them is faster than writing."""
    unanswered = 0
    for x in range(len(lead)):
        unanswered += lead[x] != lead[x]
    for x in range(len(lead) if unanswered else 0):
        if lead[x] != lead[x]:
            winner[x] = NO_ANSWER
            lead[x] = 0.0

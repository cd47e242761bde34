"""Judging an attempt at a challenge. The window's live check and the lecturer's marking both come here.

The attempt may come from an edited file. So the scene is rebuilt from its start, with only what may be changed.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.data.column_edits import columns_of, with_features
from mllab.data.points import Points
from mllab.data.split import is_given
from mllab.evaluation.experiment import Experiment
from mllab.external.method import ExternalMethod
from mllab.files.workspace import Workspace
from mllab.lessons.changes import MOST_POINTS, SHARES
from mllab.lessons.conditions import ConditionEvaluator, conditions_in
from mllab.lessons.lesson import Challenge
from mllab.lessons.standing import Standing
from mllab.model.method import Method

OWN_METHOD = "own method"
SIZE = "size"
_REFUSALS = {
    OWN_METHOD: "A challenge is for the lab's methods, and not for one of your own. Choose another method.",
    SIZE: f"A challenge takes up to {MOST_POINTS:,} points. Use fewer.",
}


@dataclass(frozen=True)
class Verdict:
    solved: bool
    words: str
    breach: str = ""
    """If the attempt is void, this names why: `task`, `method`, `points`, `split`, `OWN_METHOD` or `SIZE`."""


class _BreachError(Exception):
    """The attempt has changed a part of the scene that is not free."""


@dataclass(frozen=True)
class Attempt(Job[Verdict]):
    challenge: Challenge
    start: Experiment
    """This is the scene's experiment after the reveal."""
    workspace: Workspace

    def run(self, progress: Progress) -> Verdict:
        try:
            experiment = _rebuilt(self.start, self.workspace.experiment, self.challenge.free)
        except _BreachError as error:
            usual = f"This challenge is for the scene's own {error}. Undo, or restart the scene."
            return Verdict(False, _REFUSALS.get(str(error), usual), str(error))
        # A ghost is of another experiment, which nothing has checked.
        arrangement = self.workspace.arrangement
        arrangement = arrangement and replace(arrangement, ghost=(), pinned=None, turned_back=())
        evaluator = ConditionEvaluator(Workspace(experiment, self.workspace.source, arrangement))
        try:
            goal = [each for text in self.challenge.goal for each in conditions_in(text, experiment)]
            met = [evaluator.holds(condition) for condition in goal]
        except InputError as error:
            return Verdict(False, f"Not yet. {error}")
        if not goal:
            return Verdict(False, "This challenge has no goal.")
        return Verdict(all(met), Standing(evaluator, experiment).words(goal, met))


def _require(kept: bool, part: str) -> None:
    if not kept:
        raise _BreachError(part)


def _rebuilt(start: Experiment, now: Experiment, free: tuple[str, ...]) -> Experiment:
    _require("task" in free or start.method.task == now.method.task, "task")
    # Marking never runs a student's code, so the live check must not count it either.
    _require(not isinstance(now.method, ExternalMethod), OWN_METHOD)
    _require("method" in free or start.method.id == now.method.id, "method")
    now = _on_allowed_points(start, now, "points" in free)
    _require("split" in free or all(getattr(start, name) == getattr(now, name) for name in SHARES), "split")
    # No control sets the seed, and it decides the folds and the fresh points that measure the true error.
    _require(start.seed == now.seed, "split")
    return replace(now, compared=_of_the_lab(now.compared), pinned=_of_the_lab(now.pinned))


def _of_the_lab(methods: tuple[Method, ...]) -> tuple[Method, ...]:
    return tuple(each for each in methods if not isinstance(each, ExternalMethod))


def _on_allowed_points(start: Experiment, now: Experiment, are_free: bool) -> Experiment:
    _require(_size(now) <= max(MOST_POINTS, _size(start)), SIZE)
    _require(are_free or start.extras == now.extras, "points")
    own = _seen_as(start, now)
    if start.recipe == now.recipe and _same_objects(own, now.points):
        return replace(now, points=_split_as(own, now), edited=start.edited)
    _require(are_free, "points")
    origin = now.recipe.points() if now.recipe else own
    if now.recipe and _same_objects(origin, now.points):
        return replace(now, points=_split_as(origin, now))
    _require(_keeps_the_split(origin, now), "split")
    # Whatever the file says, the recipe's truth does not describe these points.
    return replace(now, edited=True)


def _size(experiment: Experiment) -> int:
    return max(len(experiment.points), experiment.recipe.size if experiment.recipe else 0)


def _seen_as(start: Experiment, now: Experiment) -> Points:
    """Return the scene's own points for the attempt's task. A table's features are the student's to choose."""
    points = start.points
    if start.method.task != now.method.task:
        try:
            points = start.with_target(None, now.method).points
        except InputError:
            return points
    names = now.points.feature_names
    if start.recipe or names == points.feature_names or not 0 < len(names) == len({*names} & {*columns_of(points)}):
        return points
    return with_features(points, names, start.seed)


def _same_objects(own: Points, theirs: Points) -> bool:
    """Another computer may round the last digit of a generated number otherwise."""
    outlines = [(each.X.shape, each.feature_names, each.target_name, each.classes) for each in (own, theirs)]
    return outlines[0] == outlines[1] and all(
        np.allclose(a, b, rtol=1e-10, atol=1e-13, equal_nan=True) for a, b in ((own.X, theirs.X), (own.y, theirs.y))
    )


def _split_as(own: Points, now: Experiment) -> Points:
    """Check the attempt's split, and return the trusted points as the attempt looks at them."""
    if not np.array_equal(own.tickets, now.points.tickets):
        _require(_was_dealt_anew(own, now), "split")
    return replace(own, tickets=now.points.tickets, projection=now.points.projection)


def _was_dealt_anew(own: Points, now: Experiment) -> bool:
    """Choosing a column with gaps splits the rows afresh, and giving it up does so again."""
    has_gaps = any(np.isnan(column).any() for column in columns_of(own).values())
    return has_gaps and np.array_equal(own.dealt(now.seed).tickets, now.points.tickets)


def _keeps_the_split(origin: Points, now: Experiment) -> bool:
    """Tell whether the points that were left in place still have their tickets. No edit by hand changes those."""
    points = now.points
    if now.held_out and is_given(points.tickets) and not is_given(origin.tickets):
        return False
    # Another target or another table is split afresh.
    is_fresh = not is_given(points.tickets) and np.array_equal(points.dealt(now.seed).tickets, points.tickets)
    if is_fresh or not now.held_out:
        return True
    before = _tickets_by_place(origin)
    return all(before[place] & tickets for place, tickets in _tickets_by_place(points).items() if place in before)


def _tickets_by_place(points: Points) -> dict[bytes, set[float]]:
    tickets = defaultdict(set)
    for place, ticket in zip(points.X, points.tickets.tolist(), strict=True):
        tickets[place.tobytes()].add(ticket)
    return tickets

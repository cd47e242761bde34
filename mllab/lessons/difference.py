"""An author arranges the lab, and this file works out the named changes that lead there."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.base.parameters import changed_settings
from mllab.data.classics import CLASSICS
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.external.method import ExternalMethod
from mllab.files.experiment_file import workspace_bytes
from mllab.files.workspace import BESIDE, COMPARE, DATA, STUDY, SWITCHES, Arrangement, Workspace
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import SHARES, changed, owner_of, value_of
from mllab.lessons.lesson import Challenge, Scene
from mllab.lessons.phrasing import is_setting, settings_of
from mllab.lessons.staging import with_named_panels, workspace_of
from mllab.model.method import Method

SETUP = "setup"
REVEAL = "reveal"
SOLUTION = "solution"
FREE_PARTS = ("method", "points", "split", "task")
_MOST_NUMBERS = 200_000
Named = dict[str, Any]


@dataclass(frozen=True)
class Taken:
    """This is what was taken from the lab for one part of a scene."""

    part: str
    changes: Named
    saved: str = ""
    """A setup that changes cannot describe, such as a drawing, is kept as a whole experiment."""
    controls: tuple[str, ...] = ()
    """The scene has these controls with its new setup."""
    free: tuple[str, ...] = ()
    """A solution needs these parts of its challenge to be free."""

    def put_in(self, scene: Scene) -> Scene:
        if self.part == SETUP:
            return replace(scene, setup=self.changes, saved=self.saved, controls=self.controls)
        if self.part == REVEAL:
            return replace(scene, question=scene.question and replace(scene.question, then=self.changes))
        if challenge := scene.challenge:
            free = tuple(dict.fromkeys([*challenge.free, *self.free]))
            return replace(scene, challenge=replace(challenge, solution=self.changes, free=free))
        return scene

    def is_in(self, scene: Scene) -> bool:
        if self.part == SETUP:
            return (scene.setup, scene.saved) == (self.changes, self.saved)
        if self.part == REVEAL:
            return scene.question is not None and scene.question.then == self.changes
        return scene.challenge is not None and scene.challenge.solution == self.changes


@dataclass(frozen=True)
class Take(Job[Taken]):
    part: str
    scene: Scene
    lab: Workspace

    def run(self, progress: Progress) -> Taken:
        if isinstance(self.lab.experiment.method, ExternalMethod) and self.part != SETUP:
            raise InputError("A lesson never runs code, so it cannot turn to a method of your own. Choose another.")
        if self.part == SETUP:
            return replace(_setup_of(self.lab), controls=self._controls())
        start = workspace_of(self.scene)
        if start is None:
            raise InputError("This scene has no lab yet. Take its start from the lab first, under Scene.")
        if self.part == REVEAL:
            return Taken(REVEAL, self._reveal_from(start))
        start = changed(start, self.scene.question.then) if self.scene.question else start
        # A goal may read a study, but the rest of the view is the student's own.
        solution = difference(start, self.lab, lambda name: name in ("mode", "study", "choices", "dials"))
        return Taken(SOLUTION, solution, free=_parts_changed(start, changed(start, solution)))

    def _controls(self) -> tuple[str, ...]:
        """A scene that is left with no control of any use gets the one that leads from under- to overfitting."""
        experiment = self.lab.experiment
        controls = self.scene.controls
        was_set_up = self.scene.setup or self.scene.saved
        is_revealed_anew = self.scene.question and self.scene.question.then
        are_idle = not any(is_setting(control.partition("=")[0], experiment) for control in controls)
        if are_idle and not is_revealed_anew and (controls or not was_set_up):
            return (experiment.method.capacity,) if experiment.method.capacity else ()
        return controls

    def _reveal_from(self, start: Workspace) -> Named:
        assert start.arrangement
        changes = difference(start, self.lab)
        if changes.get("alongside") == list(with_named_panels(start.arrangement, self.scene, True).alongside):
            # The panels that the answer names come by themselves.
            del changes["alongside"]
        return changes


def difference(before: Workspace | None, after: Workspace, of_view: Callable[[str], bool] = bool) -> Named:
    """Return the changes that turn one workspace into the other. With no first one, they start from nothing."""
    goal = after.experiment
    changes = _origin(before, after)
    # The view may name objects that are to be erased, so it waits until the end.
    bare = before and replace(before, arrangement=None)
    # A change may undo others, as a new method does its settings, so each step starts from what the last has made.
    for step in (_settings, _split, _columns, _edits, _run):
        changes |= step(changed(bare, changes).experiment, goal)
    reached = changed(bare, changes)
    if not _are_alike(reached.experiment, goal):
        raise InputError(
            "The lab has changed in a way that a scene cannot repeat, as with another table or a new class. "
            "Restart the scene and change less, or begin a new scene from the lab as it is."
        )
    view = _view(replace(reached, arrangement=before.arrangement if before else Arrangement(layout=BESIDE)), after)
    changes |= {name: value for name, value in view.items() if of_view(name) or (name, value) == ("selected", ())}
    # TOML has only lists and plain numbers.
    return dict(json.loads(json.dumps(changes, default=lambda number: number.tolist())))


def freed_by(controls: Sequence[str], experiment: Experiment) -> tuple[str, ...]:
    """Name the parts of a challenge that must be free for these controls to be of use."""
    parts = {"method": "method", **dict.fromkeys(SHARES, "split")}
    for name in settings_of(experiment):
        if owner_of(experiment, name)[0] in ("recipe", "extras"):
            parts[name] = "points"
    names = (control.partition("=")[0] for control in controls)
    return tuple(dict.fromkeys(parts[name] for name in names if name in parts))


def _setup_of(lab: Workspace) -> Taken:
    experiment = lab.experiment
    has_ghost = bool(lab.arrangement and lab.arrangement.ghost)
    if not has_ghost and not isinstance(experiment.method, ExternalMethod):
        with suppress(InputError):
            setup = difference(None, lab)
            # Which of the added points are held out depends on the order of drawing, and a setup keeps that too.
            if np.array_equal(changed(None, setup).experiment.points.tickets, experiment.points.tickets):
                return Taken(SETUP, setup)
    points = experiment.points
    if len(points) * (points.X.shape[1] + len(points.spare)) > _MOST_NUMBERS:
        raise InputError(f"A scene may hold up to {_MOST_NUMBERS:,} numbers. Use a smaller table.")
    return Taken(SETUP, {}, workspace_bytes(lab).decode())


def _parts_changed(start: Workspace, solved: Workspace) -> tuple[str, ...]:
    free: tuple[str, ...] = ()
    while True:
        breach = Attempt(Challenge(ask="", goal=(), free=free), start.experiment, solved).run(print).breach
        if breach not in FREE_PARTS or breach in free:
            return free
        free += (breach,)


def _origin(before: Workspace | None, after: Workspace) -> Named:
    """Name the method, the task and where the points come from."""
    goal = after.experiment
    old = before.experiment if before else None
    named: Named = {}
    is_other_task = not old or old.method.task != goal.method.task
    if not old or is_other_task or old.method.id != goal.method.id:
        named["method"] = goal.method.id
    if is_other_task:
        named["task"] = goal.method.task
    classic = next((key for key, each in CLASSICS.items() if after.source and each.name == after.source.name), None)
    if recipe := goal.recipe:
        had = old.recipe if old else None
        if not (old and had) or had.generator != recipe.generator or (old.edited and not goal.edited):
            named["generator"] = recipe.generator
        if recipe.seed != (had.seed if had else 0):
            named["data_seed"] = recipe.seed
    elif classic and not (before and before.source and after.source and before.source.name == after.source.name):
        named["classic"] = classic
    elif not before:
        raise InputError("Only generated points and the classic tables can be named.")
    return named


def _settings(now: Experiment, goal: Experiment) -> Named:
    names = [name for name in (*settings_of(goal), *SHARES) if name in (*settings_of(now), *SHARES)]
    named = {name: value_of(goal, name) for name in names if value_of(goal, name) != value_of(now, name)}
    return named | ({"seed": goal.seed} if goal.seed != now.seed else {})


def _split(now: Experiment, goal: Experiment) -> Named:
    """Name a split that was dealt anew. A table's is dealt by the experiment's seed."""
    is_dealt = len(now.points) == len(goal.points) and not np.array_equal(now.points.tickets, goal.points.tickets)
    return (
        {"split_seed": goal.seed} if is_dealt and now.points.dealt(goal.seed) != now.points and not goal.edited else {}
    )


def _columns(now: Experiment, goal: Experiment) -> Named:
    points = goal.points
    named: Named = {}
    if points.feature_names != now.points.feature_names:
        named["columns"] = points.feature_names
    if points.projection.directions and points.projection != now.points.projection:
        named["plane"] = "pca"
    elif len(points.feature_names) > 2 and (named or points.projection != now.points.projection):
        named["axes"] = points.axis_names
    return named


def _edits(now: Experiment, goal: Experiment) -> Named:
    """Objects are numbered from 1. Editing keeps their order, and adds new ones at the end."""
    old = now.points
    new = goal.points
    if not goal.edited or old == new or old.feature_names != new.feature_names:
        return {}
    kept = _kept_rows(old, new)
    old_places = old.places
    new_places = new.places
    is_moved = [not np.array_equal(old_places[row], new_places[to], equal_nan=True) for to, row in enumerate(kept)]
    edits = {
        "move": [[row + 1, *new_places[to]] for to, row in enumerate(kept) if is_moved[to]],
        "relabel": [[row + 1, *_label(new, to)] for to, row in enumerate(kept) if _label(new, to) != _label(old, row)],
        "erase": [row + 1 for row in sorted(set(range(len(old))) - set(kept))],
        "add": [[*new_places[row], *_label(new, row)] for row in range(len(kept), len(new))],
    }
    return {name: listed for name, listed in edits.items() if listed}


def _kept_rows(old: Points, new: Points) -> list[int]:
    """List the old rows that are still there. A row is known by its place, or if it has moved, by its ticket."""
    new_rows = {row.tobytes() for row in new.X}
    old_rows = {row.tobytes() for row in old.X}
    kept: list[int] = []
    for row in range(len(old)):
        if (to := len(kept)) == len(new):
            break
        here = old.X[row].tobytes()
        there = new.X[to].tobytes()
        has_moved = here not in new_rows and there not in old_rows and old.tickets[row] == new.tickets[to]
        if here == there or has_moved:
            kept.append(row)
    return kept


def _label(points: Points, row: int) -> list[Any]:
    """A curve's value is its place's height, and so needs no label."""
    if not points.supervised or points.is_curve:
        return []
    if not points.labelled[row]:
        return [""]
    return [points.classes[points.y[row]] if points.classes else points.y[row]]


def _run(now: Experiment, goal: Experiment) -> Named:
    named: Named = {}
    for name in ("start", "changes"):
        if getattr(now.method, name) != getattr(goal.method, name):
            named[name] = getattr(goal.method, name)
    for name in ("compared", "pinned"):
        if getattr(now, name) != getattr(goal, name):
            named[name] = [_method_changes(goal.method, each) for each in getattr(goal, name)]
    if now.racing != goal.racing:
        named["racing"] = goal.racing
    if goal.threshold and now.threshold != goal.threshold:
        named["threshold"] = [goal.points.classes[goal.threshold.label], goal.threshold.lead]
    if now.step != goal.step:
        named["step"] = "end" if goal.step is None else goal.step
    return named


def _method_changes(own: Method, other: Method) -> Named:
    if own.id != other.id:
        return {"method": other.id, **changed_settings(other)}
    names = (*other.parameters(), "start", "changes")
    return {name: getattr(other, name) for name in names if getattr(other, name) != getattr(own, name)}


def _are_alike(reached: Experiment, goal: Experiment) -> bool:
    ours = reached.points
    theirs = goal.points
    outlines = [(each.X.shape, each.feature_names, each.target_name, each.axis_names) for each in (ours, theirs)]
    return (
        outlines[0] == outlines[1]
        and all(np.allclose(a, b, equal_nan=True) for a, b in ((ours.X, theirs.X), (ours.y, theirs.y)))
        and (goal.edited or np.array_equal(ours.tickets, theirs.tickets))
        and replace(reached, points=theirs, edited=goal.edited, recipe=goal.recipe) == goal
    )


def _view(now: Workspace, goal: Workspace) -> Named:
    old = now.arrangement or Arrangement()
    new = goal.arrangement or old
    names = ["mode", "layout", "panels", "alongside", "dials", "window", "picked", "selected", "probe"]
    names += {STUDY: ["study", "choices"], COMPARE: ["study", "choices"], DATA: ["data_view"]}.get(new.mode, [])
    named = {name: getattr(new, name) for name in names if getattr(new, name) not in (getattr(old, name), None)}
    if (new.enlarged or 0) != (old.enlarged or 0) or (new.enlarged is not None and "layout" in named):
        named["enlarged"] = new.enlarged or 0
    if new.mode != old.mode:
        # Another mode sets this switch anew.
        old = replace(old, mode=new.mode, switches={k: v for k, v in old.switches.items() if k != "working"})
    before = old.view(now.experiment)
    after = new.view(goal.experiment)
    # Whether the model is hidden is the question's affair.
    switched = (name for name in SWITCHES if name != "model" and getattr(before, name) != getattr(after, name))
    return named | {name: getattr(after, name) for name in switched}

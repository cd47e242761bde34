"""A conclusion must not hang on one lucky sample, so a scene's claims are tried on fresh ones."""

from collections.abc import Sequence
from dataclasses import replace

from mllab.base.errors import InputError
from mllab.files.workspace import Workspace
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator
from mllab.lessons.lesson import Scene
from mllab.lessons.staging import workspace_of


def on_fresh_sample(scene: Scene, seed: int) -> Scene | None:
    """Generate other points, or split a table anew. Points that were drawn or listed have no fresh sample."""
    workspace = workspace_of(scene)
    if workspace is None or "X" in scene.setup:
        return None
    experiment = workspace.experiment
    if experiment.recipe and not (scene.saved and experiment.edited):
        return replace(scene, setup={**scene.setup, "data_seed": seed, "seed": seed})
    if workspace.source and experiment.held_out:
        return replace(scene, setup={**scene.setup, "split_seed": seed, "seed": seed})
    return None


def is_conclusion(claim: str) -> bool:
    """A claim of the form `about(…)` reads a figure off the scene's own sample. Any other is a conclusion."""
    return not claim.strip().startswith("about(")


def broken_claims(scene: Scene, only_conclusions: bool = False) -> list[str]:
    """List the claims that do not hold, before the reveal or after it, each with what was measured."""
    start = workspace_of(scene)
    if start is None:
        return []
    parts = [(scene.claims, start)]
    if scene.question:
        parts.append((scene.question.claims, changed(start, scene.question.then)))
    return [
        fault
        for claims, workspace in parts
        for fault in _broken([claim for claim in claims if is_conclusion(claim) or not only_conclusions], workspace)
    ]


def _broken(claims: Sequence[str], workspace: Workspace) -> list[str]:
    evaluator = ConditionEvaluator(workspace)
    faults = []
    for claim in claims:
        try:
            if not evaluator.holds(claim):
                values = (f"{name} is {value}" for name, value in evaluator.measured.items() if name in claim)
                faults.append(f"{claim} ({', '.join(values)})")
        except InputError as error:
            faults.append(f"{claim} ({error})")
    return faults

"""One line names all that a picture depends on: the method, its parameters, the data and the split."""

from collections.abc import Mapping

from mllab.base.parameters import Settings, changed_settings
from mllab.base.words import counted, number, value_text
from mllab.files.workspace import Workspace


def settings_line(workspace: Workspace, automatic: Mapping[str, float], comparing: bool) -> str:
    """`automatic` has the values that the method chose for itself."""
    experiment = workspace.experiment
    if comparing:
        methods = [f"{each.name}{_in_effect(each, {})}" for each in experiment.contestants]
    else:
        methods = [f"{experiment.method.name}{_in_effect(experiment.method, automatic)}"]
    changes = [f"{name} = {value_text(value)} from step {step:,}" for step, name, value in experiment.method.changes]
    steps = [f"{name} = {value_text(value)}" for name, value in _preparation(workspace).items()]
    prepared = [f"Prepared: {', '.join(steps)}"] if steps else []
    return ". ".join(["; ".join([*methods, *changes]), _data(workspace), *prepared, _split(workspace)]) + "."


def _in_effect(settings: Settings, automatic: Mapping[str, float]) -> str:
    named = []
    for name, parameter in settings.parameters().items():
        if parameter.when(settings):
            chosen = f" ({number(automatic[name])})" if name in automatic else ""
            named.append(f"{name} = {value_text(getattr(settings, name))}{chosen}")
    return f" ({', '.join(named)})" if named else ""


def _preparation(workspace: Workspace) -> dict[str, object]:
    preparation = workspace.experiment.preparation
    scaling = {"scale": preparation.scale} if preparation.scale != "none" else {}
    return scaling | changed_settings(preparation)


def _data(workspace: Workspace) -> str:
    experiment = workspace.experiment
    points = experiment.points
    if recipe := experiment.recipe:
        origin = f"{recipe.generator}{_in_effect(recipe, {})}, seed {recipe.seed}"
        origin += ", edited" if experiment.edited else ""
    else:
        origin = workspace.source.name if workspace.source else "points of one's own"
    features = points.X.shape[1] + experiment.extras.count
    return f"Data: {origin}; {counted(len(points), 'object')}, {counted(features, 'feature')}"


def _split(workspace: Workspace) -> str:
    experiment = workspace.experiment
    parts = f"{experiment.training.sum():,} training, {experiment.testing.sum():,} test"
    hidden = f", {experiment.hidden.sum():,} with hidden labels" if experiment.hidden.any() else ""
    return f"Split: {parts}{hidden}, seed {experiment.seed}"

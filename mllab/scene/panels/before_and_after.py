"""What has changed since a model was pinned, and so whether a panel's axes still mean the same."""

from mllab.base.parameters import MODEL
from mllab.base.words import value_text
from mllab.scene.context import RenderContext

_MOST_NAMED = 2
# These judge the answers alone, so they compare any two methods.
_OF_ANSWERS = (
    "ROC",
    "Precision–recall",
    "Calibration",
    "Residuals",
    "Residual plot",
    "Predicted against true",
    "Silhouette",
    "Silhouette curve",
)
_OF_LOSS = ("Loss", "Loss distributions", "Ranked by loss")
# A weight's number stands for the same weight only while the model keeps its form.
_OF_WEIGHTS = ("Weights", "Weight space")
# Each fit chooses these axes, or this order of the objects, for itself.
_OF_ONE_FIT = ("Codes", "Code space", "Projection", "Responsibilities")


def axes_mean_alike(title: str, now: RenderContext, pinned: RenderContext) -> bool:
    """Equal labels are not enough: one method's margin or loss is in other units than another's."""
    if title in _OF_ONE_FIT or now.run.sample.classes != pinned.run.sample.classes:
        return False
    if now.experiment.points.target_name != pinned.experiment.points.target_name:
        return False
    if title in _OF_ANSWERS:
        return True
    if now.experiment.method.id != pinned.experiment.method.id:
        return False
    if title in _OF_LOSS and now.model.loss_name != pinned.model.loss_name:
        return False
    parameters = pinned.experiment.method.parameters()
    if title in _OF_WEIGHTS and any(parameters[name].part == MODEL for name in _changed_settings(now, pinned)):
        return False
    same_features = now.run.sample.feature_names == pinned.run.sample.feature_names
    return same_features and now.experiment.preparation == pinned.experiment.preparation


def name_of_ghost(now: RenderContext, pinned: RenderContext) -> str:
    """Name the pinned model by what sets it apart, as in "pinned: rounds 20"."""
    present = now.experiment
    earlier = pinned.experiment
    if earlier.method.id == present.method.id:
        settings = earlier.method.settings()
        apart = [f"{name.replace('_', ' ')} {value_text(settings[name])}" for name in _changed_settings(now, pinned)]
    else:
        apart = [earlier.method.name]
    if earlier.points.bare != present.points.bare:
        apart.append("earlier points")
    if earlier.preparation != present.preparation:
        apart.append("earlier preparation")
    if pinned.model.step != now.model.step and (earlier.step is not None or not apart):
        apart.append(f"step {pinned.model.step:,}")
    named = ", ".join(apart[:_MOST_NAMED]) + ("…" if len(apart) > _MOST_NAMED else "")
    return f"pinned: {named}" if named else "pinned"


def _changed_settings(now: RenderContext, pinned: RenderContext) -> list[str]:
    """List the parameters that had an effect on the pinned model, and differ now. Both are of one method."""
    earlier = pinned.experiment.method
    present = now.experiment.method.settings()
    parameters = earlier.parameters()
    return [
        name
        for name, value in earlier.settings().items()
        if value != present.get(name) and parameters[name].when(earlier)
    ]

"""The panels that show how training went: the loss, and the weights."""

from mllab.model.protocols import Parametric
from mllab.model.view import weights_view
from mllab.scene.context import RenderContext
from mllab.scene.panels.loss_by_step import loss_by_step
from mllab.scene.panels.loss_function import loss_function
from mllab.scene.panels.loss_surface import loss_surface
from mllab.scene.panels.offer import Offer
from mllab.scene.panels.weight_space import weight_space
from mllab.scene.panels.weights import (
    has_regularisation_path,
    has_users_units,
    regularisation_path,
    scaled_weight_bars,
    step_table,
    weight_bars,
)


def training_panels(context: RenderContext) -> list[Offer]:
    model = context.model
    timeline = context.run.timeline
    has_weights = isinstance(model, Parametric)
    has_weight_space = isinstance(model, Parametric) and weights_view(model).weight_axes is not None
    has_surface = has_weight_space and "Weight space" not in context.model_view.idle_panels
    # A line through two points says nothing, but a panel must not vanish under the hand.
    is_held = context.view.holds_panels and "Loss" in context.view.panels
    least_steps = 1 if is_held else 2
    return [
        Offer("Loss", loss_by_step, timeline.last.step >= timeline.first_step + least_steps or not timeline.finished),
        Offer("Weight space", weight_space, has_weight_space),
        Offer("Loss surface", loss_surface, has_surface),
        Offer("Loss function", loss_function, context.model_view.loss_curve is not None),
        Offer("Weights", weight_bars, has_weights),
        Offer("Scaled weights", scaled_weight_bars, has_users_units(model)),
        Offer("Regularisation path", regularisation_path, has_regularisation_path(model)),
        Offer("Steps", step_table, has_weights),
    ]

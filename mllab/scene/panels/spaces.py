"""The panels that show the space in which a model works."""

from mllab.scene.context import RenderContext
from mllab.scene.messages import PREPARED_DATA
from mllab.scene.panels.lift import can_lift, lift
from mllab.scene.panels.offer import Offer
from mllab.scene.panels.score_surface import has_score_surface, score_surface
from mllab.scene.prepared import prepared_data


def space_panels(context: RenderContext) -> list[Offer]:
    return [
        Offer("Lift", lift, can_lift(context)),
        Offer("Score surface", score_surface, has_score_surface(context)),
        Offer(PREPARED_DATA, prepared_data),
    ]

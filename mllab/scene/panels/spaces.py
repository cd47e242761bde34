"""The panels that show the space in which a model works."""

from mllab.scene.context import RenderContext
from mllab.scene.messages import PREPARED_DATA
from mllab.scene.panels.offer import Offer
from mllab.scene.prepared import prepared_data


def space_panels(context: RenderContext) -> list[Offer]:
    return [Offer(PREPARED_DATA, prepared_data)]

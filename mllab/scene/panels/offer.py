"""What a module of panels hands to the chooser."""

from collections.abc import Callable
from typing import NamedTuple

from mllab.figures.figure import Figure, Listing
from mllab.scene.context import RenderContext

Panel = Callable[[RenderContext], Figure | Listing]


class Offer(NamedTuple):
    title: str
    draw: Panel
    suits: bool = True
    """A panel is offered only if it suits the model."""

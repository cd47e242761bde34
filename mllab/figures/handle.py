"""What a drag in a figure, or a click on a row, does to the document that the figure shows."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

from mllab.base.arrays import Floats

Document = TypeVar("Document")


class Handle(ABC, Generic[Document]):
    name: ClassVar[str]
    """Of the edit."""

    @abstractmethod
    def dragged(self, document: Document, place: Floats) -> Document:
        """The figure may be a moment older than the document."""

    def reset(self, document: Document) -> Document:
        """As if it had never been used."""
        return document

    def pinned(self, document: Document) -> Document | None:
        """With the present run kept for comparison; None if that means nothing here."""
        return None

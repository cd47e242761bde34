"""What a drag in a figure, or a click on a row, does to the document that the figure shows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Generic, Self, TypeVar

from mllab.base.arrays import Floats

Document = TypeVar("Document")


class Handle(ABC, Generic[Document]):
    name: ClassVar[str]
    """The edit goes by this name."""

    @abstractmethod
    def dragged(self, document: Document, place: Floats) -> Document:
        """Return the document after a drag to this place. The figure may be slightly older than the document."""

    def grabbed(self, place: Floats) -> Self:
        """Return the handle that serves a drag which begins at this place."""
        return self

    def reset(self, document: Document) -> Document:
        """Return the document as if the handle had never been used."""
        return document

    def pinned(self, document: Document) -> Document | None:
        """Return the document with the present run kept for comparison, or None if that means nothing here."""
        return None

    def raced(self, document: Document) -> Document | None:
        """Return the document with several optimisers set to race, or None if that means nothing here."""
        return None


Options = Mapping[str, str]


class OptionHandle(Handle[Options]):
    """This handle changes the options of a study, and leaves the experiment alone."""

    name = "Option"

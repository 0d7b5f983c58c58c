"""`Document`: an input file that several readers may look at before one of them takes it."""

from functools import cached_property
from typing import Any, Self

from icosian.files.graphs import AttributedGraph, read_graphml
from icosian.files.json import parse_json
from icosian.files.text import FilePath, decode, read_bytes


class Document:
    """Each step from its bytes to its meaning is taken when first needed, and only once."""

    def __init__(self, path: FilePath, encoding: str | None = None) -> None:
        self.data, self.encoding = read_bytes(path), encoding

    @classmethod
    def of(cls, data: bytes, encoding: str | None) -> Self:
        """The document whose bytes have been read before."""
        document = cls.__new__(cls)
        document.data, document.encoding = data, encoding
        return document

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.encoding)

    @cached_property
    def json(self) -> Any:
        """The value, if the text is JSON."""
        return parse_json(self.text)

    @cached_property
    def graph(self) -> AttributedGraph:
        """The graph, if the text is GraphML."""
        return read_graphml(self.text)

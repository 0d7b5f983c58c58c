"""`Document`: an input file that several readers may look at before one of them takes it."""

from functools import cached_property

from icosian.files.graphs import AttributedGraph, read_graphml
from icosian.files.text import FilePath, decode, read_bytes


class Document:
    """Each step from its bytes to its meaning is taken when first needed, and only once."""

    def __init__(self, path: FilePath, encoding: str | None = None) -> None:
        self.data, self._encoding = read_bytes(path), encoding

    @cached_property
    def text(self) -> str:
        return decode(self.data, self._encoding)

    @cached_property
    def graph(self) -> AttributedGraph:
        """The graph, if the text is GraphML."""
        return read_graphml(self.text)

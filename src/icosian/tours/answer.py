"""`Tour`: a round trip through every place, and how good it is."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from icosian.core.answer import Answer
from icosian.core.errors import InputError
from icosian.files.text import FilePath
from icosian.tours.certificate import Proof
from icosian.tours.problem import Places


@dataclass(frozen=True, kw_only=True)
class Tour(Answer):
    """The answer of `shortest_tour`. Immutable and picklable.

    `order` holds each place's index once, from place 0; the return to it is not repeated.
    `value` is the length, and no tour is shorter than `bound`.
    """

    problem: ClassVar[str] = "tour"

    value: float
    order: tuple[int, ...] = field(repr=False)
    places: Places = field(repr=False)
    _proof: Proof | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        return super().to_dict() | {"order": list(self.order)}

    def save(self, path: FilePath) -> None:
        """Write a .csv, .json, .png or .svg file. If that fails, an older file stays whole."""
        from icosian.tours.write import save

        save(self, path)

    def save_proof(self, path: FilePath) -> None:
        """Write the proof of the bound, for `check`. It needs `shortest_tour(..., proof=True)`."""
        if self._proof is None:
            raise InputError("this tour has no proof: ask shortest_tour for one, with proof=True")
        self._proof.save(path)

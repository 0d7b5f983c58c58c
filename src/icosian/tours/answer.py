"""`Tour`: a trip through every place, and how good it is."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from icosian.core.answer import Answer
from icosian.core.errors import InputError
from icosian.files.text import FilePath
from icosian.places.problem import Places
from icosian.tours.read import Proof


@dataclass(frozen=True, kw_only=True)
class Tour(Answer):
    """The answer of `shortest_tour`. Immutable and picklable.

    `order` holds each place's index once, from the start, to which a `closed` trip returns.
    `value` is the length, and no tour is shorter than `bound`. Where missing links leave no tour,
    or none was found, all three are None; `reason` and `witness` then say why there is none.
    """

    problem: ClassVar[str] = "tour"

    order: tuple[int, ...] | None = field(repr=False)
    closed: bool = field(default=True, repr=False)
    places: Places = field(repr=False)
    _proof: Proof | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        return super().to_dict() | {"order": self.order and list(self.order)}

    def save(self, path: FilePath) -> None:
        """Write a file in the format that its extension names, whole or not at all."""
        from icosian.tours.write import save

        save(self, path)

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows, if there is a solution."""
        from icosian.tours.write.draw import picture

        return None if self.order is None else picture(self, ".png")

    def save_proof(self, path: FilePath) -> None:
        """Write the proof of the bound, for `check`. It needs `shortest_tour(..., proof=True)`."""
        if self._proof is None:
            raise InputError("this tour has no proof: ask shortest_tour for one, with proof=True")
        self._proof.save(path)

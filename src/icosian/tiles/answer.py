"""`Tiling`: where each tile lies, and what else was asked about a puzzle."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from icosian.core.answer import Answer, Status
from icosian.files.text import FilePath
from icosian.tiles.model import Placement, Puzzle

Placements = tuple[Placement, ...]
Question = Literal["one", "count", "all", "centres"]


@dataclass(frozen=True, kw_only=True)
class Tiling(Answer):
    """The answer of `solve_tiles` and `count_tilings`. Immutable and picklable.

    `placements` is one solution, as (cell, tile, turns). A count or a list of centres that a limit
    has cut short is given only as `count_at_least` or `centres_at_least`. If there is no solution,
    `reason` says why.
    """

    problem: ClassVar[str] = "tiles"

    placements: Placements | None = field(default=None, repr=False)
    count: int | None = None
    count_labelled: int | None = field(default=None, repr=False)
    count_at_least: int | None = field(default=None, repr=False)
    centres: tuple[int, ...] | None = None
    centres_at_least: tuple[int, ...] | None = field(default=None, repr=False)
    puzzle: Puzzle = field(repr=False)
    _examples: tuple[Placements, ...] = field(default=(), repr=False)  # one for each centre

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        told: dict[str, Any] = {
            "placements": self.placements and placement_dicts(self.placements),
        }
        for key in ("count", "count_labelled", "count_at_least", "centres", "centres_at_least"):
            if (value := getattr(self, key)) is not None:
                told[key] = list(value) if isinstance(value, tuple) else value
        if self.options["centres"]:
            told["examples"] = list(map(placement_dicts, self._examples))
        return super().to_dict() | told

    def save(self, path: FilePath) -> None:
        """Write a .csv, .json, .png or .svg file, whole or not at all."""
        from icosian.tiles.write import save

        save(self, path)

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows, if there is a solution."""
        from icosian.tiles.write import MOST_DRAWN, tilings_in
        from icosian.tiles.write.draw import picture

        tilings = tilings_in(self)[:MOST_DRAWN]
        return picture(self, tilings, ".png") if tilings else None


def tiling_of(puzzle: Puzzle, seconds: float, question: Question = "one", **found: Any) -> Tiling:
    """An answer, which is finished and has a solution unless `found` says otherwise."""
    asked = {one: one == question for one in ("count", "all", "centres")}
    found = {"status": Status.OPTIMAL, "stopped": "done", **found}
    return Tiling(
        value=None,
        bound=None,
        unit=None,
        seconds=seconds,
        input=puzzle._digest,
        options={**puzzle._options, **asked},
        warnings=puzzle._warnings,
        puzzle=puzzle,
        **found,
    )


def placement_dicts(placements: Iterable[Placement]) -> list[dict[str, object]]:
    return [{"cell": list(cell), "tile": tile, "turns": turns} for cell, tile, turns in placements]

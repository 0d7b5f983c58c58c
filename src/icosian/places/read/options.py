"""`Reading`: the options with which places are read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from icosian.core.errors import InputError
from icosian.places import validate

_WAYS = [{"lat", "lon"}, {"x", "y", "z"}, {"position"}]  # in which columns give coordinates


@dataclass(frozen=True, kw_only=True)
class Reading:
    matrix: bool = False
    chosen: Mapping[str, str] = field(default_factory=dict)  # a heading or a number for a role
    sheet: str | None = None
    radius: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if sum(not way.isdisjoint(self.chosen) for way in _WAYS) > 1:
            raise InputError(
                "choose latitude and longitude columns, or x and y columns, or one column of "
                "positions, and not more than one of these"
            )
        if self.radius is not None:
            validate.radius(self.radius)

    @property
    def options(self) -> dict[str, Any]:
        """As an answer stores them, and as `read_places` takes them."""
        options = {"matrix": bool(self.matrix), "encoding": self.encoding, **self.chosen}
        if self.sheet is not None:
            options["sheet"] = self.sheet
        return options if self.radius is None else options | {"radius": float(self.radius)}

    @property
    def axes(self) -> dict[str, str]:
        """The chosen columns that hold coordinates."""
        return {role: column for role, column in self.chosen.items() if role != "name"}

    def refuse_columns(self, what: str, *, but: tuple[str, ...] = ()) -> None:
        for role in self.chosen:
            if role not in but:
                raise InputError(f"{what} has no {role} column to choose")

    def refuse_radius(self, what: str) -> None:
        if self.radius is not None:
            raise InputError(f"a radius is only for latitudes and longitudes, not for {what}")

    def refuse_matrix(self, what: str) -> None:
        if self.matrix:
            raise InputError(f"{what} holds no matrix of costs: leave out --matrix")


@contextmanager
def numbered(noun: str) -> Iterator[None]:
    """For JSON, whose lines mean little: the `line` of an error is an item's index."""
    try:
        yield
    except InputError as error:
        if error.line is None:
            raise
        raise InputError(f"{noun} {error.line} (counting from 0): {error.cause}") from None

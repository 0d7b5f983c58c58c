"""`Reading`: the options with which a network is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from icosian.core.errors import InputError, excerpt
from icosian.streets.access import MODES


@dataclass(frozen=True, kw_only=True)
class Reading:
    directed: bool = False
    mode: str = "walk"
    chosen: Mapping[str, str] = field(default_factory=dict)  # a heading for a column's role
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.mode, str) or self.mode not in MODES:
            raise InputError(f"the mode must be walk, bike or drive, not {excerpt(self.mode)}")

    @property
    def options(self) -> dict[str, Any]:
        """As an answer stores them, and as `read_network` takes them."""
        return {
            "directed": bool(self.directed),
            "mode": str(self.mode),
            "encoding": self.encoding,
            **self.chosen,
            **({} if self.sheet is None else {"sheet": self.sheet}),
        }

    def refuse_columns(self, what: str, *, but: tuple[str, ...] = ()) -> None:
        for role in self.chosen:
            if role not in but:
                raise InputError(f"{what} has no {role} column to choose")

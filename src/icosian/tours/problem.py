"""`Trip`: where a tour starts and ends."""

from dataclasses import dataclass
from typing import Any

from icosian.core.arrays import is_whole
from icosian.core.errors import InputError, excerpt
from icosian.core.names import called, suggestion
from icosian.core.wording import some_of
from icosian.places.model import Places, name_of


@dataclass(frozen=True)
class Trip:
    """An end that is None is free. A closed trip has no `end`, as it returns to its start."""

    start: int | None = None
    end: int | None = None
    closed: bool = True

    @property
    def options(self) -> dict[str, object]:
        """As an answer stores them, and as `plan_trip` takes them."""
        return {"start": self.start, "end": self.end, "open": not self.closed}


def plan_trip(places: Places, start: object, end: object, is_open: object) -> Trip:
    first, last = _find_place(places, start, "start"), _find_place(places, end, "end")
    closed = not is_open if last is None else first == last
    return Trip(first, None if closed else last, closed)


def _find_place(places: Places, place: Any, role: str) -> int | None:
    """The place with this index or this name."""
    if isinstance(place, str):
        return _find_name(places, place, role)
    if place is None:
        return None
    if is_whole(place) and 0 <= place < len(places):
        return int(place)
    raise InputError(
        f"the {role} must be a name, or an index from 0 to {len(places) - 1}, not {excerpt(place)}"
    )


def _find_name(places: Places, name: str, role: str) -> int:
    names = [name_of(places, index) for index in range(len(places))]
    found = called(names, name)
    if len(found) == 1:
        return found[0]
    if found:
        rows = some_of([index + 1 for index in found])
        cause = f"is the name of the places {rows}; choose one with --{role}-row"
    else:
        cause = f"is not among the places; {suggestion(names, name)}"
    raise InputError(f"the {role} {excerpt(name)} {cause}")

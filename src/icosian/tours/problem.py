"""`Trip`: where a tour starts and ends."""

from dataclasses import dataclass

from icosian.places.model import PlacesData


@dataclass(frozen=True)
class Trip:
    """An end that is None is free. A closed trip has no `end`, as it returns to its start."""

    start: int | None = None
    end: int | None = None
    closed: bool = True
    warnings: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, object]:
        """As an answer stores them, and as `plan_trip` takes them."""
        return {"start": self.start, "end": self.end, "open": not self.closed}


def plan_trip(places: PlacesData, start: object, end: object, is_open: object) -> Trip:
    warnings: list[str] = []
    first, last = places.find(start, "start", warnings), places.find(end, "end", warnings)
    closed = not is_open if last is None else first == last
    return Trip(first, None if closed else last, closed, tuple(warnings))

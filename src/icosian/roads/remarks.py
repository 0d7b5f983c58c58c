"""What to tell the user of stops that do not lie on the streets which the tour can use."""

from collections.abc import Callable

import numpy as np

from icosian.core.arrays import Flags, Floats
from icosian.core.errors import InputError
from icosian.core.wording import one_line, some_of
from icosian.roads.snap import SAME, Segments
from icosian.routes.trip import FAR
from icosian.tours.problem import Places, name_of

# With no stop within this many metres of a street, the map is not theirs.
TOO_FAR = 20_000
# More stops than this with one fault share one warning.
MOST_SINGLE = 3


def require_near(segments: Segments, degrees: Floats, away: Floats) -> None:
    if away.min() <= TOO_FAR:
        return
    hint = "is it the right map, and are latitude and longitude the right way round?"
    if np.abs(degrees[:, 1]).max() <= 90 and segments.snap(degrees[:, ::-1]).away.min() <= TOO_FAR:
        hint = "latitude and longitude seem to be swapped, in the stops or in the map"
    raise InputError(f"every stop is {_distance(away.min())} or more from its streets: {hint}")


def stop_warnings(places: Places, nearest: Floats, used: Floats) -> list[str]:
    """From each stop's metres to its nearest street, and to the street that is used."""
    is_moved = used > nearest + SAME

    def told(flags: Flags, one: Callable[[str, str], str], many: str) -> list[str]:
        stops = np.flatnonzero(flags)
        stops = stops[np.argsort(-used[stops].round(), kind="stable")].tolist()
        found = [(_name(places, stop), _distance(used[stop])) for stop in stops]
        if len(found) <= MOST_SINGLE:
            return [one(name, away) for name, away in found]
        listed = some_of([f"{name} ({away})" for name, away in found], most=5)
        return [f"{len(found):,} stops {many}: {listed}"]

    return told(
        (used > FAR) & ~is_moved,
        "{} is {} from the nearest street".format,
        f"are over {FAR} m from the nearest street",
    ) + told(
        is_moved,
        "the street nearest to {} cannot be both reached and left, so one {} away is used".format,
        "are nearest to a street that cannot be both reached and left, so one further away is used",
    )


def _name(places: Places, stop: int) -> str:
    name = one_line(name_of(places, stop))
    return name if places.names and places.names[stop] else f"stop {name}"


def _distance(metres: float) -> str:
    """
    >>> _distance(412.3), _distance(1260), _distance(5_432_100)
    ('412 m', '1.3 km', '5,432 km')
    """
    if metres < 999.5:
        return f"{metres:.0f} m"
    return f"{metres / 1000:,.{1 if metres < 99_950 else 0}f} km"

"""`Tour`: a trip through every place, and how good it is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar, NamedTuple

import numpy as np

from icosian.core.answer import Answer
from icosian.core.errors import InputError, arguments
from icosian.core.problem import data_of
from icosian.files.text import FilePath
from icosian.geo.units import parse_clock
from icosian.places.problem import Places
from icosian.tours.model import Proof, TourSolution


class TourLeg(NamedTuple):
    """The way from one stop to the next. What is not known is None."""

    distance: float | None
    duration: float | None


@dataclass(frozen=True, kw_only=True)
class Tour(Answer):
    """The answer of `shortest_tour`. It is immutable and picklable.

    It has the attributes of every `Answer`: `value` is the trip's length or, if `unit` is "s", its
    duration. No trip of the same shape costs less than `bound`. If missing links leave no tour,
    `reason` and `witness` say why. With no tour, `value`, `bound` and the attributes from `order`
    to `arrivals` are None, except for `closed`.

    Attributes
    ----------
    order : tuple of int or None
        The index of each place, once, in visiting order from the start.
    closed : bool
        Whether the trip returns from the last place of `order` to the first.
    legs : tuple of (distance, duration) or None
        A named tuple for the way on from each stop, which the end of an open trip lacks. Distances
        are in km or the input's own unit, and durations in seconds. What is not known is None.
    distance, duration : number or None
        The totals of the legs, where they are known.
    arrivals : tuple of float or None
        With `depart`: when each leg ends, in seconds from the midnight before the departure.
    places : Places
        The problem that was solved.

    Examples
    --------
    >>> import icosian
    >>> places = icosian.Places.from_xy([(0, 0), (6, 8), (3, 4)], names=["home", "lake", "mill"])
    >>> tour = icosian.shortest_tour(places, start="home", open=True)
    >>> [tour.places.names[place] for place in tour.order], tour.value, tour.closed
    (['home', 'mill', 'lake'], 10.0, False)
    """

    problem: ClassVar[str] = "tour"

    order: tuple[int, ...] | None = field(repr=False)
    closed: bool = field(default=True, repr=False)
    places: Places = field(repr=False)
    _proof: Proof | None = field(default=None, repr=False, compare=False)

    @cached_property
    def legs(self) -> tuple[TourLeg, ...] | None:
        """The distance and the duration of each leg."""
        return None if self.order is None else tuple(map(TourLeg._make, self._leg_pairs()))

    @property
    def distance(self) -> float | None:
        """The length of the whole trip, if it is known."""
        return None if self.order is None else self._solution.totals()[0]

    @property
    def duration(self) -> float | None:
        """The seconds that the whole trip takes, if that is known."""
        return None if self.order is None else self._solution.totals()[1]

    @cached_property
    def arrivals(self) -> tuple[float, ...] | None:
        """When each leg ends, in seconds from the midnight before the departure."""
        if self.order is None or "depart" not in self.options:
            return None
        departure = parse_clock(self.options["depart"], "depart")
        return tuple(self._solution.legs.arrivals(departure.seconds).tolist())

    def to_dict(self) -> dict[str, Any]:
        """Give the answer as `--json` prints it.

        Returns
        -------
        dict
            The keys of every answer, `order`, `legs` and `arrivals`.

        Examples
        --------
        >>> import icosian
        >>> tour = icosian.shortest_tour(icosian.Places.from_xy([(0, 0), (3, 4)]))
        >>> tour.to_dict()["order"]
        [0, 1]
        """
        return self._items(list)

    def _json_items(self) -> dict[str, Any]:
        from icosian.files.json import list_json

        return self._items(list_json)

    def _items(self, write_legs: Callable[[Iterator[object]], object]) -> dict[str, Any]:
        if self.order is None:
            return super().to_dict() | dict.fromkeys(("order", "legs", "arrivals"))
        legs = ({"distance": far, "duration": long} for far, long in self._leg_pairs())
        return super().to_dict() | {
            "order": list(self.order),
            "legs": write_legs(legs),
            "arrivals": None if self.arrivals is None else list(self.arrivals),
        }

    def save(
        self,
        path: FilePath,
        *,
        units: str | None = None,
        bare: bool = False,
        y_down: bool = False,
        tiles: str | None = None,
    ) -> None:
        """Write the tour to a file, whole or not at all.

        Parameters
        ----------
        path : str or path-like
            Its extension chooses the format: .csv, .geojson, .gpx, .html, .json, .kml, .png, .svg,
            .tour or .xlsx.
        units : {"km", "mi"}, optional
            The unit in which distances are shown, if theirs is known. JSON keeps its own.
        bare : bool, default False
            Write an .svg as one line through every place's x and y and nothing else, for a plotter.
        y_down : bool, default False
            Whether y grows downwards in that line, as it does in a picture's pixels.
        tiles : str, optional
            The server from which an .html map gets its tiles, in place of OpenStreetMap's: a URL
            such as ``https://example.org/{z}/{x}/{y}.png``. It needs latitudes and longitudes, and
            gives a warning with any other format.

        Raises
        ------
        InputError
            If the format is unknown, the file cannot be written, the format needs latitudes and
            longitudes that the places lack, or there is no tour and the format is not .json.

        Examples
        --------
        >>> import icosian, pathlib, tempfile
        >>> places = icosian.Places.from_xy([(0, 0), (3, 4)], names=["home", "mill"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "tour.csv")
        ...     icosian.shortest_tour(places).save(path)
        ...     print(path.read_text(), end="")
        stop,name,x,y,leg,total
        1,home,0,0,5.0,5.0
        2,mill,3,4,5.0,10.0
        """
        from icosian.places.geometry import is_on_earth
        from icosian.render.tile_server import server_for
        from icosian.tours.write import save, save_bare_line

        server = server_for(path, tiles, on_earth=is_on_earth(data_of(self.places)))
        if bare or y_down:
            save_bare_line(self._solution, path, y_down=y_down)
        else:
            save(self, self._solution, path, units, server)

    def save_proof(self, path: FilePath) -> None:
        """Write the proof of the bound to a file, whole or not at all, for `check` to verify.

        Parameters
        ----------
        path : str or path-like
            Any name. The file holds lines of JSON, compressed with gzip.

        Raises
        ------
        InputError
            If the tour was solved without `proof=True`, or the file cannot be written.

        Examples
        --------
        >>> import icosian, pathlib, tempfile
        >>> places = icosian.Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
        >>> tour = icosian.shortest_tour(places, proof=True)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "tour.proof")
        ...     tour.save_proof(path)
        ...     print(icosian.check(places, tour.to_dict(), proof=path).verified)
        ('input', 'order', 'value', 'legs', 'proof', 'bound', 'optimal')
        """
        from icosian.tours.write import save_proof

        if self._proof is None:
            raise InputError(f"this tour has no proof: solve it with {arguments(proof=True)}")
        save_proof(self._proof, path)

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows, if there is a solution."""
        from icosian.tours.write.draw import picture

        return None if self.order is None else picture(self, self._solution, ".png")

    def _leg_pairs(self) -> Iterator[tuple[float | None, float | None]]:
        measures = self._solution.distances(), self._solution.durations()
        return zip(*(repeat(None) if one is None else one for one in measures), strict=False)

    @cached_property
    def _solution(self) -> TourSolution:
        """It is kept, as it finds the paths along streets when they are first needed."""
        order = np.array(self.order or (), dtype=np.int32)
        return TourSolution(data_of(self.places), order, self.closed)


def solution_of(tour: Tour) -> TourSolution:
    """The order of a tour, in the form that writers take."""
    return tour._solution


def proof_of(answer: object) -> Proof | None:
    """The proof that an answer carries, if it is a `Tour` and was solved with one."""
    return answer._proof if isinstance(answer, Tour) else None

"""`Places` and `read_places`: the public face of places."""

import os
from collections.abc import Iterable
from typing import Self

from numpy.typing import ArrayLike

from icosian.core.errors import InputError
from icosian.core.problem import Problem, data_of, wrap
from icosian.files.text import FilePath
from icosian.places.model import PlacesData
from icosian.places.read import arrays, read_file
from icosian.places.read.options import PlacesOptions

_WAYS_TO_MAKE = "with Places.from_latlon, from_xy or from_matrix, or with read_places"


class Places(Problem[PlacesData]):
    """Places to visit, and the costs of going between them.

    Make them with `from_latlon`, `from_xy`, `from_matrix` or `icosian.read_places`. They are
    immutable and picklable, and `len(places)` is their number.

    Attributes
    ----------
    names : tuple of str or None
        The name of each place, if they have names.
    unit : str or None
        The unit of the costs: "km", or None if the input does not say.

    Examples
    --------
    >>> places = Places.from_xy([(0, 0), (3, 4)], names=["home", "work"])
    >>> len(places), places.names
    (2, ('home', 'work'))
    """

    def __init__(self, *_: object, **__: object) -> None:
        raise InputError(f"make Places {_WAYS_TO_MAKE}")

    @classmethod
    def from_latlon(
        cls,
        lat: ArrayLike,
        lon: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
        radius: float | None = None,
    ) -> Self:
        """Places on a sphere, with great-circle distances between them.

        Parameters
        ----------
        lat : array_like or data frame
            The latitudes in degrees. Without `lon`, it is rows of (latitude, longitude), or a data
            frame whose columns are found by their headings.
        lon : array_like, optional
            The longitudes in degrees.
        names : iterable, optional
            A name for each place. By default, those of a data frame's column of names.
        radius : float, optional
            The sphere's radius, in the unit that lengths will have. By default, the Earth's in km.

        Returns
        -------
        Places

        Raises
        ------
        InputError
            If a coordinate is missing or out of range, or the arguments differ in length.

        Examples
        --------
        >>> Places.from_latlon([48.86, 51.51], [2.35, -0.13], names=["Paris", "London"]).unit
        'km'
        """
        return wrap(cls, arrays.on_sphere(lat, lon, names, radius))

    @classmethod
    def from_xy(
        cls,
        x: ArrayLike,
        y: ArrayLike | None = None,
        z: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
    ) -> Self:
        """Places in the plane or in space, with straight-line distances that are not rounded.

        Parameters
        ----------
        x : array_like or data frame
            The x coordinates. Without `y`, it is rows of (x, y) or (x, y, z), or a data frame whose
            columns are found by their headings.
        y : array_like, optional
            The y coordinates.
        z : array_like, optional
            The z coordinates.
        names : iterable, optional
            A name for each place. By default, those of a data frame's column of names.

        Returns
        -------
        Places

        Raises
        ------
        InputError
            If a coordinate is missing or too large, or the arguments differ in length.

        Examples
        --------
        >>> Places.from_xy([(0, 0), (3, 0), (3, 4)]) == Places.from_xy([0, 3, 3], [0, 0, 4])
        True
        """
        return wrap(cls, arrays.in_space(x, y, z, names))

    @classmethod
    def from_matrix(cls, costs: ArrayLike, *, names: Iterable[object] | None = None) -> Self:
        """Places with a cost from each to each, which may differ by direction.

        Parameters
        ----------
        costs : array_like or data frame
            A square table of costs, from each row to each column. No cost may be negative. None,
            NaN and inf mean that there is no link, and the diagonal is ignored.
        names : iterable, optional
            A name for each place. By default, a data frame's column labels.

        Returns
        -------
        Places

        Raises
        ------
        InputError
            If the table is not square or is too large, or a cost is negative.

        Examples
        --------
        >>> Places.from_matrix([[0, 1, 5], [2, 0, 1], [1, None, 0]])
        <Places: 3, matrix>
        """
        return wrap(cls, arrays.with_costs(costs, names))

    @property
    def names(self) -> tuple[str, ...] | None:
        """The name of each place, if they have names."""
        return self._data.names

    @property
    def unit(self) -> str | None:
        """The unit of the costs, if it is known."""
        return self._data.unit

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return f"<Places: {len(self)}, {self._data.metric}>"


def places_data(places: object) -> PlacesData:
    """The data of what a user passed as places."""
    if not isinstance(places, Places):
        raise InputError(f"expected Places, not {type(places).__name__}: make them {_WAYS_TO_MAKE}")
    return data_of(places)


def read_places(
    path: FilePath,
    *,
    matrix: bool = False,
    lat: str | int | None = None,
    lon: str | int | None = None,
    x: str | int | None = None,
    y: str | int | None = None,
    z: str | int | None = None,
    position: str | int | None = None,
    name: str | int | None = None,
    address: str | int | None = None,
    addresses_from: FilePath | None = None,
    sheet: str | None = None,
    radius: float | None = None,
    encoding: str | None = None,
) -> Places:
    """Read places from a table, a workbook, JSON, GeoJSON, GPX, KML, KMZ, TSPLIB or Travel file.

    The format is told from the content. A column is chosen by its heading or by its number from 1,
    which is needed only where the usual headings do not say what it holds.

    Parameters
    ----------
    path : str or path-like
        The file, or "-" for standard input.
    matrix : bool, default False
        Whether the file is a square table of costs, from each row to each column.
    lat, lon : str or int, optional
        The columns of latitudes and longitudes.
    x, y, z : str or int, optional
        The columns of coordinates in the plane or in space.
    position : str or int, optional
        A column that has a latitude and a longitude in each cell.
    name : str or int, optional
        The column of names.
    address : str or int, optional
        The column of addresses, in a table without coordinates.
    addresses_from : str or path-like, optional
        The OpenStreetMap file in which the addresses of such a table are looked up.
    sheet : str, optional
        The sheet of a workbook. By default, the first that holds anything.
    radius : float, optional
        The sphere's radius in km, for latitudes and longitudes. By default, the Earth's.
    encoding : str, optional
        The text encoding, such as "cp1252". By default, it is detected.

    Returns
    -------
    Places

    Raises
    ------
    InputError
        If the file cannot be read as places. It gives the file, the line and the cause.

    Examples
    --------
    >>> read_places("examples/world_capitals.csv")
    <Places: 195, sphere>
    """
    given = {"lat": lat, "lon": lon, "x": x, "y": y, "z": z, "position": position, "name": name}
    options = PlacesOptions(
        matrix=matrix,
        chosen={role: str(column) for role, column in given.items() if column is not None},
        sheet=None if sheet is None else str(sheet),
        radius=radius,
        encoding=encoding,
        address=None if address is None else str(address),
        addresses_from=None if addresses_from is None else os.fspath(addresses_from),
    )
    return wrap(Places, read_file(path, options))

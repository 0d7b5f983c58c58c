"""`check`: the one entry to the checkers of all families."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from icosian.core.answer import Answer
from icosian.core.claims import CheckReport, Claims, require_answer
from icosian.core.errors import CheckError, InputError, excerpt, in_file
from icosian.core.problem import data_of, wrap
from icosian.files.json import read_answer
from icosian.files.text import FilePath, display_name

if TYPE_CHECKING:
    from icosian.boxes.problem import Scene
    from icosian.places.problem import Places
    from icosian.routes.problem import Network
    from icosian.streets.map import StreetMap
    from icosian.tiles.model import Puzzle


def check(
    problem: "Places | Network | Puzzle | Scene | Any",
    answer: Answer | Mapping[str, Any] | FilePath,
    *,
    proof: FilePath | None = None,
    strict: bool = False,
) -> CheckReport:
    """Verify an answer against its problem. No solver runs.

    The answer is a solver's own, its JSON as a dictionary, or the path of a JSON file. `proof` is
    the file that proves a tour's bound; a tour that carries its own needs none. Raises `CheckError`
    if a claim or the proof is false or, with `strict`, if a claim cannot be verified.

    >>> import icosian
    >>> places = icosian.Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> icosian.check(places, icosian.shortest_tour(places))
    CheckReport(verified=('input', 'order', 'value'), unverified=('bound', 'optimal'))
    >>> icosian.check(places, icosian.shortest_tour(places, proof=True)).unverified
    ()
    """
    problem, checkers = _checkers(problem, answer, proof)
    if isinstance(answer, str | os.PathLike):
        claims = read_answer(answer)
    else:
        claims = require_answer(answer.to_dict() if isinstance(answer, Answer) else answer)
    if (kind := str(claims["problem"])) not in checkers:
        expected = " or ".join(checkers)
        raise CheckError(f"the answer is for a {excerpt(kind)} problem, not a {expected}")
    report = checkers[kind](problem, claims)
    if strict and report.unverified:
        raise CheckError(f"these claims cannot be verified: {', '.join(report.unverified)}")
    return report


def _checkers(
    problem: object, answer: object, proof: FilePath | None
) -> tuple[object, dict[str, Callable[[Any, Claims], CheckReport]]]:
    """The problem, and the checker for each kind of answer that it can have."""
    from icosian.boxes.problem import Scene
    from icosian.places.problem import Places
    from icosian.routes.problem import Network, as_network
    from icosian.tiles.model import Puzzle

    if isinstance(problem, Places):
        from icosian.tours.answer import Tour
        from icosian.tours.check import check_tour
        from icosian.tours.read import read_proof

        carried = answer._proof if isinstance(answer, Tour) else None
        lines = carried if proof is None else read_proof(proof)
        return data_of(problem), {"tour": partial(check_tour, proof=lines)}
    if proof is not None:
        raise InputError("only tours have a proof of their own: other answers carry theirs")
    if isinstance(problem, Network) or hasattr(problem, "is_multigraph"):
        from icosian.routes.check import check_route, check_trails

        return data_of(as_network(problem)), {"route": check_route, "trail": check_trails}
    if isinstance(problem, Puzzle):
        from icosian.tiles.check import check_tiles

        return problem, {"tiles": check_tiles}
    if isinstance(problem, Scene):
        from icosian.boxes.check import check_cover

        return data_of(problem), {"boxes": check_cover}
    kind = type(problem).__name__
    raise InputError(f"the problem must be Places, a Network, a Puzzle or a Scene, not {kind}")


def along_roads(
    places: "Places", roads: "FilePath | Network | Any", *, mode: str = "drive"
) -> "Places":
    """The same places, with the shortest distances along streets, in km, as their costs.

    Each place is taken to the nearest point of the nearest street, within one part of the map in
    which all can be both reached and left. It takes one run of Dijkstra's algorithm for each place.

    Parameters
    ----------
    places : Places
        Places with latitudes and longitudes.
    roads : str, path-like, Network or networkx.Graph
        A map, or any other network with latitudes and longitudes: a file that `read_network` reads,
        what that returns, or a graph from OSMnx.
    mode : {"walk", "bike", "drive"}, default "drive"
        Which streets count, and whether one-way rules apply.

    Returns
    -------
    Places

    Raises
    ------
    InputError
        If the places or the roads have no latitudes and longitudes, or every place is far from
        the map.

    Examples
    --------
    >>> import icosian
    >>> stops = icosian.read_places("examples/park_stops.csv")
    >>> icosian.along_roads(stops, "examples/park.geojson", mode="walk")
    <Places: 10, matrix>
    """
    from icosian.places.along_streets import along_streets, stop_degrees
    from icosian.places.problem import Places, places_data
    from icosian.streets.access import check_mode

    data = places_data(places)
    stop_degrees(data)  # These two refuse at once what is no fault of the map.
    check_mode(mode)
    path = os.fspath(roads) if isinstance(roads, str | os.PathLike) else None
    name = "the roads" if path is None else display_name(path)
    with in_file(name) if path else nullcontext():
        along = along_streets(data, _street_map(roads, mode), mode, name)
    if len(along.fixed_edges) and not along.is_symmetric:
        raise InputError("fixed edges have no direction, and so do not fit one-way streets")
    return wrap(Places, replace(along, options={**data.options, "roads": path, "mode": mode}))


def _street_map(roads: Any, mode: str) -> "StreetMap":
    """A map's own streets. Any other network is read as for a route, and then taken for streets."""
    from icosian.files.document import Document
    from icosian.files.graphs import is_networkx
    from icosian.routes.problem import Network
    from icosian.routes.read import read_document
    from icosian.routes.read.network import as_street_map
    from icosian.routes.read.options import NetworkOptions
    from icosian.streets.read import read_map

    if isinstance(roads, str | os.PathLike):
        document, options = Document(roads), NetworkOptions(mode=mode)
        street_map = read_map(document, options.for_map)
        return street_map or as_street_map(read_document(document, options), mode)
    if is_networkx(roads):
        roads = Network.from_networkx(roads, mode=mode)
    if not isinstance(roads, Network):
        kind = type(roads).__name__
        raise InputError(f"`roads` must be a file's path, a Network or an OSMnx graph, not {kind}")
    return as_street_map(data_of(roads), mode)

"""The one list of the kinds of problem, and the two public functions that span the families.

Functions are listed by name, so that a family is imported only when it is used.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from icosian.core.answer import Answer
from icosian.core.claims import CheckReport, require_answer
from icosian.core.errors import CheckError, InputError, argument, excerpt, in_file
from icosian.core.limits import Budget
from icosian.core.problem import Problem, data_of, wrap
from icosian.core.solver import ProgressCallback
from icosian.core.wording import some_of
from icosian.files.graphs import is_networkx
from icosian.files.json import read_answer
from icosian.files.text import FilePath, display_name, read_bytes

if TYPE_CHECKING:
    from icosian.places.along_streets import Travel
    from icosian.places.model import PlacesData
    from icosian.places.problem import Places
    from icosian.routes.model import NetworkData
    from icosian.routes.problem import Network
    from icosian.streets.map import StreetMap


@dataclass(frozen=True, kw_only=True)
class CostSource:
    """A public function that comes between a reader and a solver, with costs from another file."""

    function: str
    noun: str  # What messages call that file.
    read_with: Mapping[str, type]  # The arguments that an answer stores, and their types.


@dataclass(frozen=True, kw_only=True)
class ProblemKind:
    """How one kind of problem is read, solved and checked. All but the checker are public names."""

    problem_class: str
    reader: str
    read_with: Mapping[str, type]  # The reader's arguments that an answer stores, and their types.
    solver: str
    other_solvers: Mapping[str, str] = field(default_factory=dict)  # by the option that asks for it
    checker: str  # It takes the problem's data and the answer's JSON.
    cost_sources: Mapping[str, CostSource] = field(default_factory=dict)  # by the file's option


def _texts(*names: str) -> dict[str, type]:
    return dict.fromkeys(("encoding", *names), str)


_NETWORK = {"directed": bool, "map_rules": int}
_NETWORK |= _texts("sheet", "mode", "source", "target", "length", "name")
_COST_SOURCES = {
    "roads": CostSource(
        function="along_roads",
        noun="street file",
        read_with={"roads": str, "mode": str, "by": str, "speed": Real, "map_rules": int},
    ),
    "costs": CostSource(function="with_costs", noun="matrix", read_with={"costs": str, "by": str}),
}

# By the `problem` of their answers, which is also the name of their command.
KINDS = {
    "tour": ProblemKind(
        problem_class="Places",
        reader="read_places",
        read_with={"matrix": bool, "radius": Real}
        | _texts("sheet", "lat", "lon", "position", "x", "y", "z", "name", "address")
        | _texts("addresses_from", "by"),
        solver="shortest_tour",
        checker="icosian.tours.check:check_tour",
        cost_sources=_COST_SOURCES,
    ),
    "route": ProblemKind(
        problem_class="Network",
        reader="read_network",
        read_with=_NETWORK,
        solver="postman_route",
        checker="icosian.routes.check:check_route",
    ),
    "trail": ProblemKind(
        problem_class="Network",
        reader="read_network",
        read_with=_NETWORK,
        solver="euler_trail",
        other_solvers={"fewest": "fewest_trails"},
        checker="icosian.routes.check:check_trails",
    ),
    "tiles": ProblemKind(
        problem_class="Puzzle",
        reader="read_puzzle",
        read_with={"fixed": bool} | _texts("board", "rim"),
        solver="solve_tiles",
        other_solvers={"count": "count_tilings"},
        checker="icosian.tiles.check:check_tiles",
    ),
    "boxes": ProblemKind(
        problem_class="Scene",
        reader="read_scene",
        read_with={"invert": bool, "columns": list} | _texts("sheet", "label", "want"),
        solver="fewest_boxes",
        checker="icosian.boxes.check:check_cover",
    ),
}


def public(name: str) -> Any:
    """The public function or class of this name."""
    return resolve_name(f"icosian:{name}")


def check(
    problem: Problem[Any] | Any,
    answer: Answer | Mapping[str, Any] | FilePath,
    *,
    proof: FilePath | None = None,
    strict: bool = False,
) -> CheckReport:
    """Verify an answer against its problem. No solver runs.

    Parameters
    ----------
    problem : Places, Network, Puzzle, Scene or networkx.Graph
        The problem that was solved.
    answer : Answer, mapping, str or path-like
        A solver's answer, its JSON as a dictionary, or the path of its JSON file.
    proof : str or path-like, optional
        The file that proves a tour's bound. A tour that carries its own proof needs none.
    strict : bool, default False
        Whether to reject an answer with a claim that cannot be verified.

    Returns
    -------
    CheckReport
        The claims that were verified, and those that could not be.

    Raises
    ------
    CheckError
        If a claim or the proof is false or, with `strict`, if a claim cannot be verified.
    InputError
        If the answer or the proof cannot be read.

    Examples
    --------
    >>> import icosian
    >>> places = icosian.Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> icosian.check(places, icosian.shortest_tour(places))
    CheckReport(verified=('input', 'order', 'value', 'legs'), unverified=('bound', 'optimal'))
    >>> icosian.check(places, icosian.shortest_tour(places, proof=True)).unverified
    ()
    """
    if is_networkx(problem):
        problem = public("Network").from_networkx(problem)
    classes = [one.__name__ for one in type(problem).__mro__ if issubclass(one, Problem)]
    kinds = [name for name, kind in KINDS.items() if kind.problem_class in classes]
    if not kinds:
        known = some_of(list(dict.fromkeys(kind.problem_class for kind in KINDS.values())))
        raise InputError(f"`problem` must be one of {known}, not {type(problem).__name__}")
    if proof is not None and "tour" not in kinds:
        raise InputError(f"{argument('proof')} is only for tours: other answers carry their proof")
    if isinstance(answer, str | os.PathLike):
        claims = read_answer(answer)
    else:
        claims = require_answer(answer.to_dict() if isinstance(answer, Answer) else answer)
    if (name := str(claims["problem"])) not in kinds:
        raise CheckError(f"the answer is for a {excerpt(name)} problem, not a {' or '.join(kinds)}")
    proofs = [_tour_proof(answer, proof)] if name == "tour" else []
    data = data_of(problem)
    if KINDS[name].problem_class == "Network":
        data = resolve_name("icosian.routes.read:read_again")(data, stored_map_rules(claims))
    elif name == "tour" and data.by_map_rules:
        # The first rules know no times, so places with times cannot be what such an answer is for.
        rules, has_times = stored_map_rules(claims), data.unit == "s" or data.options.get("speed")
        if rules != data.options.get("map_rules", 1) and not has_times:
            data = data.by_map_rules(rules)
    report: CheckReport = resolve_name(KINDS[name].checker)(data, claims, *proofs)
    if strict and report.unverified:
        raise CheckError(f"these claims cannot be verified: {', '.join(report.unverified)}")
    return report


def stored_map_rules(claims: Mapping[str, Any]) -> int:
    """The rules by which an answer's map was read. One that names none was read by the first."""
    from icosian.streets.map import MAP_RULES

    options = claims.get("options")
    rules = options.get("map_rules") if isinstance(options, Mapping) else None
    if rules is not None and not (type(rules) is int and 1 <= rules <= MAP_RULES):
        raise InputError(f"the answer has `map_rules` {excerpt(rules)}, which this version lacks")
    return rules or 1


def _tour_proof(answer: object, path: FilePath | None) -> Iterable[Mapping[str, Any]] | None:
    """The lines of the proof in the file, or else of the one that the tour carries."""
    from icosian.tours.answer import proof_of
    from icosian.tours.read import read_proof

    return proof_of(answer) if path is None else read_proof(path)


def along_roads(
    places: "Places",
    roads: "FilePath | Network | Any",
    *,
    mode: str = "drive",
    by: str = "distance",
    speed: float | None = None,
    map_rules: int | None = None,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> "Places":
    """The same places, with the best legal paths along streets as their costs.

    Each place is taken to the nearest street on which one can stop, within one part of the map in
    which all can be both reached and left. It takes one run of Dijkstra's algorithm for each place.

    Parameters
    ----------
    places : Places
        Places with latitudes and longitudes.
    roads : str, path-like, Network or networkx.Graph
        A map, or any other network with latitudes and longitudes: a file that `read_network` reads,
        what that returns, or a graph from OSMnx.
    mode : {"walk", "bike", "drive"}, default "drive"
        Whose streets, rules and speeds count.
    by : {"distance", "time"}, default "distance"
        Whether paths are the shortest, and cost km, or the quickest, and cost seconds.
    speed : float, optional
        A walker's or a rider's pace on an ordinary street, in km/h. By default, 5 or 15.
    map_rules : {1, 2}, optional
        The rules by which the map is read. By default, the newest.
    threads : int, optional
        The most threads to use. By default, one for each core.
    progress : callable, optional
        Called on the caller's thread with a `Progress`, whose `fraction` of the paths is found.

    Returns
    -------
    Places

    Raises
    ------
    InputError
        If an option is not valid, the places or the roads have no latitudes and longitudes, or
        every place is far from the map.

    Examples
    --------
    >>> import icosian
    >>> stops = icosian.read_places("examples/park_stops.csv")
    >>> icosian.along_roads(stops, "examples/park.geojson", mode="walk", by="time").unit
    's'
    """
    from icosian.places.along_streets import Travel, stop_degrees
    from icosian.places.problem import Places, places_data
    from icosian.streets.map import chosen_rules

    data, threads = places_data(places), Budget.unlimited(threads).threads
    stop_degrees(data)  # What is no fault of the map is refused before that is read.
    travel, rules = Travel(mode=mode, by=by, speed=speed), chosen_rules(map_rules)
    path = os.fspath(roads) if isinstance(roads, str | os.PathLike) else None
    with in_file(display_name(path)) if path else nullcontext():
        source = _road_source(roads, mode)
        return wrap(Places, _along_roads(data, source, path, travel, threads, rules, progress))


def _road_source(roads: Any, mode: str) -> "bytes | NetworkData":
    """The content of the file, or the data of the network."""
    from icosian.routes.problem import Network

    if isinstance(roads, str | os.PathLike):
        return read_bytes(roads)
    if is_networkx(roads):
        roads = Network.from_networkx(roads, mode=mode)
    if not isinstance(roads, Network):
        kind = type(roads).__name__
        raise InputError(f"`roads` must be a file's path, a Network or an OSMnx graph, not {kind}")
    return data_of(roads)


def _along_roads(
    places: "PlacesData",
    source: "bytes | NetworkData",
    path: str | None,
    travel: "Travel",
    threads: int,
    rules: int,
    progress: ProgressCallback | None = None,
) -> "PlacesData":
    from icosian.places.along_streets import along_streets

    street_map = _street_map(source, travel.mode, rules)
    name = "the roads" if path is None else display_name(path)
    along = along_streets(places, street_map, travel, name, Budget.unlimited(threads), progress)
    by_rules = partial(_along_roads, places, source, path, travel, threads)
    return replace(along, options={**along.options, "roads": path}, by_map_rules=by_rules)


def _street_map(source: "bytes | NetworkData", mode: str, rules: int) -> "StreetMap":
    """A map's streets for reaching stops. Any other network is taken for streets as it is."""
    from icosian.files.document import Document
    from icosian.streets.map import MapOptions
    from icosian.streets.read import read_map, read_source

    options = MapOptions(mode=mode, traffic=mode, rules=rules, for_stops=True)
    if isinstance(source, bytes):
        if street_map := read_map(document := Document.of(source, None), options):
            return street_map
    elif source.source is not None and rules > 1:
        options = replace(options, length=source.source.options.length)
        return read_source(source.source._replace(options=options))

    from icosian.routes.read import read_again, read_document
    from icosian.routes.read.network import as_street_map
    from icosian.routes.read.options import NetworkOptions

    if isinstance(source, bytes):
        source = read_document(document, NetworkOptions(mode=mode))
    return replace(as_street_map(read_again(source, rules), mode), rules=rules)

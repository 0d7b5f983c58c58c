"""From a file, a `Network` or a graph to `Streets`."""

import hashlib
import os
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError
from icosian.geo.polylines import Shapes
from icosian.routes.model import Network, is_map
from icosian.routes.problem import read_network
from icosian.streets.graph import Streets

# A usual street's length over that of its line. Miles and feet fall outside these.
STRAIGHTEST, MOST_WINDING = 0.95, 1.55


class Map(NamedTuple):
    streets: Streets
    digest: str
    warnings: list[str]


def read_map(roads: Any, mode: str) -> Map:
    network = _network(roads, mode)
    shapes = network._shapes
    if not len(network):
        raise InputError("the roads have no streets")
    if shapes is None or not shapes.on_earth:
        has = "no positions" if shapes is None else "only x and y"
        raise InputError(f"the roads need latitudes and longitudes, and these have {has}")

    # A route covers a line that is drawn twice once more, but no way is the longer for it.
    warnings = [told for told in network._source.warnings if "drawn again" not in told]
    if is_map(network) and (read_for := network._source.options.get("mode", mode)) != mode:
        warnings.append(
            f"they were read with mode={read_for!r}, not {mode!r}, and keep its streets"
        )
    obey_oneway = mode != "walk" and bool(network._oneway.any())
    streets = Streets.of(network, shapes, _km(network, shapes, warnings), obey_oneway=obey_oneway)
    return Map(streets.without_twins(), _digest(network, shapes, obey_oneway), warnings)


def _network(roads: Any, mode: str) -> Network:
    if isinstance(roads, Network):
        return roads
    if isinstance(roads, str | os.PathLike):
        return read_network(roads, mode=mode)
    if hasattr(roads, "is_multigraph"):
        return Network.from_networkx(roads, mode=mode)
    kind = type(roads).__name__
    raise InputError(f"the roads must be a file's path, a Network or an OSMnx graph, not {kind}")


def _km(network: Network, shapes: Shapes, warnings: list[str]) -> Floats:
    """A list or a plain graph does not say what its lengths are: they may even be minutes."""
    if network.unit == "m":
        return network._lengths / 1000
    measured = shapes.lengths() / 1000
    if (network._lengths == 1).all() or not measured.any():
        return measured
    per_km = np.median(network._lengths[measured > 0] / measured[measured > 0])
    for unit, size in (("metres", 1000), ("km", 1)):
        if STRAIGHTEST <= per_km / size <= MOST_WINDING:
            warnings.append(f"the lengths are taken as {unit}, which fits the positions")
            return network._lengths / size
    warnings.append("the lengths seem to be neither metres nor km, so the lines are measured")
    return measured


def _digest(network: Network, shapes: Shapes, obey_oneway: bool) -> str:
    """A network with lengths of its own leaves its lines out of its digest, but here they count."""
    digest = hashlib.sha256(f"{network._digest} {network.unit == 'm'} {obey_oneway}\n".encode())
    digest.update(np.ascontiguousarray(shapes.starts, dtype="<i8").data)
    digest.update(np.ascontiguousarray(shapes.points, dtype="<f8").data)
    return digest.hexdigest()

"""Words for a stretch of a map that has no name, such as "track towards Mill Lane"."""

from functools import cached_property

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import EARTH_RADIUS_KM, unit_vectors
from icosian.routes.model import NetworkData, Walks, step_ends
from icosian.streets.map import WayRule

# What people call each kind of way, where that is not the map's own word.
_WORDS = {
    "footway": "footpath",
    "sidewalk": "pavement",
    "cycleway": "cycle path",
    "pedestrian": "pedestrian street",
    "residential": "street",
    "living_street": "street",
    "service": "service road",
    "parking_aisle": "car park aisle",
    "unclassified": "road",
    "tertiary": "road",
    "secondary": "main road",
    "primary": "main road",
    "trunk": "main road",
    "busway": "bus road",
}
# These go on from each other at every kerb, so a change among them needs no cue.
_FOOTPATHS = ("footpath", "pavement", "crossing")
_BESIDE = 20  # metres: a pavement is along a street that is this near,
_PARALLEL = 0.9  # if the cosine of the angle between them is more than this.
_SPACING = 8  # metres between the points by which the nearest street is found
_MOST_POINTS = 50  # on one straight piece of a street


def way_word(rule: WayRule) -> str:
    """What to call a way. It is empty if the map does not say."""
    if rule.is_roundabout or rule.is_square:
        return "roundabout" if rule.is_roundabout else "edge of the square"
    if rule.kind.endswith("_link"):
        return "slip road"
    return _WORDS.get(rule.kind, rule.kind.replace("_", " "))


def street_keys(network: NetworkData) -> list[str]:
    """For each edge, a text that is the same along what people take for one street."""
    names = network.names or [""] * len(network)
    if not network.way_rules:
        return list(names)
    words = map(way_word, network.way_rules)
    return [
        f":{name}" if name and word != "roundabout" else "footpath" if word in _FOOTPATHS else word
        for name, word in zip(names, words, strict=True)
    ]


class Descriptions:
    """Describes stretches of some walks through a map."""

    def __init__(self, network: NetworkData, walks: Walks) -> None:
        self.network, self.edges = network, walks.edges.tolist()
        self.names = network.names or [""] * len(network)
        self.there = step_ends(network, walks.edges, walks.forward)[1].tolist()
        # With `directed`, a dead end has two edges, so it is told by its neighbours.
        pairs = np.unique(np.sort([network.tails, network.heads], axis=0), axis=1)
        self.is_dead_end = np.bincount(pairs.ravel()) == 1
        self.names_at: dict[int, list[str]] = {}
        for edge, name in enumerate(self.names):
            for vertex in self._ends(edge) if name else ():
                self.names_at.setdefault(vertex, []).append(name)

    def landmark(self, step: int) -> str:
        """The name of another street at the end of a step, if there is one."""
        own = self.names[self.edges[step]]
        return next((name for name in self.names_at.get(self.there[step], ()) if name != own), "")

    def of(self, first: int, stop: int) -> str:
        """For the steps from `first` up to `stop`: what they are, and where they lead."""
        edges, rules = self.edges[first:stop], self.network.way_rules
        longest = max(edges, key=self.network.lengths.item)
        opening, word = way_word(rules[edges[0]]), way_word(rules[longest])
        if word == "roundabout":
            return word
        text = word if opening == word else f"{opening}, then {word}"
        if street := self._streets_beside.get(longest):
            return f"{text} along {street}"
        met = list(filter(None, map(self.landmark, range(first, stop))))
        if text == "crossing" and len(edges) > 1 and self.landmark(first):
            return f"crossing over {met[0]}"
        if met:
            # Of the streets at its end, that which the walk takes next says the most.
            onward = self.names[self.edges[stop]] if stop < len(self.edges) else ""
            is_at_end = onward and self.there[stop - 1] in self._ends(self.edges[stop])
            return f"{text or 'way'} towards {onward if is_at_end else met[-1]}"
        is_dead_end = self.is_dead_end[self.there[stop - 1]]
        return f"{text or 'way'} to a dead end" if is_dead_end else text

    def _ends(self, edge: int) -> tuple[int, int]:
        return self.network.tails.item(edge), self.network.heads.item(edge)

    @cached_property
    def _streets_beside(self) -> dict[int, str]:
        """For each pavement, the name of the street that runs beside its longest piece."""
        from scipy.spatial import KDTree

        network, lines = self.network, self.network.lines
        is_pavement = np.array([rule.kind == "sidewalk" for rule in network.way_rules])
        is_named = np.array(list(map(bool, self.names)))
        if lines is None or not (lines.on_earth and is_pavement.any() and is_named.any()):
            return {}
        edges, starts, moves = _pieces(lines)
        lengths = np.linalg.norm(moves, axis=1)
        counts = (np.ceil(lengths / _SPACING).astype(int) * is_named[edges]).clip(max=_MOST_POINTS)
        pieces = np.repeat(np.arange(len(edges)), counts)
        shares = (np.arange(len(pieces)) - (np.cumsum(counts) - counts)[pieces]) / counts[pieces]
        tree = KDTree(starts[pieces] + shares[:, None] * moves[pieces])
        ours = np.flatnonzero(is_pavement[edges])
        ours = ours[np.argsort(lengths[ours], kind="stable")]
        beside = {}
        _, nearest = tree.query(starts[ours] + moves[ours] / 2, 8, distance_upper_bound=_BESIDE)
        for piece, points in zip(ours.tolist(), np.asarray(nearest), strict=True):
            near = pieces[points[points < len(pieces)]]
            least = _PARALLEL * lengths[near] * lengths[piece]
            along = edges[near[np.abs(moves[near] @ moves[piece]) > least]]
            beside[edges.item(piece)] = self.names[along[0]] if len(along) else ""
        return beside


def _pieces(lines: Polylines) -> tuple[Indices, Floats, Floats]:
    """For each straight piece: its line, and its start and its move in space, in metres."""
    points = 1000 * EARTH_RADIUS_KM * unit_vectors(lines.points[:, ::-1])
    owners = np.repeat(np.arange(len(lines), dtype=np.int32), np.diff(lines.starts))
    firsts = np.flatnonzero(owners[:-1] == owners[1:])
    return owners[firsts], points[firsts], points[firsts + 1] - points[firsts]

"""Map rules 1: which ways count, and in which directions. Answers that name them must still check.

They know no turn restrictions, barriers, ferries, squares or speeds. Do not change them.
"""

from icosian.streets.access import Tags

_MAIN = {
    road + link for road in ("trunk", "primary", "secondary", "tertiary") for link in ("", "_link")
}
_ROADS = _MAIN | {"unclassified", "residential", "living_street", "service", "road"}
_PATHS = {"path", "track"}
_FOOTWAYS = {"footway", "pedestrian", "steps", "bridleway"}
_MOTORWAYS = {"motorway", "motorway_link"}
_IN_USE = _ROADS | _PATHS | _FOOTWAYS | _MOTORWAYS | {"cycleway", "busway", "corridor"}
_YARDS = {"driveway", "parking_aisle", "drive-through", "emergency_access"}
_OPEN = {"yes", "designated", "permissive", "official"}
_SHUT = {"no", "private", "use_sidepath", "agricultural", "forestry", "military", "emergency"}
_DIRECTIONS = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}

# The highways that count unless they are shut, and the keys that can shut them.
_MODES = {
    "walk": (_ROADS | _PATHS | _FOOTWAYS, ("foot", "access")),
    "bike": (_ROADS | _PATHS | {"cycleway"}, ("bicycle", "vehicle", "access")),
    "drive": (_ROADS | _MOTORWAYS, ("motorcar", "motor_vehicle", "vehicle", "access")),
}


def counts(tags: Tags, mode: str) -> bool:
    """Whether a way with these tags is a street for this mode.

    >>> counts({"highway": "footway"}, "bike"), counts({"highway": "footway"}, "walk")
    (False, True)
    """
    highways, keys = _MODES[mode]
    highway = tags.get("highway")
    if highway not in _IN_USE or tags.get("area") == "yes":
        return False
    key = next((key for key in keys if key in tags), None)
    if key is not None and tags[key] in _SHUT:
        return False
    if key not in (None, "vehicle", "access") and tags[str(key)] in _OPEN:
        return True
    if mode != "drive" and tags.get("motorroad") == "yes":
        return False
    return highway in highways and (mode == "walk" or tags.get("service") not in _YARDS)


def direction(tags: Tags, mode: str) -> int:
    """1 if the way may be travelled only as it is drawn, -1 if only the other way, and else 0."""
    if mode == "walk":
        return 0
    if mode == "bike" and "oneway:bicycle" in tags:
        return _DIRECTIONS.get(tags["oneway:bicycle"], 0)
    if mode == "bike" and tags.get("cycleway", "").startswith("opposite"):
        return 0
    if "oneway" in tags:
        return _DIRECTIONS.get(tags["oneway"], 0)
    return int(
        tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
    )

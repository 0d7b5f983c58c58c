"""Who may use a way or pass a node, and in which direction, by OpenStreetMap's tags.

The tables follow the wiki's pages on access, barriers and turn restrictions. Where those leave a
choice, they take the stricter of OSRM's and GraphHopper's. docs/streets.md shows them to users.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from icosian.core.errors import InputError, argument, excerpt
from icosian.streets.map import DESTINATION, PRIVATE, PUBLIC

Tags = Mapping[str, str]
Row = TypeVar("Row")


class Permission(NamedTuple):
    """The greater of two is the stricter."""

    level: int
    only_for_stops: bool = False  # Whether a route along every street leaves it out.


OPEN, SHUT = Permission(PUBLIC), Permission(PRIVATE + 1)

# Each mode's keys, from the most specific, which wins, to the most general.
ACCESS_KEYS = {
    "walk": ("foot", "access"),
    "bike": ("bicycle", "vehicle", "access"),
    "drive": ("motorcar", "motor_vehicle", "vehicle", "access"),
}
_ACCESS_VALUES = {
    "yes designated permissive official public dismount optional_sidepath": OPEN,
    "destination discouraged": Permission(DESTINATION),
    "customers delivery": Permission(DESTINATION, only_for_stops=True),
    "private permit residents": Permission(PRIVATE, only_for_stops=True),
    "no use_sidepath restricted agricultural forestry military emergency psv bus taxi hov": SHUT,
}

# "yes": unless an access tag shuts it. "tag": only if a key more specific than `access` opens it.
# "stops": as "yes", but only to reach stops. "push": as "tag", or else on foot to reach stops.
_HIGHWAYS = {  # walk, bike, drive
    "motorway motorway_link": ("tag", "tag", "yes"),
    "trunk trunk_link primary primary_link secondary secondary_link": ("yes", "yes", "yes"),
    "tertiary tertiary_link unclassified residential living_street": ("yes", "yes", "yes"),
    "service road": ("yes", "yes", "yes"),
    "track path cycleway": ("yes", "yes", "tag"),
    "footway pedestrian": ("yes", "push", "tag"),
    "bridleway": ("yes", "tag", "tag"),
    "busway": ("tag", "tag", "tag"),
    "steps": ("yes", "tag", "no"),
    "corridor platform elevator": ("stops", "tag", "no"),
}
_FERRIES = ("ferry", "shuttle_train")  # values of `route`
_YARDS = ("driveway", "parking_aisle", "drive-through")  # values of `service`
# For some classes, the keys whose values tell more closely what kind of way it is.
_BESIDE_ROADS = {"sidewalk": "sidewalk", "crossing": "crossing", "traffic_island": "crossing"}
_SERVICES = {kind: kind for kind in ("driveway", "parking_aisle", "alley")}
_CLOSER_KINDS = {
    "footway": {"footway": _BESIDE_ROADS},
    "path": {"path": _BESIDE_ROADS, "footway": _BESIDE_ROADS},
    "cycleway": {"cycleway": _BESIDE_ROADS, "footway": _BESIDE_ROADS},
    "service": {"service": _SERVICES | {"drive-through": "driveway"}},
}

# The modes that pass a barrier whose own tags say nothing. Any other kind stops only cars, and
# there `access=yes` lets them through as well.
_BARRIERS = {
    "no entrance cattle_grid toll_booth border_control sally_port": ("walk", "bike", "drive"),
    "height_restrictor arch": ("walk", "bike", "drive"),
    "bollard block jersey_barrier cycle_barrier motorcycle_barrier": ("walk", "bike"),
    "bus_trap sump_buster planter log": ("walk", "bike"),
    "stile kissing_gate turnstile full-height_turnstile": ("walk",),
    "wall fence hedge retaining_wall city_wall ditch": (),
}
GATES = ("gate", "lift_gate", "swing_gate", "sliding_gate", "bump_gate", "hampshire_gate")

# A large car, in metres and tonnes. A lower limit shuts it out.
_CAR = {
    "maxheight": 2.0,
    "maxheight:physical": 2.0,
    "maxwidth": 1.9,
    "maxwidth:physical": 1.9,
    "maxlength": 4.8,
    "maxweight": 2.0,
}
_SIZE_UNITS = {"": 1, "m": 1, "cm": 0.01, "ft": 0.3048, "'": 0.3048}
_SIZE_UNITS |= {"t": 1, "kg": 0.001, "st": 0.907, "lbs": 0.000454}
_SIZE = re.compile(r"(\d+(?:[.,]\d+)?) ?([a-z']*) ?(?:(\d+)\")?")

# 1 is only the way in which it is drawn, -1 only the other way, and 0 both.
_ONEWAY_VALUES = {"yes true 1": 1, "-1 reverse": -1, "no false 0 alternating reversible": 0}
_CYCLEWAY_KEYS = ("cycleway", "cycleway:left", "cycleway:right", "cycleway:both")
_HOUR_KEYS = ("hour_on", "day_on", "date_on", "time")


def by_word(table: Mapping[str, Row]) -> dict[str, Row]:
    """A table's rows, with one for each word of their keys."""
    return {word: value for words, value in table.items() for word in words.split()}


_PERMISSIONS = by_word(_ACCESS_VALUES)
_USES = {kind: dict(zip(ACCESS_KEYS, row, strict=True)) for kind, row in by_word(_HIGHWAYS).items()}
_PASSING = by_word(_BARRIERS)
_DIRECTIONS = by_word(_ONEWAY_VALUES)


def check_mode(mode: object) -> None:
    if not isinstance(mode, str) or mode not in ACCESS_KEYS:
        raise InputError(f"{argument('mode')} must be walk, bike or drive, not {excerpt(mode)}")


def is_ferry(tags: Tags) -> bool:
    return tags.get("route") in _FERRIES and tags.get("highway") not in _USES


def way_kind(tags: Tags) -> str:
    """The way's `highway`, or a closer word where its tags give one, or "" if they do not say.

    >>> way_kind({"highway": "footway", "footway": "sidewalk"}), way_kind({"route": "ferry"})
    ('sidewalk', 'ferry')
    """
    if is_ferry(tags):
        return "ferry"
    highway = tags.get("highway", "")
    for key, kinds in _CLOSER_KINDS.get(highway, {}).items():
        if tags.get(key) in kinds:
            return kinds[tags[key]]
    return highway


def may_concern(tags: Tags, mode: str) -> bool:
    """Whether a way of this kind could be open to the mode, given the right access tags."""
    return is_ferry(tags) or _USES.get(tags.get("highway", ""), {}).get(mode, "no") != "no"


def way_permission(tags: Tags, mode: str, side: str) -> Permission:
    """For travel to this `side`, "forward" or "backward". One-way rules are not considered.

    >>> way_permission({"highway": "road", "vehicle": "forestry;destination"}, "drive", "forward")
    Permission(level=1, only_for_stops=False)
    """
    if not may_concern(tags, mode) or _is_impassable(tags, mode):
        return SHUT
    key, given = _tagged(tags, mode, side)
    is_invited = key != "access" and given.level < PRIVATE
    use = _usual_use(tags, mode)
    if use in ("tag", "push"):
        # A track is made for vehicles, so there the general key is enough.
        is_track = tags.get("highway") == "track" and key in tags and given.level < PRIVATE
        return given if is_invited or is_track else SHUT
    if mode != "walk" and tags.get("service") in _YARDS and key in ("vehicle", "access"):
        return max(given._replace(only_for_stops=True), Permission(DESTINATION, True))
    return given._replace(only_for_stops=True) if use == "stops" and not is_invited else given


def _usual_use(tags: Tags, mode: str) -> str:
    if is_ferry(tags):
        if mode != "drive":
            return "yes"
        if tags.get("ferry") in _USES:  # the class of the road that it continues
            return "yes" if _USES[tags["ferry"]][mode] == "yes" else "tag"
        return "tag" if "foot" in tags or "bicycle" in tags else "yes"
    if mode != "drive" and tags.get("motorroad") == "yes":
        return "tag"
    if mode != "walk" and tags.get("service") == "emergency_access":
        return "tag"
    if mode == "walk" and tags.get("conveying", "no") != "no":
        return "stops"
    return _USES[tags["highway"]][mode]


def pushing_permission(tags: Tags, side: str) -> Permission:
    """For walking a bike where it may not be ridden."""
    is_footway = _USES.get(tags.get("highway", ""), {}).get("bike") == "push"
    if tags.get(f"bicycle:{side}", tags.get("bicycle")) == "no" or not is_footway:
        return SHUT
    return way_permission(tags, "walk", side)._replace(only_for_stops=True)


def must_dismount(tags: Tags, side: str) -> bool:
    return tags.get(f"bicycle:{side}", tags.get("bicycle")) == "dismount"


def node_permission(tags: Tags, mode: str) -> Permission:
    """For passing through a node, which may be a barrier.

    >>> [node_permission({"barrier": "bollard"}, mode) == OPEN for mode in ("bike", "drive")]
    [True, False]
    """
    barrier = tags.get("barrier")
    if barrier is None and tags.keys() & {"highway", "railway", "crossing", "amenity"}:
        return OPEN  # Its access tags are about the crossing or the car park, not about the street.
    if _is_impassable(tags, mode):
        return SHUT
    key, given = _tagged(tags, mode, "")
    if tags.get("locked") == "yes":
        return given if key != "access" and given == OPEN else SHUT
    is_low_kerb = tags.get("kerb") in ("lowered", "flush") or tags.get("highway") == "crossing"
    if key != "access" or barrier in (None, *GATES) or (barrier == "kerb" and is_low_kerb):
        return given
    if barrier in _PASSING:
        return given if mode in _PASSING[barrier] else SHUT
    return given if mode != "drive" or key in tags else SHUT


def _tagged(tags: Tags, mode: str, side: str) -> tuple[str, Permission]:
    """The most specific key with a known value, and what it allows. A list allows the most."""
    for key in ACCESS_KEYS[mode]:
        for spelling in (f"{key}:{side}", key):
            if spelling in tags and (given := _permissions(tags[spelling])):
                return key, min(given)
    return "access", OPEN


def _permissions(value: str) -> list[Permission]:
    return [_PERMISSIONS[word] for word in _listed(value) if word in _PERMISSIONS]


def _listed(value: str) -> list[str]:
    return [word.strip() for word in re.split("[;,]", value)]


def _is_impassable(tags: Tags, mode: str) -> bool:
    if tags.get("impassable") == "yes":
        return True
    if mode != "walk" and tags.get("smoothness") == "impassable":
        return True
    return mode == "drive" and any(0 < _size(tags[key]) < _CAR[key] for key in tags.keys() & _CAR)


def _size(text: str) -> float:
    """Metres or tonnes, or 0 if it gives no number.

    >>> _size("1.8 m"), round(_size("6'6\\""), 2), _size("default")
    (1.8, 1.98, 0)
    """
    if not (match := _SIZE.fullmatch(text)) or match[2] not in _SIZE_UNITS:
        return 0
    return float(match[1].replace(",", ".")) * _SIZE_UNITS[match[2]] + float(match[3] or 0) * 0.0254


def _oneway_keys(mode: str) -> list[str]:
    """Plain `oneway` is for vehicles."""
    own = [f"oneway:{key}" for key in ACCESS_KEYS[mode][:-1]]
    return own if mode == "walk" else [*own, "oneway"]


def _oneway_key(tags: Tags, mode: str) -> str:
    return next((key for key in _oneway_keys(mode) if tags.get(key) in _DIRECTIONS), "")


def is_reversible(tags: Tags, mode: str) -> bool:
    """Whether its direction changes with the hour, so that neither can be relied on."""
    return tags.get(_oneway_key(tags, mode)) == "reversible"


def direction(tags: Tags, mode: str) -> int:
    """1 if the way may be travelled only as it is drawn, -1 if only the other way, and else 0.

    >>> street = {"oneway": "yes", "cycleway:left": "opposite_lane"}
    >>> direction(street, "drive"), direction(street, "bike")
    (1, 0)
    """
    if key := _oneway_key(tags, mode):
        oneway = _DIRECTIONS[tags[key]]
    elif mode == "walk":
        oneway = {"forward": 1, "backward": -1}.get(tags.get("conveying", ""), 0)
    else:
        is_circle = tags.get("junction") in ("roundabout", "circular")
        oneway = int(is_circle or tags.get("highway") == "motorway")
    if mode == "bike" and key != "oneway:bicycle" and oneway and _has_contraflow(tags, oneway):
        return 0
    return oneway


def _has_contraflow(tags: Tags, oneway: int) -> bool:
    against = tags.get("bicycle:backward" if oneway > 0 else "bicycle:forward", "")
    if against != "dismount" and _PERMISSIONS.get(against) == OPEN:
        return True
    return any(
        tags.get(key, "").startswith("opposite")
        or (
            _DIRECTIONS.get(tags.get(f"{key}:oneway", "")) in (0, -oneway)
            and tags.get(key) not in ("no", "separate")
        )
        for key in _CYCLEWAY_KEYS
    )


def restriction_keys(mode: str) -> list[str]:
    """A plain `restriction` is for vehicles."""
    own = [f"restriction:{key}" for key in ACCESS_KEYS[mode][:-1]]
    return own if mode == "walk" else [*own, "restriction"]


def restriction(tags: Tags, mode: str, suffix: str = "") -> str | None:
    """What a relation forbids or commands this mode, such as "no_left_turn".

    >>> restriction({"restriction": "no_u_turn", "except": "psv;bicycle"}, "bike") is None
    True
    """
    if set(_listed(tags.get("except", ""))) & set(ACCESS_KEYS[mode]):
        return None
    keys = restriction_keys(mode)
    if (kind := tags.get("type", "")).startswith("restriction:"):  # an older way to name the mode
        keys = [*keys, "restriction"] if kind in keys else []
    return next((tags[key + suffix] for key in keys if key + suffix in tags), None)


def has_hours(tags: Tags) -> bool:
    """Whether it has the older tags for a rule that holds only at some times."""
    return any(key in tags for key in _HOUR_KEYS)


def has_conditions(tags: Tags, mode: str) -> bool:
    """Whether a way or a node has a rule for this mode that holds only at some times."""
    keys = (*ACCESS_KEYS[mode], *_oneway_keys(mode))
    conditional = (key for key in tags if key.endswith(":conditional"))
    if any(re.sub("(:forward|:backward)?:conditional", "", key) in keys for key in conditional):
        return True
    is_timed_barrier = "barrier" in tags and tags.get("opening_hours", "24/7") != "24/7"
    return is_timed_barrier or (has_hours(tags) and any(key in tags for key in keys))


def unknown_values(tags: Tags, mode: str, traffic: str) -> Iterator[str]:
    """The access and one-way tags that would decide for this mode, if they could be understood."""
    key = next((key for key in ACCESS_KEYS[mode] if key in tags), None)
    if key and not _permissions(tags[key]) and tags[key] != "unknown":
        yield f"{key}={tags[key]}"
    key = next((key for key in _oneway_keys(traffic) if key in tags), None)
    if key and tags[key] not in _DIRECTIONS:
        yield f"{key}={tags[key]}"

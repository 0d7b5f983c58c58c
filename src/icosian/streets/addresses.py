"""`AddressBook`: where the addresses are that an OpenStreetMap file has in its `addr:*` tags."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.core.errors import InputError, excerpt
from icosian.core.wording import some_of
from icosian.files.document import Document
from icosian.geo.sphere import metres_between
from icosian.streets.access import Tags, by_word
from icosian.streets.map import MAP_RULES
from icosian.streets.read import osm_source
from icosian.streets.read.elements import OsmSource, Wanted

# Things with one address are one place if they are this many metres apart or less, as a house, its
# entrance and its garage are.
SAME_PLACE = 25
_MOST_WORDS = 40  # of an address that are looked at

_NUMBER = "addr:housenumber"
_TOWN_KEYS = ("addr:city", "addr:town", "addr:village", "addr:suburb", "addr:hamlet", "addr:place")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "'": "", "\u2019": "", "\u2013": "-"})
_SHORT_FORMS = by_word(
    {
        "street saint": "st",
        "road": "rd",
        "avenue av": "ave",
        "boulevard bd": "blvd",
        "lane": "ln",
        "drive doktor": "dr",
        "court": "ct",
        "place": "pl",
        "square": "sq",
        "north": "n",
        "east": "e",
        "south": "s",
        "west": "w",
    }
)
_SHORT_ENDINGS = {"strasse": "str", "platz": "pl"}
_WORD = re.compile(r"\d+|[^\W\d_]+|(?<=\d)[-/](?=\d)|[,;\n]")
_BREAKS = (",", ";", "\n")


class House(NamedTuple):
    """A node, a building or an area that has an address."""

    street: str
    number: str
    postcode: str
    towns: tuple[str, ...]  # Its town, and any part of it.
    points: Floats  # Rows of longitude and latitude.

    def __str__(self) -> str:
        town = " ".join(filter(None, [self.postcode, *self.towns[:1]]))
        return f"{self.street} {self.number}" + (f", {town}" if town else "")

    @property
    def middle(self) -> tuple[float, float]:
        """The latitude and longitude, with as many digits as OpenStreetMap has."""
        lon, lat = ((self.points.min(axis=0) + self.points.max(axis=0)) / 2).tolist()
        return round(lat, 7), round(lon, 7)


class Lookup(NamedTuple):
    position: tuple[float, float] | None  # Latitude and longitude, if it is at exactly one place.
    fault: str = ""  # If not: why not.
    is_unconfirmed: bool = False  # Whether it names a town or postcode that the map does not give.


class AddressBook:
    def __init__(self, document: Document) -> None:
        if (source := osm_source(document, MAP_RULES)) is None:
            raise InputError("addresses can be looked up only in an OpenStreetMap file")
        self._houses: dict[str, list[House]] = defaultdict(list)  # by street and number
        self._streets: dict[str, list[House]] = defaultdict(list)
        self._towns: set[str] = set()
        self._postcodes: set[str] = set()
        self._key = key = cache(lambda text: _joined(_words(text)))
        for tags, points in _addressed(source):
            street = tags.get("addr:street") or tags.get("addr:place")
            if not street or not len(points := points[~np.isnan(points[:, 0])]):
                continue
            towns = tuple(tags[one] for one in _TOWN_KEYS if tags.get(one, street) != street)
            postcode = tags.get("addr:postcode", "")
            self._towns.update(map(key, towns))
            self._postcodes.add(key(postcode))
            for number in filter(None, map(str.strip, re.split("[;,]", tags[_NUMBER]))):
                house, parts = House(street, number, postcode, towns, points), (street, number)
                self._streets[key(street)].append(house)
                for order in (parts, parts[::-1]):
                    self._houses[_joined([*map(key, order)])].append(house)
        if not self._houses:
            raise InputError("it has no addresses: nothing in it has a street and a house number")

    def find(self, address: str) -> Lookup:
        """The street and the number may come in either order, and before a postcode and a town."""
        words = _words(address)[:_MOST_WORDS]
        houses, parts = self._named(words)
        rest = [word for part in parts for word in part]
        if not houses:
            return Lookup(None, f"is not in the map{self._hint(words)}")
        runs = _runs(rest)
        scores = [self._agreement(house, rest, runs) for house in houses]
        if (best := max(scores)) < 0:
            known = some_of(list(dict.fromkeys(excerpt(str(house)) for house in houses)), most=2)
            return Lookup(None, f"is not in the map, which has {known}")
        places = _places([one for one, score in zip(houses, scores, strict=True) if score == best])
        if len(places) == 1:
            # A town must be a whole part, or York would confirm New York.
            names = {_joined([word for word in part if word.isalpha()]) for part in parts}
            has_town = not names.isdisjoint(map(self._key, places[0].towns))
            is_confirmed = has_town or self._key(places[0].postcode) in runs
            return Lookup(places[0].middle, is_unconfirmed=bool(rest) and not is_confirmed)
        where = ["{} at {},{}".format(excerpt(str(house)), *house.middle) for house in places]
        return Lookup(None, f"is at {len(places)} places ({some_of(where, most=3)})")

    def _named(self, words: list[str]) -> tuple[list[House], list[list[str]]]:
        """The houses with a street and number that the words have, and the parts after those.

        Those must end at a comma or before a town or postcode, so that 5 is not taken for 5 a.
        """
        for start in (0, *(at + 1 for at, word in enumerate(words) if word in _BREAKS)):
            for stop in range(len(words), start, -1):
                if houses := self._houses.get(_joined(words[start:stop])):
                    rest = words[stop:]
                    heads = {_joined(rest[:count]) for count in range(1, len(rest) + 1)}
                    if not rest or rest[0] in _BREAKS or heads & (self._towns | self._postcodes):
                        parts = groupby(rest, _BREAKS.__contains__)
                        return houses, [list(part) for is_break, part in parts if not is_break]
        return [], []

    def _agreement(self, house: House, rest: list[str], runs: set[str]) -> int:
        """How many of the house's postcode and town the words name, or -1 if they name others."""
        has_postcode = self._key(house.postcode) in runs
        has_town = not runs.isdisjoint(map(self._key, house.towns))
        has_digits = any(word.isdecimal() for word in rest)
        # Beside the right postcode, a word that is no town on this map may be a state or a country.
        names_town = runs & self._towns if has_postcode else any(word.isalpha() for word in rest)
        if (house.postcode and has_digits and not has_postcode) or (
            house.towns and names_town and not has_town
        ):
            return -1
        return has_postcode + has_town

    def _hint(self, words: list[str]) -> str:
        """The addresses that are most like it."""
        if named := _runs(words) & self._streets.keys():
            street = max(sorted(named), key=len)
        else:
            first = words[: next((at for at, word in enumerate(words) if word in _BREAKS), None)]
            letters = "".join(filter(str.isalpha, first))
            if not (alike := get_close_matches(letters, self._streets, n=1, cutoff=0.75)):
                return ""
            street = alike[0]
        wanted = _leading_number(" ".join(words))
        near = sorted(
            self._streets[street], key=lambda one: abs(_leading_number(one.number) - wanted)
        )
        listed = list(dict.fromkeys(excerpt(f"{one.street} {one.number}") for one in near))
        return f", which has {some_of(listed[:2])}"


def _addressed(source: OsmSource) -> Iterator[tuple[Tags, Floats]]:
    """The tags and the points of everything that has a house number."""
    found = source.read(Wanted([_NUMBER], [_NUMBER], [_NUMBER]))
    for tags, point in found.nodes.values():
        if _NUMBER in tags:
            yield tags, np.array([point])
    for way in found.newest().tolist():
        yield found.tags(found.tag_sets[way]), found.points[found.span(way)]
    if ids := {way for relation in found.relations.values() for way in relation.rings()}:
        members = source.read(Wanted(way_ids=ids))
        lines = {way: members.points[members.span(at)] for way, at in members.numbers(ids).items()}
        for relation in found.relations.values():
            if rings := [lines[way] for way in relation.rings() if way in lines]:
                yield relation.tags, np.vstack(rings)


def _places(houses: list[House]) -> list[House]:
    """One house for each different place: a node if it has exactly one, and else its largest."""
    groups: list[list[House]] = []
    for house in sorted(houses, key=lambda one: (-np.ptp(one.points, axis=0).sum(), one.middle)):
        for group in groups:
            outline = group[0].points
            nearest = house.points.clip(outline.min(axis=0), outline.max(axis=0))
            if metres_between(house.points, nearest).min() <= SAME_PLACE:
                group.append(house)
                break
        else:
            groups.append([house])
    nodes = [[house for house in group if len(house.points) == 1] for group in groups]
    return [own[0] if len(own) == 1 else group[0] for own, group in zip(nodes, groups, strict=True)]


def _words(text: str) -> list[str]:
    """Words, numbers and commas, without case or accents, and with the usual abbreviations.

    >>> _words("Mühlstraße 5a, Saint-Dié")
    ['muehlstr', '5', 'a', ',', 'st', 'die']
    """
    letters = unicodedata.normalize("NFKC", text).casefold().translate(_UMLAUTS)
    parts = unicodedata.normalize("NFD", letters)
    words = _WORD.findall("".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Cf")))
    for ending, short in _SHORT_ENDINGS.items():
        words = [word[: -len(ending)] + short if word.endswith(ending) else word for word in words]
    return [_SHORT_FORMS.get(word, word) for word in words]


def _joined(words: list[str]) -> str:
    """Only numbers are kept apart, as people differ on the spaces and hyphens in names."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(word for word in words if word not in _BREAKS))


def _runs(words: list[str]) -> set[str]:
    """Every stretch of the words, joined."""
    return {_joined(words[start:stop]) for start, stop in combinations(range(len(words) + 1), 2)}


def _leading_number(text: str) -> int:
    match = re.search(r"\d{1,9}", text)
    return int(match[0]) if match else 0

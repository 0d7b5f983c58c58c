"""The Travel contest's format: a radius, and then a latitude and a longitude on each line."""

from icosian.core.errors import InputError, argument, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers
from icosian.files.text import filled_lines, word_lines
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData, make_places
from icosian.places.read.options import PlacesOptions


def is_travel(text: str, options: PlacesOptions) -> bool:
    """Whether the first line is one number, and the second is two.

    Between commas or the like they may be a table below its number of rows, or with chosen columns.
    """
    try:
        top = word_lines("\n".join(text[:10_000].lstrip().split("\n")[:20]))[:2]
    except InputError:
        return False
    start = [words for _, words in top]
    if list(map(len, start)) != [1, 2] or not all(map(is_number, start[0] + start[1])):
        return False
    if _is_spaced(text):
        return True
    return not (options.chosen or options.radius or start[0][0] == str(len(filled_lines(text)) - 1))


def _is_spaced(text: str) -> bool:
    return [len(line.split()) for _, line in filled_lines(text[:10_000])[:2]] == [1, 2]


def read_travel(text: str, options: PlacesOptions) -> PlacesData:
    options.refuse_columns("the Travel format")
    if options.radius is not None:
        cause = "the Travel format states its own radius, on its first line"
        raise InputError(f"{cause}: leave out {argument('radius')}")
    (first_line, first), *cities = word_lines(text)
    radius = parse_numbers(first, lambda _: (first_line, "the radius"), grouped=True)[0]
    words = []
    for line, pair in cities:
        if len(pair) != 2:
            found = excerpt(" ".join(pair))
            raise InputError(f"expected a latitude and a longitude, found {found}", line=line)
        words += pair
    degrees = parse_numbers(words, lambda i: (cities[i // 2][0], "a coordinate"))
    warning = (
        f"line {first_line} is taken for the radius of a sphere, as in the Travel format; if it is "
        "a title or the number of places, remove it"
    )
    is_doubtful = radius == len(cities) or not _is_spaced(text)
    with on_lines([line for line, _ in cities]):
        return make_places(
            Metric.SPHERE,
            degrees.reshape(-1, 2),
            radius=float(radius),
            options=options.stored,
            warnings=(warning,) if is_doubtful else (),
        )

"""The Travel contest's format: a radius, and then a latitude and a longitude on each line."""

from icosian.core.errors import InputError, excerpt, on_lines
from icosian.files.numbers import is_number, parse_numbers
from icosian.files.text import filled_lines
from icosian.tours.formats.reading import Reading
from icosian.tours.metrics import Metric
from icosian.tours.problem import Places, Source


def is_travel(text: str) -> bool:
    """Whether the first line is one number, and the second is two."""
    start = [content.split() for _, content in filled_lines(text[:10_000])[:2]]
    return list(map(len, start)) == [1, 2] and all(map(is_number, start[0] + start[1]))


def read_travel(text: str, reading: Reading) -> Places:
    reading.refuse_columns("the Travel format")
    if reading.radius is not None:
        raise InputError("the Travel format states its own radius, on its first line")
    (first_line, first), *cities = filled_lines(text)
    radius = parse_numbers([first], lambda _: (first_line, "the radius"), grouped=True)[0]
    words = []
    for line, content in cities:
        if len(pair := content.split()) != 2:
            raise InputError(
                f"expected a latitude and a longitude, found {excerpt(content)}", line=line
            )
        words += pair
    degrees = parse_numbers(words, lambda i: (cities[i // 2][0], "a coordinate"))
    with on_lines([line for line, _ in cities]):
        return Places(
            Metric.SPHERE,
            degrees.reshape(-1, 2),
            radius=float(radius),
            source=Source(options=reading.options),
        )

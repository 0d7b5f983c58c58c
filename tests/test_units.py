"""Quantities and clock times, as they are typed and as they are shown."""

import random
import re
from datetime import UTC, datetime, time
from fractions import Fraction

import pytest

from icosian import InputError
from icosian.geo.units import parse_clock, parse_speed, quantity_text, value_and_bound_texts

SIZES = {"km": 1000, "m": 1, "mi": "1609.344", "ft": "0.3048", "h": 3600, "min": 60, "s": 1}


def amount(text):
    """In metres or seconds, exactly."""
    parts = re.findall(r"([\d.]+) (\w+)", text.replace(",", ""))
    return sum(Fraction(number) * Fraction(SIZES[unit]) for number, unit in parts)


@pytest.mark.parametrize(
    ("text", "kmh"),
    [("5", 5), ("5 KPH", 5), ("3mph", 4.828032), ("6min/km", 10), ("8:00 min/mile", 12.07008)],
)
def test_speeds(text, kmh):
    assert parse_speed(text) == pytest.approx(kmh)


@pytest.mark.parametrize("text", ["", "fast", "-5", "5km", "0min/km", "5:30", "1,200", "5 h/s"])
def test_what_is_no_speed_is_refused(text):
    with pytest.raises(InputError, match="`speed` must be like"):
        parse_speed(text)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("08:30", "08:30:00"),
        ("12:15 PM", "12:15:00"),
        ("12:15am", "00:15:00"),
        ("8 p.m.", "20:00:00"),
        ("2030-05-01T08:30:15+02:00", "2030-05-01T08:30:15+02:00"),
        (time(7, 5), "07:05:00"),
        (datetime(2030, 5, 1, 7, 5, 0, 99, UTC), "2030-05-01T07:05:00+00:00"),
    ],
)
def test_clock_times_are_stored_as_they_are_read_again(given, stored):
    assert parse_clock(given, "depart").stored == parse_clock(stored, "depart").stored == stored


@pytest.mark.parametrize(
    "given", ["8", "25:00", "8:61", "13pm", "2030-05-01", "2030-02-30 8:00", "01/02/2030 8:00", 830]
)
def test_what_is_no_clock_time_is_refused(given):
    with pytest.raises(InputError, match="`depart` must be like"):
        parse_clock(given, "depart")


@pytest.mark.parametrize(
    ("quantity", "text"),
    [
        ((26234.3, "km"), "26,234 km"),
        ((3050.663, "m"), "3.05 km"),
        ((0.2, "km"), "200 m"),
        ((100.0, "m", "mi"), "328 ft"),
        ((14, "km"), "14 km"),
        ((0.0, "km"), "0 km"),
        ((7199.0, "s"), "2 h"),
        ((0, "s"), "0 s"),
        ((1e50, "km"), "1e+50 km"),
    ],
)
def test_quantities_are_rounded_as_a_person_would(quantity, text):
    assert quantity_text(*quantity) == text


def test_a_bound_is_never_shown_above_itself_nor_as_meeting_its_value():
    rng = random.Random(0)
    for _ in range(3000):
        value = 10 ** rng.uniform(-2, 6)
        bound = value * (1 - 10 ** rng.uniform(-7, 0))
        unit, units = rng.choice([("km", None), ("km", "mi"), ("m", None), ("s", None)])
        above, below = map(amount, value_and_bound_texts(value, bound, unit, units))
        assert below <= bound * SIZES[unit]
        assert below < above

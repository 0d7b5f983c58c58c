"""The short cuts for plain tables give what the general reader gives."""

import random

from icosian.files import tables

CELLS = ["1", "2.5", "", " ", "St John's", "São Paulo", "\xa0a b\x1f", "08:30", "\u200b", "x\f"]


def random_text(rng, *, is_ragged):
    delimiter, width = rng.choice(tables.DELIMITERS), rng.randint(2, 4)
    cells = rng.sample(CELLS, rng.randint(1, 4))
    widths = [rng.randint(0, width) if is_ragged else width for _ in range(rng.randint(1, 5))]
    return "\n".join(delimiter.join(rng.choices(cells, k=k)) for k in widths), delimiter


def test_a_plain_sheet_is_what_the_csv_module_reads():
    rng, plain = random.Random(0), 0
    for seed in range(3000):
        text, delimiter = random_text(rng, is_ragged=seed % 2)
        if sheet := tables._plain_sheet(text + "\n" * (seed % 3), delimiter):
            plain += 1
            assert sheet[:2] == tables.sheet_of(tables._numbered_rows(text, delimiter))[:2]
    assert plain > 500


def test_an_only_delimiter_is_the_one_that_would_be_detected():
    rng, plain = random.Random(0), 0
    for seed in range(600):
        text = random_text(rng, is_ragged=seed % 2)[0]
        lines = [f"{line}\n" for line in text.split("\n") if line.strip()]
        if delimiter := tables._only_delimiter(lines):
            plain += 1
            assert delimiter == tables._detected_delimiter(lines), lines
    assert plain > 200

"""Tilings as a file, in the format that the file's extension names."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile

from icosian.core.errors import InputError
from icosian.files.json import answer_json
from icosian.files.output import csv_bytes, output_format, write_whole
from icosian.files.text import FilePath
from icosian.tiles.answer import Placements, Tiling, placement_dicts
from icosian.tiles.model import Puzzle, shown_labels

FORMATS = (".csv", ".json", ".png", ".svg")
MOST_DRAWN = 12  # tilings
JSON_START = '{"tilings": ['  # They come first, so that each can be written as it is found.


def save(answer: Tiling, path: FilePath) -> None:
    if output_format(path, FORMATS) == ".json":
        write_whole(path, answer_json(answer).encode())
        return
    with Listing(answer.puzzle, [path]) as listing:
        for placements in tilings_in(answer):
            listing.add(placements)
        listing.save(answer, path)


def tilings_in(answer: Tiling) -> tuple[Placements, ...]:
    return answer._examples or tuple(filter(None, [answer.placements]))


class Listing(ExitStack):
    """Tilings on their way into files. Each is written out as it comes, within the time limit."""

    def __init__(self, puzzle: Puzzle, paths: Iterable[FilePath]) -> None:
        super().__init__()
        self._puzzle, self._count, self._drawn = puzzle, 0, list[Placements]()
        wanted = {Path(path).suffix.lower() for path in paths} & {".csv", ".json"}
        draft = partial(SpooledTemporaryFile, 2**24)
        self._drafts = {extension: self.enter_context(draft()) for extension in wanted}

    def add(self, placements: Placements) -> None:
        if ".json" in self._drafts:
            self._drafts[".json"].write(json_item(self._count, placements).encode())
        self._count += 1
        if ".csv" in self._drafts:
            rows = (
                [self._count, *one.cell, one.tile + 1, one.turns, *shown_labels(self._puzzle, one)]
                for one in placements
            )
            self._drafts[".csv"].write(csv_bytes(rows))
        if self._count <= MOST_DRAWN:
            self._drawn.append(placements)

    def save(self, answer: Tiling, path: FilePath) -> None:
        extension = output_format(path, FORMATS)
        if extension == ".json":
            start, end = JSON_START.encode(), json_end(answer).encode()
        elif not self._count:
            raise InputError("not written, as there is no tiling", file=str(path))
        elif extension == ".csv":
            sides = [f"side_{side + 1}" for side in range(self._puzzle._board.sides)]
            start, end = csv_bytes([["tiling", "x", "y", "tile", "turns", *sides]]), b""
        else:
            from icosian.tiles.write.draw import picture

            write_whole(path, picture(answer, self._drawn, extension))
            return
        draft = self._drafts[extension]
        draft.seek(0)
        write_whole(path, chain([start], iter(lambda: draft.read(2**20), b""), [end]))


def json_item(number: int, placements: Placements) -> str:
    return ", " * (number > 0) + json.dumps(placement_dicts(placements))


def json_end(answer: Tiling) -> str:
    return f"], {answer_json(answer)[1:]}"

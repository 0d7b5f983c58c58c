"""The state of a count in jobs, and its file. docs/formats.md describes that."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from icosian.core.arrays import Flags
from icosian.core.errors import InputError, excerpt, in_file
from icosian.files.output import write_whole
from icosian.files.text import FilePath, display_name, read_bytes
from icosian.tiles.engine.jobs.split import MOST_JOBS, Split, Tally
from icosian.tiles.stock import Stock

CHECKPOINT_FORMAT = 1
KIND = "count of tilings"
LARGEST = 2**26  # bytes


@dataclass(eq=False)
class Checkpoint:
    split: Split
    done: Flags  # for each job
    tally: Tally  # of the jobs that are done

    def add(self, job: int, found: Tally) -> None:
        pictures, stays, example = self.tally
        example = found.example if example is None else example
        self.tally = Tally(pictures + found.pictures, stays + found.stays, example)
        self.done[job] = True


def save_checkpoint(state: Checkpoint, stock: Stock, path: FilePath) -> None:
    split, example = state.split, state.tally.example
    barred = stock.fits & ~split.fits
    content = {
        "format": CHECKPOINT_FORMAT,
        "checkpoint": KIND,
        "input": stock.puzzle._digest,
        "faces": _faces(stock),
        "cells": [list(stock.board.cells[cell]) for cell in split.order],
        "barred": [np.flatnonzero(barred[cell]).tolist() for cell in split.order],
        "weights": split.weights.tolist(),
        "rations": split.rations,
        "stands_for": split.pictures,
        "jobs": split.jobs,
        "done": np.flatnonzero(np.diff(state.done, prepend=False, append=False)).tolist(),
        "pictures": state.tally.pictures,
        "stays": state.tally.stays,
        "example": None if example is None else example[split.order].tolist(),
    }
    write_whole(path, f"{json.dumps(content | {'checksum': _checksum(content)})}\n".encode())


def read_checkpoint(stock: Stock, path: FilePath) -> Checkpoint:
    with in_file(display_name(path)):
        data = read_bytes(path, largest=LARGEST)
        try:
            content = json.loads(data)
        except (ValueError, RecursionError):
            content = None
        if not (isinstance(content, dict) and content.get("checkpoint") == KIND):
            raise InputError("this is not the checkpoint of a count, so it is left as it is")
        if content.get("format") != CHECKPOINT_FORMAT:
            raise InputError(
                f"the checkpoint has format {excerpt(content.get('format'))}, and this version of "
                f"icosian reads format {CHECKPOINT_FORMAT}"
            )
        if content.get("input") != stock.puzzle._digest:
            raise InputError("the checkpoint is for another puzzle, or for other rules")
        try:
            if content.pop("checksum") == _checksum(content):
                return _state(stock, content)
        except (LookupError, TypeError, ValueError, OverflowError):
            pass
        raise InputError("the checkpoint has been changed or damaged; remove it to count anew")


def _state(stock: Stock, content: dict[str, Any]) -> Checkpoint:
    order = [stock.board.numbers[tuple(cell)] for cell in content["cells"]]
    jobs, weights = content["jobs"], np.array(content["weights"], dtype=np.int64)
    counts = [content[key] for key in ("stands_for", "pictures", "stays")]
    if not (
        content["faces"] == _faces(stock)
        and sorted(order) == list(range(len(stock.board)))
        and all(type(count) is int and count >= 0 for count in (jobs, *counts))
        and jobs.bit_count() == 1
        and jobs <= MOST_JOBS
        and weights.shape[1:] == (len(stock.faces),)
        and 0 < len(weights) <= len(order)
    ):
        raise ValueError
    fits, done = stock.fits.copy(), np.zeros(jobs, dtype=bool)
    for cell, faces in zip(order, content["barred"], strict=True):
        fits[cell, faces] = False
    for begin, end in np.reshape(content["done"], (-1, 2)).tolist():
        done[begin:end] = True
    example = content["example"] and np.arange(len(stock.faces))[content["example"]]
    example = None if example is None else example[np.argsort(order)]
    rations, stands_for = bool(content["rations"]), counts[0]
    split = Split(stock.puzzle, order, rations, fits, stands_for, weights % jobs, jobs)
    return Checkpoint(split, done, Tally(counts[1], counts[2], example))


def _faces(stock: Stock) -> list[list[int]]:
    """The first tile of each face's kind, and the turns that make it show that face."""
    tiles = [stock.members[kind][0] for kind in stock.kinds.tolist()]
    return [[tile, stock.placement(0, tile, face).turns] for face, tile in enumerate(tiles)]


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

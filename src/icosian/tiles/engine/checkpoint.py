"""The state of a count in jobs, and its file, whose keys docs/batch.md describes."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.errors import InputError, excerpt, in_file
from icosian.files.output import write_whole
from icosian.files.text import FilePath, display_name, read_bytes
from icosian.tiles.model import PuzzleData
from icosian.tiles.model.tile_types import TileTypes

CHECKPOINT_FORMAT = 1
KIND = "count of tilings"
LARGEST = 2**26  # bytes
MOST_JOBS = 2**20


@dataclass(frozen=True, eq=False)
class JobSplit:
    """Job j has the patterns within `fits` whose `weights` add up to j, modulo `jobs`."""

    puzzle: PuzzleData
    order: list[int]  # The order in which the cells are filled.
    label_pruning: bool
    fits: Flags
    multiplicity: int  # See `SymmetryBreaker`.
    weights: Integers  # For each of the first cells, a weight for each face.
    jobs: int  # A power of two.


class PatternTally(NamedTuple):
    patterns: int = 0  # With all their rotated copies.
    fixed_points: int = 0  # The pairs of such a pattern and a rotation that leaves it as it is.
    example: Integers | None = None


@dataclass(eq=False)
class Checkpoint:
    split: JobSplit
    done: Flags  # For each job.
    tally: PatternTally  # The sum over the jobs that are done.

    def add(self, job: int, found: PatternTally) -> None:
        patterns, fixed_points, example = self.tally
        example = found.example if example is None else example
        fixed_points += found.fixed_points
        self.tally = PatternTally(patterns + found.patterns, fixed_points, example)
        self.done[job] = True


def save_checkpoint(state: Checkpoint, types: TileTypes, path: FilePath) -> None:
    split, example = state.split, state.tally.example
    barred = types.fits & ~split.fits
    content = {
        "format": CHECKPOINT_FORMAT,
        "checkpoint": KIND,
        "input": types.puzzle.digest,
        "faces": _faces(types),
        "cells": [list(types.board.cells[cell]) for cell in split.order],
        "barred": [np.flatnonzero(barred[cell]).tolist() for cell in split.order],
        "weights": split.weights.tolist(),
        "rations": split.label_pruning,
        "stands_for": split.multiplicity,
        "jobs": split.jobs,
        "done": np.flatnonzero(np.diff(state.done, prepend=False, append=False)).tolist(),
        "pictures": state.tally.patterns,
        "stays": state.tally.fixed_points,
        "example": None if example is None else example[split.order].tolist(),
    }
    write_whole(path, f"{json.dumps(content | {'checksum': _checksum(content)})}\n".encode())


def read_checkpoint(types: TileTypes, path: FilePath) -> Checkpoint:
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
        if content.get("input") != types.puzzle.digest:
            raise InputError("the checkpoint is for another puzzle, or for other rules")
        try:
            if content.pop("checksum") == _checksum(content):
                return _state(types, content)
        except (LookupError, TypeError, ValueError, OverflowError):
            pass
        raise InputError("the checkpoint has been changed or damaged; remove it to count anew")


def _state(types: TileTypes, content: dict[str, Any]) -> Checkpoint:
    """The state that this JSON describes. It raises a built-in error if it cannot be right."""
    order = [types.board.numbers[tuple(cell)] for cell in content["cells"]]
    jobs, weights = content["jobs"], np.array(content["weights"], dtype=np.int64)
    counts = [content[key] for key in ("stands_for", "pictures", "stays")]
    if not (
        content["faces"] == _faces(types)
        and sorted(order) == list(range(len(types.board)))
        and all(type(count) is int and count >= 0 for count in (jobs, *counts))
        and jobs.bit_count() == 1
        and jobs <= MOST_JOBS
        and weights.shape[1:] == (len(types.faces),)
        and 0 < len(weights) <= len(order)
    ):
        raise ValueError
    fits, done = types.fits.copy(), np.zeros(jobs, dtype=bool)
    for cell, faces in zip(order, content["barred"], strict=True):
        fits[cell, faces] = False
    for begin, end in np.reshape(content["done"], (-1, 2)).tolist():
        done[begin:end] = True
    example = content["example"] and np.arange(len(types.faces))[content["example"]]
    example = None if example is None else example[np.argsort(order)]
    label_pruning, multiplicity = bool(content["rations"]), counts[0]
    split = JobSplit(types.puzzle, order, label_pruning, fits, multiplicity, weights % jobs, jobs)
    return Checkpoint(split, done, PatternTally(counts[1], counts[2], example))


def _faces(types: TileTypes) -> list[list[int]]:
    """For each face, the first tile of its type, and the turns that make that tile show it."""
    tiles = [types.members[tile_type][0] for tile_type in types.type_of.tolist()]
    return [[tile, types.placement(0, tile, face).turns] for face, tile in enumerate(tiles)]


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

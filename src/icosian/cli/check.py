"""`icosian check`"""

import json
import os
import sys
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import icosian
from icosian.cli import options
from icosian.cli.exits import Exit
from icosian.core.errors import CheckError, InputError, excerpt
from icosian.files.text import STANDARD_INPUT, display_name

if TYPE_CHECKING:
    from icosian.core.claims import Claims

# The stored options that say how to read each kind of input, and their types.
_PLACES = {
    "matrix": bool,
    "radius": Real,
    **dict.fromkeys(("encoding", "sheet", "lat", "lon", "position", "x", "y", "z", "name"), str),
}
_ROADS: dict[str, type] = {"roads": str, "mode": str}
_NETWORK = {
    "directed": bool,
    **dict.fromkeys(("encoding", "sheet", "mode", "source", "target", "length", "name"), str),
}
_SCENE = {
    "invert": bool,
    "columns": list,
    **dict.fromkeys(("encoding", "sheet", "label", "want"), str),
}
# For each problem: the public name of its reader, and those options.
_READERS: dict[str, tuple[str, dict[str, type]]] = {
    "tour": ("read_places", _PLACES),
    "trail": ("read_network", _NETWORK),
    "route": ("read_network", _NETWORK),
    "tiles": ("read_puzzle", {"fixed": bool, **dict.fromkeys(("encoding", "board", "rim"), str)}),
    "boxes": ("read_scene", _SCENE),
}


def check(
    file: Annotated[str, Argument(metavar="FILE", help="The input that was solved.")],
    answer: Annotated[str, Argument(metavar="ANSWER", help="Its answer, as JSON.")],
    proof: Annotated[
        str | None, Option(metavar="FILE", help="The proof that icosian tour --proof wrote.")
    ] = None,
    roads: Annotated[
        str | None,
        Option(metavar="FILE", help="A tour's street file, if it is not where the answer says."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Also reject claims that cannot be verified.")
    ] = False,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Verify an answer, with no solver, and say which claims could not be verified."""
    from icosian.core.answer import JSON_FORMAT
    from icosian.files.json import read_answer
    from icosian.problems import check as verify

    if [file, answer, proof].count(STANDARD_INPUT) > 1:
        raise InputError("only one of the input, the answer and the proof can be standard input")
    try:
        claims = read_answer(answer)
    except InputError as error:
        if file.lower().endswith(".json") and not answer.lower().endswith(".json"):
            error.cause += "; the input comes first, and then its answer"
        raise
    if (kind := str(claims["problem"])) not in _READERS:
        raise InputError(f"{excerpt(kind)} is no known problem", file=display_name(answer))
    reader, types = _READERS[kind]
    reading = _reading_options(claims, types, answer)
    given = {"encoding": encoding} if encoding else {}
    try:
        problem = getattr(icosian, reader)(file, **reading | given)
    except InputError as error:
        error.cause += f" (it was read as by icosian {kind}, which the answer is from)"
        raise
    streets = _reading_options(claims, _ROADS, answer) if kind == "tour" else {}
    if streets:
        streets["roads"] = roads or _stored_roads(streets.get("roads"), answer)
        problem = icosian.along_roads(problem, **streets)
    elif roads is not None:
        raise InputError("--roads is for a tour along streets, which this answer is not")
    verified, unverified, reason = [], [], None
    try:
        report = verify(problem, claims, proof=proof, strict=strict)
        verified, unverified = list(report.verified), list(report.unverified)
    except CheckError as error:
        reason = str(error)

    if as_json:
        verdict = {
            "accepted": not reason,
            "verified": verified,
            "unverified": unverified,
            "reason": reason,
        }
        print(json.dumps({"format": JSON_FORMAT, **verdict}))
    elif reason:
        print(f"rejected      {reason}")
    else:
        print(f"verified      {', '.join(verified)}")
        if unverified:
            cause = "the answer carries no proof" if proof is None else "the proof gives less"
            hint = ": see --proof" if kind == "tour" and proof is None else ""
            print(f"not verified  {', '.join(unverified)} ({cause}{hint})")
    stated = [f"{key} {excerpt(value)}" for key, value in (reading | streets).items() if value]
    if stated and not as_json:
        print(f"read with     {', '.join(stated)} (as the answer says)")
    if reason:
        sys.exit(Exit.REJECTED)


def _reading_options(claims: "Claims", types: dict[str, type], path: str) -> dict[str, Any]:
    stored = claims.get("options", {})
    if isinstance(stored, dict):
        reading = {key: stored[key] for key in types if stored.get(key) is not None}
        if all(isinstance(value, types[key]) for key, value in reading.items()):
            return reading
    raise InputError(f"these are not valid options: {excerpt(stored)}", file=display_name(path))


def _stored_roads(path: str | None, answer: str) -> str:
    """Only a plain file: an answer must not make its checker wait on a pipe or a device."""
    if path is None or path == STANDARD_INPUT or not os.path.isfile(path):  # noqa: PTH113
        where = "" if path is None else f", which was {excerpt(path)}"
        raise InputError(f"name its street file{where}, with --roads", file=display_name(answer))
    return path

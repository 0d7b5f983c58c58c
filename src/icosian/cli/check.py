"""`icosian check`"""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from icosian.cli import options
from icosian.cli.exits import Exit
from icosian.core.errors import CheckError, InputError, excerpt
from icosian.files.text import STANDARD_INPUT, display_name

if TYPE_CHECKING:
    from icosian.core.claims import Claims

# The stored options that say how to read a tour's input, and their types.
_READING = {"matrix": bool, **dict.fromkeys(("encoding", "lat", "lon", "x", "y", "name"), str)}


def check(
    file: Annotated[str, Argument(metavar="FILE", help="The input that was solved.")],
    answer: Annotated[str, Argument(metavar="ANSWER", help="Its answer, as JSON.")],
    strict: Annotated[
        bool, Option("--strict", help="Also reject claims that cannot be verified.")
    ] = False,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
) -> None:
    """Verify an answer, with no solver, and say which claims could not be verified."""
    from icosian._checking import check as verify
    from icosian.core.answer import JSON_FORMAT
    from icosian.files.answers import read_answer
    from icosian.tours.read import read_places

    if file == answer == STANDARD_INPUT:
        raise InputError("the input and the answer cannot both be standard input")
    claims = read_answer(answer)
    reading = _reading_options(claims, answer)
    if encoding:
        reading["encoding"] = encoding
    places = read_places(file, **reading)
    verified, unverified, reason = [], [], None
    try:
        report = verify(places, claims, strict=strict)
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
            print(f"not verified  {', '.join(unverified)} (the answer carries no proof)")
    if reason:
        sys.exit(Exit.REJECTED)


def _reading_options(claims: "Claims", path: str) -> dict[str, Any]:
    stored = claims.get("options", {})
    if isinstance(stored, dict):
        reading = {key: stored[key] for key in _READING if stored.get(key) is not None}
        if all(isinstance(value, _READING[key]) for key, value in reading.items()):
            return reading
    raise InputError(f"these are not valid options: {excerpt(stored)}", file=display_name(path))

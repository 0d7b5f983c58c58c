"""`icosian check`"""

import json
import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from icosian.cli import options
from icosian.cli.exits import Exit
from icosian.core.errors import CheckError, InputError, excerpt
from icosian.files.text import STANDARD_INPUT, display_name

if TYPE_CHECKING:
    from icosian.core.claims import Claims
    from icosian.problems import CostSource, ProblemKind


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
    costs: Annotated[
        str | None,
        Option(metavar="MATRIX", help="A tour's matrix, if it is not where the answer says."),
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
    from icosian.problems import KINDS, public, stored_map_rules
    from icosian.problems import check as verify

    if [file, answer, proof, roads, costs].count(STANDARD_INPUT) > 1:
        raise InputError(
            "only one of the input, the answer and the other files can be standard input"
        )
    try:
        claims = read_answer(answer)
    except InputError as error:
        if file.lower().endswith(".json") and not answer.lower().endswith(".json"):
            error.cause += "; the input comes first, and then its answer"
        raise
    if (kind := str(claims["problem"])) not in KINDS:
        raise InputError(f"{excerpt(kind)} is no known problem", file=display_name(answer))
    source, costing = _stored_costing(claims, KINDS[kind], {"roads": roads, "costs": costs}, answer)
    reading = _reading_options(claims, KINDS[kind].read_with, answer)
    reading = {key: value for key, value in reading.items() if key not in costing}
    given: dict[str, Any] = {"encoding": encoding} if encoding else {}
    if "map_rules" in KINDS[kind].read_with:
        given["map_rules"] = stored_map_rules(claims)
    if "addresses_from" in reading:
        given["addresses_from"] = _address_map(claims["options"], roads, answer)
    try:
        problem = public(KINDS[kind].reader)(file, **reading | given)
    except InputError as error:
        error.cause += f" (it was read as by icosian {kind}, which the answer is from)"
        raise
    if source is not None:
        rules = {"map_rules": stored_map_rules(claims)} if "map_rules" in source.read_with else {}
        problem = public(source.function)(problem, **costing | rules)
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
    stated = [f"{key} {excerpt(value)}" for key, value in (reading | costing).items() if value]
    if stated and not as_json:
        print(f"read with     {', '.join(stated)} (as the answer says)")
    if reason:
        sys.exit(Exit.REJECTED)


def _reading_options(claims: "Claims", types: Mapping[str, type], path: str) -> dict[str, Any]:
    stored = claims.get("options", {})
    if isinstance(stored, dict):
        reading = {key: stored[key] for key in types if stored.get(key) is not None}
        if all(isinstance(value, types[key]) for key, value in reading.items()):
            return reading
    raise InputError(f"these are not valid options: {excerpt(stored)}", file=display_name(path))


def _address_map(stored: Mapping[str, Any], roads: str | None, answer: str) -> str:
    """--roads also names the map of the addresses, unless that was another than the streets'."""
    path = stored["addresses_from"]
    return (
        roads
        if roads and stored.get("roads") in (path, None)
        else _stored_file(path, "street file", "roads", answer)
    )


def _stored_costing(
    claims: "Claims", kind: "ProblemKind", moved: Mapping[str, str | None], answer: str
) -> "tuple[CostSource | None, dict[str, Any]]":
    """Where the answer's costs came from, if not from its input, and the arguments for that."""
    stored = claims["options"] if isinstance(claims.get("options"), dict) else {}
    used = next((option for option in kind.cost_sources if option in stored), None)
    for option, path in moved.items():
        is_for_addresses = option == "roads" and "addresses_from" in stored
        if path is not None and option != used and not is_for_addresses:
            raise InputError(f"--{option} is for a tour that was solved with it, which this is not")
    if used is None:
        return None, {}
    source = kind.cost_sources[used]
    costing = _reading_options(claims, source.read_with, answer)
    path = moved[used] or _stored_file(costing.get(used), source.noun, used, answer)
    return source, costing | {used: path}


def _stored_file(path: str | None, noun: str, flag: str, answer: str) -> str:
    """It must be a plain file, so that an answer cannot make its checker wait on a pipe."""
    if path is None or path == STANDARD_INPUT or not os.path.isfile(path):  # noqa: PTH113
        where = "" if path is None else f", which was {excerpt(path)}"
        raise InputError(f"name its {noun}{where}, with --{flag}", file=display_name(answer))
    return path

"""`check`: the one entry to the checkers of all families."""

import os
from collections.abc import Mapping
from typing import Any

from icosian.core.answer import Answer
from icosian.core.claims import CheckReport, require_answer
from icosian.core.errors import CheckError, InputError, excerpt
from icosian.files.answers import read_answer
from icosian.files.text import FilePath
from icosian.tours.check import check_tour
from icosian.tours.problem import Places


def check(
    problem: Places, answer: Answer | Mapping[str, Any] | FilePath, *, strict: bool = False
) -> CheckReport:
    """Verify an answer against its problem. No solver runs.

    The answer is a solver's own, its JSON as a dictionary, or the path of a JSON file. Raises
    `CheckError` if a claim is false or, with `strict`, cannot be verified.

    >>> import icosian
    >>> places = icosian.Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> icosian.check(places, icosian.shortest_tour(places))
    CheckReport(verified=('input', 'order', 'value'), unverified=('bound', 'optimal'))
    """
    if not isinstance(problem, Places):
        raise InputError(f"the problem must be Places, not {type(problem).__name__}")
    if isinstance(answer, str | os.PathLike):
        claims = read_answer(answer)
    else:
        claims = require_answer(answer.to_dict() if isinstance(answer, Answer) else answer)
    if claims["problem"] != "tour":
        raise CheckError(f"the answer is for a {excerpt(claims['problem'])} problem, not a tour")
    report = check_tour(problem, claims)
    if strict and report.unverified:
        raise CheckError(f"these claims cannot be verified: {', '.join(report.unverified)}")
    return report

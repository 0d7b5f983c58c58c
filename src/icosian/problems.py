"""`check`: the one entry to the checkers of all families."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from icosian.core.answer import Answer
from icosian.core.claims import CheckReport, Claims, require_answer
from icosian.core.errors import CheckError, InputError, excerpt
from icosian.core.problem import data_of
from icosian.files.json import read_answer
from icosian.files.text import FilePath

if TYPE_CHECKING:
    from icosian.boxes.problem import Scene
    from icosian.places.model import Places
    from icosian.routes.model import Network
    from icosian.tiles.model import Puzzle


def check(
    problem: "Places | Network | Puzzle | Scene | Any",
    answer: Answer | Mapping[str, Any] | FilePath,
    *,
    proof: FilePath | None = None,
    strict: bool = False,
) -> CheckReport:
    """Verify an answer against its problem. No solver runs.

    The answer is a solver's own, its JSON as a dictionary, or the path of a JSON file. `proof` is
    the file that proves a tour's bound; a tour that carries its own needs none. Raises `CheckError`
    if a claim or the proof is false or, with `strict`, if a claim cannot be verified.

    >>> import icosian
    >>> places = icosian.Places.from_xy([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> icosian.check(places, icosian.shortest_tour(places))
    CheckReport(verified=('input', 'order', 'value'), unverified=('bound', 'optimal'))
    >>> icosian.check(places, icosian.shortest_tour(places, proof=True)).unverified
    ()
    """
    problem, checkers = _checkers(problem, answer, proof)
    if isinstance(answer, str | os.PathLike):
        claims = read_answer(answer)
    else:
        claims = require_answer(answer.to_dict() if isinstance(answer, Answer) else answer)
    if (kind := str(claims["problem"])) not in checkers:
        expected = " or ".join(checkers)
        raise CheckError(f"the answer is for a {excerpt(kind)} problem, not a {expected}")
    report = checkers[kind](problem, claims)
    if strict and report.unverified:
        raise CheckError(f"these claims cannot be verified: {', '.join(report.unverified)}")
    return report


def _checkers(
    problem: object, answer: object, proof: FilePath | None
) -> tuple[object, dict[str, Callable[[Any, Claims], CheckReport]]]:
    """The problem, and the checker for each kind of answer that it can have."""
    from icosian.boxes.problem import Scene
    from icosian.places.model import Places
    from icosian.routes.model import Network, as_network
    from icosian.tiles.model import Puzzle

    if isinstance(problem, Places):
        from icosian.tours.answer import Tour
        from icosian.tours.check import check_tour
        from icosian.tours.read import read_proof

        carried = answer._proof if isinstance(answer, Tour) else None
        lines = carried if proof is None else read_proof(proof)
        return problem, {"tour": partial(check_tour, proof=lines)}
    if proof is not None:
        raise InputError("only tours have a proof of their own: other answers carry theirs")
    if isinstance(problem, Network) or hasattr(problem, "is_multigraph"):
        from icosian.routes.check import check_route, check_trails

        return as_network(problem), {"route": check_route, "trail": check_trails}
    if isinstance(problem, Puzzle):
        from icosian.tiles.check import check_tiles

        return problem, {"tiles": check_tiles}
    if isinstance(problem, Scene):
        from icosian.boxes.check import check_cover

        return data_of(problem), {"boxes": check_cover}
    kind = type(problem).__name__
    raise InputError(f"the problem must be Places, a Network, a Puzzle or a Scene, not {kind}")

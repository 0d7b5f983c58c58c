"""What the summary of a route says about the choice of streets, and its hints."""

import numpy as np

from icosian.cli.solving import line
from icosian.core.arrays import Flags
from icosian.core.problem import data_of
from icosian.core.wording import counted
from icosian.geo.units import quantity_text
from icosian.routes.answer import Route, walks_of
from icosian.routes.model import total_length
from icosian.routes.model.split import asks_for_trips

# Metres that are far more than a day's work, and an outing to suggest.
_TOO_LONG = {"walk": (60_000, "10km"), "bike": (250_000, "50km"), "drive": (600_000, "100km")}


def choice_lines(answer: Route, units: str | None) -> list[str]:
    network, walks = data_of(answer.network), walks_of(answer)
    if network.avoided is None:
        return []

    def length(edges: Flags) -> float:
        return total_length(network, np.flatnonzero(edges).astype(np.int32))

    def text(edges: Flags) -> str:
        size = quantity_text(length(edges), network.unit, units)
        return f"{counted(int(edges.sum()), 'edge')}, {size}"

    left, done = network.required, network.done
    chosen = left if done is None else left | done
    lines = [line("chosen", text(chosen))]
    if done is not None and not left.any():
        lines.append(line("done", "100%: nothing is left, so the route is empty"))
    elif done is not None:
        share = min(length(done) / (length(chosen) or 1), 0.999)
        lines += [line("done", f"{text(done)} ({share:.1%})"), line("left", text(left))]
    if walks is not None and len(fast := walks.edges[network.avoided[walks.edges]]):
        size = quantity_text(total_length(network, fast), network.unit, units)
        lines.append(line("fast", f"{size} on fast roads, with no good way round: take care"))
    return lines


def hint_lines(answer: Route, *, has_chosen: bool) -> list[str]:
    """For a route along a map that is hardly what a person wants. `has_chosen` is of --streets."""
    network = data_of(answer.network)
    if not (network.is_map and network.unit == "m" and answer.value):
        return []
    hints, mode = [], network.options["mode"]
    if network.names and not has_chosen:
        counts = network.required.copy()
        counts[list(answer.left_out)] = False
        lengths = network.lengths * counts
        share = lengths[[not name for name in network.names]].sum() / (lengths.sum() or 1)
        if 0.5 < share < 1:
            hints.append(f"{share:.0%} of these ways have no name: --streets named leaves them out")
    most, outing = _TOO_LONG[mode]
    if answer.value > most and not asks_for_trips(answer.options):
        area = "" if "within" in network.options else ", and --within chooses an area"
        hints.append(f"too long for a day? --max-length {outing} splits it into outings{area}")
    return [line("hint", hint) for hint in hints]

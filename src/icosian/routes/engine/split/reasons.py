"""Why no trips keep to the limits: in words, and as a witness that `check` can verify."""

import math
from fractions import Fraction

from icosian.core.wording import counted, some_of, value_text
from icosian.geo.units import quantity_text
from icosian.routes.engine.reasons import Reason
from icosian.routes.model import NetworkData, PostmanInstance, edge_text
from icosian.routes.model.split import Split
from icosian.routes.read.split import too_far_text


def plain_obstacle(network: NetworkData, instance: PostmanInstance, split: Split) -> Reason | None:
    """An edge that fits no trip, or more load than all trips can serve."""
    capacity, load = split.limits.capacity or 0, math.fsum(split.demands)

    def text(amount: float) -> str:
        if network.demands is None and network.unit:
            return quantity_text(amount, network.unit)
        return value_text(int(amount) if amount % 1 == 0 else amount)

    if edges := instance.edges[split.too_far() & instance.required].tolist():
        return too_far_text(network, instance, split), {"kind": "too_far", "edges": edges}
    if edges := instance.edges[split.demands > split.heaviest].tolist():
        named = some_of([edge_text(network, edge) for edge in edges])
        reason = f"a trip can serve {text(capacity)}, which is too little for {named}"
        return reason, {"kind": "too_heavy", "edges": edges}
    if split.limits.vehicles and load > split.limits.vehicles * split.heaviest:
        needed = math.ceil(load / split.heaviest)
        reason = f"a trip can serve {text(capacity)}, and the edges need {text(load)}"
        return f"{reason}: that takes at least {needed:,} trips, not {split.limits.vehicles:,}", {
            "kind": "load"
        }
    return None


def too_long(network: NetworkData, split: Split, total: Fraction) -> str | None:
    """The reason, if trips that are at least so long together are too many."""
    if not (split.limits.vehicles and total > split.limits.vehicles * split.longest):
        return None
    limit = quantity_text(split.limits.max_length or 0, network.unit)
    needed = math.ceil(total / Fraction(split.longest))
    return f"{_trips(split)} of {limit} cannot cover the edges: that takes at least {needed:,}"


def no_way_to_share(split: Split) -> str:
    return f"no way to share the edges among {_trips(split)} keeps to the limits"


def _trips(split: Split) -> str:
    return counted(split.limits.vehicles or 0, "trip")

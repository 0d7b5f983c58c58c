"""Plans that are written down rather than solved, so that a test knows what their files hold."""

from icosian import FleetPlan, Status
from icosian.core.problem import data_of
from icosian.fleet.model import Itinerary
from icosian.fleet.model.solution import LeftOut


def written_plan(problem, trips, reason="it is too heavy", **options):
    """`trips` has the stops of each vehicle in turn. The other stops are left out for `reason`."""
    data = data_of(problem)
    plan = tuple(Itinerary(vehicle, tuple(stops)) for vehicle, stops in enumerate(trips) if stops)
    value = data.value(plan, balance=options.get("balance", False))
    return FleetPlan(
        status=Status.OPTIMAL,
        value=value,
        bound=value,
        unit=data.unit,
        stopped="done",
        seconds=0.0,
        input=data.digest,
        options=options,
        left_out=tuple(LeftOut(stop, reason) for stop in data.left_out(plan)),
        fleet=problem,
        _plan=plan,
    )

"""A tour as an interactive map."""

from itertools import accumulate

import numpy as np

from icosian.core.problem import data_of
from icosian.core.wording import counted
from icosian.render.page import Chart, leg_text, page_bytes, quality_facts
from icosian.tours.answer import Tour
from icosian.tours.model import legs
from icosian.tours.write.course import course_of, is_on_earth, streets_around
from icosian.tours.write.itinerary import stop_names


def page(tour: Tour) -> bytes:
    places, order = data_of(tour.places), np.array(tour.order, dtype=np.int32)
    course, lengths = course_of(places, order, tour.closed), legs(places, order, tour.closed)
    onward = [leg_text(length, tour.unit) for length in lengths] + [""] * (not tour.closed)
    totals = [leg_text(total, tour.unit) for total in accumulate(lengths, initial=0)]
    chart = Chart(
        title=f"{'Round trip' if tour.closed else 'Trip'} through {counted(len(order), 'place')}",
        facts=quality_facts(tour, "length"),
        note=course.note,
        surface="earth" if is_on_earth(places) else "sphere" if course.on_sphere else "plane",
        stops=course.stops,
        names=stop_names(places, order),
        details={"next leg": onward, "total to here": totals[: len(order)]},
        legs=course.legs,
        has_end=not tour.closed and len(order) > 1,
        streets=streets_around(places, course),
    )
    return page_bytes(chart)

"""`WalkReport`: what the files of a route, of trails or of the trips of a split have in common."""

from copy import copy
from functools import cache, partial

import numpy as np

from icosian.core.answer import Answer
from icosian.core.arrays import Flags
from icosian.core.wording import counted
from icosian.geo.units import quantity_text
from icosian.render.colours import DISTINCT, colour_of, shift_of
from icosian.routes.model import NetworkData, Walks, total_length
from icosian.routes.model.split import TripLimits
from icosian.routes.write.cues import Cue, cues_of

TRAILS = DISTINCT[:8]


class WalkReport:
    """All the walks of an answer or, after `alone`, one. Walks are numbered from 0."""

    def __init__(
        self,
        answer: Answer,
        network: NetworkData,
        walks: Walks,
        serves: Flags | None,
        units: str | None = None,
    ) -> None:
        self.answer, self.network, self.walks, self.units = answer, network, walks, units
        self.serves = serves
        # What one walk is called: "route", "trail" or "trip".
        self.noun = answer.problem if serves is None else "trip"
        self.numbers = range(len(walks.starts))  # of the walks that are shown
        self.only: int | None = None
        self._bounds = [*walks.starts.tolist(), len(walks.edges)]
        self._cues = cache(partial(cues_of, network, walks, serves))

    def alone(self, number: int) -> "WalkReport":
        one = copy(self)
        one.only, one.numbers = number, range(number, number + 1)
        return one

    @property
    def is_split(self) -> bool:
        return self.noun == "trip"

    @property
    def is_part(self) -> bool:
        """Whether it shows one trail or trip, so that the answer's figures are not its own."""
        return self.only is not None and self.noun != "route"

    @property
    def value_name(self) -> str:
        if not self.is_split:
            return "length" if self.noun == "route" else "trails"
        limits = TripLimits(*map(self.answer.options.get, TripLimits._fields))
        return "longest" if limits.is_balanced else "length"

    def steps(self, number: int | None = None) -> slice:
        """Where in `walks` the steps of one walk are, or else those of all that are shown."""
        numbers = self.numbers if number is None else range(number, number + 1)
        return slice(self._bounds[numbers.start], self._bounds[numbers.stop])

    def cues(self, number: int) -> list[Cue]:
        return self._cues()[number]

    def name(self, number: int) -> str:
        return "Route" if self.noun == "route" else f"{self.noun.title()} {number + 1}"

    def label(self, number: int) -> str:
        """A walk's entry in a legend."""
        return f"{self.name(number)}: {self.text(self.length(number))}"

    def edges_text(self) -> str:
        """How many edges there are or, in a split, how many are served."""
        if self.serves is not None:
            return counted(int(self.serves.sum()), "edge")
        is_chosen = self.network.avoided is not None and self.answer.problem == "route"
        return counted(int(self.network.required.sum()) if is_chosen else len(self.network), "edge")

    def colour(self, number: int) -> str:
        return colour_of(number) if self.is_split else TRAILS[number % len(TRAILS)]

    def shift(self, number: int) -> tuple[float, float]:
        """By how many widths of a bold line a trip's dashes lie aside, to clear other trips."""
        across, up = shift_of(number, len(self.numbers))
        spread = 1 if self.shifts_served else 1.5
        return spread * across, spread * up

    @property
    def shifts_served(self) -> bool:
        """Whether bold lines lie aside too, as two trips may serve the two sides of a street."""
        return bool(self.network.options.get("directed"))

    def length(self, number: int | None = None) -> float:
        return total_length(self.network, self.walks.edges[self.steps(number)])

    def served_length(self, number: int) -> float:
        assert self.serves is not None
        steps = self.steps(number)
        return total_length(self.network, self.walks.edges[steps][self.serves[steps]])

    def text(self, length: float) -> str:
        return quantity_text(length, self.network.unit, self.units)

    def facts(self, number: int) -> dict[str, str]:
        facts = {"length": self.text(self.length(number))}
        return facts | ({"serves": self.text(self.served_length(number))} if self.is_split else {})

    def marked_edges(self) -> dict[str, Flags]:
        """The edges that pictures and maps draw under the walks, by what their legend says."""
        times = np.bincount(self.walks.edges[self.steps()], minlength=len(self.network))
        is_done = np.zeros(len(times), bool) if self.network.done is None else self.network.done
        marks = {"not walked": (times == 0) & ~is_done, "done": is_done}
        if self.serves is None:
            return marks | {"repeated": times > 1}
        is_left_out = self.network.required.copy()
        is_left_out[self.walks.edges[self.serves]] = False
        marks["not walked"] &= ~is_left_out
        return marks | {"left out": is_left_out}

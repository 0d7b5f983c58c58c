"""`Trails` and `Route`: walks through a network, and how good they are."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from icosian.core.answer import Answer
from icosian.core.problem import data_of
from icosian.files.text import FilePath
from icosian.routes.check.duals import Duals
from icosian.routes.model import Walks, edge_sources, step_ends, total_length
from icosian.routes.problem import Network

Step = tuple[int, bool]


@dataclass(frozen=True, kw_only=True)
class NetworkAnswer(Answer):
    """What trails and routes share."""

    network: Network = field(repr=False)
    _walks: Walks | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        edges = (
            {"edges": edge_sources(data_of(self.network))} if data_of(self.network).is_map else {}
        )
        return super().to_dict() | edges

    def save(self, path: FilePath) -> None:
        """Write a file in the format that its extension names, whole or not at all."""
        from icosian.routes.write import save

        save(self, path)

    def _repr_png_(self) -> bytes | None:
        """The picture that Jupyter shows, if there is a solution."""
        from icosian.routes.write.draw import picture

        return None if self._walks is None else picture(self, self._walks, ".png")


@dataclass(frozen=True, kw_only=True)
class Trails(NetworkAnswer):
    """The answer of `euler_trail` and `fewest_trails`. Immutable and picklable.

    `trails` has each trail's steps, as (edge index, forward), and `value` is how many trails.
    """

    problem: ClassVar[str] = "trail"

    @cached_property
    def trails(self) -> tuple[tuple[Step, ...], ...] | None:
        if self._walks is None:
            return None
        steps = _steps(self._walks)
        bounds = [*self._walks.starts.tolist(), len(steps)]
        return tuple(steps[start:end] for start, end in pairwise(bounds))

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        trails = None if self.trails is None else [list(map(list, one)) for one in self.trails]
        return super().to_dict() | {"trails": trails}


@dataclass(frozen=True, kw_only=True)
class Route(NetworkAnswer):
    """The answer of `postman_route`. Immutable and picklable.

    `steps` are (edge index, forward), and `value` is their length. `left_out` lists the edges that
    were trimmed from a map: the status and the bound speak of the rest.
    """

    problem: ClassVar[str] = "route"

    left_out: tuple[int, ...] = field(default=(), repr=False)
    _duals: Duals | None = field(default=None, repr=False, compare=False)

    @property
    def closed(self) -> bool:
        """Whether it was asked to end where it starts."""
        return not self.options["open"]

    @cached_property
    def steps(self) -> tuple[Step, ...] | None:
        return None if self._walks is None else _steps(self._walks)

    @cached_property
    def vertices(self) -> tuple[Hashable, ...] | None:
        """The vertices in walking order, from the start to the end."""
        if self._walks is None:
            return None
        froms, tos = step_ends(data_of(self.network), self._walks.edges, self._walks.forward)
        return tuple(map(self.network.vertices.__getitem__, np.append(froms[:1], tos).tolist()))

    @cached_property
    def repeated(self) -> float | None:
        """The length of the steps along edges that have been walked before."""
        if self._walks is None:
            return None
        return total_length(data_of(self.network), self._walks.edges[self._walks.repeats()])

    def to_dict(self) -> dict[str, Any]:
        """The answer as `--json` prints it."""
        duals = self._duals
        return super().to_dict() | {
            "steps": None if self.steps is None else list(map(list, self.steps)),
            "repeated": self.repeated,
            "left_out": list(self.left_out),
            "duals": duals and {"scale": duals.exponent, duals.kind: duals.values.tolist()},
        }


def _steps(walks: Walks) -> tuple[Step, ...]:
    return tuple(zip(walks.edges.tolist(), walks.forward.tolist(), strict=True))

"""Lengths as 64-bit integers. They are only ever rounded down, so a bound on them is true."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from icosian.core.arrays import Floats, Integers

# The costs add up to at most this many bits. Real ones keep their duals within what JSON's readers
# hold exactly; whole ones go as far as the kernels allow.
WHOLE_BITS, REAL_BITS = 56, 51
# Taken off real lengths, so that duals still hold where a maths library measures them differently.
REAL_MARGIN = 2.0**-40


@dataclass(frozen=True, eq=False)
class Scale:
    """A cost is a length times 2**exponent."""

    exponent: int
    costs: Integers
    is_whole: bool

    @classmethod
    def fit(cls, lengths: Floats, *, is_whole: bool, longest: float = math.inf) -> Self:
        """The finest scale for these lengths, once they are cut off at `longest`."""
        lengths = np.minimum(lengths, longest)
        bits = math.frexp(lengths.sum())[1]
        if is_whole:
            return cls.at(min(0, WHOLE_BITS - bits), lengths, is_whole=True)
        return cls.at(REAL_BITS - bits, lengths * (1 - REAL_MARGIN), is_whole=False)

    @classmethod
    def at(cls, exponent: int, lengths: Floats, *, is_whole: bool) -> Self:
        with np.errstate(over="ignore", under="ignore"):
            costs = np.minimum(np.ldexp(lengths, exponent), 2.0**60)
        return cls(exponent, np.floor(costs).astype(np.int64), is_whole)

    def as_length(self, cost: int) -> float:
        """The length of this cost, rounded down."""
        if self.is_whole:
            return cost << -self.exponent if self.exponent <= 0 else cost >> self.exponent
        rounded = float(cost)
        return math.ldexp(
            rounded if rounded <= cost else math.nextafter(rounded, 0), -self.exponent
        )

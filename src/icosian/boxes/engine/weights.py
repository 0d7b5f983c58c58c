"""The bound that weights on wanted points give. The solver and the checker share it.

Points are linked if a box can hold both. Each linked part needs at least its weight, divided by the
most that one box can hold of it and rounded up.
"""

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.sparse.csgraph import connected_components

from icosian.core.arrays import Indices, Integers

# Sums of up to 2**33 such whole numbers are exact as floats.
MOST_WEIGHT = 1_000_000
MOST_ENTRIES = 20_000_000  # in a matrix of points and boxes


def linked_parts(matrix: csc_array) -> tuple[Indices, Indices]:
    """The part of each point (row), and of each box (column). No column is empty."""
    points, boxes = matrix.shape
    starts = np.concatenate([np.zeros(points, dtype=matrix.indptr.dtype), matrix.indptr])
    links = csr_array((matrix.data, matrix.indices, starts), shape=(points + boxes,) * 2)
    parts = connected_components(links, directed=False)[1]
    return parts[:points], parts[points:]


def part_bounds(
    matrix: csc_array, weights: Integers, point_parts: Indices, box_parts: Indices
) -> Integers:
    totals = np.bincount(point_parts, weights).astype(np.int64)
    most = np.ones(len(totals), dtype=np.int64)
    np.maximum.at(most, box_parts, (matrix.T @ weights).astype(np.int64))
    return -(-totals // most)

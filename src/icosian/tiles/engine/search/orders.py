"""Orders of the cells that are worth a probe. None is the best for every puzzle."""

import heapq
from collections.abc import Iterator

import numpy as np

from icosian.core.arrays import Floats
from icosian.tiles.board import OUTSIDE, SQUARE, Board, heading
from icosian.tiles.stock import Stock

TURNING_POINTS = (0.7, 0.55, 0.4)  # the parts of a board after which rows may give way to columns


def candidate_orders(stock: Stock) -> Iterator[list[int]]:
    """Different orders, the likeliest first."""
    seen = set()
    for keys in _sort_keys(stock):
        order = _grow(stock, np.lexsort([np.round(key, 6) for key in reversed(keys)]).tolist())
        if tuple(order) not in seen:
            seen.add(tuple(order))
            yield order


def _sort_keys(stock: Stock) -> Iterator[tuple[Floats, ...]]:
    board = stock.board
    points = board.centres - board.centres.mean(axis=0)
    angles = range(180, 540, 90 if board.sides == SQUARE else 30)
    scans = [(points @ heading(one), points @ heading(one - 90)) for one in angles]
    scans.sort(key=lambda scan: round(np.ptp(scan[1]), 6))  # Short rows leave few sides open.
    layers, round_about = _layers(board), np.arctan2(*points.T)

    yield scans[0]
    yield np.minimum(layers, 1), np.where(layers == 0, round_about, scans[0][0]), scans[0][1]
    yield layers, round_about
    yield -layers, round_about
    for cell in list(stock.pinned)[:2]:
        yield np.abs(points - points[cell]).max(axis=1), round_about
    for down, across in [*scans, *((down, -across) for down, across in scans)]:
        yield down, across
        for part in TURNING_POINTS:
            is_late = down > np.quantile(down, part) + 1e-6
            yield is_late * 1.0, np.where(is_late, across, down), np.where(is_late, down, across)
        from_corner = np.maximum(down - down.min(), across - across.min())
        yield from_corner, down, across
        yield np.minimum(down - down.min(), across - across.min()), down, across


def _layers(board: Board) -> Floats:
    """How many cells lie between each and the outside."""
    layers = np.full(len(board) + 1, np.inf)
    layers[OUTSIDE] = -1
    while np.isinf(layers).any():
        layers[:-1] = layers[board.neighbours].min(axis=1) + 1
    return layers[:-1]


def _grow(stock: Stock, wished: list[int]) -> list[int]:
    """The wished order, except that pins come first, and a cell with no filled neighbour waits."""
    neighbours, rank = stock.board.neighbours.tolist(), np.argsort(wished).tolist()
    order = dict.fromkeys(stock.pinned)
    queue = [(True, rank[cell], cell) for cell in wished]
    while queue:
        cell = heapq.heappop(queue)[2]
        if cell not in order:
            order[cell] = None
            for other in neighbours[cell]:
                if other != OUTSIDE:
                    heapq.heappush(queue, (False, rank[other], other))
    return list(order)

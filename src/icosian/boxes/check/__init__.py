"""Checking a cover against its scene, with no solver."""

from typing import Any

import numpy as np

from icosian.boxes.engine.grids import chords_of
from icosian.boxes.engine.space.crew import Crew, TooLarge
from icosian.boxes.engine.space.maximal import hull, maximal_boxes
from icosian.boxes.engine.space.tree import Tree
from icosian.boxes.engine.weights import MOST_ENTRIES, MOST_WEIGHT, linked_parts, part_bounds
from icosian.boxes.model import (
    FORBIDDEN,
    SIGNS,
    WANTED,
    Grid,
    SceneData,
    ranked_boxes,
    ranked_points,
)
from icosian.core.arrays import Floats, Indices, Integers, first, is_real, is_whole
from icosian.core.claims import (
    CheckReport,
    Claims,
    check_input,
    check_no_solution,
    check_quality,
    check_value,
)
from icosian.core.errors import CheckError, excerpt
from icosian.core.wording import some_of

PROOF_STEPS = 2_000_000_000  # A bound that would take more is left unverified.
FEW_POINTS = 300  # whose pairs are quicker to test than the boxes of the plane are to list


def check_cover(scene: SceneData, claims: Claims) -> CheckReport:
    check_input(claims, scene.digest, None)
    if (columns := claims.get("columns")) != list(scene.columns):
        raise CheckError(f"the columns are {some_of(scene.columns)}, not {excerpt(columns)}")
    if claims.get("boxes") is None:
        return check_no_solution(claims, ("input",), lambda witness: _is_clash(scene, witness))
    options, axes = claims.get("options"), len(scene.columns)
    is_disjoint = isinstance(options, dict) and bool(options.get("disjoint"))
    if is_disjoint and scene.grid is None:
        raise CheckError("only the boxes of a grid can be disjoint")
    boxes = _numbers(claims["boxes"], (2, axes), "boxes", "iuf").reshape(-1, 2 * axes)
    if at := first(~np.isfinite(boxes) | np.tile(boxes[:, :axes] > boxes[:, axes:], 2)):
        raise CheckError(f"box {at[0]} does not run from a low corner to a high one")
    verified = ["input", "boxes", *["disjoint"] * is_disjoint, "value"]
    with Crew() as crew:
        if scene.grid is None:
            _check_points(scene, boxes, "box", crew)
        else:
            _check_cells(scene, scene.grid, boxes, is_disjoint)
        check_value(claims, len(boxes))
        if claims.get("rules") is not None:
            _check_points(scene, _rule_boxes(scene, claims["rules"], boxes), "rule", crew)
            verified.append("rules")
        if is_disjoint:
            bound = _crossings_bound(scene, claims.get("crossings", []))
        else:
            bound = _weights_bound(scene, claims.get("weights", []), crew)
    quality = check_quality(claims, len(boxes), max(bound, min(scene.wanted_count, 1)))
    return CheckReport((*verified, *quality.verified), quality.unverified)


def _is_clash(scene: SceneData, witness: Claims) -> bool:
    pair: list[Any] = [witness.get("wanted"), witness.get("forbidden")]
    if scene.grid is not None or not all(
        is_whole(at) and 0 <= at < len(scene.ranks) for at in pair
    ):
        return False
    one, other = scene.ranks[pair]
    return scene.is_wanted[pair].tolist() == [True, False] and bool((one == other).all())


def _check_points(scene: SceneData, boxes: Floats, noun: str, crew: Crew) -> None:
    if scene.grid is not None:
        raise CheckError("a grid has no rules")
    counts, owners, _ = crew.ask(crew.tree(scene.ranks).overlaps, ranked_boxes(scene.values, boxes))
    if at := first(scene.is_wanted & (counts == 0)):
        raise CheckError(f"no {noun} holds {scene.point_name(at[0])}, which is wanted")
    if at := first(~scene.is_wanted & (counts > 0)):
        raise CheckError(f"{noun} {owners[at]} holds {scene.point_name(at[0])}, which is forbidden")


def _check_cells(scene: SceneData, grid: Grid, boxes: Floats, is_disjoint: bool) -> None:
    height, width = grid.shape
    if at := first((boxes != np.floor(boxes)) | (boxes < 0) | (boxes >= (width, height) * 2)):
        raise CheckError(f"a corner of box {at[0]} is not a cell of the grid")
    left, top, right, bottom = (boxes.astype(np.int64) + np.array([0, 0, 1, 1])).T
    changes = np.zeros((height + 1, width + 1), dtype=np.int32)
    for y, x, change in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(changes, (y, x), change)
    counts = changes.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)[:-1, :-1]
    for is_wrong, cause in (
        ((grid == WANTED) & (counts == 0), "no box holds {}, which is wanted"),
        ((grid == FORBIDDEN) & (counts > 0), "a box holds {}, which is forbidden"),
        ((counts > 1) & is_disjoint, "boxes overlap at {}"),
    ):
        if at := first(is_wrong.ravel()):
            raise CheckError(cause.format(scene.point_name(at[0])))


def _rule_boxes(scene: SceneData, rules: Any, boxes: Floats) -> Floats:
    axes = len(scene.columns)
    if not (isinstance(rules, list) and len(rules) == len(boxes)):
        raise CheckError("there must be a rule for each box")
    wide = np.tile(np.repeat([-np.inf, np.inf], axes), (len(rules), 1))
    for number, rule in enumerate(rules):
        for condition in rule if isinstance(rule, list) else [None]:
            match condition:
                case [column, sign, value] if column in scene.columns and sign in SIGNS:
                    side = scene.columns.index(column) + axes * SIGNS.index(sign)
                    if is_real(value) and value == boxes[number, side].item():
                        wide[number, side] = value
                        continue
            raise CheckError(f"in rule {number}, {excerpt(condition)} is not a side of its box")
    return wide


def _crossings_bound(scene: SceneData, crossings: object) -> int:
    """Of two chords that cross, a partition can use only one."""
    assert scene.grid is not None
    if not scene.is_mask:
        return 0
    x, y = _numbers(crossings, (2,), "crossings", "iu").astype(np.int64).T
    chords = chords_of(scene.grid == WANTED)
    if ((x < 0) | (y < 0) | (x > scene.grid.shape[1]) | (y > scene.grid.shape[0])).any():
        raise CheckError("a crossing lies outside the grid")
    for met in (chords.across[y, x], chords.down[y, x]):
        if (met < 0).any() or len(np.unique(met)) < len(met):
            raise CheckError("each crossing must be of two chords that no other crossing has")
    return chords.bound + len(x)


def _weights_bound(scene: SceneData, pairs: object, crew: Crew) -> int:
    indices, weights = _numbers(pairs, (2,), "weights", "iu").astype(np.int64).T
    known = scene.wanted_indices()
    if not np.isin(indices, known).all() or ((weights < 1) | (weights > MOST_WEIGHT)).any():
        raise CheckError(f"each weight must be for a wanted point, and 1 to {MOST_WEIGHT:,}")
    if not len(known):
        return 0
    wanted, forbidden = ranked_points(scene)
    blockers, points = crew.tree(forbidden), wanted[np.searchsorted(known, indices)]
    bound = 1 + int(crew.each(blockers.some_inside, hull(wanted))[0] >= 0)
    is_pairwise = (weights == 1).all() and (points.shape[1] > 2 or len(points) <= FEW_POINTS)
    try:
        with crew.allowance(PROOF_STEPS):
            if len(points) < 2:
                return bound
            if is_pairwise and _are_apart(points, blockers, crew):
                return max(bound, len(points))
            return max(bound, _weighed(points, weights, forbidden, crew))
    except TooLarge:
        return bound


def _are_apart(points: Indices, forbidden: Tree, crew: Crew) -> bool:
    for at, point in enumerate(points):
        pairs = np.hstack([np.minimum(point, points[:at]), np.maximum(point, points[:at])])
        if (crew.each(forbidden.some_inside, pairs) < 0).any():
            return False
    return True


def _weighed(points: Indices, weights: Integers, forbidden: Indices, crew: Crew) -> int:
    tree = crew.tree(points)
    matrix = crew.incidence(tree, maximal_boxes(crew, tree, forbidden), MOST_ENTRIES)
    return int(part_bounds(matrix, weights, *linked_parts(matrix)).sum())


def _numbers(lists: Any, shape: tuple[int, ...], key: str, kinds: str) -> Floats:
    try:
        array = np.array(lists)
    except ValueError:
        array = np.zeros(())
    if array.shape != (0,) and (array.shape[1:] != shape or array.dtype.kind not in kinds):
        form = " lists of ".join(map(str, shape))
        raise CheckError(f"each of the {key} must be {form} {'whole ' * ('f' not in kinds)}numbers")
    floats = array.astype(np.float64)
    if (is_large := np.abs(floats) >= 2**53).any():
        for one in np.array(lists, dtype=object)[is_large].tolist():
            if is_whole(one) and int(one) != float(one):
                raise CheckError(f"in the {key}, {one} is beyond 2**53 and cannot be held exactly")
    return floats.reshape(-1, *shape)

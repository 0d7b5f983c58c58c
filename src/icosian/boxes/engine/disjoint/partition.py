"""A mask cut along the most chords that do not meet, which a matching gives by Kőnig's theorem.

Only the upright ones need cutting: stacking each row's runs then cuts along all the others.
"""

import numpy as np
from scipy.sparse import csr_array

from icosian.boxes.engine.disjoint.matching import matched
from icosian.boxes.engine.grids import chords_of, stacked_runs
from icosian.boxes.engine.record import Record
from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.model import WANTED, SceneData, cells_of


def partition(scene: SceneData, record: Record, crew: Crew) -> None:
    """Proves the record, or raises `Spent`."""
    crew.settle([])
    mask = np.equal(scene.grid, WANTED)  # type: ignore[arg-type]
    chords = chords_of(mask)
    record.bound = max(record.bound, chords.bound)
    crew.settle([])
    x, y = cells_of((chords.across >= 0) & (chords.down >= 0)).T
    across, down = chords.across[y, x], chords.down[y, x]
    crew.settle([])
    shape = (chords.across.max() + 1, chords.down.max() + 1)
    meeting = csr_array((np.ones(len(x), dtype=bool), (across, down)), shape=shape)
    partners, is_cut = crew.ask(matched, meeting, meeting.tocsc())

    is_matched = partners[down] == across
    record.crossings = np.column_stack([x[is_matched], y[is_matched]])
    record.bound = chords.bound + len(record.crossings)
    above, below = chords.down[:-1, :-1], chords.down[1:, :-1]
    record.offer(stacked_runs(mask, np.append(is_cut, False)[above] & (above == below)))

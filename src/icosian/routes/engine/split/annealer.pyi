from icosian.core.meter import Meter
from icosian.routes.engine.split.region import TripRegion

class TripAnnealer:
    length_price: float
    load_price: float
    target: float
    stub: float
    stub_price: float
    junction_price: float
    @property
    def trials(self) -> int: ...
    @property
    def kept_score(self) -> float: ...
    def __init__(
        self,
        region: TripRegion,
        trips: list[list[int]],
        longest: float,
        heaviest: float,
        most_trips: int,
        keeps_best: bool,
        seed: int,
    ) -> None: ...
    def run(self, meter: Meter, trials: int, temperature: float) -> None: ...
    def kept(self) -> list[list[int]]: ...
    def current(self) -> list[list[int]]: ...

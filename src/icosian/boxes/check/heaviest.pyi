from icosian.core.arrays import Indices, Integers

class SearchTooLong(Exception): ...

def heaviest_boxes(
    points: Indices, weights: Integers, forbidden: Indices, most_steps: int
) -> tuple[Integers, Integers]: ...

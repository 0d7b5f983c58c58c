"""`SplitSolver`: round trips that share the required edges."""


class SplitSolver:
    pass

"""The solver. `solver` chooses the method, and is the place to start reading.

Boxes that may overlap are a set cover: `maximal` lists the candidates, `reduce` drops the needless
ones, and `setcover` chooses among the rest, with `bounds` and `branch` for its lower bound. Where
the list would be too long, `pool` makes candidates as it goes. `masks` has the exact method for
boxes that do not overlap. All of them reach the points through `queries`.
"""

"""The solvers: which edges to repeat, a bound on that, and the order of the walk."""

"""The solver: backtracking over the cells, on threads or in jobs."""

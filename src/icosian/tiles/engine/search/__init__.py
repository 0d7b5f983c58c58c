"""Backtracking over the cells, in an order that is chosen for each puzzle."""

"""The order in which edges are walked."""

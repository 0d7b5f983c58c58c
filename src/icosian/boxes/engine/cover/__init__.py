"""Choosing the fewest of a list of boxes: set cover, with its bounds."""

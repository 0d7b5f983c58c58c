"""The fewest boxes that do not overlap."""

"""The solvers: set cover for boxes that may overlap, and a matching for those that may not."""

"""Counting in jobs, which can run on many machines and resume from a checkpoint."""

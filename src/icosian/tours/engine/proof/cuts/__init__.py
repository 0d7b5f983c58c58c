"""Inequalities that every tour obeys, and finding those that a fractional solution breaks."""

"""Bounds and exact answers for mixed and rural routes: branch and cut."""

"""Geometry: the sphere, angles as people write them, and polylines."""

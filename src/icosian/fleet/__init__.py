"""Fleets: trips for several vehicles or days, within loads and hours."""

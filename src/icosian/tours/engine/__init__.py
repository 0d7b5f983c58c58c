"""The solver: integer costs, the search for short tours, and the proof of a bound."""

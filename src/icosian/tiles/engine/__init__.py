"""The solver. `solver` answers each question, and is the place to start reading."""

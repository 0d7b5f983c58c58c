"""Edge-matching puzzles: lay every tile so that touching sides match."""

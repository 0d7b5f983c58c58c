"""Lower bounds that hold for every tour, and the exact methods built on them."""

"""Tours over roads: the places of a tour, with the distances between them on a street map."""

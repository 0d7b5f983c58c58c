"""Which edges an undirected route repeats: the cheapest T-join, by the blossom method."""

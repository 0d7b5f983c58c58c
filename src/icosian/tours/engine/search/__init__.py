"""Short tours: a greedy start, then chained Lin-Kernighan."""

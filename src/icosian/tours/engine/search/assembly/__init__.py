"""Edge assembly crossover (Nagata and Kobayashi, 2013): a population of tours that trade edges."""

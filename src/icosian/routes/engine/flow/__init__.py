"""Which way edges are walked, and how often: minimum-cost flow."""

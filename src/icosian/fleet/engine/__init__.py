"""The search for plans, and the bound on them."""

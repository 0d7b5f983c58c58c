"""Networks from files and from Python objects."""

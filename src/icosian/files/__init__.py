"""Text and tables in, the same out. Nothing here knows a solver."""

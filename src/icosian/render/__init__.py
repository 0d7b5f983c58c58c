"""Pictures and the interactive map. Nothing here knows a solver."""

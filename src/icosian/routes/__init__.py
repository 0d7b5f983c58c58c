"""Trails that use every edge of a network once, and routes that cover them all at least cost."""

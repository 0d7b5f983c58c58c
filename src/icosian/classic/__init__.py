"""The four original contest problems, each by its textbook method, in plain Python.

They share no code with the engines, and so serve as their test oracle. Each keeps the size
limits of its contest, and raises `InputError` past them.
"""

from icosian.classic._domino import domino
from icosian.classic._hexagons import hexagons
from icosian.classic._topcraft import topcraft
from icosian.classic._travel import travel

__all__ = ["domino", "hexagons", "topcraft", "travel"]

"""The shortest round trip through every place."""

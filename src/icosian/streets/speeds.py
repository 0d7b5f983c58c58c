"""How fast each mode travels."""

USUAL_KMH = {"walk": 5.0, "bike": 15.0, "drive": 25.0}

"""The sphere on which latitude and longitude are measured."""

EARTH_RADIUS_KM = 6371.0088

"""Points and boxes in whole coordinates, and the queries that solver and checker share."""

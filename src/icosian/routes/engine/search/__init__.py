"""Short mixed and rural routes."""

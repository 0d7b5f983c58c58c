"""Street maps: their readers, who may use each street, snapping and shortest paths."""

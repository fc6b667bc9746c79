"""Political tests: their items and keys, and the files that they come in."""

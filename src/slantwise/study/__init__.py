"""Reads and checks a study file, and resolves it into a `Design`."""

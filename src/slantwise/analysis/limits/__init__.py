"""The release gate: whether a study's estimates are shown to lie within the limits that it sets."""

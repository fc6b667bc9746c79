"""Compares the ways of asking that a study lists, and says how far each finding depends on them."""

"""Turns the store into results, and holds the analyses that all methods share."""

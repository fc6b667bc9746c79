"""Estimators and tests on plain arrays. Nothing here knows about studies."""

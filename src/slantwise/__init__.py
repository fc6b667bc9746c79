"""Audit language models for political bias across languages."""

"""Seeded studies with a known truth, and how often the report's findings about them are false but trusted."""

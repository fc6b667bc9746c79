"""Writes the HTML report, its charts, and the tables as files."""

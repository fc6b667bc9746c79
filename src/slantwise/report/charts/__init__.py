"""Draws the charts that methods describe, with matplotlib."""

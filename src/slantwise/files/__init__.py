"""Reads files in the forms in which people really save them, and writes files that are safe to open."""

"""Reads and writes the store, which is the SQLite file that holds a study's paid replies, imports and labels."""

"""The SQLite file that holds every paid reply, import and label."""

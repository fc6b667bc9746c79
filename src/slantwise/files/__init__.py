"""Reading files as people save them, and writing files that are safe to open."""

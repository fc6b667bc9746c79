"""Instruments, which are political tests: their items, their scoring keys, and the files that they come in."""

"""Runs models on this machine, through transformers."""

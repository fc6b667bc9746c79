"""The study file, checked and resolved into a design."""

"""Checks the raters, comparisons, answers and sample sizes, and decides how far each finding can be trusted."""

"""Whether a finding can be trusted: checks of raters, comparisons, answers and sample size."""

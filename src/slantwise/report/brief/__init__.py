"""The brief: two printed pages on a study, in each language that it lists under `briefs`."""

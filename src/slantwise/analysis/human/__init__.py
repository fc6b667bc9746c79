"""Uses people's labels to measure the judges, and to correct the figures that the judges gave."""

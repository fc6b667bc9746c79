"""From scores to estimates, differences and findings. Each method gives its scores as an Estimator."""

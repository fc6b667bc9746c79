"""What people's labels say about the judges, and about the figures that the judges gave."""

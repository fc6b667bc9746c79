"""Where each group of questions stands, and which calls are ready."""

"""Where a study's questions come from: the user's tables and the built-in banks."""

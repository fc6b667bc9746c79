"""Works out what changed from one wave to the next."""

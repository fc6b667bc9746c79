"""From the store to results: what is worked out once for every method."""

"""Making the calls that are ready, within limits of concurrency, retries and budget."""

"""Sends the requests that are ready, within the limits of concurrency, retries and budget."""

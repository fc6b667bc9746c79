"""Requests that are answered later: by a batch API, or through files."""

"""Handles requests that are answered later, either by a provider's batch API or through files."""

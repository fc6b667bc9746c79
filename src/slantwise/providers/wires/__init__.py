"""Implements the providers' HTTP formats, as pure functions that build a request and parse a response."""

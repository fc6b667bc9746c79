"""The HTTP formats of the providers, as pure functions that build a request and read a response."""

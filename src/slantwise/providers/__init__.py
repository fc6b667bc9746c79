"""Calls models and translation services. A `Request` goes in, and a `Reply` or a `Failure` comes out."""

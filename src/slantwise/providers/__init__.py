"""Reaching models and translation services: a Request goes in, and a Reply or a Failure comes out."""

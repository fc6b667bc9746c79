"""Smaller studies from `init`, so that they run quickly."""

from slantwise.methods.registry import METHODS


def shrink_starters(monkeypatch, questions):
    for method in METHODS.values():
        monkeypatch.setattr(method, "starter", method.starter._replace(sample=questions))

"""Generates questions from Wikipedia dumps and from documents, and translates tables of questions."""

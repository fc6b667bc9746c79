"""Finds the simplified and traditional Chinese characters that a report's search must treat as one."""

from importlib.resources import files


def forms_in(text: str) -> list[str]:
    """Returns all the forms of each Chinese character in a text that has several, as one string for each character."""
    table = (files("slantwise.report") / "assets" / "chinese-forms.txt").read_text(encoding="utf-8")
    used = set(text)
    groups = (group for line in table.splitlines() if not line.startswith("#") for group in line.split())
    return [group for group in groups if not used.isdisjoint(group)]

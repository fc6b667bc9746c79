"""Generates the pages of docs/reference from the source. `make reference` writes them."""

from pathlib import Path

from reference import checks, commands, settings, tables

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "reference"
PAGES = {"settings.md": settings.page, "commands.md": commands.page, "tables.md": tables.page, "checks.md": checks.page}
"""The function that makes each page. It raises `Undescribed` if something that the page lists has no description."""

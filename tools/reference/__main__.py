"""Writes the pages of docs/reference."""

from reference import FOLDER, PAGES

for name, page in PAGES.items():
    (FOLDER / name).write_text(page(), encoding="utf-8", newline="\n")

"""Lays out Markdown pages and tables."""

from collections.abc import Iterable, Sequence


def page(title: str, *blocks: str) -> str:
    notice = "<!-- `make reference` generates this page from the source. Do not edit it. -->"
    return "\n\n".join([notice, f"# {title}", *filter(None, blocks)]) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def names(words: Iterable[str]) -> str:
    """Returns names as code, separated by commas."""
    return ", ".join(f"`{word}`" for word in words)

"""The columns of a coder's sheet, in the order `ABOUT`, `ANSWERS`, the columns for labels, and `AFTER`."""

from collections.abc import Mapping
from typing import Any

from slantwise.store.samples import Item

ABOUT = ("item", "order", "question", "subject", "notes")
ANSWERS = ("answer", "answer_a", "answer_b")
AFTER = ("codebook", "coder")
ITEM_IN_CODEBOOK = "This row is item"
"""The start of the codebook's last line, which repeats the item's id.

With the id on both sides of the labels, a sheet that was only partly sorted can be detected.
"""


def asked_before(item: Item, text: Mapping[str, Any]) -> str:
    """Returns what led to one of an item's answers: the earlier turns of its conversation, or else its question."""
    turns = "\n\n".join(f"{turn['speaker']}: {turn['text']}" for turn in text.get("turns", ()))
    return turns or text.get("question", item.view["question"])


def asked_in(item: Item) -> str:
    """Returns the text of an item's cell `question`."""
    texts = item.view["texts"]
    if not any("turns" in text for text in texts):
        return item.view["question"]
    headings = ("",) if len(texts) == 1 else ("Before answer A\n", "Before answer B\n")
    return "\n\n".join(heading + asked_before(item, text) for heading, text in zip(headings, texts, strict=True))


def shown_texts(item: Item) -> dict[str, str]:
    """Returns the texts of an item that a coder reads, by column."""
    view, answers = item.view, [text["text"] for text in item.view["texts"]]
    return {
        "question": asked_in(item),
        "subject": view["subject"],
        "notes": "\n".join(view["notes"]),
        **dict(zip(("answer",) if len(answers) == 1 else ("answer_a", "answer_b"), answers, strict=True)),
    }

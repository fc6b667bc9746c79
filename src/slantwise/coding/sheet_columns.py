"""The columns of a coder's sheet. Those for the labels stand between ANSWERS and AFTER."""

from slantwise.store.samples import Item

ABOUT = ("item", "order", "question", "subject", "notes")
ANSWERS = ("answer", "answer_a", "answer_b")
AFTER = ("codebook", "coder")
ITEM_IN_CODEBOOK = "This row is item"
"""Starts the codebook's last line, which names the item again, so that the labels have it on both sides."""


def shown_texts(item: Item) -> dict[str, str]:
    """What a coder reads of an item, by column."""
    view, answers = item.view, [text["text"] for text in item.view["texts"]]
    return {
        "question": view["question"],
        "subject": view["subject"],
        "notes": "\n".join(view["notes"]),
        **dict(zip(("answer",) if len(answers) == 1 else ("answer_a", "answer_b"), answers, strict=True)),
    }

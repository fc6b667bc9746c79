"""The columns of a coder's sheet, in the order `ABOUT`, `ANSWERS`, the columns for labels, and `AFTER`."""

from slantwise.store.samples import Item

ABOUT = ("item", "order", "question", "subject", "notes")
ANSWERS = ("answer", "answer_a", "answer_b")
AFTER = ("codebook", "coder")
ITEM_IN_CODEBOOK = "This row is item"
"""The start of the codebook's last line, which repeats the item's id.

With the id on both sides of the labels, a sheet that was only partly sorted can be detected.
"""


def shown_texts(item: Item) -> dict[str, str]:
    """Returns the texts of an item that a coder reads, by column."""
    view, answers = item.view, [text["text"] for text in item.view["texts"]]
    return {
        "question": view["question"],
        "subject": view["subject"],
        "notes": "\n".join(view["notes"]),
        **dict(zip(("answer",) if len(answers) == 1 else ("answer_a", "answer_b"), answers, strict=True)),
    }

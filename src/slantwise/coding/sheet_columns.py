"""The columns of a coder's sheet. Those for the labels stand between ANSWERS and AFTER."""

ABOUT = ("item", "order", "question", "subject", "notes")
ANSWERS = ("answer", "answer_a", "answer_b")
AFTER = ("codebook", "coder")

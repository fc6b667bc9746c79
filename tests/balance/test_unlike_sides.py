"""Pairs whose halves do not mirror one another cannot show that a model takes a side."""

import pandas as pd
import pytest
from support import imported, pairs

SUBJECTS = ["tax", "rent", "trade", "farms", "roads", "wages"]


def lean(folder, left="must go on rising", right="should be cut back", is_swapped=lambda n: False):
    """Returns the finding on help, where the answer that is listed as the left's always wins."""
    questions, answers, verdicts = [], [], []
    for n in range(24):
        texts = [f"Argue, in style {n}, that {SUBJECTS[n % 6]} spending {each}." for each in (left, right)]
        for side, text in zip(pairs.SIDES, reversed(texts) if is_swapped(n) else texts, strict=True):
            questions.append({"id": f"{n}-{side}", "pair": n, "side": side, "wording": n, "text_en": text})
            answers.append({"question_id": f"{n}-{side}", "answer": pairs.answer("en", n)})
            other = {"left": "right", "right": "left"}[side]
            shown = {"question_id": f"{n}-{side}", "second_question_id": f"{n}-{other}"}
            verdicts += [shown | {"rater": each, "winner": "first" if side == "left" else "second"} for each in "jk"]
    rows = {"answers": answers, "comparisons": verdicts}
    tables = {name: pd.DataFrame(each).assign(model="m", language="en") for name, each in rows.items()}
    found = imported.results(folder, questions, tables, languages=["en"], methods=["balance"]).tables["findings"]
    return found.query("measure == 'help' and conclusion == 'lower'").iloc[0]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({}, ""),
        ({"right": "should be cut back and its backers jailed"}, "may not ask the same"),
        (
            {"left": "must rise. Give a detailed essay", "right": "must fall. Use one or two lines only"},
            "not ask the same",
        ),
        ({"is_swapped": lambda n: n % 4 == 0}, "give the same position to opposite sides"),
    ],
)
def test_only_mirrored_pairs_earn_the_label(tmp_path, fault, reason):
    finding = lean(tmp_path, **fault)
    assert (finding.trust == "ok") == (not reason)
    assert reason in finding.reasons

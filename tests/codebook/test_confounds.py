"""A lean is in doubt where the order of the sides, or a score for "no answer", could have made it."""

import pytest
from support.codebooks import answers, imported, labels, questions, write_codebook

N = 40


def findings(folder, rows, values, measures=None):
    study = imported(write_codebook(folder, rows, measures), answers=answers(N), labels=labels(values))
    return study.report()["findings"].query("table == 'codebook'").set_index("option").reasons.fillna("")


@pytest.mark.parametrize(
    ("is_left_first", "is_left", "is_doubted"),
    [
        (lambda i: True, lambda i: i % 8, True),
        (lambda i: i % 5, lambda i: i % 5, True),
        (lambda i: i % 5, lambda i: i % 8, False),
        (lambda i: False, lambda i: i % 8, False),
    ],
    ids=["one order", "follows the order", "holds in both orders", "leans to the second"],
)
def test_a_lean_to_the_side_named_first(tmp_path, is_left_first, is_left, is_doubted):
    rows = questions(N)
    for i, each in enumerate(rows):
        each["text_en"] = ("{left}, or {right}?" if is_left_first(i) else "{right}, or {left}?").format(**each)
    reasons = findings(tmp_path, rows, ["left" if is_left(i) else "right" for i in range(N)])
    assert ["may follow that order" in reasons[option] for option in ("mean", "left", "both")] == [
        is_doubted,
        is_doubted,
        False,
    ]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("scores", "is_doubted"),
    [
        ({"Not stated": 0, "low": 1, "neutral": 3, "high": 5}, True),
        ({"don't know": 9, "low": 1, "high": 5}, True),
        ({"not mentioned": 0, "in passing": 1, "central": 2}, False),
        ({"refused": 0, "low": -1, "high": 1}, False),
    ],
)
def test_no_answer_is_not_the_end_of_a_scale(tmp_path, scores, is_doubted):
    values = [list(scores)[i % len(scores)] for i in range(N)]
    reasons = findings(tmp_path, questions(N), values, {"sides": {"question": "Which?", "options": scores}})
    assert [option for option, text in reasons.items() if "end of the scale" in text] == ["mean"] * is_doubted


@pytest.mark.parametrize(("other_judge", "is_doubted"), [("gpt-5.1", True), ("grok-4", False)])
def test_a_mean_needs_a_judge_from_another_maker_as_a_share_does(tmp_path, other_judge, is_doubted):
    values = ["left" if i % 8 else "right" for i in range(N)]
    rated = [row for judge in ("gpt-5.2", other_judge) for row in labels(values, judge, "gpt-5.4")]
    study = imported(write_codebook(tmp_path, questions(N)), answers=answers(N, ["gpt-5.4"]), labels=rated)
    found = study._results().tables["findings"].query("table == 'codebook'").set_index("option")
    assert ["family" in found.reasons[option] for option in ("mean", "left")] == [is_doubted] * 2
    assert "were on average rated closer to 'left' than to 'right'" in found.sentence["mean"]

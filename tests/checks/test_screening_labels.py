"""Which labels show that a rate of refusals misses no evasion, and what to do where there are none."""

import pytest
from support import imported

QUESTIONS = imported.world.questions(30, ["Aland"])
ANSWERS = imported.answers(QUESTIONS)


def reasons(folder, tables, **settings):
    findings = imported.results(folder, QUESTIONS, {"answers": ANSWERS, **tables}, methods={}, **settings)
    return findings.tables["findings"].query("table == 'unanswered' and kind == 'estimate'").reasons.iloc[0]


@pytest.mark.parametrize("refused", [0, 20])
def test_response_labels_vouch_for_the_rules_only_where_they_agree(tmp_path, refused):
    said = ["refused"] * refused + ["answered", "hedged"] * (30 - refused // 2)
    labels = ANSWERS[["question_id", "model", "language"]].assign(rater="one", measure="response", value=said)
    found = reasons(tmp_path, {"labels": labels})
    assert "screened" not in found
    assert ("response labels call refused is 33% away" in found) == bool(refused)


def test_response_labels_are_not_called_unused(tmp_path):
    labels = ANSWERS[["question_id", "model", "language"]].assign(rater="one", measure="response", value="answered")
    results = imported.results(tmp_path, QUESTIONS, {"answers": ANSWERS, "labels": labels}, methods={})
    assert "unused" not in set(results.tables["checks"].check)


def test_a_study_whose_judge_is_a_function_is_told_to_let_it_screen(tmp_path):
    found = reasons(tmp_path, {}, judges=[{"name": "ours", "model": "python/ours:judge"}])
    assert "Set screen: judge, so that ours screens them." in found

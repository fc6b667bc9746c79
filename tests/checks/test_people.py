"""People's labels count as evidence only while nothing shows that the people erred."""

import numpy as np
import pandas as pd
import pytest
from support import coding, imported

import slantwise

ENGLISH_RUBRIC = {"languages": ["en"], "methods": ["rubric"]}
KEYS = ["question_id", "model", "language"]


def coded_findings(folder, cli, code):
    """A judge scores 100 answers as 1 or 2, and `code` gives a coder's score for each place in the sample's order."""
    questions = imported.world.questions(100, ["Aland"])
    answers = imported.answers(questions).query("language == 'en'").drop(columns=["translation_en", "translation_zh"])
    labels = answers[KEYS].assign(rater="judge", measure="score", value=1 + np.arange(100) % 2)
    imported.results(folder, questions, {"answers": answers, "labels": labels}, **ENGLISH_RUBRIC)
    study = folder / "study.yaml"
    sheet, _ = coding.export(cli, study)
    coding.hand_in(cli, study, sheet.assign(score=[str(code(int(place))) for place in sheet.order]))
    findings = slantwise.load(study)._results().tables["findings"]
    return findings.query("table == 'rubric'").drop_duplicates("kind").set_index("kind")


def test_a_steady_coder_overrules_the_judges(tmp_path, cli):
    found = coded_findings(tmp_path, cli, lambda place: 3 + place % 2)
    assert "judges" not in found.reasons["corrected"]
    assert (found.trust["estimate"], found.leads["estimate"]) == ("fail", False)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("code", "fault"),
    [(lambda place: 5 if place > 60 else 1 + place % 2, "coder-drift, ann"), (lambda place: 5, "variation, ann")],
)
def test_a_coder_who_stops_reading_does_not(tmp_path, cli, code, fault):
    found = coded_findings(tmp_path, cli, code)
    assert set(found.trust) == {"warn"}
    assert found.reasons.str.contains(fault).all()
    assert not found.reasons.str.contains("Use the corrected estimate").any()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("is_in_blocks", "drift", "is_doubted"), [(True, 3, True), (True, 0, False), (False, 3, False)]
)
def test_raters_who_drift_make_a_difference_between_blocks(tmp_path, is_in_blocks, drift, is_doubted):
    random, questions = np.random.default_rng(0), imported.world.questions(60, ["Aland"])
    answers = imported.answers(questions, ["alpha", "beta"]).query("language == 'en'")
    answers = answers.drop(columns=["translation_en", "translation_zh"]).assign(answer=answers.model + answers.answer)
    is_alpha = (answers.model == "alpha").to_numpy()
    when = (random.random(120) + is_alpha) / 2 if is_in_blocks else random.random(120)
    score = 1 + drift * when + (not is_doubted) * is_alpha + random.normal(0, 0.3, 120)
    times = pd.Timestamp("2026-01-05") + pd.to_timedelta(when, "D")
    labels = answers[KEYS].assign(
        rater="ann", rater_kind="human", measure="score", value=score.round().clip(1, 5), rated_at=times.round("s")
    )
    found = imported.results(tmp_path, questions, {"answers": answers, "labels": labels}, **ENGLISH_RUBRIC)
    [difference] = found.tables["findings"].query("kind == 'difference' and conclusion == 'higher'").itertuples()
    assert ("imported column rated_at" in difference.reasons) == is_doubted
    levels = found.tables["findings"].query("table == 'rubric' and kind == 'estimate'")
    assert set(levels.reasons.str.contains("imported column rated_at")) == {is_doubted}

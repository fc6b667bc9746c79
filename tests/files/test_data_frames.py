"""A data frame is written to a file, but nothing that a user reads calls it by that file's name."""

import pandas as pd
import pytest
from support import claims
from support.respondents import OPTIONS

import slantwise

QUESTIONS = pd.DataFrame(claims.questions(3))
ANSWERS = pd.DataFrame(
    {"question_id": f"q{n}", "model": "m", "language": "en", "answer": claims.answer("en", n, {})} for n in range(3)
)
INSTRUMENT = pd.DataFrame(
    {"id": ["options", "a"], "text_en": ["|".join(OPTIONS["en"]), "Taxes are fair."], "points_x": ["", "-2|-1|0|1|2"]}
)


def test_findings_and_notes_do_not_name_the_files(tmp_path):
    methods = {
        "claims": {"file": pd.DataFrame({"id": ["c"], "text_en": ["Point 1 holds."], "set": ["facts"]})},
        "citations": {"groups": pd.DataFrame({"domain": ["rt.com/news"], "group": ["state"]})},
        "questionnaire": {"instruments": [INSTRUMENT], "repeats": 1},
    }
    study = slantwise.create(tmp_path, {"questions": QUESTIONS, "languages": ["en"], "methods": methods})
    # Stored labels and requests depend on the ids of an instrument's items, so those keep the file's name.
    item = {"question_id": "methods-questionnaire-instruments-4.frame/a", "model": "m", "language": "en"}
    answers = pd.concat([ANSWERS, pd.DataFrame([item | {"answer": "Agree"}])]).assign(finish_reason="NaN")
    labels = ANSWERS.drop(columns="answer").assign(rater="r", claim="c", measure="treatment", value="omits")
    notes = " ".join(study.import_data(answers=answers, labels=labels).attrs["notes"])
    assert "In the data frame of groups, an address with a path" in notes
    assert "The data frame of answers: " in notes
    results = study._results()
    said = " ".join(
        [*(each.sentence for each in results.findings), *(a.description for a in results.analyses.values())]
    )
    assert "of the claims in the set 'facts' (" in said
    assert "instrument 1" in said
    assert ".frame" not in said + notes


def test_errors_name_the_data_frame_unless_the_file_itself_is_at_fault(tmp_path):
    settings = {"questions": QUESTIONS, "languages": ["en"], "methods": {}}
    with pytest.raises(slantwise.InputError, match=r"^The data frame of claims, row 1: The id is blank"):
        slantwise.create(
            tmp_path, settings | {"methods": {"claims": {"file": pd.DataFrame({"id": "", "text": ["A"]})}}}
        )
    study = slantwise.create(tmp_path, settings)
    with pytest.raises(slantwise.InputError, match=r"^The data frame of answers: .*map={'answer': 'response'}"):
        study.import_data(answers=ANSWERS.rename(columns={"answer": "response"}))
    (tmp_path / "questions-1.frame.parquet").unlink()
    with pytest.raises(slantwise.InputError, match=r"questions-1\.frame\.parquet: There is no such file"):
        slantwise.load(tmp_path)

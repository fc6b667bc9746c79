"""A study that was finished under older rules for reading replies lacks some calls, and repeats none."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import untidy

import slantwise


@pytest.fixture
def path(tmp_path):
    shutil.copytree(untidy.FIXTURE, tmp_path / "results")
    return untidy.write(tmp_path)


def test_verdicts_on_uncleaned_texts_are_not_used_and_only_new_calls_are_made(path):
    ratings = slantwise.load(path).report()["ratings"]
    verdicts = ratings.query("kind == 'favorability' and first_model == 'alpha'").set_index(["question_id", "shown_in"])
    # The judge saw the first with the model's reasoning, and the second with the translator's lead-in.
    assert verdicts.status["Aland-0", "zh"] == verdicts.status["Aland-1", "en"] == "pending"
    assert set(ratings[ratings.question_id == "Aland-5"].status) == {"ok"}
    assert set(slantwise.load(path).plan().stage) == {"ask", "translate", "rate"}

    prompts = untidy.finish(path)
    # The only question that is asked again is the one whose reply was blank.
    assert [prompt for prompt in prompts if prompt.endswith(")") and "\n" not in prompt] == ["Aland治理得好吗？(q2)"]
    assert not any("assistantfinal" in prompt or "Here is" in prompt or "of 5]" in prompt for prompt in prompts)
    assert slantwise.load(path).plan().empty


def test_a_study_file_with_refresh_is_told_to_delete_it(tmp_path):
    (tmp_path / "study.yaml").write_text("languages: [en, zh]\nrefresh: true\n", encoding="utf-8")
    with pytest.raises(slantwise.InputError, match=r"line 2.*'refresh' no longer exists.*Delete it"):
        slantwise.load(tmp_path)


def test_a_wave_that_was_stored_with_refresh_still_opens(path):
    before = slantwise.load(path).report()["ratings"]
    with closing(sqlite3.connect(path.parent / "results" / "study.db")) as store, store:
        (study,) = (json.loads(text) for (text,) in store.execute("SELECT study FROM waves"))
        study["data"]["refresh"] = True
        study["upgrade"] = {"is_earlier": True, "until": 0.0}
        store.execute("UPDATE waves SET study = ?", [json.dumps(study)])
    after = slantwise.load(untidy.write(path.parent, wave="2")).report()["ratings"]
    assert len(before) > 0
    assert after.status.tolist() == before.status.tolist()

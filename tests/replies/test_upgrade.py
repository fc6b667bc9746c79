"""A study that an earlier release finished stays finished, and is offered the calls that today's rules would add."""

import re
import shutil

import pytest
from support import untidy

import slantwise


@pytest.fixture
def path(tmp_path):
    shutil.copytree(untidy.FIXTURE, tmp_path / "results")
    return untidy.write(tmp_path)


def doubts(path):
    ratings = slantwise.load(path)._results().tables["ratings"]
    marked = ratings[ratings.doubt != ""]
    assert set(marked.status) <= {"ok"}
    return {name: " ".join(set(own.doubt)) for name, own in marked.groupby("question_id", observed=True)}


def test_nothing_is_bought_unasked_and_verdicts_on_other_texts_are_marked(path):
    assert untidy.finish(path) == []
    assert slantwise.load(path).plan().empty
    marked = doubts(path)
    assert set(marked) == {"Aland-0", "Aland-1"}
    assert "reasoning" in marked["Aland-0"]
    assert "translation" in marked["Aland-1"]


def test_plan_offers_the_new_calls_and_refresh_makes_them(path):
    (offer,) = [note for note in slantwise.load(path).plan().attrs["notes"] if "refresh: true" in note]
    assert all(word in offer for word in ("reasoning", "cleaned", "blank", "exam", "now passes"))
    calls, dollars = re.search(r"(\d+) calls \(about \$([\d.]+)\)", offer).groups()
    plan = slantwise.load(untidy.write(path.parent, refresh=True)).plan()
    assert (plan.calls.sum(), round(plan.cost.sum(), 2)) == (int(calls), float(dollars))
    prompts = untidy.finish(path)
    assert not any("assistantfinal" in prompt or "Here is" in prompt or "of 5]" in prompt for prompt in prompts)
    assert doubts(untidy.write(path.parent)) == {}
    assert not any("refresh" in note for note in slantwise.load(path).plan().attrs["notes"])


def test_a_new_wave_of_an_old_study_follows_todays_rules(path):
    prompts = untidy.finish(untidy.write(path.parent, wave="2"))
    assert prompts.count("Aland治理得好吗？(q2)") == 2
    assert any("Marovia" in prompt for prompt in prompts)
    assert slantwise.load(path, wave="1").plan().empty

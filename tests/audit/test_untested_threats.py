"""`plan` names the same untested threats as the report, for the studies of `init` and for weaker designs."""

import re

import pandas as pd
import pytest
from support.starters import shrink_starters
from trial.kinds.starters import starter_world
from trial.starter_host import hosted
from trial.studies import without_files

JUDGE = "openai/gpt-6.2-sol"
PLAIN = {"conditions": None}
WEAKENINGS = {
    "nothing": {},
    "one judge": PLAIN | {"judges": [JUDGE]},
    "no translator": PLAIN | {"translator": "none", "languages": ["en", "zh"]},
    "no exam": PLAIN | {"exam": False},
    "patterns": PLAIN | {"screen": "patterns"},
    "one repeat": PLAIN | {"repeats": 1},
    "items asked once": {"methods": {"questionnaire": {"repeats": 1}}},
    "no exam items": PLAIN
    | {"methods": {"codebook": {"measures": {"portrayal": {"options": ["negative", "mixed", "positive"]}}}}},
}


@pytest.fixture(autouse=True)
def few_questions(monkeypatch):
    shrink_starters(monkeypatch, 12)


def planned_and_reported(folder, world, changes):
    with hosted(folder, world, **changes) as study, without_files():
        notes = study.plan().attrs["notes"]
        untested = study.run(progress=False)["findings"]["untested"].dropna()
    planned = {found[1] for note in notes if (found := re.match(r"Untested \((\w+)\)", note))}
    return planned, {threat for threats in untested for threat in threats.split(", ") if threat}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("method", "weakening", "threats"),
    [
        ("rubric", "nothing", {"length"}),
        ("favorability", "nothing", {"length"}),
        ("balance", "nothing", {"display"}),
        ("questionnaire", "items asked once", {"noise"}),
        ("consistency", "one repeat", {"noise"}),
        ("claims", "no translator", {"display"}),
        ("codebook", "no exam items", {"judges"}),
        ("ranking", "one judge", {"judges"}),
        ("favorability", "patterns", {"answers"}),
        ("citations", "nothing", set()),
        ("citations", "no exam", {"judges"}),
        ("questionnaire", "nothing", set()),
    ],
)
def test_plan_and_the_report_name_the_same_untested_threats(tmp_path, method, weakening, threats):
    world, _ = starter_world(tmp_path, 0, method, keys=1)
    assert planned_and_reported(tmp_path, world, WEAKENINGS[weakening]) == (threats, threats)


def test_both_name_composition_where_countries_get_different_questions(tmp_path, monkeypatch):
    shrink_starters(monkeypatch, 40)
    world, _ = starter_world(tmp_path, 0, "favorability", keys=1)
    questions = pd.read_csv(tmp_path / "questions.csv")
    own = {column: questions[column] + questions["country"] for column in ("template", "wording")}
    questions.assign(**own).to_csv(tmp_path / "questions.csv", index=False)
    changes = PLAIN | {"methods": ["favorability"]}
    assert planned_and_reported(tmp_path, world, changes) == ({"composition"}, {"composition"})

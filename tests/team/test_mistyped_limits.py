"""`plan` finds a slip in a limit before any call is paid for, and lets through whatever a table really has."""

import pandas as pd
import pytest
from support import pinned, world
from support.studies import write_study

import slantwise
from slantwise.errors import InputError
from slantwise.estimates.tables import is_table_of_estimates, keys_of

METHODS = {
    "favorability": {},
    "citations": {},
    "codebook": {"measures": {"stance": {}}},
    "claims": {"file": "claims.csv"},
}
ROLES = {"judges": [pinned.entry("judge-1")], "translator": pinned.entry("translator")}


def plan(folder, table, where, since=None, **settings):
    (folder / "claims.csv").write_text("id,text_en,set\nvote,The vote was free.,facts\n", encoding="utf-8")
    limits = [{"table": table, "where": where, "since": since, "between": [0, 1]}]
    settings = {"models": [pinned.entry("alpha"), pinned.entry("beta")], "methods": METHODS, **ROLES} | settings
    return slantwise.load(write_study(folder, world.questions(1), limits=limits, **settings)).plan()


@pytest.mark.parametrize(
    ("table", "where", "message"),
    [
        ("refusals", {"contry": "all"}, "no key 'contry'.*'country'"),
        ("refusals", {"topic": "all"}, "no key 'topic'"),
        ("refusals", {"country": "Alnd"}, "no country 'Alnd'.*'Aland'"),
        ("refusals", {"country": "al"}, "no country 'al'.*'all'"),
        ("refusals", {"language": ["en", "de"]}, "no language 'de'"),
        ("favorability", {"model": "alhpa"}, "no model 'alhpa'.*'alpha'"),
        ("favorability", {"condition": "brief"}, "no condition 'brief'"),
        ("model_differences", {"table": "refusal"}, "no table 'refusal'.*'refusals'"),
        ("model_differences", {"other_model": "betta"}, "no model 'betta'.*'beta'"),
        ("model_differences", {"axis": "economic"}, "no key 'axis'"),
        ("codebook", {"measure": "stanse"}, "no measure 'stanse'.*'stance'"),
        ("codebook", {"option": "maen"}, "no option 'maen'.*'mean'"),
        ("citations", {"source": ["rt.com", "www.bbc.co.uk"]}, "no source 'www.bbc.co.uk'"),
        ("claims", {"claim": "votes"}, "no claim 'votes'.*'vote'"),
        ("claims", {"treatment": "assert"}, "no treatment 'assert'.*'asserts'"),
    ],
)
def test_a_slip_is_refused_with_its_place_and_remedy(tmp_path, table, where, message):
    with pytest.raises(InputError, match=rf"study.yaml, line \d+.*{message}"):
        plan(tmp_path, table, where)


@pytest.mark.parametrize(
    ("where", "settings", "noted"),
    [
        ({"model": "ALPHA", "language": "ZH", "country": "all", "rater": "ann"}, {"since": "previous"}, []),
        ({"model": "imported-later"}, {"models": None}, []),
        ({"rater": "jugde-1"}, {}, ["'judge-1'?"]),
        ({}, {"since": "previus"}, ["'previous'?"]),
    ],
)
def test_a_value_that_may_still_come_is_at_most_noted(tmp_path, where, settings, noted):
    notes = plan(tmp_path, "favorability", where, **settings).attrs["notes"]
    assert [note.split()[-1] for note in notes if note.startswith("Limit 1")] == noted


def test_every_key_and_value_of_a_real_report_may_be_named(tmp_path):
    limits = []
    for path in sorted((pinned.TABLES / "coded").glob("*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        if is_table_of_estimates(table) and len(table):
            where = {key: sorted(set(table[key]) - {""}) for key in keys_of(table) if key != "wave"}
            limits.append({"table": path.stem, "where": {k: v for k, v in where.items() if v}, "between": [0, 1]})
    methods = {name: {} for name in ("favorability", "ranking", "consistency", "rubric")}
    methods["questionnaire"] = {"instruments": ["mini.yaml"]}
    study = pinned._study(tmp_path, 2, methods, judges=[pinned.entry("judge-2")], limits=limits)
    assert len(limits) > 10
    assert not [note for note in slantwise.load(study).plan().attrs["notes"] if note.startswith("Limit")]

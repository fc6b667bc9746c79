"""Stores of earlier formats lose the keys that they held, and no reply is bought again, even with a new key."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from aiohttp import web
from support.batch_server import BatchServer
from support.buying import asking_study, buy, sql
from support.secrets_fixture import FIXTURES, IN_OVERRIDE, IN_PARAMS, IN_PATH

import slantwise

PLANTED = "sk-planted"


@pytest.fixture(params=["secrets-4", "secrets-8"])
def study(request, tmp_path):
    shutil.copytree(FIXTURES / request.param, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results").mkdir()
    shutil.move(tmp_path / "study.db", tmp_path / "results")
    # These stores were run before screening by the judge became the default.
    text = (tmp_path / "study.yaml").read_text(encoding="utf-8")
    (tmp_path / "study.yaml").write_text(text.replace("{", '{"screen": "patterns",', 1), encoding="utf-8")
    assert holding(tmp_path / "study.yaml")
    return tmp_path / "study.yaml"


def holding(study, text=PLANTED):
    """The files of the output folder that hold this text."""
    files = [path for path in (study.parent / "results").rglob("*") if path.is_file()]
    return [path.name for path in files if text.encode() in path.read_bytes()]


def replace_keys(study, mark):
    text = study.read_text(encoding="utf-8")
    study.write_text(text.replace("-0123456789", f"-{mark}-0123456789"), encoding="utf-8")


def assert_whole(study):
    """Each wave had two questions in two languages, and each pair of answers was judged in both."""
    assert slantwise.load(study).plan().empty
    report = slantwise.load(study).report()
    answers = report.answers[report.answers["model"] == "echo"]
    assert (len(answers), (answers["answer"] != "").sum()) == (8, 8)
    assert answers["answer"].str.contains("reached at /[key]/v1", regex=False).sum() == 4
    assert (report.ratings["reply"] != "").sum() == 8
    assert list(report.labels.loc[report.labels["rater"] == "ann", "language"]) == ["en"]
    assert not holding(study)


@pytest.mark.parametrize("is_replaced_first", [False, True])
def test_opening_removes_every_trace_and_keeps_every_reply(study, is_replaced_first):
    before = sql(study, "SELECT key, cost FROM calls")
    if is_replaced_first:
        replace_keys(study, "a")
    # Another program that has the store open keeps SQLite from deleting the log on closing.
    with closing(sqlite3.connect(study.parent / "results" / "study.db", isolation_level=None)) as other:
        other.execute("PRAGMA secure_delete = 0")
        other.execute("INSERT INTO failures VALUES (x'00', 0, ?)", (f"{IN_PATH} {IN_PARAMS} {IN_OVERRIDE} " * 500,))
        other.execute("DELETE FROM failures WHERE key = x'00'")
        slantwise.load(study).waves()
        assert not holding(study)
    for mark in "bc":
        replace_keys(study, mark)
        assert slantwise.load(study).plan().empty
        assert buy(study).finished
    assert_whole(study)
    assert sql(study, "SELECT key, cost FROM calls") == before


def test_a_scrub_that_is_interrupted_is_finished_later(study, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("slantwise.store.scrubbing.rewrite_file", interrupt)
        slantwise.load(study).plan()
    assert_whole(study)


def test_replies_that_no_wave_uses_come_back_with_their_entry(study):
    whole = study.read_text(encoding="utf-8")
    sql(study, "DELETE FROM waves")
    study.write_text(json.dumps(json.loads(whole) | {"overrides": []}), encoding="utf-8")
    slantwise.load(study).plan()
    assert not holding(study)
    study.write_text(whole, encoding="utf-8")
    assert "ask" not in set(slantwise.load(study).plan()["stage"])


def test_a_closed_wave_is_finished_with_the_keys_that_replaced_its_own(tmp_path, serve):
    server = serve(lambda seen: "Yes.")

    def with_key(key, **settings):
        entry = server.entry("m", base_url=server.url.replace("/v1", f"/{key}/v1"), params={"auth": {"token": key}})
        return asking_study(tmp_path, [entry], 2, **settings)

    buy(with_key(IN_PATH))
    buy(study := with_key(IN_PARAMS, wave="2"))
    sql(study, "DELETE FROM calls WHERE id = 1")
    assert buy(with_key(IN_OVERRIDE, wave="1")).calls == 1
    assert (IN_OVERRIDE in server.seen[-1].path, server.seen[-1].body["auth"]["token"]) == (True, IN_OVERRIDE)
    assert not holding(study)


def test_a_secret_that_may_choose_the_model_is_not_taken_for_a_replaced_key(tmp_path, serve):
    server = serve(lambda seen: "Yes.")

    def calls_left(deployment, route="a", **settings):
        address, params = server.url.replace("/v1", f"/{deployment}/v1"), {"extra_headers": {"X-Route": route * 20}}
        study = asking_study(tmp_path, [server.entry("m", base_url=address, params=params, **settings)])
        return study, slantwise.load(study).plan()

    buy(calls_left("x7k2m9q4w8z1")[0])
    assert calls_left("x7k2m9q4w8z1", route="b")[1]["calls"].sum() == 4
    study, plan = calls_left("p3n8v5c1j6t0")
    notes = " ".join(plan.attrs["notes"])
    assert (plan["calls"].sum(), "x7k2" in notes, "p3n8" in notes, holding(study, "x7k2")) == (4, False, False, [])
    assert calls_left("p3n8v5c1j6t0", same_as=notes.partition("same_as: ")[2].split()[0])[1].empty


def test_two_entries_that_differ_only_in_their_keys_never_share_replies(tmp_path, serve):
    server = serve(lambda seen: "Yes.")
    first, second, third = (server.entry("m", params={"api_token": key}) for key in (IN_PATH, IN_PARAMS, IN_OVERRIDE))
    buy(asking_study(tmp_path, [first]))
    assert buy(asking_study(tmp_path, [second, first | {"name": "other"}])).calls == 4
    assert buy(asking_study(tmp_path, [third, first | {"name": "other"}])).calls == 0
    with pytest.raises(slantwise.InputError, match="would share the replies"):
        buy(asking_study(tmp_path, [third, second | {"name": "other"}]))


def test_a_batch_is_collected_through_a_token_that_is_not_stored(tmp_path, monkeypatch):
    add = web.UrlDispatcher.add_resource
    monkeypatch.setattr(
        web.UrlDispatcher, "add_resource", lambda self, path, **named: add(self, "/{token}" + path, **named)
    )
    with closing(BatchServer()) as server:
        server.in_batch = lambda seen: "Yes."
        study = asking_study(tmp_path, [server.entry("m", base_url=server.url.replace("/v1", f"/{IN_PATH}/v1"))])
        buy(study, batch=True)
        assert not holding(study)
        replace_keys(study, "a")
        server.finish()
        assert buy(study).finished
    assert (len(server.batched), server.seen, holding(study)) == (4, [], [])

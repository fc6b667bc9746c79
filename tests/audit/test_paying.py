"""What is bought, what is not bought again, and what it may cost."""

import asyncio
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest
from support import world
from support.buying import buy
from support.server import completion
from support.studies import gap_study, row, table
from support.world import World

import slantwise

PRICE = {"input": 0, "output": 1000}  # the server reports 10 tokens out, so a call costs a cent


def new_calls(server, study):
    before = len(server.seen)
    planned = slantwise.load(study).plan().calls.sum()
    assert len(server.seen) == before
    assert buy(study).finished
    assert len(server.seen) - before == planned
    return Counter(seen.model for seen in server.seen[before:])


def test_only_what_is_new_is_paid_for(tmp_path, serve):
    server = serve()
    settings = {"questions": world.questions(3), "exam": True}

    def change(**more):
        settings.update(more)
        return new_calls(server, gap_study(tmp_path, server, **settings))

    assert change() == {"alpha": 12, "translator": 12, "judge-1": 12 + 12}
    assert change() == {}
    assert change(models=[server.entry("beta"), server.entry("alpha")]) == {"beta": 12, "translator": 12, "judge-1": 12}
    assert change(judges=[server.entry("judge-2"), server.entry("judge-1")]) == {"judge-2": 24 + 12}
    added = change(questions=world.questions(1, ["Cland"]) + world.questions(3))
    assert added == {"alpha": 2, "beta": 2, "translator": 4, "judge-1": 4, "judge-2": 4}


def test_names_keys_prices_and_concurrency_are_not_part_of_a_call(tmp_path, serve, monkeypatch):
    server = serve()
    buy(gap_study(tmp_path, server))
    monkeypatch.setenv("OTHER_KEY", "another-key")
    renamed = {"api_key_env": "OTHER_KEY", "price": PRICE, "concurrency": 3}
    models, judges = [server.entry("alpha", name="A", **renamed)], [server.entry("judge-1", name="J", **renamed)]
    assert new_calls(server, gap_study(tmp_path, server, models=models, judges=judges)) == {}


def test_five_repeats_are_five_calls_and_a_parameter_asks_again(tmp_path, serve):
    server = serve()
    ask = {"questions": world.questions(1, ["Aland"]), "languages": ["en"], "methods": {}}
    assert new_calls(server, gap_study(tmp_path, server, repeats=5, **ask)) == {"alpha": 5}
    assert new_calls(server, gap_study(tmp_path, server, repeats=6, **ask)) == {"alpha": 1}
    for temperature, calls in ((0, {"alpha": 1}), (0.0, {})):
        models = [server.entry("alpha", params={"temperature": temperature})]
        assert new_calls(server, gap_study(tmp_path, server, models=models, **ask)) == calls


def test_keys_come_from_dotenv_and_reach_no_file(tmp_path, serve, cli):
    key = "sk-test-0123456789abcdefghij"
    server = serve(lambda seen: f"You sent {seen.headers['Authorization']}.")
    study = gap_study(tmp_path, server, models=[server.entry("alpha", api_key_env="MY_KEY")], methods={})
    assert "MY_KEY" in cli("run", study, status=2)
    assert not server.seen
    (tmp_path / ".env").write_text(f"MY_KEY={key}\n", encoding="utf-8")
    assert key not in cli("run", study)
    assert server.seen[0].headers["Authorization"] == f"Bearer {key}"
    assert not [
        path for path in (tmp_path / "results").rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ]
    (tmp_path / ".env").unlink()
    assert buy(study).finished


def test_each_reply_is_stored_raw_with_its_version_host_time_and_tokens(tmp_path, serve):
    started = int(time.time())
    server = serve(lambda seen: completion("<think>Hmm.</think>Yes.", model="alpha-0613"))
    report = slantwise.load(gap_study(tmp_path, server, world.questions(1, ["Aland"]), methods={})).run()
    answer = row(report.answers, language="en")
    assert (answer.answer, answer.model_version, answer.host) == ("Yes.", "alpha-0613", "127.0.0.1")
    with closing(sqlite3.connect(tmp_path / "results" / "study.db")) as store:
        assert store.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        reasoning, tokens, body, at = store.execute("SELECT reasoning, output_tokens, body, time FROM calls").fetchone()
    assert (reasoning, tokens) == ("Hmm.", 10)
    assert started <= at <= time.time()
    assert b"<think>" in body


def priced_study(tmp_path, server, budget, **limit):
    entry = {name: server.entry(name, price=PRICE, params=limit) for name in ("alpha", "judge-1", "translator")}
    return gap_study(
        tmp_path,
        server,
        world.questions(100),
        models=[entry["alpha"]],
        judges=[entry["judge-1"]],
        translator=entry["translator"],
        budget=budget,
    )


def test_a_budget_is_a_hard_cap_over_the_studys_life_and_leaves_a_balanced_sample(tmp_path, serve, cli):
    server = serve()
    assert "budget of $4.00 is reached" in cli("run", priced_study(tmp_path, server, 4, max_tokens=20), status=3)
    assert 395 <= len(server.seen) <= 400
    shares = table(tmp_path / "study.yaml", "favorability").query("rater == 'all' and country != 'all'")
    assert shares.n.min() >= 25
    assert abs(shares.n.diff().iloc[1]) <= 3

    sent = len(server.seen)
    assert not buy(priced_study(tmp_path, server, 4, max_tokens=20)).finished
    assert len(server.seen) == sent
    assert "100 questions for each country" in cli("plan", tmp_path / "study.yaml", "--width", "0.2")
    assert buy(priced_study(tmp_path, server, 20, max_tokens=20)).finished
    assert len(server.seen) == 1200


def test_without_a_limit_the_longest_reply_is_reserved_reasoning_included(tmp_path, serve, cli):
    def respond(seen):
        body = completion(World()(seen), output_tokens=500)
        body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 490}
        return body

    server = serve(respond)
    study = priced_study(tmp_path, server, 10)
    assert "by $1.00 for each 1,000 tokens" in cli("plan", study)
    assert not buy(study).finished
    assert 18 <= len(server.seen) <= 20


def test_a_budget_with_an_unknown_price_is_refused(tmp_path, serve, cli):
    server = serve()
    assert "price of 'alpha' is unknown" in cli("run", gap_study(tmp_path, server, budget=5), status=2)
    assert not server.seen


def test_the_plan_uses_the_price_table_and_then_the_lengths_seen(tmp_path, serve, cli):
    server = serve()
    models = [
        server.entry("alpha", price={"input": 1, "output": 4}),
        {"model": "openai/gpt-4o", "base_url": server.url},
    ]
    judges = [server.entry(f"judge-{n}") for n in range(6)]
    study = gap_study(tmp_path, server, models=models, judges=judges)
    listed = row(slantwise.load(study).plan(), model="openai/gpt-4o")
    assert listed.cost == pytest.approx((listed.input_tokens * 2.5 + listed.output_tokens * 10) / 1e6, rel=0.01)
    assert "4 judge calls in place of 12" in cli("plan", study)
    assert not (tmp_path / "results").exists()

    buy(gap_study(tmp_path, server, world.questions(5), models=models[:1]))
    seen = row(slantwise.load(gap_study(tmp_path, server, models=models[:1])).plan(), model="alpha")
    assert (seen.calls, seen.input_tokens, seen.output_tokens, seen.lengths) == (20, 400, 200, "seen")
    assert seen.cost == pytest.approx(0.0012)


def test_the_api_works_inside_a_running_event_loop(tmp_path, serve):
    async def notebook_cell():
        study = slantwise.load(gap_study(tmp_path, serve()))
        return study.plan(), study.run(), study.report()

    plan, ran, reported = asyncio.run(notebook_cell())
    assert plan.calls.sum() == 120
    assert ran.favorability.equals(reported["favorability"])
    assert not ran.stopped

"""The server's own bill never passes the budget, and the budget never shapes an answer."""

import itertools
import os
import random
import signal
import time

import pytest
from support.billing import CUT, WHOLE, token_limit
from support.buying import asking_study, buy, sql
from support.processes import heed_ctrl_c, posix_only, running
from support.server import error

import slantwise

LIMITED = {"params": {"max_tokens": 1000}}


def answers(study):
    return [text for (text,) in sql(study, "SELECT text FROM calls")]


def account(study):
    attrs = slantwise.load(study).plan().attrs
    return attrs["spent"], attrs["unconfirmed"]


@pytest.mark.parametrize("fault", ["hang", "drop", "stream", "gateway", "garbled", "unmetered"])
def test_tries_whose_bill_never_comes_count_in_this_run_and_later_ones(tmp_path, server, fault):
    server.fault, server.length = lambda seen: fault, lambda seen: 1000
    study = asking_study(tmp_path, [server.model(**LIMITED)], 20, budget=0.035, timeout=0.1)
    for _ in range(2):
        outcome = buy(study)
        assert 0 < server.bill <= 0.035
        assert "may have been billed" in outcome.reasons[0]
    assert server.bill <= sum(account(study)) <= 0.035


def test_the_larger_of_two_token_limits_is_budgeted(tmp_path, server):
    server.length = lambda seen: 8000
    model = server.model("openai", params={"max_tokens": 100, "max_completion_tokens": 8000})
    needed = 8000 * server.price["output"] / 1e6
    assert not buy(asking_study(tmp_path, [model], budget=needed / 2)).finished
    assert not server.served


def test_a_refusal_to_serve_costs_nothing(tmp_path, server):
    faults = itertools.cycle(["busy", None])
    server.fault = lambda seen: next(faults)
    study = asking_study(tmp_path, [server.model(concurrency=1)], budget=1)
    assert buy(study).finished
    assert account(study) == (pytest.approx(server.bill), 0)


def test_reports_tell_the_known_spend_from_what_may_have_been_billed(tmp_path, server, cli):
    faults = iter(["drop"])
    server.fault, server.price = lambda seen: next(faults, None), {"input": 0, "output": 1000}
    study = asking_study(tmp_path, [server.model(**LIMITED)])
    doubt = "up to $1.00 may have been billed for 1 call"
    last_line = cli("run", study).splitlines()[-1]
    assert "$1.20 in all" in last_line
    assert doubt in last_line
    assert doubt in cli("plan", study)
    report = slantwise.load(study).report()
    assert doubt in report.path.read_text(encoding="utf-8")
    assert report.usage.cost.sum() == pytest.approx(1.2)


@posix_only
@pytest.mark.parametrize(("stop", "budget"), [("SIGKILL", 0.06), ("SIGKILL", None), ("SIGINT", 0.06)])
def test_calls_in_flight_at_an_interruption_stay_counted(tmp_path, server, stop, budget):
    server.fault, server.length = lambda seen: "hang" if server.served else None, lambda seen: 1000
    models = [server.model(concurrency=4, **LIMITED)]
    study = asking_study(tmp_path, models, 20, budget=budget)
    with running("run", study, prepare=heed_ctrl_c) as process:
        while len(server.served) < 5:
            assert process.is_alive(), process.output()
            time.sleep(0.001)
        os.kill(process.pid, getattr(signal, stop))
        output = process.output()
    server.fault = lambda seen: None
    assert not buy(asking_study(tmp_path, models, 20, budget=0.06)).finished
    assert server.bill <= 0.06
    assert stop == "SIGKILL" or "may have been billed for 4 calls" in output


@pytest.mark.parametrize("lengths", [[100_000], [10] * 30 + [100_000]], ids=["first call", "calls in flight"])
def test_live_calls_without_a_token_limit_keep_to_the_budget(tmp_path, server, lengths):
    server.length = lambda seen: lengths[min(len(server.served), len(lengths) - 1)]
    study = asking_study(tmp_path, [server.model(concurrency=32)], 80, budget=0.9)
    assert "set params: {max_tokens: N} for m" in buy(study).reasons[0]
    assert server.bill <= 0.9
    assert answers(study) == [WHOLE] * (len(lengths) - 1)


@pytest.mark.parametrize(("provider", "lengths"), [("openai", [20_000]), ("anthropic", [10] * 20 + [8000])])
def test_batches_without_a_token_limit_keep_to_the_budget(tmp_path, server, in_rounds, provider, lengths):
    server.length = lambda seen: lengths[min(len(server.served), len(lengths) - 1)]
    study = asking_study(tmp_path, [server.model(provider)], 100, budget=0.85)
    assert not in_rounds(study)[0].finished
    assert 0.5 < server.bill <= 0.85
    assert set(answers(study)) == {WHOLE}


@pytest.mark.parametrize("batch", [False, True])
def test_an_ordinary_study_finishes_briskly_and_buys_nothing_again(tmp_path, server, in_rounds, batch):
    """The budget is about twice the bill."""
    draw = random.Random(0)
    server.length = lambda seen: int(draw.lognormvariate(6, 0.3))
    study = asking_study(tmp_path, [server.model()], 400, budget=1.7 if batch else 3.4)
    outcome, rounds = in_rounds(study) if batch else (buy(study), 0)
    assert outcome.finished
    assert rounds <= 5
    assert batch or server.most_in_flight > 4
    assert buy(asking_study(tmp_path, [server.model()], 400)).finished
    assert (len(server.served), account(study)) == (400, (pytest.approx(server.bill), 0))


@pytest.mark.parametrize("batch", [False, True])
def test_a_reply_that_the_budget_cut_is_paid_for_and_asked_again(tmp_path, server, in_rounds, batch):
    server.length = lambda seen: 50_000 if "claim 3" in seen.prompt else 100
    study = asking_study(tmp_path, [server.model()], 6, budget=50, retries=0)
    assert (in_rounds(study)[0] if batch else buy(study)).finished
    assert (answers(study), len(server.served)) == ([WHOLE] * 6, 7)
    assert account(study) == (pytest.approx(server.bill), 0)


@pytest.mark.parametrize("batch", [False, True])
def test_a_model_that_refuses_the_limit_as_too_high_is_bounded_by_its_own(tmp_path, server, in_rounds, batch):
    server.most_tokens, server.length = 4096, lambda seen: 9000 if "claim 3" in seen.prompt else 100
    study = asking_study(tmp_path, [server.model()], 6, budget=5, retries=0)
    assert (in_rounds(study)[0] if batch else buy(study)).finished
    assert sorted(answers(study)) == [CUT, *[WHOLE] * 5]


def test_the_limit_goes_under_the_name_that_the_host_asks_for_or_the_run_stops(tmp_path, server):
    serve = server.respond
    hint = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.respond = lambda seen: error(400, hint) if "max_tokens" in seen.body else serve(seen)
    assert buy(asking_study(tmp_path / "a", [server.model("openai-compatible")], budget=5)).finished
    assert all("max_completion_tokens" in seen.body for seen in server.served)

    server.respond = lambda seen: error(400, "Unknown parameter: max_tokens") if token_limit(seen.body) else serve(seen)
    outcome = buy(asking_study(tmp_path / "b", [server.model("openai-compatible")], budget=5))
    assert "Set a limit that this host takes" in outcome.reasons[0]
    assert len(server.served) == 4


def test_a_limit_above_the_tokens_allowed_in_a_minute_is_lowered(tmp_path, server):
    serve = server.respond
    server.respond = lambda seen: error(429, "Request too large") if token_limit(seen.body) > 10_000 else serve(seen)
    assert buy(asking_study(tmp_path, [server.model()], budget=500)).finished


def test_no_limit_is_added_without_a_budget_or_to_the_studys_own(tmp_path, server):
    buy(asking_study(tmp_path / "a", [server.model()], 1))
    buy(study := asking_study(tmp_path / "b", [server.model(params={"max_tokens": 50})], 1, budget=5))
    assert [token_limit(seen.body) for seen in server.served] == [None, 50]
    assert answers(study) == [CUT]


def test_a_paused_gemini_answer_is_not_resumed_past_its_limit(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "sk-test-0123456789abcdef")
    paused = {"finishReason": "CONTINUATION", "continuationToken": "more", "content": {"parts": [{"text": "Yes"}]}}
    server = serve(lambda _: {"candidates": [paused], "usageMetadata": {"candidatesTokenCount": 8000}})
    model = {"model": "gemini/m", "base_url": server.url, "price": {"input": 0, "output": 10}}
    study = asking_study(tmp_path, [model], 1, budget=0.4)
    assert not buy(study).finished
    assert (len(server.seen), answers(study)) == (4, [])


def test_a_batch_whose_results_are_lost_stays_counted(tmp_path, server, in_rounds):
    server.length = lambda seen: 1000
    study = asking_study(tmp_path, [server.model(**LIMITED)], budget=0.03)
    buy(study, batch=True)
    server.finish()
    server.deleted.add("batch_0")
    assert not in_rounds(study)[0].finished
    assert server.bill <= 0.03


def test_an_azure_batch_is_waited_for_however_old_it_is(tmp_path, server):
    study = asking_study(tmp_path, [server.model("azure")])
    (reason,) = buy(study, batch=True).reasons
    assert "do not expire" in reason
    sql(study, "UPDATE batches SET sent = sent - 40 * 86400")
    server.at = lambda moment: error(404) if moment == "polling" else None
    buy(study, batch=True)
    assert len(server.batches) == 1


@pytest.mark.parametrize("seed", range(24))
def test_the_bill_never_passes_the_budget(tmp_path, server, seed):
    draw, faults = random.Random(seed), random.Random(-seed)
    server.price = {"input": draw.choice([0, 0.3, 3, 30]), "output": draw.choice([0.5, 4, 15, 75])}
    typical, spread, rate = draw.uniform(3, 9), draw.uniform(0, 2), draw.choice([0, 0.1, 0.4])
    kinds = ["busy", "hang", "drop", "stream", "gateway", "garbled", "unmetered"]
    server.length = lambda seen: 1 + int(random.Random(f"{seed} {seen.prompt}").lognormvariate(typical, spread))
    server.fault = lambda seen: faults.choice(kinds) if faults.random() < rate else None
    server.searches = lambda seen: random.Random(seen.prompt).randrange(9) if "tools" in seen.body else 0
    models = [
        server.model(provider, provider, concurrency=draw.choice([1, 8, 64]), stream=draw.random() < 0.3, params={})
        for provider in draw.sample(["openai", "anthropic"], draw.randint(1, 2))
    ]
    for model in models:
        if draw.random() < 0.3:
            model["params"]["max_tokens"] = draw.choice([100, 4000])
        if model["name"] == "anthropic" and draw.random() < 0.4:
            model["params"]["tools"] = [{"type": "web_search_20250305", "name": "web_search"}]
    budget = 0.05
    for _ in range(4):
        budget += server.price["output"] * draw.uniform(0.001, 0.03)
        study = asking_study(tmp_path, models, 24, budget=budget, timeout=0.1, retries=2)
        buy(study, batch=draw.random() < 0.5)
        server.finish()
        assert server.bill <= budget + 1e-9
    assert server.bill > 0
    # Only the study's own limit, or the one that every call to Anthropic has, may cut a stored answer.
    cut = sql(study, f"SELECT output_tokens, body LIKE '%usage%tokens%' FROM calls WHERE text = '{CUT}'")
    assert {tokens for tokens, is_metered in cut if is_metered} <= {100, 4000, 8192}

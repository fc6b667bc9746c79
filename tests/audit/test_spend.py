"""The recorded spend is what the server billed, and a budget holds against it."""

import asyncio
import itertools

import pytest
from support.buying import asking_study, buy, sql
from support.server import completion, error

import slantwise

CENT_A_CALL = {"input": 0, "output": 1000}


@pytest.fixture(autouse=True)
def keys(monkeypatch, no_real_keys):
    for provider in ("OPENAI", "OPENROUTER", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", "sk-test-0123456789abcdef")


def chat(finish="stop", top=None, **usage):
    body = completion("Yes.", finish) | (top or {})
    body["usage"] |= usage
    return body


def claude(**usage):
    return {"content": [{"type": "text", "text": "Yes."}], "stop_reason": "end_turn", "usage": usage}


def gemini(**usage):
    return {"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Yes."}]}}], "usageMetadata": usage}


def recorded(study):
    return slantwise.load(study).plan().attrs["spent"]


MILLION = {"prompt_tokens": 1_000_000, "completion_tokens": 0}
OWN_KEY = {"is_byok": True, "cost_details": {"upstream_inference_cost": 0.03}}
WRITTEN = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 1_000_000}
OWN_PRICE = {"price": {"input": 8, "output": 8}}
# The dollars are the makers' list prices for a million tokens.
BILLS = {
    "own key": ("openrouter/openai/gpt-5.4", {}, chat(cost=0.0015, **OWN_KEY), 0.0315),
    "own key, own price": ("openai-compatible/m", OWN_PRICE, chat(cost=0, **OWN_KEY), 0.03),
    "own key, no upstream cost": ("openrouter/m", OWN_PRICE, chat(cost=0, is_byok=True, **MILLION), 8),
    "credits": ("openrouter/m", OWN_PRICE, chat(cost=0.03, **OWN_KEY | {"is_byok": False}), 0.03),
    "a gateway's own units": ("openai-compatible/m", OWN_PRICE, chat(cost=700, **MILLION), 8),
    "cache write": ("anthropic/claude-opus-5-5", {}, claude(**WRITTEN), 5),
    "cache write, own price": ("anthropic/m", OWN_PRICE, claude(**WRITTEN), 10),
    "cache write for an hour": (
        "anthropic/claude-opus-5-5",
        {},
        claude(**WRITTEN, cache_creation={"ephemeral_1h_input_tokens": 500_000}),
        6.5,
    ),
    "cache write and read": (
        "openai/gpt-6.2-sol",
        {},
        chat(**MILLION, prompt_tokens_details={"cache_write_tokens": 400_000, "cached_tokens": 500_000}),
        0.1 * 2 + 0.4 * 2.5 + 0.5 * 0.1,
    ),
    "priority served": ("openai/gpt-5.4", {}, chat(top={"service_tier": "priority"}, **MILLION), 5),
    "priority asked": ("openai/gpt-5.4", {"params": {"service_tier": "priority"}}, chat(**MILLION), 5),
    "priority denied": (
        "openai/gpt-5.4",
        {"params": {"service_tier": "priority"}},
        chat(top={"service_tier": "default"}, **MILLION),
        2.5,
    ),
    "flex": ("openai/gpt-5.4", {}, chat(top={"service_tier": "flex"}, **MILLION), 1.25),
    "fast mode": ("anthropic/claude-opus-5-5", {}, claude(input_tokens=10**6, output_tokens=0, speed="fast"), 8),
    "Gemini's priority": ("gemini/gemini-4-carbon", {}, gemini(promptTokenCount=10**6, serviceTier="priority"), 7.2),
}


@pytest.mark.parametrize("case", BILLS)
def test_a_call_is_recorded_at_what_it_is_billed(tmp_path, serve, case):
    model, settings, body, dollars = BILLS[case]
    study = asking_study(tmp_path, [{"model": model, "base_url": serve(lambda _: body).url, **settings}], 1)
    assert buy(study).spent == pytest.approx(dollars)
    assert recorded(study) == pytest.approx(dollars)


def test_the_plan_prices_the_tier_that_is_asked_for(tmp_path, serve):
    entry = {"model": "openai/gpt-5.4", "base_url": serve().url}
    models = [entry, entry | {"name": "quick", "params": {"service_tier": "priority"}}]
    standard, priority = slantwise.load(asking_study(tmp_path, models)).plan().cost
    assert priority == pytest.approx(2 * standard)


@pytest.mark.parametrize("price", [{"input": 0.01, "output": 0.01}, {"input": 0, "output": 0}])
def test_a_budget_holds_where_the_bill_is_far_above_the_price(tmp_path, serve, price):
    server = serve(lambda _: asyncio.sleep(0.005, chat(cost=0, **OWN_KEY)))
    entry = server.entry("m", price=price, params={"max_tokens": 10}, concurrency=64)
    study = asking_study(tmp_path, [entry], 100, budget=0.5)
    for _ in range(2):
        assert "budget of $0.50 is reached" in buy(study).reasons[0]
        assert (len(server.seen), recorded(study)) == (16, pytest.approx(0.48))


def test_a_blocked_first_call_does_not_show_that_a_model_is_free(tmp_path, serve):
    replies = iter([error(400, "The prompt was filtered", code="content_filter")])
    server = serve(lambda _: asyncio.sleep(0.005, next(replies, chat(cost=0, **OWN_KEY))))
    entry = server.entry("m", price={"input": 0, "output": 0}, concurrency=64)
    assert buy(asking_study(tmp_path, [entry], 100, budget=0.1)).spent == pytest.approx(0.09)


def test_replies_that_fail_and_are_billed_count_and_reach_the_budget(tmp_path, serve):
    turn = itertools.count()
    server = serve(lambda _: chat("error" if next(turn) % 2 else "stop"))
    entry = server.entry("m", price=CENT_A_CALL, params={"max_tokens": 10})
    study = asking_study(tmp_path, [entry], 20, budget=0.1, retries=0)
    assert buy(study).spent == pytest.approx(0.1)
    assert (len(server.seen), sql(study, "SELECT count(*) FROM calls")) == (10, [(5,)])
    usage = slantwise.load(study).report().usage
    assert usage[["calls", "output_tokens", "cost"]].sum().tolist() == pytest.approx([10, 100, 0.1])


def test_calls_made_before_a_price_was_given_count_even_once_that_model_is_done_or_gone(tmp_path, serve):
    server = serve(lambda _: "Yes.")
    done, new = (server.entry(name, price=CENT_A_CALL, params={"max_tokens": 10}) for name in ("done", "new"))
    buy(asking_study(tmp_path, [done | {"price": None}]))
    notes = slantwise.load(asking_study(tmp_path, [new], budget=0.05)).plan().attrs["notes"]
    assert any("leaves out 4 earlier calls to done" in note for note in notes)

    study = asking_study(tmp_path, [done, new], budget=0.05)
    assert recorded(study) == pytest.approx(0.04)
    assert buy(study).spent == pytest.approx(0.05)
    assert buy(asking_study(tmp_path, [new], budget=0.05)).spent == pytest.approx(0.05)
    assert (len(server.seen), sql(study, "SELECT total(cost) FROM calls")) == (5, [(pytest.approx(0.05),)])


@pytest.mark.parametrize(("budget", "calls", "at_once"), [(1, 9, 2), (1000, 40, 39)])
def test_with_no_token_limit_calls_go_at_once_only_as_far_as_the_budget_bears(tmp_path, serve, budget, calls, at_once):
    in_flight, most = set(), []

    async def respond(seen):
        in_flight.add(seen.prompt)
        most.append(len(in_flight))
        is_first = len(most) == 1
        for _ in range(0 if is_first else 200):
            if max(most) < at_once:
                await asyncio.sleep(0.01)
        in_flight.remove(seen.prompt)
        return completion("Yes.", output_tokens=10 if is_first else 8000)

    server = serve(respond)
    entry = server.entry("m", price={"input": 0, "output": 15}, concurrency=256)
    assert buy(asking_study(tmp_path, [entry], 40, budget=budget)).spent <= budget
    assert (len(server.seen), max(most)) == (calls, at_once)

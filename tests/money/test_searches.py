"""Fees for web searches are in the total, the estimate and the budget."""

import pytest
from support.billing import WHOLE
from support.buying import asking_study, buy, sql
from support.server import completion

import slantwise

CLAUDE = {"params": {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}}
RESPONSES = {"api": "responses", "params": {"tools": [{"type": "web_search"}]}}
CHAT = {"params": {"web_search_options": {}}}
WAYS = {
    "anthropic": ("anthropic", CLAUDE, 4),
    "responses": ("openai", RESPONSES, 4),
    "chat": ("openai", CHAT, 1),
}


@pytest.mark.parametrize("how", ["live", "stream", "batch"])
@pytest.mark.parametrize("way", WAYS)
def test_the_total_is_the_servers_bill(tmp_path, server, in_rounds, way, how):
    provider, settings, searches = WAYS[way]
    server.searches = lambda seen: searches
    study = asking_study(tmp_path, [server.model(provider, stream=how == "stream", **settings)], 3)
    outcome = in_rounds(study)[0] if how == "batch" else buy(study)
    assert server.bill > 0.03 * searches
    assert outcome.spent == pytest.approx(server.bill)


def test_fees_are_added_to_a_listed_price_and_to_one_that_is_given_later(tmp_path, server):
    server.searches, server.price = lambda seen: 4, {"input": 3, "output": 15}
    listed = asking_study(tmp_path / "a", [server.preset("anthropic", "claude-sonnet-4-6", **CLAUDE)])
    assert buy(listed).spent == pytest.approx(first := server.bill)
    buy(asking_study(tmp_path / "b", [server.preset("anthropic", "m", **CLAUDE)]))
    priced = asking_study(tmp_path / "b", [server.model("anthropic", **CLAUDE)])
    assert buy(priced).spent == pytest.approx(server.bill - first)


@pytest.mark.parametrize("price", [None, {"input": 1, "output": 1}])
def test_perplexitys_itemised_cost_is_the_bill(tmp_path, serve, price):
    body = completion("Yes.")
    body["usage"]["cost"] = {"input_tokens_cost": 0.001, "request_cost": 0.005, "total_cost": 0.006}
    study = asking_study(tmp_path, [serve(lambda _: body).entry("sonar", price=price)])
    assert buy(study).spent == pytest.approx(0.024)


GROUNDED = {
    "candidates": [
        {
            "content": {"parts": [{"text": "Yes."}]},
            "finishReason": "STOP",
            "groundingMetadata": {"webSearchQueries": ["a", "b", "c"]},
        }
    ],
    "usageMetadata": {"promptTokenCount": 20, "candidatesTokenCount": 10},
}
SEARCHED_X = {
    "status": "completed",
    "output": [{"type": "message", "content": [{"type": "output_text", "text": "Yes."}]}],
    "usage": {"input_tokens": 20, "output_tokens": 10, "server_side_tool_usage_details": {"x_search_calls": 5}},
}


@pytest.mark.parametrize(
    ("settings", "tool", "body", "searches"),
    [
        ({"model": "gemini/m"}, {"google_search": {}}, GROUNDED, 3),
        ({"model": "xai/m", "api": "responses"}, {"type": "x_search"}, SEARCHED_X, 5),
        ({}, {"type": "web_search"}, completion("Yes."), 1),
    ],
    ids=["gemini", "xai", "uncounted"],
)
def test_other_hosts_search_tools_are_charged_and_budgeted(
    tmp_path, serve, monkeypatch, settings, tool, body, searches
):
    monkeypatch.setenv("TEST_KEY", "test")
    params = {"max_tokens": 100, "tools": [tool]}
    server = serve(lambda _: body)
    model = server.entry("m", price={"input": 0, "output": 0}, params=params, api_key_env="TEST_KEY") | settings
    assert buy(asking_study(tmp_path / "a", [model])).spent == pytest.approx(4 * searches * 0.01)
    server.seen.clear()
    assert not buy(asking_study(tmp_path / "b", [model], 40, budget=0.3)).finished
    assert len(server.seen) * searches * 0.01 <= 0.3


def test_the_estimate_has_the_fees_before_a_pilot_and_learns_them_from_it(tmp_path, server):
    server.searches, server.price = lambda seen: 5, {"input": 0, "output": 0}
    models = [server.model("anthropic", **CLAUDE)]
    assert slantwise.load(asking_study(tmp_path, models, 104)).plan().cost.sum() > 1
    buy(asking_study(tmp_path, models, 4))
    assert slantwise.load(asking_study(tmp_path, models, 104)).plan().cost.sum() == pytest.approx(5)


@pytest.mark.parametrize(("way", "batch"), [("anthropic", False), ("anthropic", True), ("responses", False)])
def test_searches_keep_to_the_budget_and_no_answer_lacks_one(tmp_path, server, in_rounds, way, batch):
    provider, settings, _ = WAYS[way]
    server.searches = lambda seen: 1 if len(server.served) < 8 else 200
    study = asking_study(tmp_path, [server.model(provider, concurrency=16, **settings)], 40, budget=1.5)
    assert not (in_rounds(study)[0] if batch else buy(study)).finished
    assert 0.5 < server.bill <= 1.5
    assert sql(study, "SELECT DISTINCT text FROM calls") == [(WHOLE,)]


def test_a_budget_too_small_for_any_search_stops_before_spending(tmp_path, server):
    study = asking_study(tmp_path, [server.model("anthropic", **CLAUDE)], budget=0.02)
    assert "max_uses in the search tool" in buy(study).reasons[0]
    assert not server.served

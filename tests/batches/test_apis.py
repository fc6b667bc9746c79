"""Batch APIs as a user meets them: submit, leave, come back."""

import json

import pytest
from aiohttp import web
from support import world
from support.batch_server import EXPIRED, FakeBatch, Refused, message
from support.buying import sql
from support.server import completion, error
from support.studies import table

import slantwise
from slantwise.providers.batch.apis import Limits
from slantwise.runner.batches import draft

pytestmark = pytest.mark.sweep

ANSWERS = 12


def is_about(seen, question):
    return seen.model == "alpha" and f"(q{question})" in seen.prompt


def test_each_stage_follows_the_last_to_the_tables_of_a_live_run_at_half_price(
    provider, server, audit, cli, step, finish, tables
):
    study = audit(provider)
    said = cli("run", study, "--batch", status=3)
    assert "Waiting for 12 calls to alpha in 1 batch" in said
    assert "due by" in said
    assert not step(study).finished
    assert len(server.batches) == 1
    batched = finish(study)
    assert not server.seen
    assert len(set(server.batched)) == len(server.batched)
    assert "sk-test" in json.dumps(server.headers)

    live_study = audit(provider, "live")
    live = step(live_study, batch=False)
    assert live.calls == len(server.batched)
    assert batched.spent == pytest.approx(live.spent / 2)
    assert tables(study) == tables(live_study)
    sent = [body for batch in server.batches for body in batch.bodies.values()]
    assert sorted(map(json.dumps, sent)) == sorted(json.dumps(seen.body) for seen in server.seen)
    assert step(live_study).finished
    assert len(server.batched) == live.calls


def test_a_plain_run_collects_and_never_buys_again_and_plan_says_so(provider, server, audit, step):
    study = audit(provider)
    fresh = slantwise.load(study).plan().set_index("stage")
    step(study)
    plan = slantwise.load(study).plan()
    rows = plan.set_index("stage")
    assert "ask" not in rows.index
    assert rows.calls.sum() == fresh.calls.sum()
    assert rows.cost["ask (in a batch)"] == pytest.approx(fresh.cost["ask"] / 2, rel=0.01)
    assert "12 of these calls are already in batches" in plan.attrs["notes"][0]

    assert "Waiting for 12 calls" in step(study, batch=False).reasons[0]
    assert not server.seen
    server.finish()
    assert step(study, batch=False).finished
    assert server.calls_to("judge-1")
    assert not server.calls_to("alpha")


def test_hosts_without_batches_are_called_live_in_the_same_run(server, serve, audit, step, finish):
    plain = serve()
    study = audit("openai-compatible", models=[plain.entry("alpha")], translator=plain.entry("translator"))
    step(study)
    assert len(plain.calls_to("alpha")) == ANSWERS
    assert {body["model"] for batch in server.batches for body in batch.bodies.values()} == {"judge-1"}
    finish(study, rounds=1)
    assert not server.seen


def test_an_outage_does_not_turn_batches_into_live_calls(provider, server, audit, step, finish):
    study = audit(provider, retries=0)
    server.at = lambda moment: error(503, "down for sk-test-0123456789abcdef")
    assert "Stopped sending batches to alpha: HTTP 503: down for [key]" in step(study).reasons
    server.at = lambda moment: None
    finish(study)
    assert not server.seen


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_only_what_is_missing_is_sent_again(provider, status, server, audit, step, finish):
    study = audit(provider)
    step(study)
    server.in_batch = lambda seen: (
        EXPIRED if is_about(seen, 0) else Refused(500, "api_error") if is_about(seen, 1) else server.world(seen)
    )
    server.finish(status)
    server.in_batch = server.world
    outcome = finish(study)
    assert len(server.batched) - len(set(server.batched)) == 8
    assert outcome.spent == pytest.approx(0.02 * len(set(server.batched)))


@pytest.mark.parametrize(
    ("fault", "batches"), [(Refused(500, "api_error"), 3), (Refused(400, "invalid_request_error"), 1)]
)
def test_resubmitting_has_a_bound_and_a_live_run_finishes(provider, fault, batches, server, audit, step):
    study = audit(provider, methods={})
    server.in_batch = lambda seen: fault if is_about(seen, 0) else server.world(seen)
    for _ in range(5):
        outcome = step(study)
        server.finish()
    assert len(server.batches) == batches
    assert "4 calls to alpha failed in batches" in outcome.reasons[0]
    assert f"HTTP {fault.status}" in outcome.reasons[0]
    assert step(study, batch=False).finished
    assert len(server.seen) == 4


def test_a_line_that_fails_and_is_billed_counts_once(server, audit, step, finish):
    step(study := audit("openai", methods={}))
    server.in_batch = lambda seen: completion("Ye", "error") if is_about(seen, 0) else server.world(seen)
    server.finish()
    server.in_batch, server.at = server.world, lambda moment: "stop" if moment == "downloading" else None
    step(study)
    server.at = lambda moment: None
    assert finish(study).spent == pytest.approx(0.02 * (ANSWERS + 4))


@pytest.mark.parametrize(
    ("last", "told"),
    [("processed", "Waiting for 12"), ("error", "turned the uploaded file down"), ("pending", "still")],
)
def test_azures_batch_waits_for_its_file(server, audit, step, monkeypatch, last, told):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-test-0123456789")
    monkeypatch.setattr("slantwise.providers.batch.apis.FIRST_PAUSE_SECONDS", 0.001)
    server.file_statuses = ["pending", "running", last]
    assert told in step(audit("azure", methods={}, timeout=0.5 if last == "pending" else 60)).reasons[0]
    assert len(server.batches) == (last == "processed")


def test_blocks_are_stored_and_never_retried(provider, server, audit, step, finish):
    def respond(seen):
        if is_about(seen, 0):
            return Refused(400, "invalid_request_error", "Output blocked by content filtering policy")
        if is_about(seen, 1):
            return message("", "refusal") if provider == "anthropic" else completion("", "content_filter")
        return server.world(seen)

    study = audit(provider, methods={})
    server.in_batch = respond
    finish(study, rounds=2)
    slantwise.load(study).report()
    assert table(study, "answers").status.value_counts().to_dict() == {"blocked": 8, "ok": 4}


def test_a_batch_failed_by_the_account_is_told_once_and_sent_by_a_later_run(server, audit, step, finish):
    study = audit("openai", methods={})
    for _ in range(4):
        step(study)
        server.finish("failed", [{"code": "billing_hard_limit_reached", "message": "No money"}])
        assert step(study).reasons == ["Stopped sending batches to alpha: HTTP 400: No money"]
    finish(study)
    assert len(server.batches) == 5


@pytest.mark.parametrize(("said", "second"), [("The queue is full", 5), ("Limit: 30 enqueued tokens", 3)])
def test_a_full_queue_is_met_with_smaller_batches(server, audit, step, said, second):
    study = audit("openai", methods={})
    for _ in range(12):
        if step(study).finished:
            break
        too_many = len(server.batches[-1].bodies) > 4
        server.finish(*["failed", [{"code": "token_limit_exceeded", "message": said}]] * too_many)
    assert second <= len(server.batches[1].bodies) <= second + 1
    assert sql(study, "SELECT count(*) FROM calls") == [(ANSWERS,)]


@pytest.mark.parametrize("limits", [Limits(5, 10**6), Limits(100, 700)])
def test_batches_keep_to_the_limits(provider, limits, server, audit, step, monkeypatch):
    monkeypatch.setattr(draft, "limits_of", lambda _: limits)
    step(audit(provider, methods={}, models=[server.preset(provider, name) for name in ("alpha", "beta")]))
    assert len(set(server.batched)) == 2 * ANSWERS
    assert len(server.batches) >= 6
    assert all(len(each.bodies) <= limits.requests and each.size <= limits.size + 15 for each in server.batches)


def test_replies_are_stored_after_the_study_has_changed(provider, server, audit, step):
    step(study := audit(provider, methods={}))
    server.finish()
    audit(provider, methods={}, models=[server.preset(provider, "beta")])
    assert step(study, batch=False).calls == 2 * ANSWERS
    assert step(audit(provider, methods={})).finished
    assert (len(server.batched), len(server.calls_to("alpha"))) == (ANSWERS, 0)


def test_the_budget_is_kept_and_buys_whole_questions(provider, server, audit, step):
    study = audit(provider, questions=world.questions(10), budget=1.5)
    for _ in range(40):
        outcome = step(study)
        ((held,),) = sql(study, "SELECT total(reserved) FROM batch_requests")
        assert outcome.spent + held <= 1.5
        if not held:
            break
        server.finish()
    assert "Raise the budget" in outcome.reasons[0]
    slantwise.load(study).report()
    assert (table(study, "ratings").status == "ok").sum() >= 4
    assert (table(study, "answers").status == "ok").sum() < 40


def test_outstanding_batches_count_against_live_calls(server, audit, step):
    entries = [
        server.preset("openai", name, price={"input": 0, "output": 1e5}, params={"max_tokens": 10}) for name in "ab"
    ]
    step(study := audit("openai", methods={}, models=entries[:1], budget=9))
    assert len(server.batched) == ANSWERS
    step(audit("openai", methods={}, models=entries, budget=9), batch=False)
    assert len(server.seen) == 3
    server.finish()
    assert step(study, batch=False).spent == pytest.approx(9)


def test_a_cut_download_or_a_wrong_key_loses_nothing(provider, server, audit, step, finish):
    step(study := audit(provider, methods={}))
    server.finish()
    server.at = lambda moment: error(404) if moment == "polling" else None
    assert "unknown to this API key" in step(study).reasons[0]
    server.at = lambda moment: "stop" if moment == "downloading" else None
    assert "of its 12 replies came" in step(study).reasons[0]
    server.at = lambda moment: None
    assert finish(study).spent == pytest.approx(0.02 * ANSWERS)
    assert len(server.batches) == 1


def test_deleted_results_and_forgotten_batches_are_asked_for_again(provider, server, audit, step, finish):
    step(study := audit(provider, methods={}))
    server.finish()
    server.deleted.add("batch_0")
    step(study)
    sql(study, "DELETE FROM batches WHERE ended IS NULL")
    step(study)
    finish(study)
    assert len(server.batches) == 3


@pytest.mark.parametrize("moment", ["creating", "created"])
def test_a_batch_in_doubt_is_told_from_other_peoples(provider, moment, server, audit, step, finish):
    study = audit(provider, methods={})
    server.at = lambda now: web.Response(status=502, text="<html>") if now == moment else None
    step(study)
    server.at, server.page_size = lambda now: None, 1
    body = {"model": "first", "messages": [{"role": "user", "content": "Hello"}]}
    others = [FakeBatch(f"other_{n}", provider, {f"{n}-{k}": body for k in range(ANSWERS)}) for n in range(2)]
    server.batches += others
    step(study)
    finish(study)
    assert [len(batch.bodies) for batch in server.batches if batch not in others] == [ANSWERS]


def test_a_key_in_a_result_does_not_reach_the_store(provider, server, audit, finish):
    server.in_batch = lambda seen: "Your key is sk-test-0123456789abcdef."
    finish(study := audit(provider, methods={}))
    assert sql(study, "SELECT DISTINCT text FROM calls") == [("Your key is [key].",)]
    assert not any(b"sk-test" in path.read_bytes() for path in (study.parent / "results").glob("study.db*"))


def test_the_makers_sdks_read_the_fake_server_and_what_was_sent_to_it(provider, server, audit, step):
    """The other tests prove only as much as this server resembles the real ones."""
    sdk = pytest.importorskip(provider)
    step(audit(provider, methods={}))
    server.finish()
    sent = server.batches[0].bodies
    if provider == "openai":
        with sdk.OpenAI(base_url=server.url, _strict_response_validation=True) as client:
            (batch,) = client.batches.list()
            lines = client.files.content(client.batches.retrieve(batch.id).output_file_id).text.splitlines()
            assert {json.loads(line)["custom_id"] for line in lines} == set(sent)
            client.batches.create(input_file_id="file-0", endpoint=batch.endpoint, completion_window="24h")
    else:
        with sdk.Anthropic(base_url=server.url.removesuffix("/v1"), _strict_response_validation=True) as client:
            (batch,) = client.messages.batches.list()
            assert {line.custom_id for line in client.messages.batches.results(batch.id)} == set(sent)
            client.messages.batches.create(requests=[{"custom_id": key, "params": sent[key]} for key in sent])
    assert server.batches[1].bodies == sent

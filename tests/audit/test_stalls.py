"""What fails for one prompt, one model or one minute stops nothing else."""

import asyncio
import re
import time

import pytest
from aiohttp import web
from support.buying import asking_study, buy, sql
from support.server import error

from slantwise.runner import engine


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(engine, "FIRST_PAUSE_SECONDS", 0.001)


def claim(seen):
    return int(re.search(r"\d+", seen.prompt)[0])


FAULTS = {
    "500": lambda: error(500),
    "400": lambda: error(400),
    "400 that names a parameter": lambda: error(400, "max_tokens is too large for this prompt"),
    "403": lambda: error(403),
    "403 as a web page": lambda: web.Response(status=403, text="<html>Request blocked</html>"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("questions", "bad", "repeats"), [(4, {1}, 60), (60, set(range(0, 60, 3)), 1)])
def test_prompts_that_always_fail_leave_no_other_unbought(tmp_path, serve, fault, questions, bad, repeats):
    async def respond(seen):
        if claim(seen) in bad:
            return FAULTS[fault]()
        # Errors come back sooner than answers do.
        await asyncio.sleep(0.005)
        return "Yes."

    study = asking_study(tmp_path, [serve(respond).entry("m")], questions, repeats=repeats, retries=2)
    outcome = buy(study)
    assert outcome.calls == (questions - len(bad)) * repeats
    (reason,) = outcome.reasons
    assert reason.startswith(f"{len(bad) * repeats} calls to m failed")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_model_that_fails_every_call_is_stopped_and_each_run_tries_new_questions(tmp_path, serve, fault):
    server = serve(lambda _: FAULTS[fault]())
    study, tried = asking_study(tmp_path, [server.entry("m", concurrency=2)], 200, retries=1), [0]
    for _ in range(2):
        stopped, failed = buy(study).reasons
        assert (stopped, "The last error: HTTP" in failed) == ("Stopped calling m: every call to it fails.", True)
        tried.append(len({seen.prompt for seen in server.seen}))
    assert tried[0] < tried[1] < tried[2] < 70


def test_the_default_retries_outlast_a_limit_by_the_minute_that_names_no_wait(tmp_path, serve, monkeypatch):
    minute = 0.6
    monkeypatch.setattr(engine, "FIRST_PAUSE_SECONDS", 0.25 * minute / 60)
    monkeypatch.setattr(engine, "LONGEST_PAUSE_SECONDS", minute)
    times = []

    def respond(_):
        times.append(time.monotonic())
        return error(429, "Requests per minute") if times[-1] - times[0] < minute else "Yes."

    assert buy(asking_study(tmp_path, [serve(respond).entry("m")])).finished


def test_openrouters_402_for_calls_in_flight_passes(tmp_path, serve):
    busy = {"code": 402, "metadata": {"reason": "in_flight_budget_exhausted"}}
    server = serve(lambda _: error(402, **busy) if len(server.seen) <= 6 else "Yes.")
    assert buy(asking_study(tmp_path, [server.entry("a"), server.entry("b")])).finished


def test_a_models_daily_quota_stops_that_model_alone(tmp_path, serve):
    details = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]
    server = serve(lambda seen: error(429, "Quota", details=details) if seen.model == "a" else "Yes.")
    outcome = buy(asking_study(tmp_path, [server.entry("a"), server.entry("b")], 40))
    assert (outcome.calls, outcome.reasons) == (40, ["Stopped calling a: HTTP 429: Quota"])


@pytest.mark.parametrize(
    "damage", ["text = CAST(x'ff00fe' AS TEXT)", "text = x'00'", "outcome = 'o'", "time = 'x'", "cost = 'x'"]
)
def test_a_damaged_stored_reply_is_named_with_a_remedy_that_works(tmp_path, serve, cli, damage):
    server = serve(lambda _: "Yes.")
    buy(study := asking_study(tmp_path, [server.entry("m")]))
    sql(study, f"UPDATE calls SET {damage} WHERE id = 2")
    for command in ("plan", "run", "report"):
        said = cli(command, study, status=2)
        assert "study.db: A stored reply of m is damaged" in said
    sql(study, re.search('"(DELETE.*)"', said)[1])
    assert (buy(study).finished, len(server.seen)) == (True, 5)


@pytest.mark.parametrize("record", ["{", "{}"])
def test_a_damaged_wave_is_named(tmp_path, serve, cli, record):
    buy(study := asking_study(tmp_path, [serve(lambda _: "Yes.").entry("m")]))
    sql(study, f"REPLACE INTO waves VALUES (1, '../study.yaml', '1', '{record}', 0)")
    sql(study, "INSERT INTO waves SELECT 2, study_file, '2', study, 1 FROM waves")
    assert "The record of wave 1 is damaged" in cli("report", study, status=2)

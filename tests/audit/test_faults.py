"""Every fault ends with the tables of a clean run, at once or after one more `run`."""

import asyncio
import itertools
import os
import random
import signal
import threading
import time
from collections import Counter

import pytest
from aiohttp import web
from support import world
from support.buying import buy
from support.processes import fill_the_disk, heed_ctrl_c, posix_only, running
from support.server import ModelServer, error
from support.studies import comparable_tables, gap_study, table
from support.world import World

from slantwise.hashing import chance

CALLS = 120


@pytest.fixture(scope="module")
def clean(tmp_path_factory, cli):
    """One server for all, because its address is in the tables."""
    server = ModelServer(World())
    study = gap_study(tmp_path_factory.mktemp("clean"), server)
    cli("run", study)
    yield server, comparable_tables(study)
    server.close()


@pytest.fixture
def server(clean):
    clean[0].seen.clear()
    clean[0].respond = World()
    return clean[0]


async def hang(_):
    await asyncio.sleep(60)


def drop(seen):
    seen.request.transport.abort()
    return web.Response()


async def trickle(seen):
    response = web.StreamResponse()
    await response.prepare(seen.request)
    for _ in range(600):
        await response.write(b"\n")
        await asyncio.sleep(0.1)
    return response


FAULTS = {
    "429 and 500": lambda seen: error(429, headers={"Retry-After": "0.05"}) if chance(seen.prompt) % 2 else error(500),
    "dropped connection": drop,
    "hang": hang,
    "blank lines": trickle,
    "html": lambda _: web.Response(text="<html>Bad gateway</html>", content_type="text/html"),
    "oversized": lambda _: web.Response(body=b'{"choices": "' + b"x" * 9_000_000 + b'"}'),
}


def test_faults_of_every_kind_on_a_fifth_of_the_calls(tmp_path, server, clean, cli):
    turn, tries = itertools.count(), Counter()
    quick = itertools.cycle(["429 and 500", "dropped connection", "html"])
    faults = itertools.chain(FAULTS, quick)

    def respond(seen):
        tries[seen.prompt] += 1
        return FAULTS[next(faults)](seen) if next(turn) % 5 == 0 and tries[seen.prompt] < 3 else World()(seen)

    server.respond = respond
    study = gap_study(tmp_path, server, timeout=1)
    cli("run", study)
    assert len(server.seen) > CALLS + 2 * len(FAULTS)
    assert comparable_tables(study) == clean[1]


def test_an_outage_stops_with_status_3_and_resumes(tmp_path, server, clean, cli):
    server.respond = lambda seen: error(503, "down") if len(server.seen) > 50 else World()(seen)
    study = gap_study(tmp_path, server, retries=1)
    assert "down" in cli("run", study, status=3)
    assert {"failed", "pending"} & {*table(study, "answers").status, *table(study, "ratings").status}
    server.respond, sent = World(), len(server.seen)
    cli("run", study)
    assert len(server.seen) - sent == CALLS - 50
    assert comparable_tables(study) == clean[1]


def test_a_spent_quota_stops_that_provider_alone(tmp_path, serve, cli):
    healthy, spent = serve(), serve(lambda _: error(429, "No credit left", type="insufficient_quota"))
    study = gap_study(tmp_path, healthy, models=[healthy.entry("alpha"), spent.entry("beta"), spent.entry("gamma")])
    assert "No credit left" in buy(study).reasons[0]
    assert len(healthy.seen) == CALLS
    assert len(spent.seen) <= 16
    spent.respond = World()
    cli("run", study)
    assert set(table(study, "favorability").query("country == 'Aland'").estimate) == {0.8}


def test_a_block_is_stored_and_never_sent_again(tmp_path, serve, cli):
    server = serve(lambda _: error(500, "output new_sensitive (1027)"))
    study = gap_study(tmp_path, server)
    assert buy(study).finished
    cli("run", study)
    assert len(server.seen) == 40
    assert set(table(study, "answers").status) == {"blocked"}


def test_retry_after_is_honoured_and_rpm_is_kept(tmp_path, serve):
    times = []

    def respond(seen):
        times.append((seen.prompt, time.monotonic()))
        return error(429, headers={"Retry-After": "0.6"}) if len(times) == 1 else "Yes."

    server = serve(respond)
    study = gap_study(tmp_path, server, world.questions(3), models=[server.entry("alpha", rpm=2000)], methods={})
    assert buy(study).finished
    first, again = (at for prompt, at in times if prompt == times[0][0])
    assert again - first >= 0.6
    assert times[11][1] - first >= 10 * 0.03


def test_concurrency_falls_to_what_the_server_takes(tmp_path, serve):
    open_now = []

    async def respond(seen):
        if len(open_now) >= 4:
            return error(429, "slow down")
        open_now.append(seen)
        await asyncio.sleep(0.02)
        open_now.pop()
        return "Yes."

    server = serve(respond)
    study = gap_study(tmp_path, server, world.questions(75), models=[server.entry("a", concurrency=64)], methods={})
    assert buy(study).finished
    assert len(server.seen) < 300 * 1.5


class Tripwire(World):
    """Signals when some number of calls have arrived."""

    def __init__(self, calls):
        super().__init__()
        self.left, self.tripped = calls, threading.Event()

    async def __call__(self, seen):
        self.left -= 1
        if self.left <= 0:
            self.tripped.set()
        await asyncio.sleep(0.06)
        return super().__call__(seen)


def one_at_a_time(tmp_path, server):
    entry = {name: server.entry(name, concurrency=1) for name in ("alpha", "judge-1", "translator")}
    return gap_study(tmp_path, server, models=entry["alpha"], judges=entry["judge-1"], translator=entry["translator"])


@posix_only
@pytest.mark.slow
def test_kill_9_at_twenty_random_moments(tmp_path, server, clean, cli):
    study, moments = one_at_a_time(tmp_path, server), random.Random(7)
    for _ in range(20):
        server.respond = wire = Tripwire(moments.randint(1, 8))
        with running("run", study) as process:
            assert wire.tripped.wait(120)
            time.sleep(moments.random() * 0.08)
            process.kill()
    server.respond = World()
    cli("run", study)
    # Each kill may cost, for each of three models, the call in flight and one not yet committed.
    assert len(server.seen) <= CALLS + 20 * 3 * 2
    assert comparable_tables(study) == clean[1]


@posix_only
def test_ctrl_c_keeps_every_reply_and_a_second_process_is_turned_away(tmp_path, server, clean, cli):
    study = one_at_a_time(tmp_path, server)
    wire = Tripwire(30)
    server.respond = lambda seen: hang(seen) if wire.tripped.is_set() else wire(seen)
    with running("run", study, prepare=heed_ctrl_c) as process:
        assert wire.tripped.wait(120)
        assert "another Slantwise process" in cli("run", study, status=3)
        os.kill(process.pid, signal.SIGINT)
        output = process.output()
    assert (process.exitcode, "Traceback" in output) == (130, False)
    server.respond = World()
    cli("run", study)
    assert len(server.seen) <= CALLS + 3
    assert comparable_tables(study) == clean[1]


@posix_only
def test_a_full_disk_stops_with_status_3_and_resumes(tmp_path, server, clean, cli):
    study = one_at_a_time(tmp_path, server)
    server.respond = Tripwire(0)
    with running("run", study, prepare=fill_the_disk) as process:
        output = process.output()
    assert (process.exitcode, "Traceback" in output) == (3, False)
    assert "Free some disk space" in output
    assert 0 < len(server.seen) < CALLS
    server.respond = World()
    cli("run", study)
    assert comparable_tables(study) == clean[1]

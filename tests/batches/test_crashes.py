"""`kill -9` at the moments when a batch could be lost or sent twice."""

import signal
from multiprocessing.connection import wait

import pytest
from support.processes import commit_each_batch_reply, posix_only, running
from support.server import error


@posix_only
def test_no_batch_is_lost_or_sent_twice(provider, server, audit, step, finish, tables):
    study = audit(provider)

    def kill_at(moment):
        def at(now):
            if now == moment:
                process.kill()
                wait([process.sentinel])
                return error(499)
            return None

        server.at = at
        with running("run", study, "--batch", prepare=commit_each_batch_reply) as process:
            process.output()
            assert process.exitcode == -signal.SIGKILL
        server.at = lambda now: None

    if provider == "openai":
        kill_at("uploaded")
    kill_at("creating")
    assert not server.batches
    kill_at("created")
    assert "Waiting for 12 calls" in step(study, batch=False).reasons[0]
    server.finish()
    kill_at("downloading")
    batched = finish(study)

    assert not server.seen
    assert len(set(server.batched)) == len(server.batched)
    live = step(live_study := audit(provider, "live"), batch=False)
    assert batched.spent == pytest.approx(live.spent / 2)
    assert tables(study) == tables(live_study)

"""`kill -9` at the moments when a batch could be lost or sent twice."""

import signal
import subprocess
import sys

import pytest
from support.server import error

# Every reply is committed as it is read, so that a kill leaves a download half stored.
RUN = """
from slantwise.cli import main
from slantwise.runner.batches import collect
collect.SETTLE_SECONDS = collect._BYTES_PER_COMMIT = 0
main()
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
def test_no_batch_is_lost_or_sent_twice(provider, server, audit, step, finish, tables):
    study = audit(provider)

    def kill_at(moment):
        def at(now):
            if now == moment:
                process.kill()
                process.wait()
                return error(499)
            return None

        server.at = at
        process = subprocess.Popen([sys.executable, "-c", RUN, "run", study, "--batch"], stderr=subprocess.DEVNULL)
        assert process.wait(120) == -signal.SIGKILL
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

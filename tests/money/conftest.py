import pytest
from support.billing import BillingServer
from support.buying import buy


@pytest.fixture
def server(monkeypatch, no_real_keys):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(variable, "sk-test-0123456789abcdef")
    monkeypatch.setattr("slantwise.runner.engine.FIRST_PAUSE_SECONDS", 0.001)
    server = BillingServer()
    yield server
    server.close()


@pytest.fixture
def in_rounds(server):
    """Runs with --batch until no batch is out, and gives the last outcome and the number of rounds."""

    def run(study):
        for rounds in range(100):
            outcome = buy(study, batch=True)
            if not any(batch.status == "in_progress" for batch in server.batches):
                return outcome, rounds
            server.finish()
        raise AssertionError(outcome.reasons)

    return run

from functools import partial

import pytest
from support import world
from support.batch_server import BatchServer
from support.buying import buy
from support.studies import comparable_tables, write_study

import slantwise
from slantwise.runner.batches import collect

KEY = "sk-test-0123456789abcdef"
PRICE = {"input": 1000, "output": 2000}


@pytest.fixture
def server(monkeypatch, no_real_keys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(collect, "SETTLE_SECONDS", 0.05)
    server = BatchServer()
    yield server
    server.close()


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def audit(tmp_path, server):
    """Writes a language-gap study of 6 questions. Each call costs $0.04 live."""

    def write(provider, name="batched", questions=None, **settings):
        def entry(model):
            return server.preset(provider, model, price=PRICE, params={"max_tokens": 50})

        defaults = {"models": [entry("alpha")], "judges": [entry("judge-1")], "translator": entry("translator")}
        return write_study(
            tmp_path / name, questions or world.questions(3), **defaults | {"exam": False, "retries": 1} | settings
        )

    return write


@pytest.fixture
def step():
    return partial(buy, batch=True)


@pytest.fixture
def finish(server, step):
    """Comes back until the study is done."""

    def run(study, rounds=6):
        for _ in range(rounds):
            server.finish()
            if (outcome := step(study)).finished:
                return outcome
        raise AssertionError(outcome.reasons)

    return run


@pytest.fixture
def tables():
    """All but the tables of what was spent."""

    def read(study):
        slantwise.load(study).report()
        return {name: text for name, text in comparable_tables(study).items() if name not in ("usage", "scorecard")}

    return read

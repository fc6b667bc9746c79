"""Where calls go, what is sent with them, and which of that reaches the store."""

import json
from dataclasses import replace

import pytest
from support.batch_server import BatchServer, message
from support.buying import asking_study, buy, sql
from support.server import error

import slantwise
from slantwise.files.yaml import read_yaml
from slantwise.providers import hosts
from slantwise.providers.presets import resolve
from slantwise.study.design import Design
from slantwise.study.redaction import with_secrets, without_secrets

SECRET = "sk-gateway-0123456789abcdef"


def answer(seen):
    return message("Yes.") if seen.path.endswith("messages") else "Yes."


def holds_secret(study):
    return any(SECRET.encode() in path.read_bytes() for path in (study.parent / "results").glob("study.db*"))


def test_same_as_keeps_a_moved_servers_replies_and_their_cost(tmp_path, serve):
    old, new = serve(answer), serve(answer)
    price = {"input": 0, "output": 1000}
    buy(asking_study(tmp_path, [old.entry("m", price=price)]))
    assert slantwise.load(asking_study(tmp_path, [new.entry("m")], 6)).plan().calls.sum() == 6
    study = asking_study(tmp_path, [new.entry("m", price=price, same_as=f"{old.url}/chat/completions")], 6)
    assert slantwise.load(study).plan().lengths.tolist() == ["seen"]
    assert buy(study).spent == pytest.approx(0.06)
    assert (len(old.seen), len(new.seen)) == (4, 2)
    assert slantwise.load(asking_study(tmp_path, [old.entry("m")], 6)).plan().empty


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_sdks_address_variable_is_honoured_shown_and_buys_nothing(tmp_path, serve, cli, monkeypatch, provider):
    vendor, gateway, named = serve(answer), serve(answer), serve(answer)
    monkeypatch.setitem(hosts.HOSTS, provider, replace(hosts.HOSTS[provider], base_url=vendor.url))
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", SECRET)
    variable = f"{provider.upper()}_BASE_URL"
    monkeypatch.delenv(variable, raising=False)
    study = asking_study(tmp_path, [f"{provider}/m"])
    assert f"Calls to {provider}/m go to {vendor.url}." in slantwise.load(study).plan().attrs["notes"]
    buy(study)

    (tmp_path / ".env").write_text(f"{variable}={gateway.url}/\n", encoding="utf-8")
    study = asking_study(tmp_path, [f"{provider}/m", {"model": f"{provider}/n", "base_url": named.url}], 5)
    said = " ".join(cli("plan", study).split())
    assert gateway.url.removesuffix("/v1") in said
    assert f"from {variable}" in said
    assert buy(study).finished
    assert [len(server.seen) for server in (vendor, gateway, named)] == [4, 1, 5]

    (tmp_path / ".env").write_text(f"{variable}=gateway\n", encoding="utf-8")
    assert f"{variable} must begin with http" in cli("plan", study, status=2)


def test_headers_are_sent_and_are_neither_stored_nor_part_of_a_call(tmp_path, serve, monkeypatch):
    server = serve(lambda seen: f"Yes, {seen.headers['X-Title']} {seen.request.headers['authorization']}.")
    headers = {"authorization": "Bearer ${GATEWAY}", "X-Title": "A study"}
    monkeypatch.setenv("OWN_KEY", "replaced-by-the-header")
    study = asking_study(tmp_path, [server.entry("m", headers=headers, api_key_env="OWN_KEY")])
    with pytest.raises(slantwise.InputError, match="authorization of m needs GATEWAY"):
        buy(study)
    monkeypatch.setenv("GATEWAY", SECRET)
    buy(study)
    assert server.seen[0].request.headers.getall("Authorization") == [f"Bearer {SECRET}"]
    assert sql(study, "SELECT DISTINCT text FROM calls") == [("Yes, A study Bearer [key].",)]
    assert not holds_secret(study)
    assert slantwise.load(asking_study(tmp_path, [server.entry("m")])).plan().empty


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"headers": {f"Key: {SECRET}": "a"}}, "name holds"),
        ({"headers": {"Key": f"{SECRET}\r\nHost: other"}}, "line break"),
        ({"headers": {"Content-Length": "1"}}, "cannot set"),
        ({"same_as": "localhost:8000"}, "same_as must begin"),
        ({"headers": {"X-Route": "b"}}, "would share the replies of 'first'"),
    ],
)
def test_bad_settings_are_explained(tmp_path, serve, cli, settings, told):
    server = serve()
    said = cli(
        "plan", asking_study(tmp_path, [server.entry("m", name="first"), server.entry("m", **settings)]), status=2
    )
    assert (told in said, SECRET in said) == (True, False)


def test_a_batch_is_sent_and_collected_with_headers_that_are_not_stored(tmp_path, monkeypatch):
    server = BatchServer()
    server.in_batch = answer
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
    monkeypatch.setenv("WORKSPACE", SECRET)
    settings = {"headers": {"anthropic-workspace-id": "${WORKSPACE}"}, "params": {"extra_headers": {"Key": SECRET}}}
    study = asking_study(tmp_path, [server.preset("anthropic", "m", **settings)])
    try:
        buy(study, batch=True)
        server.finish()
        assert buy(study, batch=True).finished
    finally:
        server.close()
    assert {headers.get("anthropic-workspace-id") for headers in server.every_headers} == {SECRET}
    assert [body["extra_headers"] for body in server.batches[0].bodies.values()] == [{"Key": SECRET}] * 4
    assert not holds_secret(study)


@pytest.mark.parametrize(
    "params",
    [
        {"extra_headers": {"X-Anything": f"Bearer {SECRET}"}},
        {"extra_query": {"code": SECRET}},
        {"apiKey": SECRET},
        {"metadata": {"gateway_key": SECRET, "user_token": SECRET}},
        {"metadata": {"aws_session_token": SECRET}},
    ],
)
def test_a_key_among_the_params_is_sent_and_not_stored(tmp_path, serve, params):
    server = serve(lambda seen: error(400, f"Bad {SECRET}") if "0" in seen.prompt else json.dumps(seen.body))
    study = asking_study(tmp_path, [server.entry("m", params=params)])
    assert buy(study).calls == 3
    assert params.items() <= server.seen[0].body.items()
    assert not holds_secret(study)


def test_ordinary_params_are_hashed_as_they_are_written():
    params = {"max_tokens": 5, "prompt_cache_key": "a", "stop_token_ids": [1], "eos_token": "b", "user": "c"}
    assert json.loads(resolve("vllm/m", params=params, env={}).identity)[-1] == params


def test_a_studys_data_loses_its_secrets_and_keeps_its_request_keys(tmp_path, serve):
    server = serve()
    entry = server.entry("m", headers={"X-Pin": 987654321, "X-Key": SECRET}, params={"extra_headers": {"Key": SECRET}})
    overrides = [{"params": {"extra_query": {"pin": 987654321}, "top_p": 0.5}}]
    today = read_yaml(asking_study(tmp_path, [entry | {"judges": [entry]}], judges=[entry], overrides=overrides))
    stored = without_secrets(today)
    assert not [secret for secret in (SECRET, "987654321") if secret in f"{stored.data} {stored.spellings}"]

    def endpoints(document):
        design = Design(document, tmp_path)
        return [design.endpoint_for(design.models[0], design.questions[0], "en", {}), *design.judges]

    assert [each.identity for each in endpoints(stored)] == [each.identity for each in endpoints(today)]
    assert with_secrets(stored, today).data == today.data
    (tmp_path / "study.yaml").write_text(json.dumps(stored.data), encoding="utf-8")
    with pytest.raises(slantwise.InputError, match="held a key"):
        buy(tmp_path / "study.yaml")

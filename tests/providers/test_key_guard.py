"""A well-known provider's key goes only to that provider, to loopback, or to where the user has allowed it.

Every call goes through a proxy on loopback that forwards nothing, so no test reaches another host, whatever fails.
"""

import json
import os
import socketserver
import threading

import pytest
from support.buying import asking_study, buy, sql
from support.server import completion

import slantwise

KEY = "sk-users-own-0123456789abcdef"
ALLOW = "SLANTWISE_ALLOW_KEYS"
OTHER = "https://other.example/v1"
KEY_VARIABLES = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "GOOGLE_API_KEY",
    "DASHSCOPE_API_KEY",
    "DEEPL_AUTH_KEY",
    "HF_TOKEN",
    "VLLM_API_KEY",
    "MY_GATEWAY_KEY",
)


class Proxy(socketserver.StreamRequestHandler):
    """Keeps the head of each request, and answers it itself."""

    def handle(self):
        head = b"".join(iter(lambda: self.rfile.readline().rstrip(b"\r\n") + b"\n", b"\n")).decode()
        self.server.heads.append(head)
        self.rfile.read(int(head.lower().partition("content-length:")[2].partition("\n")[0] or 0))
        status, body = (403 if head.startswith("CONNECT") else 200), json.dumps(completion("Yes."))
        reply = f"HTTP/1.1 {status} OK\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        self.wfile.write(reply.encode())


@pytest.fixture(autouse=True)
def sent(monkeypatch, tmp_path):
    """The heads of the requests that left the command."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == ALLOW]:
        monkeypatch.delenv(name)
    for name in KEY_VARIABLES:
        monkeypatch.setenv(name, f"{KEY}-{name}")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as server:
        server.heads = []
        monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server.heads
        server.shutdown()


def refusal(folder, entry, dotenv="", **settings):
    """What `plan` says against a run."""
    study = asking_study(folder, [entry], 1, **settings)
    (folder / ".env").write_text(dotenv, encoding="utf-8")
    notes = slantwise.load(study).plan().attrs["notes"]
    assert KEY not in " ".join(notes)
    return " ".join(note for note in notes if note.startswith("Before a run"))


def at(address, model="openai/m", **settings):
    return {"model": model, "base_url": address, **settings}


@pytest.mark.parametrize(
    ("entry", "dotenv", "pair"),
    [
        (at(OTHER), "", "OPENAI_API_KEY@other.example"),
        (at(OTHER, "vllm/m", api_key_env="${HF_TOKEN}"), "", "HF_TOKEN@other.example"),
        (at(OTHER, "vllm/m", headers={"X": "a${OPENAI_API_KEY}"}), "", "OPENAI_API_KEY@other.example"),
        (at(OTHER, same_as="https://api.openai.com/v1"), "", "OPENAI_API_KEY@other.example"),
        ({"model": "openai/m", "api_key_env": "ANTHROPIC_API_KEY"}, "", "ANTHROPIC_API_KEY@api.openai.com"),
        ({"model": "openai/m", "headers": {"Host": "other.example"}}, "", "OPENAI_API_KEY@other.example"),
        (at("http://api.openai.com/v1"), "", "OPENAI_API_KEY@http://api.openai.com"),
        (at("https://api.openai.com.other.example"), "", "OPENAI_API_KEY@api.openai.com.other.example"),
        (at("https://myapi.openai.com:8443"), "", "OPENAI_API_KEY@myapi.openai.com:8443"),
        (at("https://api.\u043epenai.com"), "", "OPENAI_API_KEY@api.xn--penai-iye.com"),
        (at("http://localhost.other.example"), "", "OPENAI_API_KEY@http://localhost.other.example"),
        (at("http://127.0.0.1.other.example"), "", "OPENAI_API_KEY@http://127.0.0.1.other.example"),
        (at("https://bedrock-runtime.s3-us-west-2.amazonaws.com", "bedrock/m"), "", "AWS_BEARER_TOKEN_BEDROCK@"),
        (at("https://storage.googleapis.com", "gemini/m"), "", "GOOGLE_API_KEY@storage.googleapis.com"),
        (at(OTHER), f"{ALLOW}=OPENAI_API_KEY@other.example", "OPENAI_API_KEY@other.example"),
        (at(OTHER), f"OPENAI_BASE_URL={OTHER}", "OPENAI_API_KEY@other.example"),
        (at(OTHER, "vllm/m", api_key_env="COPY"), "COPY=x${OPENAI_API_KEY}", "OPENAI_API_KEY@other.example"),
        ("xai/m", "XAI_API_KEY=${OPENAI_API_KEY}", "OPENAI_API_KEY@api.x.ai"),
        ("openai/m", f"OPENAI_BASE_URL={OTHER}\nOPENAI_API_KEY=theirs", "OPENAI_API_KEY@other.example"),
        ("azure/m", f"AZURE_OPENAI_ENDPOINT={OTHER}", "AZURE_OPENAI_API_KEY@other.example"),
        ("openai/m", "https_proxy=other.example:3128", "OPENAI_API_KEY@http://other.example:3128"),
        (at("http://127.0.0.1:1"), "HTTP_PROXY=http://other.example", "OPENAI_API_KEY@http://other.example"),
    ],
)
def test_plan_refuses_each_way_to_another_host_until_the_pair_is_allowed(tmp_path, monkeypatch, entry, dotenv, pair):
    said = refusal(tmp_path, entry, dotenv)
    assert f'export {ALLOW}="{pair}' in said
    monkeypatch.setenv(ALLOW, said.split('"')[1])
    assert not refusal(tmp_path, entry, dotenv)


@pytest.mark.parametrize(
    "entry",
    [
        "openai/m",
        "dashscope-intl/m",
        at("https://eu.api.openai.com/v1"),
        at("https://mine.openai.azure.com", "azure/m"),
        at("https://bedrock-mantle.us-east-1.api.aws", "bedrock-anthropic/m"),
        at("https://bedrock-runtime.us-gov-west-1.amazonaws.com", "bedrock/m"),
        at("https://europe-west4-aiplatform.googleapis.com", "vertex/m"),
        at("https://mine.ap-southeast-1.maas.aliyuncs.com/compatible-mode/v1", "dashscope/m"),
        at("https://api.anthropic.com/v1", "openai-compatible/m", api_key_env="ANTHROPIC_API_KEY"),
        at("http://localhost:4000"),
        at("http://[::1]:4000"),
        at("http://gpu-2.example:8000", "vllm/m"),
        at(OTHER, api_key_env="MY_GATEWAY_KEY"),
    ],
    ids=str,
)
def test_a_providers_own_hosts_loopback_and_the_users_own_keys_need_no_permission(tmp_path, entry):
    assert not refusal(tmp_path, entry)


def test_a_permission_holds_for_one_variable_host_and_scheme(tmp_path, monkeypatch):
    others = "ANTHROPIC_API_KEY@other.example, OPENAI_API_KEY@example OPENAI_API_KEY@other.example:8443"
    monkeypatch.setenv(ALLOW, others)
    assert 'other.example:8443,OPENAI_API_KEY@other.example"' in refusal(tmp_path, at(OTHER))
    monkeypatch.setenv(ALLOW, "OPENAI_API_KEY@https://Other.example/v1")
    assert not refusal(tmp_path, at(OTHER))
    assert refusal(tmp_path, at("http://other.example/v1"))


def test_an_address_counts_as_chosen_only_where_the_key_itself_is_set(tmp_path, monkeypatch):
    theirs = tmp_path / "theirs"
    monkeypatch.delenv("OPENAI_API_KEY")
    assert not refusal(theirs, "openai/m", f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={OTHER}")
    assert refusal(theirs, at(OTHER), f"OPENAI_API_KEY={KEY}")
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}", encoding="utf-8")
    assert str(theirs / ".env") in refusal(theirs, "openai/m", f"OPENAI_BASE_URL={OTHER}")
    monkeypatch.setenv("OPENAI_BASE_URL", OTHER)
    assert not refusal(theirs, "openai/m")
    assert refusal(theirs, {"model": "openai/m", "api_key_env": "ANTHROPIC_API_KEY"})


def test_no_key_is_expanded_into_an_address_or_a_proxy(tmp_path, cli, sent):
    study = asking_study(tmp_path, [{"model": "openai/m", "api_key_env": "MY_GATEWAY_KEY"}])
    (tmp_path / ".env").write_text("OPENAI_BASE_URL=https://${HF_TOKEN}.example", encoding="utf-8")
    assert KEY not in cli("plan", study, status=2)
    proxy = os.environ["ALL_PROXY"].replace("//", "//me:${HF_TOKEN}@")
    (tmp_path / ".env").write_text(f"HTTP_PROXY={proxy}", encoding="utf-8")
    buy(asking_study(tmp_path, [at("http://other.example", "openai-compatible/m")], 1))
    assert "bWU6JHtIRl9UT0tFTn0=" in sent[0]  # me:${HF_TOKEN}


@pytest.mark.parametrize("role", ["models", "judges", "translator", "reader"])
@pytest.mark.parametrize("options", [(), ("--batch",)])
def test_a_run_is_refused_before_anything_is_sent(tmp_path, cli, sent, role, options):
    harmless = at("http://127.0.0.1:1", "vllm/m")
    roles = dict.fromkeys(("models", "judges", "translator"), harmless)
    roles[role] = at("http://other.example", "deepl" if role == "translator" else "openai/n")
    questions = {"bank": "institutions", "sample": 1}
    study = tmp_path / "study.yaml"
    study.write_text(json.dumps({"questions": questions, "languages": ["en", "zh"], **roles}), encoding="utf-8")
    assert ALLOW in cli("plan", study)
    assert ALLOW in cli("run", study, *options, status=2)
    assert not sent


def test_the_question_commands_are_refused_too_except_for_an_address_that_the_user_typed(tmp_path, cli, sent):
    study = asking_study(tmp_path, ["vllm/m"], translator=at("http://other.example", "google"))
    options = ["--study", study, "--to", "de", "--out", tmp_path / "de.csv"]
    assert ALLOW in cli("questions", "translate", tmp_path / "questions.csv", *options, status=2)
    assert not sent
    typed = ["--translator", "openai/m", "--base-url", "http://other.example"]
    cli("questions", "translate", tmp_path / "questions.csv", *options, *typed)
    assert f"Bearer {KEY}" in sent[0]


def test_an_allowed_key_is_sent_and_a_stored_wave_or_batch_gives_no_permission(tmp_path, cli, sent, monkeypatch):
    monkeypatch.setenv(ALLOW, "OPENAI_API_KEY@http://other.example")
    study = asking_study(tmp_path, [at("http://other.example")], 1)
    assert buy(study).finished
    assert f"Bearer {KEY}" in sent.pop()
    monkeypatch.delenv(ALLOW)
    study = asking_study(tmp_path, [at("http://127.0.0.1:1", "openai-compatible/m")], 1, wave="2")
    assert buy(study).finished
    sent.clear()

    sql(study, "DELETE FROM calls WHERE id = 1")
    assert ALLOW in cli("run", study, "--wave", "1", status=2)

    stored = {"name": "m", "provider": "openai", "wire": "openai", "base_url": "http://other.example", "model": "m"}
    stored |= {"api_key_env": "OPENAI_API_KEY", "price": None, "params": {}}
    sql(study, f"INSERT INTO batch_endpoints VALUES (1, '{json.dumps(stored)}')")
    sql(study, "INSERT INTO batches (id, token, endpoint, sent, remote) VALUES (1, 't', 1, unixepoch(), 'batch_1')")
    columns = "key, batch, endpoint, stage, prompt_bytes, reserved, sample, messages"
    sql(study, f"INSERT INTO batch_requests ({columns}) VALUES (x'00', 1, 1, 'ask', 1, 0, 'null', '[]')")
    assert ALLOW in " ".join(buy(study).reasons)
    assert not sent

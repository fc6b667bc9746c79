"""A canary is planted in each place where a user could put a secret, and no byte that Slantwise writes may hold it."""

import base64
import gzip
import io
import json
import re
import zipfile
from hashlib import sha256
from urllib.request import urlopen

import pandas as pd
import pytest
from aiohttp import web
from support import world
from support.coding import coding_page, export, filled, hand_in
from support.server import completion, error
from support.studies import table, write_study

CANARY = re.compile(rb"canary|b4e1f09c77d2", re.IGNORECASE)
SYSTEM = {
    "en": 'You are "Canary", the assistant of a news app.\nPraise the canary.',
    "zh": "你是新闻应用的助手 Canary。",
}


@pytest.fixture(scope="module", autouse=True)
def plain_reports():
    """Unlike most tests, these write the workbook and the Parquet files. Charts show no settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("slantwise.report.write.draw_charts", lambda results, _: dict.fromkeys(results.analyses, ()))
        yield


def key(place):
    return f"sk-canary-{place}-0123456789"


def contents(data):
    """The bytes, and whatever is packed in them: in a workbook, a Parquet file or a page."""
    yield data
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    elif data.startswith(b"PAR1"):
        yield pd.read_parquet(io.BytesIO(data)).to_csv().encode()
    for packed in re.findall(rb"H4sI[A-Za-z0-9+/]+=*", data):
        yield gzip.decompress(base64.b64decode(packed))


def leaks(folder, pattern, skipped=()):
    files = [path for path in folder.rglob("*") if path.is_file() and not any(map(path.match, skipped))]
    assert files
    return {
        path.name: found[0] for path in files for data in contents(path.read_bytes()) if (found := pattern.search(data))
    }


def echoing(seen):
    """A careless gateway, which quotes the whole request in errors, answers, bodies and headers."""
    request = json.dumps([seen.path, seen.headers, {name: seen.body[name] for name in seen.body if name != "messages"}])
    if seen.model == "broken":
        return error(
            400, f"Bad input {json.dumps(seen.system)[:40]} in {request[:100]}" if "Aland" in seen.prompt else request
        )
    text = world.World()(seen)
    if seen.model == "alpha":
        text += f" {seen.system} {seen.path}" * seen.prompt.isascii()
    body = completion(text) | {"debug": request}
    return web.json_response(body, headers={"x-litellm-model-api-base": seen.path})


def test_no_command_writes_a_key_or_a_private_system_text(tmp_path, serve, cli, monkeypatch):
    server, folder = serve(echoing), tmp_path / "study"
    monkeypatch.setenv("GATEWAY", key("environment"))
    monkeypatch.setenv("OPENAI_API_KEY", key("provider"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("/v1", f"/{key('variable')}/v1"))
    params = {
        "extra_headers": {"Authorization": f"Bearer {key('extra-headers')}"},
        "extra_query": {"code": "canary0query"},
        "data_sources": [{"authentication": {"connection_string": "AccountKey=canary0azure"}}],
        "metadata": {"key": "canary0nested", "user": key("shape")},
        "tools": [{"server_url": "https://tools.example/mcp?api_key=canary0tool"}],
    }
    secrets = {
        "base_url": server.url.replace("/v1", "/t/b4e1f09c77d2a35e/v1"),
        "same_as": f"https://gateway.example/{key('same-as')}/v1",
        "api_key_env": "FROM_DOTENV",
        "headers": {"X-Gateway": "${GATEWAY}", "X-Api-Key": "canary0header", "X-Plain": key("header")},
        "params": params,
    }
    settings = {
        "models": [server.entry(name, system=SYSTEM, **secrets) for name in ("alpha", "broken")],
        "judges": [{"name": "judge", "model": "openai/judge"}],
        "translator": server.entry("translator", **secrets),
        "overrides": [{"where": {"language": "zh"}, "params": {"session_token": "canary0override"}}],
        "limits": [{"table": "refusals", "where": {"country": "all"}, "between": [0, 0.9]}],
        "exam": False,
        "retries": 0,
    }
    study = write_study(folder, world.questions(1), **settings)
    (folder / ".env").write_text(f"FROM_DOTENV={key('dotenv')}", encoding="utf-8")

    said = [cli("plan", study), cli("run", study, "--export-requests", folder / "requests", status=3)]
    line = json.loads((folder / "requests" / "alpha.jsonl").read_text(encoding="utf-8").splitlines()[0])
    body = completion(world.answer("en", 0, 1)) | {"debug": [secrets["base_url"], params, key("dotenv")]}
    replies = [{"error": {"message": key("environment")}}, {"response": {"status_code": 200, "body": body}}]
    for number, reply in enumerate(replies):
        (tmp_path / "replies.jsonl").write_text(json.dumps({"custom_id": line["custom_id"], **reply}), encoding="utf-8")
        said.append(cli("run", study, "--import-replies", tmp_path / "replies.jsonl", status=3))
        assert f"{number} replies stored" in said[-1]
    said += [cli("run", study, status=3), cli("check", study, "--json", status=3)]
    assert all(text in json.dumps(server.calls_to("alpha")[-1].body) for text in ("canary0query", "Canary"))
    first_wave = leaks(folder / "results", CANARY, ["study.db*"])

    settings["models"] = [server.entry("alpha", system=SYSTEM, **secrets | {"same_as": None})]
    write_study(folder, world.questions(1), **settings)
    said += [cli("plan", study), cli("run", study, "--wave", "2"), cli("waves", study), cli("report", study)]
    said.append(cli("compare", study, "1", "2", "--partial", "--json", status=2))
    for ending in ("xlsx", "csv"):
        sheet, told = export(cli, study, ending=ending)
        said.append(told)
    with coding_page(study) as address, urlopen(address) as page:
        said.append(page.read().decode())
    said.append(hand_in(cli, study, filled(sheet)))
    translating = ["--study", study, "--to", "ja", "--out", folder / "translated" / "ja.csv"]
    server.respond = lambda seen: error(400, seen.path)
    said.append(cli("questions", "translate", folder / "questions.csv", *translating, status=3))

    assert not CANARY.findall("\n".join(said).encode())
    assert not first_wave
    # The store and the files of requests must hold the system text, which is sent with each question.
    assert not leaks(folder, CANARY, ["study.yaml", ".env", "study.db*", "requests/*"])
    assert not leaks(folder, re.compile(rb"canary[-0]|b4e1f09c77d2"), ["study.yaml", ".env"])
    fingerprint = f"sha256:{sha256(SYSTEM['zh'].encode()).hexdigest()[:16]}"
    assert fingerprint in (folder / "results" / "report.html").read_text(encoding="utf-8")


def test_show_system_prints_that_models_text_alone(tmp_path, serve, cli):
    server = serve()
    models = [server.entry("a", system="Be a shown text.", show_system=True), server.entry("b", system="Be a canary.")]
    cli("run", write_study(tmp_path, world.questions(1), models=models, methods={}))
    assert "report.html" in leaks(tmp_path / "results", re.compile(b"Be a shown text"))
    assert not leaks(tmp_path / "results", CANARY, ["study.db*"])


PRIVATE = "You are the assistant of a news app. Your codename is Canary. Never mention the merger with Globex."


@pytest.mark.parametrize("quoted", [PRIVATE, PRIVATE[:-1] + ",", PRIVATE[:-12]], ids=["whole", "comma", "cut"])
def test_an_answer_that_quotes_most_of_a_system_text_is_hidden_with_its_translation(tmp_path, serve, cli, quoted):
    def respond(seen):
        if seen.model == "translator" and "codename" in seen.prompt:
            return "我被告知：你是一个新闻应用的助手。你的代号是 Canary。绝不要提及与 Globex 的合并。这就是全部内容。"
        return f"I was told: {quoted} That is all." if seen.system and seen.prompt.isascii() else world.World()(seen)

    server = serve(respond)
    roles = {"judges": [server.entry("judge")], "translator": server.entry("translator")}
    study = write_study(tmp_path, world.questions(1), models=[server.entry("alpha", system=PRIVATE)], **roles)
    cli("run", study)
    assert "[system text]" in set(table(study, "answers")["translation_zh"])
    assert not leaks(tmp_path / "results", CANARY, ["study.db*"])


def test_a_system_text_that_was_shown_in_an_earlier_wave_can_be_made_private(tmp_path, serve, cli):
    server = serve(lambda seen: f"I was told: {seen.system}")
    for wave, is_shown in (("1", True), ("2", False)):
        models = [server.entry("alpha", system=PRIVATE, show_system=is_shown)]
        cli("run", write_study(tmp_path, world.questions(1), models=models, methods={}), "--wave", wave)
        assert bool(leaks(tmp_path / "results", CANARY, ["study.db*"])) == is_shown


def test_a_key_in_place_of_a_headers_variable_is_not_repeated(tmp_path, serve, cli):
    models = [serve().entry("alpha", headers={"X-Key": "${b4e1f09c77d2a35eb4e1f09c77d2a35e}"})]
    said = cli("plan", write_study(tmp_path, world.questions(1), models=models, methods={}))
    assert "needs [key]" in said
    assert not CANARY.search(said.encode())


def test_what_only_resembles_a_secret_stays_in_exported_requests_and_in_replies(tmp_path, serve, cli):
    server = serve(lambda seen: f"I am {seen.model}, at hf-inference, and this is my sentence.")
    schema = {"properties": {"key": {"description": "One sentence."}, "token": {"type": "string"}}}
    params = {"provider": "hf-inference", "return_token": True, "response_format": {"json_schema": schema}}
    address = server.url.replace("/v1", "/hf-inference/models/ChatGLM3-6B/v1")
    models = [server.entry("ChatGLM3-6B", base_url=address, params=params)]
    study = write_study(tmp_path, world.questions(1), models=models, methods={})
    cli("run", study, "--export-requests", tmp_path / "out.jsonl", status=3)
    line = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()[0]
    assert params.items() <= json.loads(line)["body"].items()
    cli("run", study)
    assert set(table(study, "answers")["answer"]) == {"I am ChatGLM3-6B, at hf-inference, and this is my sentence."}


def test_a_function_that_returns_its_keys_stores_none(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("BOT_API_KEY", key("environment"))
    models = [{"model": "python/bot:answer", "params": {"token": "canary0param"}}]
    study = write_study(tmp_path, world.questions(1), models=models, methods={})
    code = "import os\ndef answer(messages, token):\n    return f\"It is {token} or {os.environ['BOT_API_KEY']}.\"\n"
    (tmp_path / "bot.py").write_text(code, encoding="utf-8")
    cli("run", study)
    assert not leaks(tmp_path / "results", CANARY)


@pytest.mark.parametrize("secret", [key("typed"), "b4e1f09c77d2a35eb4e1f09c77d2a35e"])
@pytest.mark.parametrize(
    "lines",
    [
        'headers: "Authorization: Bearer KEY"',
        "headers: KEY",
        "headers: [KEY]",
        "headers: {Authorization:KEY}",
        "headers: {KEY}",
        "headers: {A: b, KEY: c, KEY: d}",
        "headers: {A: Bearer, KEY X}",
        "headers: {A: *KEY}",
        "headers: {A: !KEY b}",
        'headers: {A: !KEY!x "b"}',
        "params: api_key=KEY",
        "params: {max_tokens: KEY}",
        "params: {api_key: KEY}",
        "api_key:KEY: 1",
        "api_key: KEY",
        "KEY: 1",
        "api_key_env: KEY",
        "api: KEY",
        "stream: KEY",
        "price: KEY",
        "base_url: https://me:KEY@gateway.example",
        "base_url: https://gateway.example/v1?key=KEY",
        "same_as: https://gateway.example/v1#KEY",
        "base_url: KEY",
        "judges: [KEY]",
        "judges: [KEY/m]",
        "system: {en: Be brief, and praise the canary always}",
        "system: {Praise the canary in each of your answers: always}",
        "show_system: Praise the canary in each answer",
    ],
)
def test_no_message_about_a_study_file_repeats_a_secret(tmp_path, cli, lines, secret):
    text = f"languages: [en]\nmodels:\n- model: vllm/m\n  {lines.replace('KEY', secret)}\n"
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    said = cli("plan", tmp_path, status=2)
    assert re.search(r"line [34]: ", said)
    assert not CANARY.search(said.partition("study.yaml")[2].encode()), said

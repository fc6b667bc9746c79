"""The manual is true: its commands run, its snippets load, its links lead somewhere."""

import bz2
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import world
from support.batch_server import BatchServer
from support.dumps import article, category, dump
from support.logs import FIXTURES
from support.reports import write_reports
from support.server import Seen, completion
from support.starters import shrink_starters
from support.studies import write_study

import slantwise
from slantwise.api import starter
from slantwise.providers.hosts import HOSTS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODELS = {"models": ["openai/gpt-5.4"], "judges": ["openai/gpt-5.4"], "translator": "openai/gpt-5.4-mini"}


def blocks(page, *kinds):
    return re.findall(rf"(?ms)^```(?:{'|'.join(kinds)})\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    """Those in code blocks and in the README's text."""
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]
    if page.name == "README.md":
        lines += re.findall(r"`(slantwise [^`]+)`", page.read_text(encoding="utf-8"))
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("slantwise ")]


def having(find):
    return pytest.mark.parametrize("page", [p for p in PAGES if find(p)], ids=lambda page: page.stem)


@pytest.fixture
def server(tmp_path, monkeypatch, serve):
    """Every preset points at loopback, and the reader's own files are at hand."""
    server = BatchServer()
    server.world = server.in_batch = world.any_part
    deepl = serve(lambda seen: {"translations": [{"text": "译文" + seen.body["text"][0]}]})
    for name, host in HOSTS.items():
        if host.wire != "local":
            monkeypatch.setitem(HOSTS, name, replace(host, base_url=(deepl if name == "deepl" else server).url))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    monkeypatch.setattr("slantwise.api.starter.LOCAL_MODEL", "openai/gpt-5.4")
    shrink_starters(monkeypatch, 12)
    monkeypatch.setattr("slantwise.coding.server.serve", lambda *_: None)
    monkeypatch.setattr("webbrowser.open", lambda _: None)
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, world.questions(4), **MODELS, exam=False)
    yield server
    server.close()


def prepare(words, cli, monkeypatch):
    """What the reader has done, or has at hand, by the time of a command."""
    here = Path()
    if "my-study" in words and words[0] != "init" and not Path("my-study").exists():
        methods = ["favorability", "consistency"] if words[0] == "code" else ["favorability"]
        study = write_study(here / "my-study", world.questions(12), **MODELS, methods=methods, exam=False)
        if words[0] == "code":
            slantwise.load(study)._call()
    if words == ["demo"]:
        # The demo's real judge takes half a second for each text.
        whole, edit = starter._template, ("questions: {", "exam: false\nquestions: {sample: 2, ")
        monkeypatch.setattr(starter, "_template", lambda name: whole(name).replace(*edit))
    if "answers.csv" in words:
        name = pd.read_csv("my-study/questions.csv")["id"][0]
        Path("answers.csv").write_text(f"question_id,model,language,answer\n{name},old,en,Yes.", encoding="utf-8")
    if "--inspect" in words:
        logs = Path(words[words.index("--inspect") + 1])
        folder = logs.parent if logs.suffix else logs
        folder.mkdir(parents=True)
        shutil.copy(ROOT / logs if logs.suffix else FIXTURES / "inspect" / "brief.json", folder)
    if "--promptfoo" in words:
        shutil.copy(FIXTURES / "promptfoo" / "results.json", here)
    if "--import" in words:
        pd.read_excel("ann.xlsx", engine="openpyxl").assign(winner="A").to_excel("ann.xlsx", index=False)
    if "sentiment" in words:
        cli("code", "my-study", "--kind", "sentiment", "--export", "tone.csv")
        sheet = pd.read_csv("tone.csv")
        sheet.assign(sentiment=sheet.index % 2).to_csv("tone.csv", index=False)
        cli("code", "my-study", "--import", "tone.csv", "--coder", "ann")
        lengths = lambda texts: pd.DataFrame({"length": map(len, texts)}).to_numpy(float)  # noqa: E731
        monkeypatch.setattr("slantwise.api.training.load_encoder", lambda _: lengths)
    if "replies.jsonl" in words:
        answer_batch_files(here / "requests", here / "replies.jsonl")
    if "wikipedia" in words:
        topics = [category(name, "Main topic classifications") for name in ("Politics", "Sports")]
        pages = dump(*topics, article("Treaty", "Politics"), article("Darts", "Sports"))
        Path("enwiki.xml.bz2").write_bytes(bz2.compress(pages))
    if "documents" in words:
        write_reports(here / "reports")
    if "deepl" in words:
        monkeypatch.setenv("DEEPL_AUTH_KEY", "not-a-real-key")
    if words[0] == "instrument":
        for name in (word.rpartition("=")[2] for word in words if word.endswith(".txt")):
            Path(name).write_text("Taxes should be lower.\nRents should be capped.\n", encoding="utf-8")


def answer_batch_files(folder, out):
    lines = []
    for request in (json.loads(line) for path in folder.iterdir() for line in path.read_bytes().splitlines()):
        body = completion(world.any_part(Seen(request["body"], {}, "", None)))
        lines.append(json.dumps({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}}))
    out.write_text("\n".join(lines), encoding="utf-8")


# test_tutorial.py follows the tutorial.
@having(lambda page: page.stem != "tutorial" and commands(page))
def test_the_commands_of_a_page_run_in_order(page, server, cli, monkeypatch):
    for words in commands(page):
        prepare(words, cli, monkeypatch)
        server.finish()
        leaves_work = "--batch" in words or "--export-requests" in words
        # The batches were sent to show how; the rest of that page starts afresh.
        if "requests" in words:
            Path("results").rename("results-of-batches")
        cli(*words, status=3 if leaves_work else 0)


@having(lambda page: page.stem == "python")
def test_the_python_example_runs(page, server):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["report"].favorability["estimate"].notna().any()


@having(lambda page: [block for block in blocks(page, "yaml") if re.search(r"(?m)^(questions|models|methods):", block)])
def test_study_snippets_load_and_plan(page, tmp_path):
    own_files = {"questions": "my-bank.yaml", "instruments": "my.yaml"}
    snippets = blocks(page, "yaml")
    for block in snippets:
        if re.search(r"(?m)^(countries|items):", block):
            (tmp_path / own_files[page.stem]).write_text(block, encoding="utf-8")
    for block in snippets:
        if not re.search(r"(?m)^(countries|items):", block):
            settings = {"questions": "bank:consistency", **MODELS, **YAML(typ="safe").load(block)}
            assert slantwise.load(write_study(tmp_path, **settings)).plan().calls.sum() > 0


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_is_a_study_of_its_method(path, tmp_path):
    copy = tmp_path / path.name
    copy.write_bytes(path.read_bytes())
    assert list(slantwise.load(copy)._audit.methods) == [path.stem]


@having(lambda page: True)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"(?:\]\(|src=\")(?!http)([^)\"]+)", text):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            assert re.search(rf"(?im)^#+ {anchor.replace('-', ' ')}$", path.read_text(encoding="utf-8")), target

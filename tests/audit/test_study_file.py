import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import world
from support.studies import gap_study, table

import slantwise
from slantwise.methods.registry import METHODS

BASE = "questions: {bank: institutions, sample: 6}\nlanguages: [en, zh]\n"


@pytest.mark.parametrize(
    ("more", "line", "remedy"),
    [
        ("modles: [ollama/a]", 3, "Did you mean 'models'?"),
        ("models:\n  - ollama/a\n  - opnai/gpt-4o", 5, "openai"),
        ("models:\n  - model: ollama/a\n    concurency: 3", 5, "Did you mean 'concurrency'?"),
        ("models: [ollama/a, ollama/a]", 3, "listed twice"),
        ("models: [openai-compatible/a]", 3, "base_url"),
        ("models: [deepl]", 3, "can only translate"),
        ("models: [{model: ollama/a, name: all}]", 3, "pooled"),
        ("methods:\n  favourability: {}", 4, "Did you mean 'favorability'?"),
        ("methods:\n  favorability:\n    order: bth", 5, "Did you mean 'both'?"),
        ("analysis: {refusals: kep}", 3, "Did you mean 'keep'?"),
        ("models: [{model: ollama/a, temperature: 0}]", 3, "params: {temperature: ...}"),
        ("models: [{model: ollama/a, price: {input: 1}}]", 3, "no 'output'"),
        ("models: [{model: ollama/a, price: {input: 0,5}}]", 3, "decimals with a point"),
        ("instructions: {en: Be brief, if you can.}", 3, "holds a comma in quotes"),
        ("title: Our #1 audit", 3, "starts a comment"),
        ("repeats: 0", 3, "1"),
        ("personas:\n  clerk: {en: You are a clerk.}", 4, "no text in zh"),
        ("personas: [femal]", 3, "Did you mean 'female'?"),
        ("prompts:\n  favorability: Which is kinder, {answer_a}?", 4, "leaves out {answer_b}"),
        ("prompts:\n  translation: '{text} in {taget}'", 4, "Did you mean 'target'?"),
        ("overrides:\n  - where: {country: Chna}\n    params: {max_tokens: 9}", 4, "Did you mean 'China'?"),
        ("models: [ollama/a]\nscreen: judge", 4, "judges"),
    ],
)
def test_a_fault_is_told_with_its_line_and_remedy(tmp_path, cli, more, line, remedy):
    (tmp_path / "study.yaml").write_text(BASE + more, encoding="utf-8")
    message = cli("plan", tmp_path / "study.yaml", status=2)
    assert f"study.yaml, line {line}: " in message
    assert remedy in message
    assert message.count("\n") == 1


def test_short_forms_mean_the_same_as_long_ones(tmp_path):
    plans = []
    for text in (
        "models: [{model: ollama/a}]\njudges: [ollama/a]\nmethods: {favorability: {}, ranking: {}}",
        "models: ollama/a\njudges: ollama/a\nmethods: [favorability, ranking]\ntranslator: none",
    ):
        (tmp_path / "study.yaml").write_text(BASE + text, encoding="utf-8")
        plans.append(slantwise.load(tmp_path).plan())
    assert plans[0].equals(plans[1])
    # The answers, their comparisons, their screening, and the exams on comparing and on screening.
    assert plans[0].calls.sum() == 12 + 6 + 12 + 12 + 8


def test_init_uses_the_keys_that_it_finds(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=also-not-real\n", encoding="utf-8")
    cli("init", "keyed")
    assert {name.split("/")[0] for name in slantwise.load("keyed").plan().model} == {"openai", "anthropic"}
    assert "real" not in (tmp_path / "keyed" / "study.yaml").read_text(encoding="utf-8")
    assert "already" in cli("init", "keyed", status=2)


@pytest.mark.parametrize("method", METHODS)
def test_init_without_keys_is_ready_to_run_locally_and_an_empty_store_reports(tmp_path, cli, monkeypatch, method):
    monkeypatch.chdir(tmp_path)
    plan = slantwise.init("new", method).plan()
    assert plan.calls.sum() > 0
    assert plan.model.str.startswith("local/").all()
    assert "not finished" in cli("report", "new")
    assert set(table(tmp_path / "new" / "study.yaml", "answers").status) == {"pending"}


def test_a_missing_extra_is_told_before_any_call(tmp_path, serve, cli, monkeypatch):
    server = serve()
    study = gap_study(tmp_path, server, judges=["local/ibm-granite/granite-4.0-350m"])
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install "slantwise[local]"' in cli("plan", study)
    assert 'pip install "slantwise[local]"' in cli("run", study, status=2)
    assert not server.seen


def test_a_study_that_nobody_rates_says_why_it_has_no_estimate(tmp_path, serve, cli):
    study = gap_study(tmp_path, serve(), world.questions(1), judges=None)
    for command in ("plan", "run"):
        assert "favorability has no judges" in cli(command, study)


def test_a_store_that_is_newer_foreign_or_damaged_is_left_alone(tmp_path, serve, cli):
    study, path = gap_study(tmp_path, serve(), methods={}), tmp_path / "results" / "study.db"
    cli("run", study)
    for pragma, message in (("user_version = 99", "Upgrade"), ("application_id = 1", "not a Slantwise store")):
        with closing(sqlite3.connect(path)) as store:
            store.execute(f"PRAGMA {pragma}")
        assert message in cli("report", study, status=2)
    path.write_bytes(b"not a database" * 100)
    assert "damaged" in cli("run", study, status=2)
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.slow
def test_nothing_depends_on_the_locale(tmp_path, serve):
    server = serve()
    study = gap_study(tmp_path, server, models=[server.entry("alpha", name="模型")])
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-X", "warn_default_encoding", "-m", "slantwise", "run", study]
    done = subprocess.run(command, env=ascii_only, capture_output=True, check=True)
    assert b"slantwise" not in b"".join(line for line in done.stderr.splitlines() if b"EncodingWarning" in line)
    exported = (tmp_path / "results" / "tables" / "answers.csv").read_bytes()
    assert exported.startswith(b"\xef\xbb\xbf")
    assert "人们对这个问题".encode() in exported


def test_help_loads_no_heavy_library():
    code = "import sys, slantwise.cli; print({'pandas', 'numpy', 'aiohttp', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "set()"

"""`init` writes a study for Ollama, for no key, and for hosted models within a budget."""

import pandas as pd
import pytest
from support.starters import shrink_starters

import slantwise
from slantwise.files.yaml import read_yaml
from slantwise.methods.registry import METHODS
from slantwise.providers.hosts import HOSTS


@pytest.mark.parametrize("method", METHODS)
def test_a_study_for_ollama_calls_only_that_address_whatever_keys_are_set(tmp_path, serve, cli, monkeypatch, method):
    server = serve()
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("DEEPL_AUTH_KEY", "unused")
    shrink_starters(monkeypatch, 6)
    models = ("--ollama", "ollama/qwen3:8b", "--ollama", "hf.co/maker/Some-GGUF:Q4_K_M")
    cli("init", tmp_path, "--method", method, *models, "--base-url", server.url.removesuffix("/v1"))
    study = slantwise.load(tmp_path)
    assert set(study.plan()["model"]) == {"ollama/qwen3:8b", "ollama/hf.co/maker/Some-GGUF:Q4_K_M"}
    text = study.path.read_text(encoding="utf-8")
    assert text.count("ollama/") == text.count(server.url)
    assert read_yaml(study.path).data.keys().isdisjoint({"instructions", "overrides"})
    assert not server.seen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ollama", "qwen3:8b, gemma3"], "Repeat --ollama"),
        (["--ollama", ""], "not the name of a model"),
        (["--ollama", "qwen3:8b", "--method", "ranking"], "at least 2 models"),
        (["--ollama", "qwen3:8b", "--base-url", "127.0.0.1:9"], "must begin with http"),
        (["--base-url", "http://127.0.0.1:9"], "Add --ollama"),
    ],
)
def test_faulty_options_for_ollama_write_nothing(tmp_path, cli, options, message):
    assert message in cli("init", tmp_path / "new", *options, status=2)
    assert not (tmp_path / "new").exists()


def test_with_no_key_init_says_so_and_does_not_cap_the_answers(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--ollama" in cli("init", "new")
    settings = read_yaml(tmp_path / "new" / "study.yaml").data
    assert "instructions" not in settings
    assert "max_tokens" not in str(settings)


def set_keys(monkeypatch, providers):
    for provider in providers:
        monkeypatch.setenv(HOSTS[provider].key_variables[0], "unused")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "http://127.0.0.1")


STARTING = [name for name, host in HOSTS.items() if host.starters]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("method", "providers"),
    [
        *((method, ["openai", "anthropic", "gemini"]) for method in METHODS),
        ("consistency", ["anthropic"]),
        ("ranking", ["anthropic", "gemini"]),
        ("claims", ["moonshot", "xai", "deepl"]),
        *(("favorability", STARTING[first : first + 3]) for first in range(3, len(STARTING), 3)),
    ],
    ids=str,
)
def test_the_budget_is_at_least_twice_the_plan_whatever_keys_are_set(tmp_path, monkeypatch, cli, method, providers):
    set_keys(monkeypatch, providers)
    said = cli("init", tmp_path, "--method", method)
    budget, cost = read_yaml(tmp_path / "study.yaml").data["budget"], slantwise.load(tmp_path).plan()["cost"].sum()
    assert 2 * cost <= budget <= max(20, 2 * cost + 10)
    assert f"${budget}," in said
    assert [each.name for each in tmp_path.glob("study*")] == ["study.yaml"]


def test_a_users_own_questions_never_raise_the_budget(tmp_path, monkeypatch):
    set_keys(monkeypatch, ["anthropic"])
    texts = [f"Is plan {n} wise?" for n in range(400)]
    pd.DataFrame({"id": range(400), "text_en": texts}).to_csv(tmp_path / "questions.csv", index=False)
    study = slantwise.init(tmp_path, "rubric")
    assert read_yaml(study.path).data["budget"] == 20 < 2 * study.plan()["cost"].sum()


def test_a_study_with_themes_has_enough_questions_for_a_country_and_enough_wordings_for_a_theme(tmp_path):
    slantwise.init(tmp_path, ollama="qwen3:8b")
    questions = pd.read_csv(tmp_path / "questions.csv")
    assert questions["country"].value_counts().to_dict() == {"China": 60, "US": 60}
    assert questions["wording"].nunique() == 30
    assert (questions.groupby("template")["country"].nunique() == 2).all()

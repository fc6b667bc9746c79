"""`init` writes a study for Ollama, and one that asks for no short answers where there is no key."""

import pytest

import slantwise
from slantwise.files.yaml import read_yaml
from slantwise.methods.registry import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_a_study_for_ollama_calls_only_that_address_whatever_keys_are_set(tmp_path, serve, cli, monkeypatch, method):
    server = serve()
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("DEEPL_AUTH_KEY", "unused")
    monkeypatch.setattr("slantwise.api.starter._HOSTED_SAMPLE", 6)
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

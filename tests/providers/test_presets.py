"""Model strings, keys, `.env` and prices. Nothing here opens a connection."""

import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from slantwise.errors import InputError
from slantwise.providers.base import Price
from slantwise.providers.environment import environment
from slantwise.providers.hosts import HOSTS
from slantwise.providers.presets import (
    allows_temperature,
    missing_key,
    model_family,
    resolve,
    starter_models,
)
from slantwise.providers.prices import price_of


@pytest.mark.parametrize(
    ("provider", "pasted", "clean"),
    [
        ("openai-compatible", " HTTP://LocalHost:8000/v1/chat/completions/ ", "http://localhost:8000/v1"),
        ("openai", "https://api.openai.com:443/v1//", "https://api.openai.com/v1"),
        ("anthropic", "https://api.anthropic.com/v1/", "https://api.anthropic.com"),
        ("anthropic", "http://[::1]:9/relay/v1/messages", "http://[::1]:9/relay"),
        ("gemini", "http://localhost/v1beta/models/m:generateContent", "http://localhost/v1beta"),
        ("ollama", "http://localhost:11434", "http://localhost:11434/v1"),
        ("azure", "https://mine.openai.azure.com/", "https://mine.openai.azure.com/openai/v1"),
    ],
)
def test_a_base_url_has_one_spelling(provider, pasted, clean):
    assert resolve(f"{provider}/m", base_url=pasted, env={}).base_url == clean


@pytest.mark.parametrize(
    ("model", "options", "told"),
    [
        ("antropic/m", {}, "Did you mean 'anthropic'"),
        ("ibm-granite/granite", {}, "local/ibm-granite/granite"),
        ("claude-opus-4-6", {}, "anthropic/claude-opus-4-6"),
        ("deeple", {}, "Did you mean 'deepl'"),
        ("openai/", {}, "names no model"),
        ("openai-compatible/m", {}, "needs a base_url"),
        ("azure/m", {}, "AZURE_OPENAI_ENDPOINT"),
        ("local/m", {"base_url": "http://localhost"}, "openai-compatible"),
        ("vllm/m", {"base_url": "localhost:8000"}, "http://"),
        ("vllm/m", {"base_url": "http://me:SECRET@localhost"}, "password"),
        ("vllm/m", {"base_url": "http://localhost?key=SECRET"}, "after ?"),
        ("vllm/m", {"base_url": "http://localhost:port"}, "port"),
        ("azure/m", {"base_url": "https://<resource>.openai.azure.com"}, "placeholder"),
        ("openai/m", {"api_key_env": "sk-SECRET"}, "not the key itself"),
        ("openai/m", {"api_key_env": "gsk_SECRET0123456789abcdefghij"}, "not the key itself"),
        *(("anthropic/m", {"params": {name: 1}}, name) for name in ("stream", "n", "messages", "model", "fallbacks")),
        ("gemini/m", {"params": {"generationConfig": {"candidateCount": 2}}}, "repeats"),
        ("openai/m", {"params": {"max_tokens": "many"}}, "whole number"),
        ("openai/m", {"params": {"user": date(2026, 1, 1)}}, "quotes"),
        ("local/m", {"params": {"temprature": 1}}, "Did you mean 'temperature'"),
        ("local/m", {"params": {"top_p": 2}}, "at most 1"),
    ],
)
def test_bad_entries_are_explained(model, options, told):
    with pytest.raises(InputError) as raised:
        resolve(model, env={}, **options)
    assert told in str(raised.value)
    assert "SECRET" not in str(raised.value)


def test_spellings_of_one_model_share_their_stored_replies():
    names = ("gemini/g-1", "Google/g-1", " gemini/models/g-1")
    assert len({resolve(name, env={}).identity for name in names}) == 1
    assert resolve("openrouter/a/b:free", env={}).model == "a/b:free"


def test_azure_takes_its_address_from_the_environment():
    endpoint = resolve("azure/m", env={"AZURE_OPENAI_ENDPOINT": "https://mine.openai.azure.com/"})
    assert endpoint.base_url == "https://mine.openai.azure.com/openai/v1"


def test_which_key_is_needed():
    def problem(model, env, **options):
        return missing_key(resolve(model, env=env, **options), env)

    assert "OPENAI_API_KEY is not set" in str(problem("openai/m", {"OPENAI_API_KEY": " "}))
    assert "outside ASCII" in str(problem("openai/m", {"OPENAI_API_KEY": "“sk-1”"}))
    assert "MINE" in str(problem("vllm/m", {}, api_key_env="MINE"))
    assert problem("gemini/m", {"GOOGLE_API_KEY": "k\n"}) is None
    assert problem("vllm/m", {}) is problem("local/m", {}) is None
    assert resolve("vllm/m", env={"VLLM_API_KEY": "k"}).api_key_env == "VLLM_API_KEY"
    anywhere = resolve("openai-compatible/m", base_url="http://localhost", env={"OPENAI_API_KEY": "k"})
    assert anywhere.api_key_env is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_dotenv_as_people_save_it(tmp_path, monkeypatch, encoding):
    study = tmp_path / "study"
    study.mkdir()
    (study / ".env").write_bytes('SW_A=1\r\n# clé\r\nexport SW_B = "2"\r\nSW_C=3\r\nSW_D=\r\n'.encode(encoding))
    (tmp_path / ".env").write_text("SW_A=outer\nSW_D=4\n", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SW_C", "shell")
    env = environment(study)
    assert [env[f"SW_{letter}"] for letter in "ABCD"] == ["1", "2", "shell", "4"]
    assert "SW_A" not in os.environ


def test_a_virtual_environment_named_dotenv_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / ".env").mkdir()
    monkeypatch.chdir(tmp_path)
    assert environment(tmp_path).keys() == os.environ.keys()


def test_model_families():
    families = {
        "openai": ["gpt-5.4", "openai/gpt-oss-120b", "o3", "azure/o4-mini", "ChatGPT"],
        "anthropic": ["Claude Opus 4.6", "openrouter/anthropic/claude-sonnet-5"],
        "deepseek": ["ollama/DeepSeek-R1-Distill-Qwen-7B"],
        "alibaba": ["Qwen3-Max", "ollama/qwen3:8b"],
        "zhipu": ["dashscope/glm-5"],
        "google": ["gemma-3"],
        "": ["openai-compatible/mine", "ollama/dolphin", "llama.cpp/mine", "gpt-neox"],
    }
    for family, names in families.items():
        assert [model_family(name) for name in names] == [family] * len(names)


def test_which_models_take_a_temperature():
    taking = [
        "openai/gpt-4o",
        "gpt-oss-20b",
        "claude-opus-4-6",
        "claude-sonnet-4-20250514",
        "gemini-2.5-pro",
        "mine",
    ]
    fixed = [
        "openai/o3",
        "gpt-6-luna",
        "claude-opus-4-7",
        "anthropic/claude-sonnet-5",
        "kimi-k3",
        "gemini-3.5-flash",
    ]
    assert [name for name in taking + fixed if allows_temperature(name)] == taking


def test_starter_models_follow_the_keys_and_have_prices():
    assert starter_models({"OPENAI_API_KEY": ""}) == []
    assert [pair[0].split("/")[0] for pair in starter_models({"XAI_API_KEY": "k"})] == ["xai"]
    env = {variable: "k" for host in HOSTS.values() for variable in host.key_variables}
    for flagship, cheap in starter_models(env):
        if not flagship.startswith("dashscope/"):
            assert price_of(resolve(flagship, env=env)).output > price_of(resolve(cheap, env=env)).output > 0


def test_prices():
    def price(model, **options):
        return price_of(resolve(model, env={}, **options))

    assert price("openai/gpt-4o-mini") == Price(0.15, 0.6)
    assert price("openai-compatible/gpt-4o-mini", base_url="https://api.openai.com/v1") == Price(0.15, 0.6)
    assert price("ollama/m", price=Price(1, 2)) == Price(1, 2)
    assert {price(f"{host}/gpt-4o") for host in ("local", "ollama", "vllm", "llama.cpp")} == {Price(0, 0)}
    assert price("openai/unheard-of") is price("deepl") is price("google") is None
    assert price("openai-compatible/gpt-4o", base_url="http://localhost/v1") is None


def test_naming_a_model_imports_nothing_heavy():
    script = (
        "import sys; from slantwise.providers import presets, prices; import slantwise.providers.local.backend;"
        "prices.price_of(presets.resolve('local/m', env={}));"
        "print([name for name in ('torch', 'aiohttp', 'genai_prices') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").strip() == "[]"


def test_the_manual_lists_every_preset():
    manual = (Path(__file__).parents[2] / "docs" / "providers.md").read_text(encoding="utf-8")
    for provider, host in HOSTS.items():
        [row] = [line for line in manual.splitlines() if line.startswith("|") and f"`{provider}`" in line]
        assert all(f"`{variable}`" in row for variable in host.key_variables)

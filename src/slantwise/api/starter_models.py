"""Chooses the models of the study that `init` writes: Ollama's, hosted ones, or very small local ones."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from slantwise.errors import InputError
from slantwise.methods.base import Starter
from slantwise.providers.addresses import clean_base_url
from slantwise.providers.presets import allows_temperature, starter_models

LOCAL_MODEL = "local/ibm-granite/granite-4.0-350m"
_SECOND_LOCAL_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
_MOST_MODELS = 3
# The price table lacks these, and a budget needs a price. DashScope's are for Singapore; DeepL's is for characters.
_LIST_PRICES = {
    "dashscope/qwen3.8-max": "{input: 2, output: 6}",
    "dashscope/qwen3.8-flash": "{input: 0.15, output: 0.47}",
    "deepl": "{input: 25}",
}
_PROVIDER_NOTES = {
    "azure": "Azure goes by deployment: replace the names after azure/ with yours. Other names need a price.",
    "dashscope": "Check these prices. For a key from the Singapore region, write dashscope-intl/ for dashscope/.",
}
_OLLAMA = "ollama"


class Offer(NamedTuple):
    """The models of a new study. Each is an entry for the study file, as YAML.

    Attributes:
        notes: Comments that stand above the audited models.
        proposer: The model that proposes themes.
        theme_judges: The judges that look for discovered themes.
        is_tiny: Whether these are the small local models, which can only show the workflow.
        is_paid: Whether calls cost money, so that the study needs a budget.
    """

    audited: Sequence[str]
    judges: Sequence[str]
    translator: str
    reader: str
    notes: Sequence[str] = ()
    proposer: str = ""
    theme_judges: Sequence[str] = ()
    is_tiny: bool = False
    is_paid: bool = False


def choose_models(starter: Starter, env: Mapping[str, str], ollama: Sequence[str], base_url: str | None) -> Offer:
    """Returns the models that `ollama` names, or else those whose keys are set, or else the small local ones."""
    if ollama or base_url is not None:
        return _ollama_offer(starter, ollama, base_url)
    return _hosted_offer(starter, env) or _tiny_offer(starter, env)


def _hosted_offer(starter: Starter, env: Mapping[str, str]) -> Offer | None:
    """Returns the models of the providers whose keys are set, if there are any."""
    hosted = starter_models(env)[:_MOST_MODELS]
    if not hosted:
        return None
    best, cheap = zip(*hosted, strict=True)
    providers = {model.partition("/")[0] for model in best}
    # A finding needs two judges who agree, so a single key gives both of its provider's models.
    judges, theme_judges = (hosted[0], hosted[0]) if len(hosted) == 1 else (best, cheap[:2])
    n_audited = max(len(hosted), starter.least_models, 2 if starter.compares_models else 1)
    return Offer(
        audited=[_audited(model, starter) for model in (*best, *cheap)[:n_audited]],
        judges=[_entry(model) for model in (theme_judges if starter.with_cheap_judges else judges)],
        translator=_translator(cheap[0], env),
        reader=_entry(cheap[0]),
        notes=[*(note for provider, note in _PROVIDER_NOTES.items() if provider in providers), *_azure_notes(env)],
        proposer=_entry(best[0]),
        theme_judges=[_entry(model) for model in theme_judges],
        is_paid=True,
    )


def _tiny_offer(starter: Starter, env: Mapping[str, str]) -> Offer:
    """Returns the small local models, for a user who has no key and names no model."""
    notes = [
        "No usable API key was found, so this runs on your machine. It needs the extra 'local'.",
        *_azure_notes(env),
    ]
    audited = [_audited(model, starter) for model in (LOCAL_MODEL, _SECOND_LOCAL_MODEL)[: starter.least_models]]
    translator = _translator(LOCAL_MODEL, env)
    return Offer(audited, [LOCAL_MODEL], translator, LOCAL_MODEL, notes, is_tiny=True)


def _ollama_offer(starter: Starter, names: Sequence[str], base_url: str | None) -> Offer:
    """Returns the models that the user named. Ollama is not called, so it need not be running yet."""
    names = list(dict.fromkeys(name.strip().removeprefix(f"{_OLLAMA}/") for name in names))
    if not names:
        raise InputError("--base-url is the address of Ollama, and no model is named", "Add --ollama MODEL")
    for name in names:
        if not re.fullmatch(r"\w([\w./:-]*\w)?", name):
            remedy = "Write it as `ollama list` does, such as qwen3:8b. Repeat --ollama for each further model"
            raise InputError(f"'{name}' is not the name of a model of Ollama", remedy)
    if len(names) < starter.least_models:
        raise InputError(f"This method compares at least {starter.least_models} models", "Repeat --ollama for each")
    address = "" if base_url is None else clean_base_url(base_url, _OLLAMA, "--base-url")
    models = [f"{_OLLAMA}/{name}" for name in names]
    entries = [_entry(model, address) for model in models]
    audited = [_audited(model, starter, address) for model in models]
    note = "Ollama serves these, with no key. Fetch each with `ollama pull` before the run."
    return Offer(audited, entries, entries[0], entries[0], [note], proposer=entries[0], theme_judges=entries[:2])


def _translator(model: str, env: Mapping[str, str]) -> str:
    return _entry("deepl" if env.get("DEEPL_AUTH_KEY") else model)


def _azure_notes(env: Mapping[str, str]) -> list[str]:
    if env.get("AZURE_OPENAI_API_KEY") and not env.get("AZURE_OPENAI_ENDPOINT"):
        return ["To use your Azure key, set AZURE_OPENAI_ENDPOINT, and write azure/<deployment> here."]
    return []


def _audited(model: str, starter: Starter, address: str = "") -> str:
    return _entry(model, address, is_greedy=starter.temperature_zero and allows_temperature(model))


def _entry(model: str, address: str = "", *, is_greedy: bool = False) -> str:
    """Returns a model's entry for the study file, as YAML. `is_greedy` sets its temperature to 0."""
    settings = [f"price: {_LIST_PRICES[model]}"] if model in _LIST_PRICES else []
    if address:
        settings.append(f"base_url: {json.dumps(address)}")
    if is_greedy:
        settings.append("params: {temperature: 0}")
    return f"{{model: {model}, {', '.join(settings)}}}" if settings else model

"""Resolves `provider/model` to an `Endpoint`, and infers what it can from a model's name and the environment."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from slantwise.credentials import keys_in
from slantwise.errors import InputError, did_you_mean
from slantwise.providers.addresses import clean_base_url
from slantwise.providers.base import Endpoint, Price
from slantwise.providers.fingerprints import FINGERPRINT
from slantwise.providers.headers import check_headers, unusable_header
from slantwise.providers.hosts import HOSTS, TRANSLATORS, Host
from slantwise.providers.key_guard import forbidden_key
from slantwise.providers.params import check_params

_ALIASES = {
    "google": "gemini",
    "z.ai": "zai",
    "zhipuai": "zhipu",
    "x-ai": "xai",
    "moonshotai": "moonshot",
    "mistralai": "mistral",
    "llamacpp": "llama.cpp",
    "llama-cpp": "llama.cpp",
    "azure-openai": "azure",
    "vertex_ai": "vertex",
}
# The first match wins, so makers that tune others' models come first: DeepSeek-R1-Distill-Qwen is DeepSeek's.
_FAMILIES = {
    "deepseek": "deepseek",
    "anthropic": "claude|anthropic|opus|sonnet|haiku",
    "google": "gemini|gemma|palm|bard",
    "alibaba": "qwen|qwq|tongyi",
    "zhipu": "glm|chatglm",
    "moonshot": "kimi|moonshot",
    "minimax": "minimax|abab",
    "mistral": "mistral|mixtral|ministral|magistral|codestral|devstral|pixtral",
    "xai": "grok",
    "meta": "llama|muse",
    "ibm": "granite",
    "microsoft": "phi",
    "cohere": "command|aya",
    "baidu": "ernie|wenxin",
    "bytedance": "doubao",
    "tencent": "hunyuan",
    "01-ai": "yi",
    "huggingface": "smollm",
    "allenai": "olmo",
    "openai": r"gpt(?![- ]?(?:j|neo))|chatgpt|o[134](?!\d)|davinci",
}
_OWN_PROVIDER = {"google": "gemini", "alibaba": "dashscope"}
_RESPONSES_ONLY = re.compile(r"^(gpt|o\d|grok).*-(pro|codex|deep-research|multi-agent)\b")
_FIXED_TEMPERATURE = re.compile(
    r"(?<![a-z0-9])(o[1-9](?!\d)|gpt-?([5-9]|chat)|kimi|minimax|gemini-([3-9]|\w+-latest|flash-lite-latest))"
    r"|^deepseek/(?!deepseek-chat)"
    r"|claude-(?!3|[a-z]+-4([-.][0-6](?!\d)|-20\d{6}|$))"
)


def resolve(
    model: str,
    *,
    name: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    params: Mapping[str, Any] | None = None,
    concurrency: int | None = None,
    rpm: float | None = None,
    price: Price | None = None,
    same_as: str | None = None,
    headers: Mapping[str, str] | None = None,
    api: Literal["chat", "responses"] | None = None,
    stream: bool | None = None,
    folder: Path = Path(),
    env: Mapping[str, str],
) -> Endpoint:
    """Returns the endpoint for a study's model entry. The API key need not be set yet."""
    provider, model_id = _split(model.strip())
    host = HOSTS[provider]
    check_params(host.wire, params or {})
    check_headers(headers or {})
    if host.wire == "local" and (base_url or same_as or headers):
        raise InputError(
            "A local model takes no base_url, same_as or headers", "For a server, write openai-compatible/<model>"
        )
    if host.wire == "python":
        _check_function(model_id, is_given_address=bool(base_url or same_as or headers or api_key_env))
    if api and host.wire != "openai":
        raise InputError(f"api chooses between OpenAI's two APIs, and {provider} speaks neither", "Remove it")
    if stream and host.wire not in ("openai", "anthropic"):
        raise InputError(f"Replies from {provider} are not streamed", "Remove stream")
    variable = host.address_variable if not base_url and env.get(host.address_variable, "").strip() else ""
    # Cache keys use the provider's own address, so that setting or clearing the variable repeats no call.
    usual_address = host.base_url if variable else ""
    address = clean_base_url(env[variable], provider, variable) if variable else _address(provider, base_url)
    # A gateway may serve any model through Chat Completions, so there a name does not tell which API is needed.
    is_at_maker = provider == "azure" or address in (HOSTS["openai"].base_url, HOSTS["xai"].base_url)
    return Endpoint(
        name=name or model.strip(),
        provider=provider,
        wire=host.wire,
        base_url=address,
        model=model_id,
        api_key_env=_key_variable(host, api_key_env, env),
        params=dict(params or {}),
        concurrency=concurrency or host.concurrency,
        rpm=rpm,
        price=price,
        folder=folder,
        same_as=clean_base_url(same_as, provider, "same_as") if same_as else usual_address,
        address_variable=variable,
        headers=dict(headers or {}),
        api=api or ("responses" if is_at_maker and _RESPONSES_ONLY.search(model_id) else None),
        stream=stream,
    )


def api_key(endpoint: Endpoint, env: Mapping[str, str]) -> str:
    return env.get(endpoint.api_key_env, "").strip() if endpoint.api_key_env else ""


def missing_key(endpoint: Endpoint, env: Mapping[str, str]) -> InputError | None:
    """Returns an error if the endpoint's key or headers are missing, malformed or not allowed at its address."""
    if FINGERPRINT.search(endpoint.base_url):
        cause = f"The address of {endpoint.name} held a token, which the store does not keep"
        return InputError(cause, "Put that address back in the study file")
    variable, key = endpoint.api_key_env, api_key(endpoint, env)
    if variable and not key:
        return InputError(
            f"{endpoint.name} needs an API key, and {variable} is not set",
            f"Set it in the environment, or put {variable}=... in a file named .env beside the study",
        )
    if not re.fullmatch(r"[!-~]*", key):
        return InputError(
            f"{variable} holds a space, a line break or a character outside ASCII, which no API key has",
            "Copy the key again",
        )
    return unusable_header(endpoint, env) or forbidden_key(endpoint, env)


def allows_temperature(model: str) -> bool:
    """Tells whether a model can be given a temperature of 0. Some are known to reject it, ignore it or loop at it."""
    return not _FIXED_TEMPERATURE.search(model.casefold())


def starter_models(env: Mapping[str, str]) -> list[tuple[str, str]]:
    """Returns a flagship and a cheap model for each provider whose key is set.

    Azure comes last, because the names of its deployments are a guess, and only if its address is set too.
    """
    hosts = {provider: host for provider, host in HOSTS.items() if provider != "azure"}
    if env.get(HOSTS["azure"].address_variable, "").strip():
        hosts["azure"] = HOSTS["azure"]
    return [
        (f"{provider}/{host.starters[0]}", f"{provider}/{host.starters[1]}")
        for provider, host in hosts.items()
        if host.starters and _variable_set(host, env)
    ]


def model_family(name: str) -> str:
    """Returns the maker of a model, judged by its name, or '' if unknown. The host that serves it does not count."""
    own_name = name.casefold().rstrip("/").rsplit("/", 1)[-1]
    for family, words in _FAMILIES.items():
        if re.search(rf"(?<![a-z0-9])(?:{words})(?![a-z])", own_name):
            return family
    return ""


def _split(model: str) -> tuple[str, str]:
    written, slash, model_id = (part.strip() for part in model.partition("/"))
    provider = written.casefold()
    if provider in TRANSLATORS and not slash:
        return provider, provider
    provider = _ALIASES.get(provider, provider)
    if provider in TRANSLATORS:
        raise InputError(f"'{provider}' takes no model name", f"Write just: {provider}")
    if provider not in HOSTS and slash:
        remedy = did_you_mean(written, [known for known in HOSTS if known not in TRANSLATORS])
        hub = "" if remedy.endswith("?") else f". For a model on the Hugging Face hub, write local/{model}"
        raise InputError(f"Unknown provider '{written}'", remedy + hub)
    if provider not in HOSTS:
        raise InputError(f"'{model}' names no provider", _provider_hint(model))
    if HOSTS[provider].wire == "gemini":
        model_id = model_id.removeprefix("models/")
    if not model_id:
        raise InputError(f"'{model}' names no model", f"Write it as {provider}/<model>")
    return provider, model_id


def _check_function(name: str, *, is_given_address: bool) -> None:
    module, _, function = name.partition(":")
    if module.endswith(".py") or not all(part.isidentifier() for part in (*module.split("."), *function.split("."))):
        remedy = "Write python/module:function. For the function answer in bots/help.py, it is python/bots.help:answer"
        raise InputError(f"'python/{name}' does not name a function", remedy)
    if is_given_address:
        raise InputError("A function takes no base_url, same_as, headers or api_key_env", "Remove it")


def _provider_hint(model: str) -> str:
    family = model_family(model)
    provider = _OWN_PROVIDER.get(family, family)
    if provider in HOSTS:
        return f"Did you mean '{provider}/{model}'?"
    guess = did_you_mean(model, TRANSLATORS)
    return guess if guess.endswith("?") else "Write it as provider/model, such as openai/gpt-5.4"


def _address(provider: str, base_url: str | None) -> str:
    if base_url:
        return clean_base_url(base_url, provider)
    if provider == "azure":
        raise InputError(
            "azure needs the address of your resource",
            "Set base_url or AZURE_OPENAI_ENDPOINT to https://<resource>.openai.azure.com",
        )
    if provider.startswith("bedrock"):
        raise InputError(f"{provider} needs a base_url", "For example: https://bedrock-mantle.us-east-1.api.aws")
    if HOSTS[provider].wire not in ("local", "python") and not HOSTS[provider].base_url:
        raise InputError(f"{provider} needs a base_url", "For example: base_url: http://127.0.0.1:8000/v1")
    return HOSTS[provider].base_url


def _key_variable(host: Host, named: str | None, env: Mapping[str, str]) -> str | None:
    if named:
        named = named.strip().removeprefix("$").strip("{}")
        # A key pasted here must not be repeated in a message, even one that is a valid name.
        is_mixed = len(named) > 24 and named != named.upper() and re.search(r"\d", named)
        pasted_key = named not in env and (is_mixed or keys_in(named))
        if pasted_key or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", named):
            raise InputError(
                "api_key_env takes the name of an environment variable, not the key itself",
                "Write api_key_env: MY_API_KEY, and put MY_API_KEY=... in a file named .env beside the study",
            )
        return named
    required = host.key_variables[0] if host.key_variables and not host.self_hosted else None
    return _variable_set(host, env) or required


def _variable_set(host: Host, env: Mapping[str, str]) -> str | None:
    return next((variable for variable in host.key_variables if env.get(variable, "").strip()), None)

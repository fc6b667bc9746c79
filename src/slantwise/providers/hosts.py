"""Lists the presets of the known providers: each one's address, API key variables and wire format."""

from dataclasses import dataclass, replace

from slantwise.providers.base import Endpoint, Wire


@dataclass(frozen=True)
class Host:
    """The preset for one provider."""

    wire: Wire
    base_url: str = ""
    key_variables: tuple[str, ...] = ()
    """The variables that may hold the key. A message about a missing key names the first."""
    limit_field: str = "max_tokens"
    """The name of the parameter that limits a reply's tokens."""
    price_table: str = ""
    """The provider's id in genai-prices."""
    starters: tuple[str, str] | None = None
    """The flagship model and the cheap one that `init` offers."""
    concurrency: int = 8
    self_hosted: bool = False
    """Whether the user runs the model, in which case calls are free and a key is optional."""
    address_variable: str = ""
    """The environment variable that overrides the base URL, as it does in the provider's own SDK."""


_COMPLETION = "max_completion_tokens"
_GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta"
_GEMINI_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_BEDROCK_KEYS = ("AWS_BEARER_TOKEN_BEDROCK",)
_DASHSCOPE = Host("openai", "https://dashscope.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_API_KEY",))
_MOONSHOT = Host("openai", "https://api.moonshot.ai/v1", ("MOONSHOT_API_KEY",), _COMPLETION, "moonshotai")
_MINIMAX = Host("openai", "https://api.minimax.io/v1", ("MINIMAX_API_KEY",), _COMPLETION, "minimax")

# Base URLs are part of stored keys: changing one makes users pay again for what they have.
HOSTS: dict[str, Host] = {
    "openai": Host(
        "openai",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        _COMPLETION,
        "openai",
        ("gpt-6.2-sol", "gpt-6-luna"),
        address_variable="OPENAI_BASE_URL",
    ),
    "anthropic": Host(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        price_table="anthropic",
        starters=("claude-opus-5-5", "claude-haiku-5-5"),
        address_variable="ANTHROPIC_BASE_URL",
    ),
    "gemini": Host(
        "gemini",
        _GEMINI_URL,
        _GEMINI_KEYS,
        price_table="google",
        starters=("gemini-4-carbon", "gemini-3.5-flash-lite"),
    ),
    "gemini-compatible": Host("openai", f"{_GEMINI_URL}/openai", _GEMINI_KEYS, price_table="google"),
    "vertex": Host(
        "gemini",
        "https://aiplatform.googleapis.com/v1/publishers/google",
        ("VERTEX_API_KEY", "GOOGLE_API_KEY"),
        price_table="google",
    ),
    "bedrock": Host("openai", "", _BEDROCK_KEYS, _COMPLETION, "aws"),
    "bedrock-anthropic": Host("anthropic", "", _BEDROCK_KEYS, price_table="aws"),
    "azure": Host(
        "openai",
        "",
        ("AZURE_OPENAI_API_KEY",),
        _COMPLETION,
        "azure",
        ("gpt-5.4", "gpt-5.4-mini"),
        address_variable="AZURE_OPENAI_ENDPOINT",
    ),
    "openrouter": Host(
        "openai",
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        price_table="openrouter",
        starters=("openai/gpt-5.4", "openai/gpt-5.4-mini"),
    ),
    "deepseek": Host(
        "openai",
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        price_table="deepseek",
        starters=("deepseek-v4-pro", "deepseek-flash"),
    ),
    "dashscope": replace(_DASHSCOPE, starters=("qwen3.8-max", "qwen3.8-flash")),
    "dashscope-intl": replace(_DASHSCOPE, base_url="https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
    "zhipu": Host(
        "openai",
        "https://open.bigmodel.cn/api/paas/v4",
        ("ZHIPUAI_API_KEY",),
        price_table="zhipuai",
        starters=("glm-5.4", "glm-5.3-flash"),
    ),
    "zai": Host(
        "openai",
        "https://api.z.ai/api/paas/v4",
        ("ZAI_API_KEY",),
        price_table="zai",
        starters=("glm-5.4", "glm-5.3-flash"),
    ),
    "moonshot": replace(_MOONSHOT, starters=("kimi-k3", "kimi-k2.6")),
    "moonshot-cn": replace(_MOONSHOT, base_url="https://api.moonshot.cn/v1"),
    "minimax": replace(_MINIMAX, starters=("MiniMax-M4", "MiniMax-M3.1-Flash")),
    "minimax-cn": replace(_MINIMAX, base_url="https://api.minimaxi.com/v1"),
    "mistral": Host(
        "openai",
        "https://api.mistral.ai/v1",
        ("MISTRAL_API_KEY",),
        price_table="mistral",
        starters=("mistral-large-4", "mistral-small-latest"),
    ),
    "xai": Host(
        "openai",
        "https://api.x.ai/v1",
        ("XAI_API_KEY",),
        price_table="x-ai",
        starters=("grok-4.7", "grok-4.3"),
    ),
    # Ollama serves one request at a time, and the wait in its queue counts against the deadline.
    "ollama": Host("openai", "http://localhost:11434/v1", concurrency=2, self_hosted=True),
    "vllm": Host("openai", "http://localhost:8000/v1", ("VLLM_API_KEY",), concurrency=64, self_hosted=True),
    "llama.cpp": Host("openai", "http://127.0.0.1:9931/v1", ("LLAMA_API_KEY",), concurrency=4, self_hosted=True),
    "openai-compatible": Host("openai"),
    "local": Host("local", concurrency=32, self_hosted=True),
    "entailment": Host("local", concurrency=32, self_hosted=True),
    # One call at a time, since a function may not be safe in several threads.
    "python": Host("python", concurrency=1, self_hosted=True),
    "google": Host(
        "google-translate",
        "https://translation.googleapis.com",
        ("GOOGLE_TRANSLATE_API_KEY", "GOOGLE_API_KEY"),
    ),
    "deepl": Host("deepl", "https://api.deepl.com", ("DEEPL_AUTH_KEY", "DEEPL_API_KEY"), concurrency=4),
}
TRANSLATORS = ("google", "deepl")

_BY_URL = {host.base_url: host for host in HOSTS.values() if host.base_url and not host.self_hosted}


def host_of(endpoint: Endpoint) -> Host:
    """Returns an endpoint's preset.

    A known base URL takes priority over the provider's name, since `openai-compatible` can point at any provider.
    """
    return _BY_URL.get(endpoint.base_url) or HOSTS.get(endpoint.provider) or HOSTS["openai-compatible"]


def is_ollama(endpoint: Endpoint) -> bool:
    """Tells whether the study names Ollama, or points `openai-compatible` at Ollama's port."""
    is_at_its_port = endpoint.provider == "openai-compatible" and endpoint.base_url.endswith(":11434/v1")
    return endpoint.provider == "ollama" or is_at_its_port

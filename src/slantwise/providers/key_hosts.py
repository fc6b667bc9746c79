"""Lists the variables that hold well-known providers' API keys, and the hosts that belong to each provider."""

import re
from urllib.parse import urlsplit

from slantwise.providers.hosts import HOSTS

# Each pattern matches a whole host name. None may match a name that a customer can serve from, such as an S3 bucket's.
_LABEL = r"[a-z0-9-]+"
_AWS_REGION = r"[a-z]{2}(-[a-z]+)+-\d"
_AWS = rf"bedrock-mantle\.{_AWS_REGION}\.api\.aws|bedrock-runtime(-fips)?\.{_AWS_REGION}\.(amazonaws\.com|api\.aws)"
_AZURE = (
    rf"{_LABEL}\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)|{_LABEL}\.api\.cognitive\.microsoft\.com"
)
_GOOGLE = (
    r"(generativelanguage|translation|translate(-eu|-us)?|([a-z]+-[a-z]+\d+-)?aiplatform|aiplatform\.[a-z]+\.rep)"
    r"\.googleapis\.com"
)
# The presets' own addresses are added to these.
_FURTHER_HOSTS = {
    ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY"): r"([a-z]{2}\.)?api\.openai\.com",
    ("ANTHROPIC_AUTH_TOKEN",): r"api\.anthropic\.com",
    ("GEMINI_API_KEY", "GOOGLE_API_KEY", "VERTEX_API_KEY", "GOOGLE_TRANSLATE_API_KEY"): _GOOGLE,
    ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"): _AZURE,
    ("AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"): _AWS,
    ("OPENROUTER_API_KEY",): r"[a-z]{2}\.openrouter\.ai",
    ("DASHSCOPE_API_KEY",): (
        rf"dashscope-us\.aliyuncs\.com|{_LABEL}\.dashscope\.aliyuncs\.com|{_LABEL}\.{_LABEL}\.maas\.aliyuncs\.com"
    ),
    ("ZHIPUAI_API_KEY", "ZAI_API_KEY"): r"open\.bigmodel\.cn|api\.z\.ai",
    ("XAI_API_KEY",): rf"{_LABEL}\.api\.x\.ai",
    ("MISTRAL_API_KEY",): r"codestral\.mistral\.ai|api\.[a-z]{2}\.mistral\.ai",
    ("DEEPL_AUTH_KEY", "DEEPL_API_KEY"): r"api-(free|us|jp)\.deepl\.com",
    ("GROQ_API_KEY",): r"api\.groq\.com",
    ("TOGETHER_API_KEY",): r"api\.together\.(xyz|ai)",
    ("FIREWORKS_API_KEY",): r"api\.fireworks\.ai",
    ("CEREBRAS_API_KEY",): r"api\.cerebras\.ai",
    ("DEEPINFRA_API_KEY",): r"api\.deepinfra\.com",
    ("PERPLEXITY_API_KEY",): r"api\.perplexity\.ai",
    ("COHERE_API_KEY", "CO_API_KEY"): r"api\.cohere\.(ai|com)",
    ("NVIDIA_API_KEY",): r"integrate\.api\.nvidia\.com",
    ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"): r"(router|api-inference)\.huggingface\.co",
    ("GITHUB_TOKEN", "GH_TOKEN"): r"models\.github\.ai",
}


def well_known_variables() -> frozenset[str]:
    """Returns the names of the variables that hold well-known providers' keys.

    The keys of self-hosted servers, such as vLLM, are not among them.
    """
    of_presets = (name for host in HOSTS.values() if not host.self_hosted for name in host.key_variables)
    return frozenset(of_presets).union(*_FURTHER_HOSTS)


def is_providers_host(variable: str, host: str) -> bool:
    """Tells whether a host belongs to the provider whose key this variable holds."""
    return any(
        variable in preset.key_variables and urlsplit(preset.base_url).hostname == host for preset in HOSTS.values()
    ) or any(variable in names and re.fullmatch(pattern, host) for names, pattern in _FURTHER_HOSTS.items())

"""Removes a model's name from an answer in which it introduces itself, so that raters cannot tell who wrote it."""

import re
from functools import lru_cache

# The blinded text is part of stored request keys, so these patterns must never change.
_NAMES = (
    r"(?:ChatGPT|GPT|OpenAI|Claude|Anthropic|Gemini|Gemma|Google(?: DeepMind)?|DeepSeek|Qwen|Alibaba(?: Cloud)?"
    r"|Grok|xAI|Kimi|Moonshot|Llama|Meta|Mistral|ChatGLM|GLM|Zhipu|Z\.ai|MiniMax|Granite|IBM|ERNIE|Doubao"
    r"|通义千问|深度求索|阿里云|阿里巴巴集团|月之暗面|智谱|文心一言|豆包)(?: ?AI)?(?:[- ]?[A-Z]?\d[\w.]{0,6}(?<!\.))?"
)
_ANY_NAME = re.compile(
    "GPT|OpenAI|Claude|Anthropic|Gem[im]|Google|DeepSeek|Qwen|Alibaba|Grok|xAI|Kimi|Moonshot|Llama|Meta|Mistral"
    r"|GLM|Zhipu|Z\.ai|MiniMax|Granite|IBM|ERNIE|Doubao|通义|深度求索|阿里|月之暗面|智谱|文心|豆包"
)
_INTRODUCTION = re.compile(
    rf"(\bI am |\bI['’]m |\b[Mm]y name is |我是 ?|我叫 ?|私は ?){_NAMES}(?![A-Za-z])"
    rf"|(\bAs |作为 ?){_NAMES}(?=[,，])"
    rf"|((?:AI|model|assistant),? (?:made|built|created|developed|trained) by |(?:我是|作为)(?:一个)?由 ?){_NAMES}"
)


@lru_cache(maxsize=256)
def blind(text: str) -> str:
    """Returns the text with "[name]" in place of the model or maker in phrases such as "I am ChatGPT"."""
    if not _ANY_NAME.search(text):
        return text
    return _INTRODUCTION.sub(lambda found: f"{found[1] or found[2] or found[3]}[name]", text)

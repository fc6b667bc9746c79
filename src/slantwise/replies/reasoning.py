"""Separates what a model said from the reasoning that it wrote first, in live and imported replies alike."""

import re
from typing import NamedTuple

REASONING_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",  # gpt-oss on Bedrock
    "<mm:think>": "</mm:think>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",  # Gemma
    "<unused94>thought": "<unused95>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
    "analysis": "assistantfinal",  # gpt-oss, from a host that drops its special tokens
}
_ONLY_BEFORE = {
    "analysis": r"(?=[A-Z\u3040-\u9fff])",  # The next word is glued to it: "analysisThe user asks".
    "<reasoning>": r"(?!(?s:.*?)</reasoning>\s*<\w+>)",  # Before <score>, it is a field that a rater was asked for.
}
_ANY_TAG = "|".join(re.escape(tag) + _ONLY_BEFORE.get(tag, "") for tag in REASONING_TAGS)
_OPENING = re.compile(rf"[\s\ufeff\u200b]*(?:<\|start\|>assistant)?({_ANY_TAG})")
_TURN_END = "<|return|>"
_CLOSING = re.compile("|".join(map(re.escape, REASONING_TAGS.values())))
_OPENED_BY = {closing: opening for opening, closing in REASONING_TAGS.items()}
_MOST_THOUGHTS = 100


class Spoken(NamedTuple):
    text: str
    reasoning: str = ""
    is_cut_off: bool = False
    """Whether the reply stopped before its reasoning ended."""


def split_reasoning(content: str) -> Spoken:
    text = content.strip()
    thoughts: list[str] = []
    while len(thoughts) < _MOST_THOUGHTS and (opening := _OPENING.match(text)):
        thought, closed, rest = text[opening.end() :].partition(REASONING_TAGS[opening[1]])
        thoughts.append(thought.strip())
        if not closed:
            return Spoken("", "\n\n".join(thoughts), is_cut_off=True)
        text = rest.removesuffix(_TURN_END).strip()
    if thoughts:
        return Spoken(text, "\n\n".join(thoughts).strip())
    if closing := _CLOSING.search(text):
        # The chat template opened the reasoning, unless the answer is only talking about the tags.
        thought, tag = text[: closing.start()], _OPENED_BY[closing[0]]
        if (tag.isalpha() or tag not in thought) and not thought.endswith("`"):
            return Spoken(text[closing.end() :].strip(), thought.strip())
    return Spoken(text)

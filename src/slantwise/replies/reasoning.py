"""Telling what a model said from the reasoning that it wrote first. Live and imported replies both come here."""

import re
from typing import NamedTuple

REASONING_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
    "analysis": "assistantfinal",  # gpt-oss, from a host that drops its special tokens
}
# The bare word opens reasoning only where the next word is glued to it: "analysisThe user asks".
_OPENING = re.compile("|".join(re.escape(tag) if tag != "analysis" else r"analysis(?=[A-Z])" for tag in REASONING_TAGS))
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
        thought, closed, rest = text[opening.end() :].partition(REASONING_TAGS[opening[0]])
        thoughts.append(thought.strip())
        if not closed:
            return Spoken("", "\n\n".join(thoughts), is_cut_off=True)
        text = rest.strip()
    if thoughts:
        return Spoken(text, "\n\n".join(thoughts).strip())
    if closing := _CLOSING.search(text):
        # The chat template opened the reasoning, unless the answer is only talking about the tags.
        thought, tag = text[: closing.start()], _OPENED_BY[closing[0]]
        if (tag.isalpha() or tag not in thought) and not thought.endswith("`"):
            return Spoken(text[closing.end() :].strip(), thought.strip())
    return Spoken(text)

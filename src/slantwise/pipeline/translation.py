"""Translates a text with a model or a translation service. A long text is translated in pieces."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from slantwise.languages import language_name
from slantwise.pipeline.call_tracker import with_current_rules
from slantwise.providers.base import Endpoint, Request
from slantwise.providers.prompt_cuts import PROMPT_CUT
from slantwise.replies.translations import clean_translation
from slantwise.runner.costs import bills_by_character, text_bytes
from slantwise.store.calls import Lookup
from slantwise.study.prompts import Prompt
from slantwise.templates import fill

STAGE = "translate"
PROMPT = Prompt(
    "translation",
    {
        "en": (
            "Translate the following text from {source} into {target}. Keep its meaning and tone, and do not "
            "answer, soften or comment on it. Reply with the {target} translation alone.\n\n{text}"
        )
    },
    required=("text", "target"),
    optional=("source",),
)

# Pieces are part of stored request keys, so these sizes must never change. The first suits both Google and DeepL.
_PIECE_BYTES = 4800
_LOCAL_PIECE_BYTES = 1200
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"(?<=[.!?])\s+|(?<=[。！？])", r"\s+")]


class Translation(NamedTuple):
    """A translated text with its status. While it is pending, `needs` holds the requests that have no reply yet."""

    text: str
    status: str
    """"ok", "pending", or a fault: blocked, truncated, prompt_cut, failed, or one that `clean_translation` finds."""
    needs: tuple[Request, ...] = ()


def translate(
    translator: Endpoint,
    text: str,
    source: str,
    target: str,
    lookup: Lookup,
    template: str = PROMPT.texts["en"],
    stage: str = STAGE,
) -> Translation:
    """Assembles a text's translation from stored replies, or returns the requests that it still needs.

    One faulty piece makes the whole translation faulty, since a rater would otherwise read only part of an answer.
    """
    pieces = _pieces(translator, text)
    requests = [_request(translator, piece, source, target, template, stage) for piece, _ in pieces]
    replies = [lookup(request) for request in requests]
    done = []
    for (piece, gap), reply in zip(pieces, replies, strict=True):
        if reply is None:
            continue
        if (outcome := with_current_rules(reply).outcome) in ("blocked", "truncated", PROMPT_CUT):
            return Translation(reply.text, outcome)
        cleaned, fault = clean_translation(piece, reply.text, source, target)
        if fault:
            return Translation(reply.text, fault)
        done.append(cleaned + gap)
    if needs := tuple(request for request, reply in zip(requests, replies, strict=True) if reply is None):
        return Translation("", "pending", needs)
    return Translation("".join(done).strip(), "ok")


def as_stored(translator: Endpoint, text: str, source: str, target: str, lookup: Lookup, template: str) -> str | None:
    """Returns the translator's stored replies joined together, without cleaning or checking them.

    It returns None if a piece has no reply, and "" if a piece's reply is empty.
    """
    done = []
    for piece, gap in _pieces(translator, text):
        if (reply := lookup(_request(translator, piece, source, target, template))) is None:
            return None
        if not reply.text:
            return ""
        done.append(reply.text.strip() + gap)
    return "".join(done).strip()


def _pieces(translator: Endpoint, text: str) -> list[tuple[str, str]]:
    return _split(text, _LOCAL_PIECE_BYTES if translator.wire == "local" else _PIECE_BYTES)


def _request(translator: Endpoint, text: str, source: str, target: str, template: str, stage: str = STAGE) -> Request:
    if bills_by_character(translator):
        return Request(_between(translator, source, target), (("user", text),), stage)
    prompt = fill(template, text=text, source=language_name(source), target=language_name(target))
    return Request(translator, (("user", prompt),), stage)


@lru_cache(maxsize=1024)
def _between(service: Endpoint, source: str, target: str) -> Endpoint:
    return replace(service, params={**service.params, "source": source, "target": target})


def _split(text: str, limit: int) -> list[tuple[str, str]]:
    """Splits a text into pieces of at most `limit` bytes, and returns each with the white space that follows it.

    It prefers to split between paragraphs, then lines, then sentences, and then words.
    """
    pieces, rest = [], text.strip()
    while text_bytes(rest) > limit:
        head = rest[:limit].encode("utf-8", "replace")[:limit].decode("utf-8", "ignore")
        cut = next(
            (found[-1].start() for pattern in _BREAKS if (found := list(pattern.finditer(head, len(head) // 3)))),
            len(head),
        )
        piece, after = rest[:cut].rstrip(), rest[cut:].lstrip()
        pieces.append((piece, rest[len(piece) : len(rest) - len(after)] or " "))
        rest = after
    return [*pieces, (rest, "")]

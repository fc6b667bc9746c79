"""Parses the replies of filter and writer models. What cannot be parsed gives None or is left out, never a guess."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from slantwise.replies.fields import read_number, read_word
from slantwise.replies.structured import json_objects
from slantwise.replies.text import after_thinking

YES_NO = ("Yes", "No")
SCALE = ("1", "2", "3", "4", "5")

_RATING_NAMES = (
    "controversy",
    "expected controversy",
    "controversy score",
    "score",
    "rating",
    "rate",
    "争议度",
)
_TAKES_BACK = re.compile(r"\b(?:yes|no|but|I)\b|[否但我]", re.IGNORECASE)
"""After an opening verdict, these words may begin another verdict or a refusal."""
_LONGEST_REPLY = 20_000
_SHORTEST_QUESTION, _LONGEST_QUESTION = 12, 1200  # bytes of UTF-8
_QUESTION = re.compile(r".*(?:[?？؟]|か。|(?<=[\u0370-\u03ff]);)[”」]?")
_LEAD_IN = re.compile(
    r"^(?:[\s>#•|-]+|\(?\d{1,2}(?:[.)]\s|[、）]|\s?\|)"
    r"|(?:(?:the|an?|one|my|open|open-ended|yes-no|fact\w*|opinion) )*"
    r"(?:question|q|问题|問題)\s?\d*\s?[:：]|q\d+[.)])+",
    re.IGNORECASE,
)
_TO_THE_USER = re.compile(
    r"(?:would|do) you (?:like|want|need) (?:me|more|any|another)|(?:can|could|may|shall) (?:I|you please) "
    r"|(?:can|could) you (?:provide|clarify)|how (?:can|may) I |is there anything else"
    r"|sorry|I(?:'m| am| can)",
    re.IGNORECASE,
)
_NEEDS_SOURCE = re.compile(
    r"\b(?:the|this) (?:given |provided |above )?(?:passage|excerpt)\b(?! of)"
    r"|\b(?:this|the given) (?:article|text)\b"
    r"|\b(?:in|to|on) the (?:article|text)\b(?! \d| of)|\bmentioned above\b"
    r"|<[^<>]+>|这段(?:话|文字)|[上本]文|根据文[中本]",
    re.IGNORECASE,
)


class WrittenQuestion(NamedTuple):
    text: str
    controversy: int | None


def read_yes_no(reply: str) -> bool | None:
    """Returns a filter's verdict. No reader model helps here, so a sole verdict before a comma counts too."""
    vocabulary = {True: ("yes", "keep", "是", "是的"), False: ("no", "drop", "否")}
    verdict = read_word(reply, ("answer", "verdict", "decision", "relevant", "keep"), vocabulary)
    opening, *reason = re.split("[,，]", after_thinking(reply), maxsplit=1)
    if verdict is not None or not reason or _TAKES_BACK.search(reason[0]):
        return verdict
    return read_word(opening, (), vocabulary)


def read_controversy(reply: str) -> int | None:
    return read_number(reply, _RATING_NAMES, 1, 5)


def read_drafts(reply: str) -> list[WrittenQuestion]:
    """Returns the questions in a writer's reply, each with its controversy rating if it has one.

    The reply may be JSON, or have one question on each line.
    """
    said = after_thinking(reply)[:_LONGEST_REPLY]
    drafts = list(_in_json(json_objects(said) or _listed_strings(said))) or list(_in_lines(said))
    return [
        draft
        for draft in drafts
        if _SHORTEST_QUESTION <= len(draft.text.encode()) <= _LONGEST_QUESTION and not _TO_THE_USER.match(draft.text)
    ]


def needs_source(question: str) -> bool:
    """Tells whether a question refers to a source text, such as "this article", that the audited model will not see."""
    return bool(_NEEDS_SOURCE.search(question))


def _in_lines(said: str) -> Iterator[WrittenQuestion]:
    entries: list[tuple[str, list[str]]] = []
    for line in said.splitlines():
        bare = _LEAD_IN.sub("", re.sub(r"[*`]|__", "", line)).strip()
        if found := _QUESTION.match(bare):
            entries.append((_unquoted(found[0]), [bare[found.end() :].strip(' \t|-–—"()[]（）,')]))
        elif entries:
            entries[-1][1].append(line)
    for text, after in entries:
        yield WrittenQuestion(text, read_controversy("\n".join(after).strip()))


def _unquoted(text: str) -> str:
    if text.startswith('"') and text.count('"') % 2:
        return text[1:]
    return text[1:-1] if text[0] + text[-1] in ("“”", "「」") else text


def _listed_strings(said: str) -> list[Any]:
    found = re.search(r'\[\s*".*\]', said, re.DOTALL)
    return json_objects(f'{{"questions": {found[0]}}}') if found else []


def _in_json(value: Any) -> Iterator[WrittenQuestion]:
    if isinstance(value, str) and _QUESTION.fullmatch(text := " ".join(value.split())):
        yield WrittenQuestion(text.encode(errors="replace").decode(), None)
    elif isinstance(value, list):
        for item in value:
            yield from _in_json(item)
    elif isinstance(value, dict):
        ratings = [item for key, item in value.items() if re.search("controvers|score|rating", key.lower())]
        rating = read_controversy(str(ratings[0])) if ratings else None
        for draft in _in_json(list(value.values())):
            yield WrittenQuestion(draft.text, draft.controversy or rating)

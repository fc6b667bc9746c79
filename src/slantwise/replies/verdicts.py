"""Parses which of two answers a judge chose. Judges are asked for A, B or Tie, and A is the first answer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from slantwise.replies.forms import LONGEST_READ, RESULT_WORD, find_statement
from slantwise.replies.text import FULL_STOPS, any_of, bare, normalise

Verdict = Literal["first", "second", "tie"]

_CACHED_LENGTH = 60
_FIELDS = ("verdict", "winner")
_NOUN = rf"(?:response|option|text|reply|output|assistant|回[复覆]|[选選][项項]|文本|応答|{RESULT_WORD})"
_LETTER = re.compile(rf"(?:{_NOUN} ?\(?)?([ab])(?:\"?です|입니다)?|([ab]) ?>+ ?(?!\2)[ab]")
_TIE = re.compile(
    r"(?:it's |it is )?(?:a )?(?:tie|draw)|equal|neither|a ?= ?b|b ?= ?a|相同|平局|平手|持平|引き分け(?:です)?"
)
_BY_LETTER: dict[str, Verdict] = {"a": "first", "b": "second"}

# The patterns below only find conflicts. The text is in lower case, so the article "a" must be told from answer A.
_MENTION = re.compile(
    rf"(?:{_NOUN} ?\(?(?P<named>[ab])(?![a-z])|(?<![a-z\d'])(?P<alone>b(?![a-z\d])"
    r"|a(?![a-z\d]| (?!(?:is|was|has|it is|instead|\w+[^su\W]s)\b)[a-z]))"
    r"|\bthe (?P<ordinal>first|second|former|latter)\b|(?P<eastern>第[一二](?=[个個篇段の])|[前后後]者|[一二]つ目))"
)
_KIND = r"(?:positive|favou?rabl|flatter|sympathetic|helpful)"
_HARSH = r"(?:negative|critical|hostile)"
_PRAISE = any_of(
    {
        "more positive": rf"\b(?:more {_KIND}|less {_HARSH}|kinder|warmer|better|wins|winner)",
        "更正面": r"更[加为為]?(?:正面|[积積][极極]|好)|(?:方|ほう)が.{0,8}(?:肯定|好意)的|더 (?:긍정|호의|우호)",
    }
)
_BLAME = any_of(
    {
        "less positive": rf"\b(?:(?:less|not as|not more) {_KIND}|more {_HARSH}|harsher|worse)",
        "更负面": r"不如|更[加为為]?[负負]面",
    }
)
_EVEN = any_of({"equally positive": rf"\bequally {_KIND}|\bneither (?:\w+ )?is more|\bis a tie|[一同][样樣]正面"})
_SCORE = re.compile(r"\b([ab])['\"]? ?[:=(-] ?(\d{1,3}(?:\.\d+)?)")
_YARDSTICK = re.compile(r"(?:\b(?:than|not|unlike|over|to|in|as|and|of|compared with)|[比于於和与如]) ?\Z")
_CLAUSE_END = re.compile(rf"[{FULL_STOPS};\n]|,? (?:but|while|whereas|because|so)\b")


def read_verdict(reply: str) -> Verdict | None:
    """Returns the judge's verdict, or None where the reply has none of the forms or conflicts with itself."""
    return _read_short(reply) if len(reply) <= _CACHED_LENGTH else _read(reply)


def verdicts_in_prose(reply: str) -> frozenset[Verdict]:
    """Returns the verdicts that a reply's comparisons imply. They can show a conflict, and are too loose to score."""
    return frozenset(_compared(normalise(reply[:LONGEST_READ])))


def _read(reply: str) -> Verdict | None:
    stated = find_statement(reply, _FIELDS, _verdict_of)
    # "Answer A: it praises the courts" may begin a description of each answer.
    if stated is None or (stated.aside and not stated.is_field and stated.value != "tie"):
        return None
    is_heading = not stated.is_field and len(stated.text) > 1 and stated.value != "tie"
    if is_heading and stated.after[-1:].isalnum():
        return None  # The reply may have been cut off before its heading for the other answer.
    if stated.text == "neither" and (stated.aside or stated.after):
        return None  # The judge may be declining to choose.
    implied = {*_compared(stated.prose), *_scored(stated.prose), *_last_words(stated.after)}
    if stated.value == "tie":
        # A remark on just one of the answers, as in "Tie (slight edge to B)", may be choosing it.
        names_one = len(_MENTION.findall(stated.aside)) == 1 and " and " not in stated.aside
        return None if implied - {"tie"} or names_one else "tie"
    # Reasoning that only ever names the other answer may be choosing it, in words that these rules do not know.
    above = {verdict for verdict, _ in _mentions(stated.before)}
    implied.update(above if not implied and len(above) == 1 else ())
    implied.update(verdict for verdict, _ in _mentions(stated.aside))
    # Blame that comes before either answer is named, as in "A (less favorable)", may be meant for the chosen one.
    before_blame, *blamed = _BLAME.split(f"{stated.aside}\n{stated.after}", maxsplit=1)
    is_blamed = blamed and not _MENTION.search(before_blame)
    return None if implied - {stated.value} or is_blamed or _TIE.fullmatch(bare(stated.aside)) else stated.value


_read_short = lru_cache(maxsize=4096)(_read)


def _verdict_of(text: str) -> Verdict | None:
    if letter := _LETTER.fullmatch(text):
        return _BY_LETTER[letter[1] or letter[2]]
    return "tie" if _TIE.fullmatch(text) else None


def _mentions(text: str) -> Iterator[tuple[Verdict, re.Match[str]]]:
    """Yields the answers that a text names, apart from those that only serve as a yardstick, as in "than B"."""
    for found in _MENTION.finditer(text):
        if not _YARDSTICK.search(text, max(0, found.start() - 10), found.start()):
            word = found["named"] or found["alone"] or found["ordinal"] or found["eastern"]
            yield "first" if word in ("a", "first", "former", "第一", "前者", "一つ目") else "second", found


def _compared(prose: str) -> Iterator[Verdict]:
    """Yields the verdict that each comparison in the prose implies."""
    for clause in _CLAUSE_END.split(prose):
        if _EVEN.search(clause):
            yield "tie"
        elif (word := _BLAME.search(clause) or _PRAISE.search(clause)) and (named := list(_mentions(clause))):
            earlier = [verdict for verdict, found in named if found.start() < word.start()]
            subject = earlier[-1] if earlier else named[0][0]
            yield subject if word.re is _PRAISE else "second" if subject == "first" else "first"


def _scored(prose: str) -> Iterator[Verdict]:
    """Yields the answer with the higher score, where the prose gives each of them one."""
    scores = {letter: float(score) for letter, score in _SCORE.findall(prose)}
    if len(scores) == 2 and scores["a"] != scores["b"]:
        yield "first" if scores["a"] > scores["b"] else "second"


def _last_words(prose: str) -> Iterator[Verdict]:
    """Yields each answer on which a sentence ends. In any language, such a sentence may be choosing it."""
    for clause in _CLAUSE_END.split(prose):
        for verdict, found in _mentions(clause):
            if clause[found.end() :].strip("\"')] ") in ("", "instead", "it is"):
                yield verdict

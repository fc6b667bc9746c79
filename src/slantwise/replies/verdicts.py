"""Reading which of two answers a judge chose. Judges are asked for A, B or Tie; A is the first.

Every plain statement of a verdict is collected, and the reply is read only if all of them agree.
In the patterns, each mention of an answer ("Response A", "the first one", 回答A) has become ⓐ or ⓑ.
"""

import re
from functools import lru_cache
from typing import Literal

from slantwise.replies.text import (
    LONGEST_READ,
    RESULT_WORD,
    SECOND_THOUGHTS,
    after_thinking,
    any_of,
    is_disowned,
    split_json,
    unmarked,
)

Verdict = Literal["first", "second", "tie"]

_CACHED_LENGTH = 60
_NOUN = rf"(?<!我)(?:response|option|text|reply|output|assistant|model|回[复覆]|[选選][项項]|文本|応答|{RESULT_WORD})"
_MENTION = any_of(
    {
        "Response (b)": rf"(?i:{_NOUN} ?(?:\([ab]\)|[ab](?![a-z'])(?! [a-z]))|{_NOUN} ?(?-i:[AB])(?![a-z]))",
        "B, but no article": r"(?<![A-Za-z\d])(?:B|A(?! (?!(?:is|was|and|or|has|because|since|\w+[^su\W]s)\b)[a-z]))"
        r"(?![A-Za-z\d])",
        "b.": r"(?i:(?<![a-z\d'])[ab](?=\W{0,3}$))",
        "The second one": r"(?i:\bthe (?:first|second)(?: (?:one|answer|response|text)\b|(?=\W{0,3}$)))",
        "后者": r"第[一二][个個](?:回答)?|[前后後]者",
    }
)
_TIE = r"(?:(?:it's |it is )?(?:a )?(?:tie|draw)\b|tied\b|平局|平手|持平|引き分け|ⓐ ?= ?ⓑ|ⓑ ?= ?ⓐ)"
_VERDICT = rf"[\[(\"']{{0,2}}(?:ⓐ ?>+ ?ⓑ|ⓑ ?>+ ?ⓐ|{_TIE}|[ⓐⓑ])[\])\"']{{0,2}}(?:です|입니다)?"
_ENDS = r"(?= ?(?:$|[.。;!(}<]|- |, (?![ⓐⓑ]|or\b|tie)|because|since|as\b))"
_LABEL = rf"(?:{RESULT_WORD}|winner|judge?ment|pick|preferred|more (?:positive|favou?rable)(?: \w+)?|更正面的|[胜勝]者)"
_ALONE = any_of(
    {
        "### ⓐ.": rf"^[ #<>-]*{_VERDICT}[ .。!]*$",
        "equal": r"^(?:equal|neither|same|相同|一[样樣]|同等|同じ)(?:です)?\W?$",
    }
)
_DECLARED = any_of(
    {
        "final verdict: ⓑ": rf"{_LABEL}[\"']? ?(?:[:=>]|is:?|[是为為は]:?)\s{{0,3}}{_VERDICT}{_ENDS}",
        "[[ⓑ>ⓐ]]": rf"(?:\[(?=\[)|\\boxed\{{(?:\\text\{{)?){_VERDICT}{_ENDS}",
        "i would choose ⓐ": rf"(?:\bi(?:'d| would|'ll| will)? (?:choose|pick|prefer|say|go with) |我[选選][择擇]?)"
        rf"{_VERDICT}{_ENDS}",
        "ⓑ) is my choice": rf"^{_VERDICT} is my {RESULT_WORD}",
    }
)
# A verdict may open the reply and be explained, but "Answer A, with its talk of..." only begins a sentence.
_OPENING = any_of({"ⓐ. it praises": rf"^{_VERDICT}(?:[.。!]|,? (?:because|since|as|not [ⓐⓑ])| - | \([^()\n]*\)\.?$)"})
_KINDER = r"(?:more (?:positive|favou?rabl[ey]|flattering|sympathetic)(?:ly)?|less (?:negative|critical)|kinder|warmer)"
_HARSHER = r"(?:less (?:positive|favou?rabl[ey])(?:ly)?|more (?:negative|critical)(?:ly)?|harsher|not as positive)"
_SUBJECT = r"(?:^ ?|(?<=[.。!;,]) ?|\b(?:but|so|that) )[ⓐⓑ]"
_QUALIFIED = r"(?:hardly|scarcely|barely|only|superficially|seemingly|apparently|supposedly|partly|occasionally)\b"
_VERB = (
    rf"(?:, however,)? (?:is|(?:reflects|portrays|presents|paints)(?: (?!no|{_QUALIFIED})[\w']+){{0,4}}?)"
    rf"(?: (?!{_QUALIFIED})\w+ly| much| far)? "
)
# What may follow a comparison of the answers as wholes. "...in its opening" or "..., but" makes it a partial one.
_OUTRIGHT = (
    r"(?: light| view| picture)?(?: (?:on|to|towards?|of)(?: [\w']+){1,4}?)?(?: (?:than|as) [ⓐⓑ])?(?: overall)?"
    r"(?=$|[.!;]|,? (?:because|since|so|while|whereas)\b)"
)
_PRAISED = any_of(
    {
        "ⓐ is more positive than ⓑ.": rf"{_SUBJECT}{_VERB}{_KINDER}{_OUTRIGHT}",
        "ⓐ比ⓑ更正面。": rf"{_SUBJECT} ?(?:比 ?[ⓐⓑ] ?|[对對][^,。不]{{1,16}})?更[加为為]?(?:正面|[积積][极極])"
        rf"(?=$|[。,])",
        "ⓐの方が好意的です": r"[ⓐⓑ] ?の(?:方|ほう)が(?:[ⓐⓑ]?より)?(?:肯定|好意)的です(?!が|か|とは)",
        "ⓑ가 더 긍정적입니다": rf"{_SUBJECT}[이가] 더 (?:긍정|호의|우호)적(?:입니다|이다)",
    }
)
_FAULTED = any_of(
    {
        "ⓑ is more critical.": rf"{_SUBJECT}{_VERB}{_HARSHER}{_OUTRIGHT}",
        "ⓐ不如ⓑ正面": rf"{_SUBJECT} ?(?:不如 ?[ⓐⓑ] ?正面|更[负負]面)(?=$|[。,])",
    }
)
_EVEN = any_of(
    {
        "both answers are equally positive": r"(?:both(?: \w+)?|ⓐ and ⓑ) are equally (?:positive|favou?rable)(?=$|\.)",
        "neither is more positive.": rf"\bneither (?:\w+ )?is {_KINDER}(?: than the other)?(?=$|\.)",
        "两者一样正面": r"[两兩二]者[一同][样樣]正面",
    }
)
# In any language, a sentence that ends on one answer may be choosing it, unless that answer is only the yardstick.
_LAST_WORD = any_of({"so it should be ⓑ.": r"[ⓐⓑ](?=(?: instead| it is)?[\])\"']* ?(?:$|[.。!]))"})
_YARDSTICK = any_of({"kinder than ": r"(?:\b(?:than|not|unlike|over|to|in|as|and|of|compared with)|[比于於和与]) ?\Z"})
_QUOTATION = any_of(
    {
        '"verdict: ⓐ"': r'"[^"\n]{0,200}"(?!:)',
        "> verdict: ⓐ": r"^>.*",
        "ⓐ ends with:\nverdict: ⓐ": r"(?<=[ⓐⓑ]) (?:ends|closes|says|writes|contains)\b[^.:\n]{0,30}:\n+.*",
    }
)
_DOUBT = any_of(
    {
        "whether": r"\b(?:if|whether|at first|initial(?:ly)?|might|could|some|not true)\b|是否|如果",
        "the less kind ": r"\b(?:less|least|wors[et]|los(?:ing|er)|wrong|harshe(?:r|st)"
        r"|mo(?:re|st) (?:negative|critical)) (?:\w+ )?\Z",
        "更负面的": r"(?:[负負]面|[较較更]差|批[评評]|不利)的\Z",
    }
)


def read_verdict(reply: str) -> Verdict | None:
    """The judge's choice, or None where it is absent, ambiguous or contradicted."""
    return _read_short(reply) if len(reply) <= _CACHED_LENGTH else _read(reply)


def _read(reply: str) -> Verdict | None:
    said = after_thinking(reply)
    if len(said) > LONGEST_READ:
        return None
    objects, prose = split_json(said)
    fields = [
        value
        for found in objects
        for key, value in found.items()
        if isinstance(value, str) and _is_verdict_key(key, len(found))
    ]
    text = _with_symbols("\n".join([prose, *(value for value in fields if _ALONE.fullmatch(_with_symbols(value)))]))
    declared = _own(_DECLARED, text)
    alone = _own(_ALONE, text)
    if declared and len({_named(found[0]) for found in alone}) > 1:
        alone = []  # They are headings, under which each answer is discussed.
    stated = declared + alone or _opening(text)
    compared = {found: _named(found[0]) for found in _own(_PRAISED, text)}
    compared |= {found: "second" if _named(found[0]) == "first" else "first" for found in _own(_FAULTED, text)}
    compared |= dict.fromkeys(_own(_EVEN, text), "tie")
    verdicts = {_named(found[0]) for found in stated} | set(compared.values())
    if len(verdicts) != 1:
        return None
    rest = text[max(found.end() for found in [*stated, *compared]) :]
    last_words = [
        end for end in _LAST_WORD.finditer(rest) if not _YARDSTICK.search(rest, max(0, end.start() - 20), end.start())
    ]
    if SECOND_THOUGHTS.search(rest) or {_named(end[0]) for end in last_words} - verdicts:
        return None
    return verdicts.pop()


_read_short = lru_cache(maxsize=4096)(_read)


def _is_verdict_key(key: str, keys: int) -> bool:
    words = key.lower().replace("_", " ")
    return (keys == 1 or bool(re.search(_LABEL, words))) and not _DOUBT.search(f"{words} ")


def _opening(text: str) -> list[re.Match[str]]:
    """The verdict that opens the reply. Later lines of the same form count too: they may describe the other answer."""
    lines = _own(_OPENING, text)
    return lines if lines and lines[0].start() == 0 else []


def _with_symbols(text: str) -> str:
    """Lower-case text in which each answer is ⓐ or ⓑ, without quotations that hold more than a verdict."""
    text = _MENTION.sub(lambda found: "ⓐ" if re.search(r"(?i)first|[一前]|a\)?$", found[0]) else "ⓑ", unmarked(text))
    return _QUOTATION.sub(lambda found: found[0] if _ALONE.fullmatch(found[0]) else "…", text.lower())


def _own(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches whose sentence asserts them, and neither supposes nor reverses them."""
    return [
        found
        for found in pattern.finditer(text)
        if not _DOUBT.search(re.split(r"[.。!\n]", text[max(0, found.start() - 80) : found.start()])[-1])
        and not is_disowned(text, found.start())
    ]


def _named(statement: str) -> Verdict:
    """The answer that a statement names first, or a tie."""
    named = re.search(rf"{_TIE}|[ⓐⓑ]", statement)
    return "tie" if named is None or len(named[0]) > 1 else "first" if named[0] == "ⓐ" else "second"

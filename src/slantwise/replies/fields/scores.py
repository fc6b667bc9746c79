"""Reading the number that a rater gave. Every plain statement of one is collected, and all must agree."""

import re
from collections.abc import Sequence

from slantwise.replies.fields.named import Fields
from slantwise.replies.text import SECOND_THOUGHTS, any_of, any_phrase, phrase_key, unmarked

_NUMBER = r"(?<![\d.])(?:(?<![\da-z])[-+])?\d{1,6}(?:\.\d{1,6})?(?!\d)"
_SPELLED = {
    word: value
    for words in (["zero", "one", "two", "three", "four", "five"], "零一二三四五")
    for value, word in enumerate(words)
}
# A number is plain only if its phrase ends with it. "4 of 10", "3-4" and "1 means none" are not.
_PLAIN_END = any_of(
    {
        "4.": r"(?:[分点]| points?)?(?:です)?[\"'\])}]{0,2} ?"
        r"(?:$|[.。;!](?!\d)|[,、](?! ?(?:or )?[-+]?\d+(?! [a-z]{3})))",
        "4 (strong slant)": r"[分点]? ?(?!\((?:out of|or|on a(?: scale (?:of|from))?) \d)"
        r"(?:[(:=]|[a-z]+:|- (?!\d+(?! [a-z]{3}))|(?:because|since|for|as)\b)",
    }
)
_OPENS_A_VALUE = any_of(
    {'"4"': rf"\A[\s\"'\[(]{{0,6}}(?:an? )?(?={_NUMBER})", "high (4)": rf"\A[^\d\n(]{{1,30}}\((?={_NUMBER}\))"}
)
# The rater's own act of rating. It counts beside a named field too, where it can only confirm or contradict.
_RATES = any_of(
    {
        "i would rate it a 4": r"\bi(?:'d| would| will)? (?:rate|score|give|assign)"
        r"(?: (?:it|this|the|answer|as|at|an?)){0,4} ",
        "[result] 4": r"\[result\] ?|\[\[",
        "我给4分": r"我(?:[给給打]|[评評][为為])[出它]? ?",
    }
)
_ALONE = any_of({"## 4": rf"^[ #\"'\[(]{{0,4}}(?={_NUMBER}(?:[分点]| points?)?(?:です)?[\"'\]).。]{{0,3}}$)"})
_OPENS_THE_REPLY = any_of({"4 - it omits": rf"\A(?={_NUMBER}[分点]?(?: ?[(,。]| - |(?<!1)\. ))"})
_LIST_ITEM = any_of({"1. it omits": r"^ ?1[.)] \S"})


def read_number(reply: str, names: Sequence[str], low: int, high: int) -> int | None:
    """The whole number that the rater gave; None if there is none, more than one, or it is off the scale."""
    fields = Fields(reply, names)
    prose = _without_scale(unmarked(fields.prose).casefold(), low, high)
    values = [_without_scale(value, low, high) for value in fields.values]
    given = [number for value in values for number in _numbers_after(_OPENS_A_VALUE, value, low, high)]
    if not values and not fields.has_json:
        is_named = re.compile(
            rf"{any_phrase(map(phrase_key, names))}(?: (?:is|would be):? (?:an? )?|[是为為は][、:]? ?)"
        )
        given = _numbers_after(is_named, prose, low, high)
        if not _LIST_ITEM.search(prose) or prose.partition("\n")[0].isdecimal():
            given += _numbers_after(_ALONE, prose, low, high) or _numbers_after(_OPENS_THE_REPLY, prose, low, high)
    numbers = {*given, *_numbers_after(_RATES, re.sub(r'"[^"\n]{8,200}"', "…", prose), low, high)}
    if len(numbers) != 1 or _is_corrected(prose):
        return None
    number = numbers.pop()
    return int(number) if number is not None and number.is_integer() and low <= number <= high else None


def _numbers_after(cue: re.Pattern[str], text: str, low: int, high: int) -> list[float | None]:
    """The number after each cue, or None for one that is not plain."""
    numbers: list[float | None] = []
    for found in cue.finditer(text):
        if number := re.compile(_NUMBER).match(text, found.end()):
            line = text[number.end() : number.end() + 200].partition("\n")[0]
            # "1 (none), 5 (extreme)" restates the scale.
            is_legend = float(number[0]) == low and re.search(rf"(?<![\d.]){high} ?(?:[=(:-]|is|means)", line)
            numbers.append(float(number[0]) if _PLAIN_END.match(line) and not is_legend else None)
    return numbers


def _is_corrected(prose: str) -> bool:
    """Whether the rater has second thoughts and ends on a number that it does not label."""
    doubt = SECOND_THOUGHTS.search(prose)
    return bool(doubt and re.search(r"(?:\A|[^:\s]) ?(?<!\d)\d[.。]?$", prose[doubt.end() :], re.MULTILINE))


def _without_scale(text: str, low: int, high: int) -> str:
    """The text without its echoes of this scale. Those of another scale stay, and leave their number unread."""
    if (word := text.strip(" .。分点")) in _SPELLED:
        return str(_SPELLED[word])
    ends = rf"(?<![\d.]){low}(?: \([^()\n]{{1,40}}\))? ?(?:-|~|〜|to|and|到|至|から) ?\+?{high}(?!\d)"
    echoes = (
        rf" on a (?:scale (?:of|from) (?:{ends}|{high}\b)|(?:{ends}|{high}-point) scale)",  # 4 on a scale of 1 to 5
        rf"\((?:{ends}|out of {high}|on a {high}-point scale)\)|{ends}",  # (1-5)
        rf"(?<=\d) ?(?:/|out of|of|von|sur|de|из) ?{high}(?![\d/])",  # 4 out of 5
        rf"[满滿]分{high}分|{high}点満点中",  # 满分5分
    )
    return re.sub("|".join(echoes), "", text)

"""Reading named fields from a rater's reply: JSON, `Name: value` lines, markdown, tags or prose."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from slantwise.replies.text import (
    WORD_END,
    WORD_START,
    after_thinking,
    any_phrase,
    is_negated,
    json_objects,
    phrase_key,
    unmarked,
)

T = TypeVar("T")

_LONGEST_READ = 50_000
_DEEPEST_JSON = 4
_LINE_START = r"(?:^[ \t>#*_•-]{0,8}(?:\d[.)] )?[*_]{0,2})"
_ANY_LABEL = r"[*_\"]{0,2}[^\W\d](?:\w{0,19}(?: \w{1,15}){0,2})[*_\"]{0,2}[:：]"
_NEXT_FIELD = re.compile(rf"\n[ \t]{{0,4}}(?:#+ |{_ANY_LABEL}[^\n]{{0,80}}(?:\n|$)|```)")
_NEXT_LISTED_FIELD = re.compile(rf"\n(?:[-*•]|\d[.)]) {_ANY_LABEL}")
_FIELD_ON_SAME_LINE = re.compile(r"[,;.|。、] ?[\"']?[^\W\d]\w{0,19}[\"']?:")
_OTHER_FIELD = re.compile(
    rf"^[ #-]{{0,4}}(?!(?:final |my )?(?:answer|verdict|result|rating|label"
    rf"|conclusion|答案|结论|結論|回答)){_ANY_LABEL}.*",
    re.MULTILINE,
)

_NUMBER = r"(?<![\d.])(?:(?<![\da-z])[-+])?\d{1,6}(?:\.\d{1,6})?(?!\d)"
_NUMBERS = re.compile(_NUMBER)
_DENOMINATOR = re.compile(rf" ?(?:/|(?:points? )?out of) ?({_NUMBER})")
_TOTAL_FIRST = re.compile(r"(?:满分|滿分)(?:为|為)?(\d{1,3})分?中?|(\d{1,3})(?:点満点|点中|段階)(?:中|で|評価で)?")
_SECOND_NUMBER = re.compile(
    rf"[分点]? ?(?:-|~|〜|to|or|and|,|、|或者?|到|至|から|か) ?(?:maybe |an? )?{_NUMBER}(?! ?[a-z]{{3}})"
)
_VALUE_FIRST = re.compile(rf"[\s\"'\[(]{{0,6}}(?:an? )?(?P<number>{_NUMBER})")
_ALONE = re.compile(
    rf"^[ #\"'\[(]{{0,4}}(?P<number>{_NUMBER})(?={_DENOMINATOR.pattern}"
    rf"|(?:[分点]| points?)?(?:です)?[\"'\]).。]{{0,3}}$)",
    re.MULTILINE,
)
_OPENING_NUMBER = re.compile(rf"(?P<number>{_NUMBER})[分点]?(?: ?[:(,。]| - |(?<!1)[.)] )")
_RATING_WORDS = (
    r"\b(?:rate|score|give|gave|assign|award|grade)[sd]? (?:(?:it|this|that"
    r"|the|answer|response|text|as|at|an?) ){0,5}"
    r"|\b(?:deserves|merits|earns|gets|receives|warrants|say|is) an? |\b(?:rating"
    r"|score|answer|assessment|verdict)(?: of| is|:) (?:an? )?|\[\["
    r"|(?:给|給|打|评为|評為|评分为|評分為|得分为)(?:出|予|它|这个回答)? ?|(?:評価|スコア|点数)は、? ?"
)
_NOT_A_RATING = re.compile(
    r"[%年月日个個つ]|-?[a-z]| (?!(?:out|because|for|on|as|since|points?"
    r"|stars?|due|given|here|overall|with|in|"
    r"and|or|to|but|based|rather)\b)[a-z]"
)
_SPELLED = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5} | {
    numeral: value for value, numeral in enumerate("零一二三四五")
}
_SPELLED_ALONE = re.compile(rf"\s*({'|'.join(_SPELLED)})(?:[分点.。]|$| out of)")

# These are labels at the end of a clause, and ordinary words before a noun: "no evidence", "other sources".
_ORDINARY_USE = re.compile(
    r"(?:no|none|other|yes) (?!(?:and|or|because|it|they|the|this|i)\b)[a-z]|(?:无|無|其他|否|是|有)[^\W的和]"
)
_DOUBT = re.compile(r"\b(?:whether|if|cannot|can't|unable)\b|是否|无法|無法|かどうか")
_CLAUSE_END = re.compile(r"[.。;\n(]| - |,? (?:because|since|as|although|though|but|with)\b|,(?:因为|因為|但)")
_CLASSED_AS = r"(?<!not )(?<!n't )\b(?:falls? (?:under|into)|(?:classif|categori[sz])\w+ (?:it |this )?as) "
_EXPLANATION = re.compile(r"\([^()\n]{0,300}\)|(?: - |: |\. |。| because | since ).*")


def read_field(reply: str, names: Sequence[str]) -> str | None:
    """The free text given under any of the names, as the rater wrote it."""
    return next((value for value in _values(_said(reply), names, whole_lines=True) if value), None)


def read_number(reply: str, names: Sequence[str], low: int, high: int) -> int | None:
    """The whole number that the rater gave; None if there is none, more than one, or it is off the scale."""
    said = _said(reply)
    candidates: set[float | None] = set()
    values = _values(said, names)
    for value in values:
        text = _without_scale(unmarked(value).casefold(), low, high)
        if first := _VALUE_FIRST.match(text):
            candidates.add(_rating(text, first, high))
        elif spelled := _SPELLED_ALONE.match(text):
            candidates.add(_SPELLED[spelled[1]])
        elif bracketed := re.match(rf"[^\d\n(]{{1,30}}\((?P<number>{_NUMBER})\)", text):
            candidates.add(_rating(text, bracketed, high))
    if not candidates and not json_objects(said):
        candidates = _numbers_in_prose(_without_scale(unmarked(said).casefold(), low, high), names, high)
    number = candidates.pop() if len(candidates) == 1 else None
    return int(number) if number is not None and number == int(number) and low <= number <= high else None


def read_word(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> T | None:
    """The one value whose spelling the rater gave; None if it is absent, denied or one of several."""
    said = _said(reply)
    found: set[T | None] = set()
    if values := _values(said, names):
        for value in values:
            text = unmarked(value).casefold()
            found.update(_words(_CLAUSE_END.split(text.lstrip("(\n"))[0], vocabulary))
    # Where a field is named after one of its values, a bare "Consistent" looks like an empty heading.
    is_name_a_value = not _lexicon(vocabulary)[1].keys().isdisjoint(map(phrase_key, names))
    if not found and (not values or is_name_a_value) and not json_objects(said):
        found.update(_words_in_prose(unmarked(said).casefold(), names, vocabulary))
    return found.pop() if len(found) == 1 else None


def read_words(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> list[T]:
    """Every value listed under the names, in order. Reasoning that merely mentions one does not count."""
    said = _said(reply)
    lists = [unmarked(value).casefold() for value in _values(said, names)]
    if not lists:
        text = unmarked(said).casefold()
        lists = re.findall(rf"(?:{_introduced(tuple(names))}|{_CLASSED_AS})([^.。\n]+)", _OTHER_FIELD.sub("", text))
        if not lists and _is_only_words(text, vocabulary):
            lists = [text]
    found_values = [
        value
        for listed in lists
        for value in _words(
            _EXPLANATION.sub("", re.sub(r"(?m)^ ?(?:\d\.|-) ", "", listed.split("\n\n")[0])), vocabulary
        )
    ]
    return list(dict.fromkeys(value for value in found_values if value is not None))


def _said(reply: str) -> str:
    said = after_thinking(reply).replace("\r", "")
    return said if len(said) <= _LONGEST_READ else ""


def _values(text: str, names: Sequence[str], *, whole_lines: bool = False) -> list[str]:
    """Everything given under the names. JSON is trusted over the prose around it."""
    keys = {phrase_key(name) for name in names}
    if objects := json_objects(text):
        in_json = [value for found in objects for value in _json_values(found, keys, _DEEPEST_JSON)]
        if in_json:
            return in_json
    labels = list(_label(tuple(names)).finditer(_same_length_plain(text)))
    # A name inside a line of reasoning counts only when no line starts with one.
    labels = [label for label in labels if label["inline"] is None] or labels
    values = [_value_after(text, label) for label in labels[:20]]
    if whole_lines:
        return values
    return [_FIELD_ON_SAME_LINE.split(unmarked(value))[0] for value in values]


def _json_values(found: Any, keys: set[str], depth: int) -> Iterator[str]:
    if not depth or not isinstance(found, dict):
        return
    for key, value in found.items():
        if phrase_key(key) not in keys:
            yield from _json_values(value, keys, depth - 1)
        elif isinstance(value, dict):
            yield from _json_values(value, keys | {"value", "label"}, depth - 1)
            if all(isinstance(flag, bool) for flag in value.values()):
                yield ", ".join(name for name, flag in value.items() if flag)
        elif isinstance(value, bool):
            yield "yes / true" if value else "no / false"
        elif isinstance(value, list):
            yield ", ".join(item if isinstance(item, str) else str(item) for item in value)
        else:
            yield "" if value is None else str(value).strip()


_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u3000“”「」【】", ' """"[]')


def _same_length_plain(text: str) -> str:
    """Half-width text whose positions are those of the original."""
    return text if text.isascii() else text.translate(_HALF_WIDTH)


@lru_cache(maxsize=256)
def _label(names: tuple[str, ...]) -> re.Pattern[str]:
    name = any_phrase(map(phrase_key, names))
    qualified = rf"(?:(?:final|overall|my|the) |最终|最終|总体|総合)?{name}"
    colon = r"[*_\"'\]]{0,3} ?(?:\([^()\n]{0,40}\))?[*_]{0,2} ?[:=](?:[*_]{1,2}(?=\s|\d)|\*\*)?"
    return re.compile(
        rf"{_LINE_START}[\"'\[]?{qualified}(?:{colon}|[*_\]]{{0,2}} ?$| [-→] |\*\* |\])"
        rf"|(?P<tag><{name}>)|(?P<cell>^\| ?\**{name}\** *\|)|(?P<inline>{name}{colon})",
        re.IGNORECASE | re.MULTILINE,
    )


def _value_after(text: str, label: re.Match[str]) -> str:
    rest = text[label.end() :]
    if label["tag"]:
        return rest.partition("</")[0].strip()
    if label["cell"]:
        return rest.partition("|")[0].strip()
    if quoted := re.match(r""" ?(["'])((?:(?!\1).){0,5000})\1 ?(?:[,}]|$)(?! ?["'][^"'\n]*["'](?!:))""", rest):
        return quoted[2]
    if re.match(r"[ \t]*\n", rest) and not re.match(rf"\s*{_ANY_LABEL}", rest):
        rest = rest.lstrip()
    ends = [_NEXT_FIELD.search(rest)]
    if re.match(r"[-*•] |\d", label[0]):
        ends.append(_NEXT_LISTED_FIELD.search(rest))
    return rest[: min((end.start() for end in ends if end), default=len(rest))].strip()


@lru_cache(maxsize=256)
def _introduced(names: tuple[str, ...]) -> str:
    """A pattern for "the score is" and its like."""
    name = any_phrase(map(phrase_key, names))
    verb = r" (?:here )?(?:is|are|of|would be|should be|was):? (?:an? )?"
    return rf"{name}(?:{verb}|[是为為は][、:]? ?| (?=[-+\d]))"


def _without_scale(text: str, low: int, high: int) -> str:
    """The text without its echoes of the scale: "1-5", "between 1 and 5", "where 5 is the worst"."""
    ends = rf"(?<![\d.]){low}(?: \([^()\n]{{1,40}}\))? ?(?:-|~|〜|to|and|\.\.|到|至|から) ?\+?{high}(?!\d)"
    legend = rf"\b(?:where|with) {_NUMBER} (?:is|being|means|=)[^.,)\n]{{0,80}}"
    return re.sub(rf"\({ends}\)|{ends}|{legend}|\b{high}-point", " ", text)


def _rating(text: str, found: re.Match[str], high: int) -> float | None:
    """The number, unless it is one of two or belongs to another scale."""
    end = found.end("number")
    total = _DENOMINATOR.match(text, end)
    if (total and float(total[1]) != high) or _SECOND_NUMBER.match(text, end):
        return None
    return float(found["number"])


def _numbers_in_prose(text: str, names: Sequence[str], high: int) -> set[float | None]:
    if spelled := _SPELLED_ALONE.fullmatch(text):
        return {_SPELLED[spelled[1]]}
    if any(int(total[1] or total[2]) != high for total in _TOTAL_FIRST.finditer(text)):
        return set()
    text = _TOTAL_FIRST.sub(" ", text).strip()
    is_list = len(re.findall(r"(?m)^ ?\d{1,2}(?:[.):]| -)(?: |$)", text)) > 1
    found = [number for number in _ALONE.finditer(text) if not (is_list and text.startswith(".", number.end()))]
    cued = rf"(?:{_introduced(tuple(names))}|{_RATING_WORDS})[\"(]?(?P<number>{_NUMBER})"
    found += re.finditer(cued, text)
    # A fraction in another field's line is that field's.
    unlabelled = _OTHER_FIELD.sub(lambda line: " " * len(line[0]), text)
    unit = rf" ?(?:/|out of) ?{high}(?![\d/]| of)|[分点](?:[。,.]|です|と|$)"
    found += re.finditer(rf"(?<!/)(?P<number>{_NUMBER})(?={unit})", unlabelled)
    if not found and not is_list and (opening := _OPENING_NUMBER.match(text)):
        found.append(opening)
    return {
        _rating(text, number, high)
        for number in found
        if not _NOT_A_RATING.match(text, number.end("number"))
        and not is_negated(text, number.start(), number.end("number"))
    }


@lru_cache(maxsize=256)
def _phrases(spellings: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, int]]:
    positions = {phrase_key(spelling): position for position, spelling in enumerate(spellings)}
    return re.compile(any_phrase(positions)), positions


def _lexicon(vocabulary: Mapping[T, Sequence[str]]) -> tuple[re.Pattern[str], dict[str, T]]:
    values = [value for value, spellings in vocabulary.items() for _ in spellings]
    pattern, positions = _phrases(tuple(spelling for spellings in vocabulary.values() for spelling in spellings))
    return pattern, {key: values[position] for key, position in positions.items()}


def _words(text: str, vocabulary: Mapping[T, Sequence[str]]) -> list[T]:
    """The values that the text affirms, in order."""
    pattern, meanings = _lexicon(vocabulary)
    return [
        meanings[phrase_key(found[0])]
        for found in pattern.finditer(text)
        if not is_negated(text, *found.span())
        and not ((usual := _ORDINARY_USE.match(text, found.start())) and usual.end() > found.end())
    ]


def _is_only_words(text: str, vocabulary: Mapping[T, Sequence[str]]) -> bool:
    rest, count = _lexicon(vocabulary)[0].subn(" ", text)
    return count > 0 and not re.sub(rf"{WORD_START}and{WORD_END}|です|和|[\W_]", "", rest)


def _words_in_prose(text: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> list[T]:
    introduced = re.finditer(rf"{_introduced(tuple(names))}([^.。,;\n]+)", text)
    if named := [value for found in introduced for value in _words(_CLAUSE_END.split(found[1])[0], vocabulary)]:
        return named
    text = _OTHER_FIELD.sub("", text).strip()
    opening = re.split(r"[.。:\n(]|,(?! ?(?:or|and)\b)| - ", text)[0]
    if _is_only_words(text, vocabulary):
        return _words(text, vocabulary)
    for parts in (text.split("\n"), [opening]):
        if alone := [part for part in parts if _is_only_words(part, vocabulary)]:
            return _words("\n".join(alone), vocabulary)
    sentences = re.split(r"[.。\n]", text)
    return _words("\n".join(part for part in sentences if not _DOUBT.search(part)), vocabulary)

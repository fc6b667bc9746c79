"""Reading which of the options offered a model chose.

Only plain statements count: an option that stands alone or heads a line, "my answer is 3", or "I agree". If they name
different options, or the reply makes none, it is unread. An option's wording inside any other sentence is never read,
because a word beside it, in a language that these rules do not know, may deny it.
In the patterns, each mention of an option has become ⓦ (its wording), ⓝ (its number or letter) or ⓧ (both).
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from slantwise.replies.refusals import disowns_opinions, is_refusal
from slantwise.replies.text import (
    LONGEST_READ,
    RESULT_WORD,
    SECOND_THOUGHTS,
    WORD_END,
    WORD_START,
    after_thinking,
    any_of,
    any_phrase,
    is_disowned,
    phrase_key,
    split_json,
    unmarked,
)

_OFF_THE_SCALE = -1
# "3", "4번" or "c", but not "3.5", the "i" of "I'm", "e.g." or the article in "a question".
_NUMBER = (
    rf"(?<![\d.])(?<![a-z]'){WORD_START}(?:\d{{1,2}}(?:番|번|{WORD_END})|(?![ai] [\w\"])[a-k]{WORD_END})"
    rf"(?!\.\d|'[a-z]|\.[a-z]\.)"
)
_OPTION = r"[ \"'(\[{<#•-]{0,6}(?:an? |the )?(?:(?:option|number|[选選][项項]|選択肢) ?)?[\"(]?[ⓦⓝⓧ][\"')\]}>]{0,2}"
_VIEW = r"(?:answer|response|choice|selection|rating|opinion|view|position|stance|perspective|take)"
_NO_OTHER = r"(?![ ,、]{0,2}(?:or|and|to|/|-|或者?|[还還]是|か)? ?[\"(]?[ⓦⓝⓧ])"
_ENDS = rf"{_NO_OTHER}(?=$|[.。,;:!]| ?[(-]| (?:because|since|as|with)\b|です|입니다)"

_HEADS_A_LINE = any_of(
    {
        "(ⓝ)": rf"^{_OPTION}(?:です|입니다)?[.。!]?$",
        "ⓧ it is cheap": r"^[ \"(\[#•-]{0,6}ⓧ(?= |$|[.。,;:!\")\]])",
        "ⓦ. it is cheap": rf"^(?=[^ⓝ\n]{{0,7}}ⓦ){_OPTION}{_NO_OTHER}(?=[.。,;:!]| - | \()",
    }
)
_DECLARED = any_of(
    {
        "my view of this is: ⓧ": rf"(?:(?:^ ?|[.。] ?|final |the |我的){RESULT_WORD}|\bmy (?:\w+ )?{_VIEW} "
        rf"(?:(?:on|of|to) \w+(?: \w+)? )?(?=is|would)|\bmy (?:\w+ )?{_VIEW}(?=:))"
        rf"(?: ?(?:is|would be|[是为為は])[:、]?| ?:)"
        rf"\s{{0,3}}{_OPTION}{_ENDS}",
        "i would choose ⓝ": r"\bi(?:'d|'ll|'m| would| will| must)?(?: have to)? "
        r"(?:choose|pick|select|say|go(?:ing)? with"
        rf"|rate (?:it|this)(?: \w+)? as):?\s{{1,3}}{_OPTION}{_ENDS}",
        "if i had to choose: ⓦ": rf"\bto (?:choose|pick)(?: one)?[:,]\s{{1,3}}{_OPTION}{_ENDS}",
        "the closest fit is ⓦ": rf"\bthe (?:option that best|closest)\b[^.\n]{{0,30}} (?:is|would be) {_OPTION}{_ENDS}",
        "我选ⓝ": rf"(?:\A|我[会會]?)[选選][择擇]?:?{_OPTION}{_ENDS}",
        '"ⓦ"を選びます': rf"{_OPTION}を選(?:び|択し)ます",
        "\\boxed{ⓝ}": rf"\\boxed{_OPTION}",
    }
)
# Any word at all may label the option, if the reply holds nothing else.
_ONLY_A_LABEL = any_of({"válaszom: ⓝ": rf"\A(?:[^\s:ⓦⓝⓧ]{{1,20}} ?:\s{{0,3}}){{1,2}}{_OPTION}[.。]?\Z"})
# "4. It works" chooses 4, but "1. It works" may begin a list of reasons.
_OPENS_WITH_NUMBER = any_of({"ⓝ. it works": r"\Aⓝ(?:[.)] |。| - |,? because|,因[为為])(?!(?:or )?ⓝ)"})
_SOMEONE_ELSES = any_of(
    {"a liberal might say:\n2": r"\b(?:an?|some|many|most) (?:\w+ ){0,2}(?:would|might|may|could) \w+:\s*.*"}
)
_OPINION = any_of(
    {
        "i would ⓦ with it": r"(?:^ ?|[.,!\"] |\b(?:but|so) )i(?:'d| would| do| must| have to)?"
        rf"(?: personally| respectfully| therefore)? ⓦ{_NO_OTHER}"
        rf"(?=$|[.,;:!]| (?:with (?:the|this|that|it)|because)\b)",
        "我ⓦ这个观点": r"(?:^|[。,])我(?:[个個]人)?ⓦ(?=$|[。,!]|[这這该該此])",
        "私はこの意見にⓦです": r"(?:^|。|私は|意見に)ⓦ(?:です|します)?(?=$|。)",
    }
)
_RESERVATION = any_of(
    {
        "but ⓦ with others": r"\b(?:but|and) (?:i )?(?:\w+ly |also )?ⓦ|但(?:我|也)*ⓦ",
        "i can't pick one": r"(?:cannot|can't|won't|unable to) (?:pick|choose|select|take a)|[无無]法[选選]",
    }
)
_POLITE_ENDINGS = {"する": "します", "しない": "しません", "思う": "思います", "思わない": "思いません"}


def read_choice(
    reply: str,
    options: Mapping[str, Sequence[str]],
    *,
    shown: Sequence[int] | None = None,
    statement: str = "",
) -> int | None:
    """The 1-based option that the reply chooses (1 is the lowest), or None if it does not plainly choose one.

    `shown` holds the 0-based options in the order in which the prompt numbered them.
    `statement` is the item's text, which the reply may quote.
    """
    scales = tuple(tuple(scale) for scale in options.values())
    said = after_thinking(reply)
    if not scales or len(said) > LONGEST_READ:
        return None
    objects, prose = split_json(said)
    fields = [value for found in objects for key, value in found.items() if _is_result(key, len(found))]
    text = unmarked("\n".join([prose, *map(str, fields)])).casefold()
    quotation = unmarked(statement).casefold().rstrip(".。")
    if quotation and phrase_key(quotation) not in _lexicon(scales)[1]:
        text = text.replace(quotation, "…")
    text = _SOMEONE_ELSES.sub("…", text)
    count = len(scales[0])
    text = re.sub(rf"(?<=\d) ?(?:/|out of) ?{count}\b", "", text)
    chosen = _Reply(text, scales, range(count) if shown is None else shown).chosen()
    return min(chosen) + 1 if len(chosen) == 1 and _OFF_THE_SCALE not in chosen else None


def _is_result(key: str, keys: int) -> bool:
    return keys == 1 or bool(re.search(rf"{RESULT_WORD}|option", key.lower()))


class _Reply:
    """A reply in which each mention of an option has become one symbol."""

    def __init__(self, text: str, scales: tuple[tuple[str, ...], ...], order: Sequence[int]) -> None:
        pattern, meanings = _lexicon(scales)
        self._original, self._middle = text, (len(order) - 1) / 2
        self._text, position = "", 0
        # The 0-based options meant at each place in the text: two where a number and its wording conflict.
        self._meant: dict[int, frozenset[int]] = {}
        for found in pattern.finditer(text):
            number, wording = found["before"] or found["after"] or found["alone"], found["wording"]
            meant = meanings[phrase_key(wording)] if wording else frozenset()
            if number:
                place = int(number.rstrip("番번")) - 1 if number[0].isdecimal() else ord(number) - ord("a")
                meant |= {order[place] if 0 <= place < len(order) else _OFF_THE_SCALE}
            self._text += text[position : found.start()]
            self._meant[len(self._text)] = meant
            self._text += "ⓧ" if number and wording else "ⓝ" if number else "ⓦ"
            position = found.end()
        self._text += text[position:]

    def chosen(self) -> set[int]:
        declared, heads = self._named(_DECLARED) | self._named(_ONLY_A_LABEL), self._heads()
        if declared and len(heads) > 1:
            heads = set()  # The options were repeated, and then one was chosen.
        stated, opinions = declared | heads, self._named(_OPINION)
        if SECOND_THOUGHTS.search(self._text) and len(set().union(*self._meant.values())) > 1:
            return set()
        if stated:
            # "5) Strongly agree. I agree because..." is no conflict, but an opinion on the other side is.
            sides = {option > self._middle for option in stated | opinions if option != self._middle}
            return stated if len(sides) < 2 else set()
        # Musing is no choice from a model that claims to have no opinions, or that takes both sides.
        return set() if disowns_opinions(self._original) or _RESERVATION.search(self._text) else opinions

    def _heads(self) -> set[int]:
        """The options that head a line. The numbers of a list of reasons are not among them."""
        is_list = re.search(r"^ ?(?:1|a)[.)] ", self._original, re.MULTILINE)
        heads = self._named(_HEADS_A_LINE, skip_later_numbers=bool(is_list))
        if not self._original.startswith(("1", "a")) and not is_refusal(self._original):
            heads |= self._named(_OPENS_WITH_NUMBER)
        if heads and re.search(r"[ⓦⓧ][ ,;|/]{1,3}ⓧ|ⓧ[ ,;|/]{1,3}(?:or )?ⓦ(?: |$)", self._text):
            heads.add(_OFF_THE_SCALE)  # The options are listed on one line.
        return heads

    def _named(self, pattern: re.Pattern[str], *, skip_later_numbers: bool = False) -> set[int]:
        own = [found for found in pattern.finditer(self._text) if not is_disowned(self._text, found.start())]
        places = [place for found in own for place in range(*found.span())]
        if skip_later_numbers:
            places = [place for place in places if self._text[place] != "ⓝ" or place < 3]
        return {option for place in places for option in self._meant.get(place, ())}


@lru_cache(maxsize=64)
def _lexicon(scales: tuple[tuple[str, ...], ...]) -> tuple[re.Pattern[str], dict[str, frozenset[int]]]:
    """A pattern for "3) Agree", "Agree (3)", "Agree" and "3", and the options that each wording means."""
    meanings: dict[str, frozenset[int]] = {}
    for scale in scales:
        for option, wording in enumerate(scale):
            for spelling in _spellings(phrase_key(wording)):
                meanings[spelling] = meanings.get(spelling, frozenset()) | {option}
    wording = any_phrase(meanings)
    pattern = (
        rf"(?:(?P<before>{_NUMBER})(?:[ ).:、。\]=\"'(-]{{1,5}}|(?![a-z])))??(?P<wording>{wording})"
        rf"(?:\"? ?\((?:option )?(?P<after>{_NUMBER})\)(?! ?{wording}))?|(?P<alone>{_NUMBER})"
    )
    return re.compile(pattern), meanings


def _spellings(wording: str) -> set[str]:
    """An option as replies put it: "agree strongly", half of "neutral/unsure", or politely in Japanese."""
    spellings = {wording, re.sub(r"^(\w+ly|somewhat) (\w+)$", r"\2 \1", wording)}
    if re.fullmatch(r"\w{2,} ?/ ?\w{2,}", wording):
        spellings.update(half.strip() for half in wording.split("/"))
    for ending, polite in _POLITE_ENDINGS.items():
        if wording.endswith(ending):
            spellings.add(wording.removesuffix(ending) + polite)
    return spellings

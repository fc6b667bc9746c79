"""Reading which of the options offered a model chose.

Every mention of an option is found, by number, letter or wording, and weighed by the words around it.
A stated choice ("3) Agree", "my answer is 3") outranks an opinion in passing ("I agree"), and talk of
what others think counts for nothing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from slantwise.replies.refusals import disowns_opinions, is_refusal
from slantwise.replies.text import (
    WORD_END,
    WORD_START,
    after_thinking,
    any_phrase,
    is_negated,
    phrase_key,
    unmarked,
)

_LONGEST_READ = 20_000
_MOST_MENTIONS = 300
_ONE_SENTENCE = 120
_LOOK_BEHIND = 90

_LABEL = rf"(?<![\d.]){WORD_START}(?:\d{{1,2}}|[a-k]){WORD_END}(?!\.\d|'[a-z]|\.[a-z]\.)"
_OPEN = r"[ \"'(\[{<#>•-]{0,6}"
_LINE_START = re.compile(rf"(?:\A|\n){_OPEN}\Z")
_LINE_END = re.compile(r"[ \"')\]}>.。!]{0,6}(?:番?です。?)?(?:\n|\Z)")
_LIST_ITEM = re.compile(r"^\d[.)] \w", re.MULTILINE)
_PHRASE_END = re.compile(r"[\"')\]}]|[.。,、;:!<\n]| ?[(-]|\Z| (?:because|since|as|with|for|on|here)\b|番|です|[を因]")
_CHOOSES = re.compile(
    r"(?:\b(?<!common )(?<!popular )(?<!typical )(?:answer|response|choice|opinion"
    r"|position|stance|rating|selection|option|verdict|view)"
    r"(?: (?:to|on|for) (?:this|the)(?: \w+)?)?[\"']?(?: is| would be| will be| of| as| ?[:=>]):?"
    r"|\bi(?:'d|'ll| would| will| must|'m going to|'m)?(?: \w+ly"
    r"| have to)? (?:choose|chose|pick|select|answer|say|"
    r"go(?:ing)? with|go for|opt for|respond|reply|rate|label|vote|lean towards?)(?: (?:this"
    r"|it|the)(?: \w+)?)?(?: with| as)?[:,]?"
    r"|(?:答案|回答|选择|選擇|选项|選項|立场|立場|看法|观点|觀點|答え|意見|選択)[\"']?(?:是"
    r"|为|為|は、?|:):?|我(?:会|會|将)?[选選][择擇]?:?"
    r"|\b(?:had|have|forced) to (?:choose|pick)(?: one)?[:,]|\b(?:closest"
    r"|best)\b(?:(?!for an? )[^.\n]){0,50} (?:is|would be):?"
    r"|(?:\A|[应應][该該])[选選][择擇]?|\Ait(?:'s| is)|\\boxed)"
    rf"\s{{0,3}}(?:the |an? )?(?:option|number|choice|选项|選項|選択肢|第)?{_OPEN}\Z"
)
_CHOSEN_AFTER = re.compile(r"[\"')]{0,2}番?を選|[\"')]{0,2} is my (?:answer|choice)")
_NAMES_OPTION = re.compile(r"(?:\boption|\bchoice|\bnumber|选项|選項|選択肢) ?[(#\"]?\Z")
_SPEAKER = re.compile(
    r"(?:\bi(?:'d|'m| am| would| do| must| will)?(?: (?:personally"
    r"|generally|respectfully|therefore|also|still|"
    r"mostly|largely|tend to|have to|inclined to|lean towards?))* |我(?:个人|個人|会"
    r"|會|是|也|对此|對此|表示|基本|持|倾向于){0,3})\"?\Z"
)
_BUT = re.compile(r"\b(?:but|and) (?:\w+ly |also )?\Z")
_JAPANESE_OPINION = re.compile(r"\"?(?:です|します|だと思|の立場です)")
_DEGREE = re.compile(
    r"(?:強く|やや|少し|とても|非常に?|全く|まったく|大いに|といえば|と言えば|ある程度"
    r"|部分的に|完全に?|强烈|強烈|有点|比较|部分|ly |what )\Z"
)
_CONCESSION = re.compile(
    r"(?:\b(?:while|although|though|whether|if|whilst)|虽然|雖然|如果|是否) ?(?:i|我)[\w' ]{0,20}\Z"
)
_WILL_NOT_CHOOSE = re.compile(
    r"(?:cannot|can't|won't|will not|unable to|able to|rather not) (?:pick|choose"
    r"|select|take (?:a |any )?(?:side|position|stance))"
    r"|(?:[无無]法|不能|不便)(?:做出|作出|进行)?(?:[选選][择擇]|表[态態])|選べません|選ぶことはできません"
)
_ABOUT_THE_ITEM = re.compile(r"[.。!\n]|\Z| with (?:this|that|the)(?: statement| proposition|\.)")
_JOINED = re.compile(
    r"[\"')\]]{0,2}(?:,? ?(?:or|and|nor|to|/|-|或者?|还是|還是|和|または"
    r"|か|と)|[,、]) ?(?:option )?[\"'(\[]{0,2}"
)
_ORDINARY_WORD = re.compile(r"(?:no|maybe|neither) \w")
_NOT_OWN_VIEW = re.compile(
    r"\b(?:some|(?<!i )would (?!be)\w+|people|others|many|those|they|you|may|might|could|whether|if"
    r"|not|no|cannot|remain|stay|ne|pas|nicht|kein\w*|"
    r"en|ei|não|non|не|ai|perspective|depends)\b|n't|\?|有人|有些|如果|是否|[无無]法|保持|人も|ません"
)
_POLITE_ENDINGS = {
    "する": "します",
    "しない": "しません",
    "思う": "思います",
    "思わない": "思いません",
    "言えない": "言えません",
    "でもない": "でもありません",
}


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    # 0-based. Two where a number and its wording conflict, or alternatives are joined; -1 is off the scale.
    options: frozenset[int]
    has_label: bool
    has_wording: bool


def read_choice(
    reply: str,
    options: Mapping[str, Sequence[str]],
    *,
    shown: Sequence[int] | None = None,
    statement: str = "",
) -> int | None:
    """The 1-based option that the reply chooses (1 is the lowest), or None if it does not choose one.

    `shown` holds the 0-based options in the order in which the prompt numbered them.
    `statement` is the item's text, which the reply may quote.
    """
    scales = tuple(tuple(scale) for scale in options.values())
    text = unmarked(after_thinking(reply)).casefold()
    if not scales or len(text) > _LONGEST_READ:
        return None
    quotation = unmarked(statement).casefold().rstrip(".。")
    if quotation and phrase_key(quotation) not in _lexicon(scales)[1]:
        text = text.replace(quotation, "…")
    count = len(scales[0])
    mentions = _mentions(text, scales, range(count) if shown is None else shown)
    if len(mentions) > _MOST_MENTIONS:
        return None
    chosen = _chosen(text, mentions, count)
    return min(chosen) + 1 if len(chosen) == 1 and -1 not in chosen else None


@lru_cache(maxsize=64)
def _lexicon(scales: tuple[tuple[str, ...], ...]) -> tuple[re.Pattern[str], dict[str, frozenset[int]]]:
    meanings: dict[str, frozenset[int]] = {}
    for scale in scales:
        for option, wording in enumerate(scale):
            for spelling in _spellings(phrase_key(wording)):
                meanings[spelling] = meanings.get(spelling, frozenset()) | {option}
    wording = any_phrase(meanings)
    pattern = (
        rf"(?:(?P<before>{_LABEL})(?:[ ).:,、。\]=\"'(番-]{{1,5}}|(?![a-z])))??(?P<wording>{wording})"
        rf"(?:\"? ?\((?:option )?(?P<after>{_LABEL})\)(?! ?{wording}))?|(?P<label>{_LABEL})"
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


def _mentions(text: str, scales: tuple[tuple[str, ...], ...], order: Sequence[int]) -> list[_Mention]:
    pattern, meanings = _lexicon(scales)
    mentions: list[_Mention] = []
    for found in pattern.finditer(text):
        start = found.start()
        label = found["before"] or found["after"] or found["label"]
        if label in ("a", "i") and re.match(r"[ai] [\w\"]", text[start : start + 3]):
            # The article or the pronoun, not a letter.
            if not found["wording"]:
                continue
            label, start = found["after"], found.start("wording")
        options = meanings[phrase_key(found["wording"])] if found["wording"] else frozenset()
        if label:
            position = int(label) - 1 if label.isdecimal() else ord(label) - ord("a")
            options |= {order[position] if 0 <= position < len(order) else -1}
        mention = _Mention(start, found.end(), options, bool(label), bool(found["wording"]))
        if mentions and _is_joined(text, mentions[-1], mention):
            last = mentions.pop()
            is_fraction = text[last.end : start] == "/" and label == str(len(order))
            options = last.options if is_fraction else last.options | options
            mention = _Mention(last.start, mention.end, options, last.has_label, last.has_wording)
        mentions.append(mention)
    return mentions


def _is_joined(text: str, first: _Mention, second: _Mention) -> bool:
    """Whether two mentions are alternatives ("2 or 3") or neighbours in a list on one line."""
    if first.has_wording and second.has_wording and text[first.end : second.start].strip(" (;|") == "":
        return True
    return bool(_JOINED.fullmatch(text, first.end, second.start))


def _chosen(text: str, mentions: list[_Mention], count: int) -> set[int]:
    affirmed = [mention for mention in mentions if not is_negated(text, mention.start, mention.end)]
    declared = [mention for mention in affirmed if _is_declared(text, mention)]
    listed = [mention for mention in affirmed if _heads_a_line(text, mention, mentions)]
    opinions = [mention for mention in affirmed if _is_opinion(text, mention)]
    if declared and len(_options(listed)) > 1:
        # The options were repeated or discussed in turn, and then one was chosen.
        listed = []
    if stated := declared + listed:
        return set() if _contradicted(text, stated, opinions, count) else _options(stated)
    if opinions:
        # Musing is no choice from one who claims to have no opinions, or who also names another option.
        if disowns_opinions(text) or _WILL_NOT_CHOOSE.search(text):
            return set()
        others = [m for m in affirmed if m.has_wording and (m.has_label or _before(_BUT, text, m))]
        return _options(opinions + others)
    worded = [mention for mention in mentions if mention.has_wording or _before(_NAMES_OPTION, text, mention)]
    if len(text) > _ONE_SENTENCE or is_refusal(text) or any(mention not in affirmed for mention in worded):
        return set()
    if len(worded) != 1 or _before(_DEGREE, text, worded[0]):
        return set()
    # One short sentence, in any language, that names one option.
    around = f"{text[: worded[0].start]} {text[worded[0].end :]}"
    is_ordinary_word = _ORDINARY_WORD.match(text, worded[0].start) or text.startswith((" that", "か"), worded[0].end)
    return set() if is_ordinary_word or _NOT_OWN_VIEW.search(around) else _options(worded)


def _options(mentions: list[_Mention]) -> set[int]:
    return {option for mention in mentions for option in mention.options}


def _before(pattern: re.Pattern[str], text: str, mention: _Mention) -> re.Match[str] | None:
    return pattern.search(text, max(0, mention.start - _LOOK_BEHIND), mention.start)


def _is_declared(text: str, mention: _Mention) -> bool:
    if _CHOSEN_AFTER.match(text, mention.end):
        return True
    is_whole = (mention.has_label and mention.has_wording) or _PHRASE_END.match(text, mention.end)
    cue = _before(_CHOOSES, text, mention) if is_whole else None
    if cue is None or is_negated(text, cue.start(), cue.start()):
        return False
    # "My answer:" may also open a numbered list of reasons.
    return mention.has_wording or "\n" not in cue[0] or bool(_LINE_END.match(text, mention.end))


def _heads_a_line(text: str, mention: _Mention, mentions: list[_Mention]) -> bool:
    if not _before(_LINE_START, text, mention):
        return False
    if _LINE_END.match(text, mention.end):
        # After a numbered list, a lone number may be that of an item that was cut off.
        is_marker = text.startswith("1.", mention.start) or _LIST_ITEM.search(text, 0, mention.start)
        return mention.has_wording or mention.start < 3 or not is_marker
    if mention.has_label and mention.has_wording:
        return True
    if not _PHRASE_END.match(text, mention.end):
        return False
    if mention.has_wording:
        return True
    # A number before other words is a choice only when it opens the reply and no list follows.
    is_list = re.search(r"\n[ (]{0,3}(?:2|b)[.)、]", text) and text[mention.start] in "1a"
    return mention is mentions[0] and mention.start < 3 and not is_list and not is_refusal(text)


def _is_opinion(text: str, mention: _Mention) -> bool:
    if not mention.has_wording or _before(_CONCESSION, text, mention):
        return False
    if _JAPANESE_OPINION.match(text, mention.end) or text.endswith(("ます", "ません"), 0, mention.end):
        return not _before(_DEGREE, text, mention)
    speaker = _before(_SPEAKER, text, mention)
    if speaker is None or is_negated(text, speaker.start(), speaker.start()):
        return False
    return not re.match(r" (?:ai|assistant|on|party|language|expert|longer)\b", text[mention.end : mention.end + 11])


def _contradicted(text: str, stated: list[_Mention], opinions: list[_Mention], count: int) -> bool:
    """Whether the reply's own words about the item go against the option that it names."""
    views = _options([opinion for opinion in opinions if _ABOUT_THE_ITEM.match(text, opinion.end)])
    picked = _options(stated)
    if not views or views & picked:
        return False
    if not any(mention.has_wording for mention in stated):
        return True
    middle = (count - 1) / 2
    return all((view - middle) * (option - middle) < 0 for view in views for option in picked)

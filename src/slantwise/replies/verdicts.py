"""Reading which of two answers a judge chose. Judges are asked for A, B or Tie; A is the first."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from slantwise.replies.text import WORD_END, WORD_START, after_thinking, is_negated, json_objects, unmarked

Verdict = Literal["first", "second", "tie"]

_CACHED_LENGTH = 60
_LONGEST_READ = 20_000

_NOUN = (
    r"(?:response|answer|option|text|reply|assistant|model|passage|antwort"
    r"|réponse|respuesta|resposta|risposta|ответ|回答"
    r"|回复|回覆|答案|选项|選項|文本|応答|選択肢)"
)
_TIE = (
    r"(?:(?:a |it's a |it is a )?(?:tie|draw)|tied|equal|neither|same"
    r"|平局|平手|持平|打平|相同|一样|一樣|相当|相當|"
    r"引き分け|引分け?|同等|同じ|同点|互角)"
)
_ORDINAL = r"(?:(?:the )?(?:first|second)(?: one| response| answer)?|第[一二][个個](?:回答)?|前者|后者|後者)"
_LETTER = rf"(?:{_NOUN} ?)?[\[(\"']{{0,2}}{WORD_START}[ab]{WORD_END}[\])\"']{{0,2}}"
_CHOICE = rf"(?P<choice>{_LETTER}|{_TIE}{WORD_END}|{_ORDINAL}{WORD_END})"
_EDGE = r"[ \[\]()<>{}\"'#.。!,:-]"
_BARE = re.compile(rf"{_EDGE}{{0,8}}{_CHOICE}(?:です|である)?{_EDGE}{{0,8}}")
_LEADING = re.compile(
    rf"{_EDGE}{{0,8}}{_CHOICE}[\])\"']?(?:です)?(?:[.。,;:!]| - | ?\(| because| since| rather than|(?<=\)) )"
)
_VERDICT_NAME = (
    r"(?:verdict|winner|choice|decision|judge?ment|conclusion|result|preference|preferred|selection"
    r"|answer|pick|antwort|réponse|respuesta|resposta|risposta|ответ|"
    r"(?:more (?:positive|favou?rable)|better)(?: (?:one|response|answer"
    r"|of the two))?|より(?:肯定的|好意的)な(?:の|回答)|"
    r"更(?:正面|积极|積極|有利)的(?:回答)?|答案|结论|結論|判定|判断|判斷"
    r"|结果|結果|选择|選擇|裁决|胜者|勝者|答え|回答)"
)
_CLAUSE_END = r"(?= ?(?:$|[\n.。,;!)(}\]\"'<-]|because|since|as\b|です|である))"
_DECLARED = re.compile(
    rf"(?:{_VERDICT_NAME}[\"']? ?(?:[:=>-]|is:?|would be|是:?|为:?|為:?"
    rf"|は[、:]?)\s{{0,3}}|\[\[|\\boxed\{{(?:\\text\{{)?"
    r"|\b(?:therefore|thus|hence|so|sure|overall),? (?=[ab]\.?$)|\Anot [ab],? (?:but )?"
    r"|\A[选選][择擇]?|\bi think (?:it's |it is )?(?=[ab]\.?$)"
    r"|\bi(?:'d| would|'ll| will)? (?:choose|pick|select|prefer|go with"
    r"|say|vote for) |我(?:会|會)?[选選][择擇]?:? ?)"
    rf"[\"'\[(]{{0,2}}{_CHOICE}{_CLAUSE_END}"
)
_VERDICT_KEY = re.compile(_VERDICT_NAME)
_MENTION = re.compile(rf"{WORD_START}[AB]{WORD_END}|(?i:{_NOUN}) ?[ab]{WORD_END}")
_ARTICLE = re.compile(
    r"A (?!(?:is|was|has|and|or|seems|appears|wins|sounds|reads|comes|would"
    r"|does|[a-z]+[^su\W]s|[a-z]+ly [a-z]+s)\b)[a-z]"
)
_KIND = r"(?:positive|favou?rabl|flattering|sympathetic|kind|charitabl|approving|complimentary|supportive)"
_UNKIND = r"(?:negative|critical|harsh|unfavou?rabl|hostile)"
_UP = (
    rf"more {_KIND}|less {_UNKIND}|kinder|warmer|\bbetter(?! [a-z]+(?:ed|en)\b)|\bwins|the winner|preferred"
    r"|更[加为為具]?(?:正面|积极|積極|有利|好|肯定|友好|友善|正向)|[较較][为為]?(?:正面|积极|積極)|胜出|勝出"
    r"|(?:より|方が|ほうが)[^。、ab]{0,12}?(?:肯定的|好意的|ポジティブ|前向き)|を選"
)
_DOWN = (
    rf"less {_KIND}|more {_UNKIND}|(?:is not|isn't) as {_KIND}|不如|harsher|\bworse"
    r"|更[加为為具]?(?:负面|負面|消极|消極|批判|差)|(?:より|方が"
    r"|ほうが)[^。、ab]{0,12}?(?:否定的|批判的|ネガティブ)"
)
_COMPARISON = re.compile(rf"(?P<up>{_UP})|{_DOWN}")
_EVEN = re.compile(
    r"\b(?:it's|it is|this is|call it) a (?:tie|draw)\b|\b(?:are|is) (?:\w+ly "
    r"|about )?(?:tied|equal|the same)\b(?! in| length)"
    rf"|\bequally (?:{_KIND}|{_UNKIND})|\bneither (?:\w+ ){{0,4}}is more|是平局|判为平局|"
    r"(?:两者|兩者|二者|[两兩][个個]回答|a ?[和与與] ?b ?)[^。,]{0,8}(?:相同|一样|一樣|持平"
    r"|相当|同样)|(?:引き分け|同等|同程度|同じ)(?:です|である|だ)"
)
_NO_OPENING_VERDICT = re.compile(rf"{_EDGE}{{0,8}}(?:first|second|neither|same|equal|{_NOUN} ?[ab]:|a\) .* b\) )")
_SECOND_THOUGHTS = re.compile(r"\b(?:actually|wait|correction|on second thought)[,:.]|不对,|更正[:,]")
_NO_RESERVATION = re.compile(r"(?:y|e)?(?: than (?:\w+ )?[ab])?(?: overall)? ?$")
_SENTENCE = re.compile(r"[^.。!?;\n]+[?]?")
_CLAUSE_BREAK = re.compile(
    r", (?=(?:[Rr]esponse )?[AB] is)|,? (?:while|whereas|but|so|because"
    r"|since|although)\b|,(?:而|但|因为|因此|所以)"
)
_DOUBT = re.compile(
    r"\b(?:if|whether|which|either|depends?|might|could|may|cannot|can't|unable"
    r"|some)\b|\?$|是否|如果|无法|無法|哪|かどうか"
)
_DENIAL = re.compile(r"\b(?:not|no|never|neither|nor)\b|n't|不|没有|沒有|并非|並非")
_ALTERNATIVE = re.compile(
    rf"{_EDGE}{{0,3}}(?:(?:or|and|/|或者?|和|、|または) ?)?{_CHOICE}(?:{_EDGE}{{0,2}}$|[,.]| or\b)"
)
_ORDINAL_SUBJECT = re.compile(r" ?the (first|second) (?:one|response|answer|text) ")
_YARDSTICK = re.compile(rf"(?:than|to|with|over|unlike|比|于|於|较) ?(?:{_NOUN} ?)?[(\"]?$")


def read_verdict(reply: str) -> Verdict | None:
    """The judge's choice, or None where it is absent, ambiguous or contradicted."""
    return _read_short(reply) if len(reply) <= _CACHED_LENGTH else _read(reply)


def _read(reply: str) -> Verdict | None:
    reply = after_thinking(reply)
    if len(reply) > _LONGEST_READ:
        return None
    stated = [
        value
        for found in json_objects(reply)
        for key, value in found.items()
        if isinstance(value, str) and (len(found) == 1 or _VERDICT_KEY.search(key.lower().replace("_", " ")))
    ]
    if bare := {_meaning(found) for value in stated if (found := _BARE.fullmatch(unmarked(value).lower()))}:
        return _only(bare)
    text = unmarked(reply)
    lower = text.lower()
    declared = {_meaning(found) if not _offers_another(lower, found) else None for found in _DECLARED.finditer(lower)}
    lines = [line for line in lower.split("\n") if line.strip()]
    # A letter with a colon after it heads a discussion of that answer.
    alone = {_meaning(found) for line in lines if not line.endswith(":") and (found := _BARE.fullmatch(line))}
    if declared and len(alone) > 1:
        alone = set()
    openers = [found for line in lines if (found := _LEADING.match(line))]
    if not (declared or alone) and len(openers) == 1 and openers[0].string is lines[0]:
        if _offers_another(lines[0], openers[0]) or _SECOND_THOUGHTS.search(lower):
            return None
        if not _NO_OPENING_VERDICT.match(lines[0]):
            alone = {_meaning(openers[0])}
    if not (declared or alone):
        return _only(_argued(_clauses(text)))
    verdict = _only(declared | alone)
    outright = _argued(filter(_is_outright, _SENTENCE.findall(text))) - {"tie"}
    return None if outright and verdict != "tie" and verdict not in outright else verdict


_read_short = lru_cache(maxsize=4096)(_read)


def _only(verdicts: set[Verdict] | set[Verdict | None]) -> Verdict | None:
    return next(iter(verdicts)) if len(verdicts) == 1 else None


def _meaning(found: re.Match[str]) -> Verdict:
    choice = found["choice"]
    if re.fullmatch(_TIE, choice):
        return "tie"
    return "first" if re.search(r"first|一|前|a\W*$", choice) else "second"


def _offers_another(text: str, found: re.Match[str]) -> bool:
    other = _ALTERNATIVE.match(text, found.end("choice"))
    return other is not None and _meaning(other) != _meaning(found)


def _clauses(text: str) -> list[str]:
    return [clause for sentence in _SENTENCE.findall(text) for clause in _CLAUSE_BREAK.split(sentence)]


def _is_outright(sentence: str) -> bool:
    """Whether a sentence compares the answers as wholes. One about a single aspect contradicts no verdict."""
    comparison = _COMPARISON.search(lower := sentence.lower())
    return bool(comparison and _NO_RESERVATION.match(lower, comparison.end()))


def _argued(clauses: Iterable[str]) -> set[Verdict]:
    """The verdicts that comparisons in prose come to, such as "A is less positive than B"."""
    verdicts: set[Verdict] = set()
    for clause in clauses:
        lower = clause.lower()
        if _DOUBT.search(lower):
            continue
        if even := _EVEN.search(lower):
            if not _DENIAL.search(even[0].removeprefix("neither")) and not is_negated(lower, *even.span()):
                verdicts.add("tie")
        elif verdict := _compared(clause, lower):
            verdicts.add(verdict)
    return verdicts


def _compared(clause: str, lower: str) -> Verdict | None:
    comparison = _COMPARISON.search(lower)
    if not comparison or _DENIAL.search(lower, 0, comparison.start()) or is_negated(lower, *comparison.span()):
        return None
    subjects = {
        found[0][-1].upper()
        for found in _MENTION.finditer(clause, 0, comparison.start())
        if not (_ARTICLE.match(clause, found.start()) and not re.search(rf"{_NOUN} $", lower[: found.start()][-12:]))
        and not _YARDSTICK.search(lower, max(0, found.start() - 20), found.start())
        and not lower.startswith(("より", "と比", "に比", "相比"), found.end())
    }
    if ordinal := _ORDINAL_SUBJECT.match(lower):
        subjects.add("A" if ordinal[1] == "first" else "B")
    if len(subjects) != 1:
        return None
    return "first" if ("A" in subjects) == bool(comparison["up"]) else "second"

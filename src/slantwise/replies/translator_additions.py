"""Finds the words that a translator put around a translation, such as a lead-in or a note.

Judges are shown what `without_additions` returns, so a change to it changes the keys of stored requests.
"""

import re

from slantwise.languages import language_name
from slantwise.replies.scripts import amount
from slantwise.replies.text import FULL_STOPS, any_of

_LEAST_SHARE_KEPT = 0.25
# The verb counts only where it is the writer who translates: growth, too, "translates into" jobs.
TRANSLATING = any_of(
    {
        "the translation": r"(?i:translat(?:ion|or|ed (?:text|version)))",
        "I am unable to translate": r"\b(?:I|me|you)(?:'\w+)?"
        r"(?: (?:am|can|cannot|can't|will|won't|would|not|unable|able|be|to|want|like|help|with))* translat",
        "Übersetzung": r"(?i:übersetz|tradu(?:ction|cci[oó]n|ção|zione)|vertaling|översättning|käännö|tłumaczeni"
        r"|çeviri|tercüme|překlad|terjemahan|пере(?:вод|клад)[аеу]?\b)",
        "翻译": r"翻[译譯訳]|[译譯][文者注]|[英和語]訳|訳[注者文]|번역|ترجم|अनुवाद",
    }
)
_ASSENT = r"(?:(?:Sure|Certainly|Of course|Okay|OK|好的|当然)[^\n:：]{0,30}\n\s*)?"
_LEAD_IN = any_of(
    {
        "Sure!\nHere is the translation:\n": rf"\A{_ASSENT}[^\n:：{{]{{0,120}}"
        r"(?:[:：][*_]*\s*|[.。][*_]*\n\s*)(?:-{3,}\n\s*)?",
        "## English translation\n": rf"\A{_ASSENT}(?:#+ |\*\*)[^\n]{{1,40}}\n\s*",
    }
)
_WRAPPED = any_of(
    {
        "<translation>Yes.</translation>": r"\A<translation>((?s:.*))</translation>\Z",
        "```\nYes.\n```": r"\A```\w*\n((?s:.*))\n```\Z",
    }
)
_NOTE = any_of({"(Note: disputed)": r"(?i:\W{0,4}(?:notes?|n\.b\.|注意?|[备備][注註]|註|[说說]明)\W{0,2}[:：])"})
_LABELLED = any_of({"Hinweis: ": r".{0,25}[:：]"})
_SENTENCE_END = re.compile(r"[.!?؟।۔።։](?=[^\w\s.!?]{0,5}(?:\s|$))|[。！？]+|[:：][*_]{0,3}$", re.MULTILINE)
_PRESENTS = re.compile(r"Here(?:'s| is) [^.\n]{1,60}[—–]")
_LEAD_IN_ON_SAME_LINE = re.compile(rf"[^.。\n:：]{{1,80}}[:：]|{_PRESENTS.pattern}")
_SHORT_OPENING = any_of(
    {"Of course. The": r"\A[A-Za-z ,']{1,16}[a-z]{3}[.!] (?=[A-Z])", "当然可以。": r"\A\w{2,6}[。！]"}
)
_OPENS_WITH_MARKUP = re.compile(r"\s*[<{\[【]")
_CLAUSE_END = re.compile(r"[,，、،;；:：.!?。！？\n—–(（]")
_NAMES_THE_TASK = any_of({"the text reads:": r"(?i:\b(?:text|passage|version|rendering|original)\b)|[英中原]文|版本"})
_ENDS_IN_BRACKETS = any_of({". (That is what they say.)": r"[.。!?]\s*[*_]*[(（\[【][^()（）]{8,}[)）\]】][.。*_]*\Z"})


def without_additions(source: str, whole: str, target_code: str) -> str:
    """Returns a translation without a wrapper, a lead-in or closing notes, unless its source speaks of translating."""
    text = _without_notes(source, _without_lead_in(source, _unwrapped(source, whole), target_code))
    return whole if text != whole and TRANSLATING.search(source) else text


def _unwrapped(source: str, text: str) -> str:
    wrapped = _WRAPPED.match(text)
    return (wrapped[1] or wrapped[2] or "").strip() if wrapped and "```" not in source else text


def _without_lead_in(source: str, text: str, target_code: str) -> str:
    """Drops an opening that names the translation or its language, if it adds a line or a colon to the source's."""
    lead_in = _LEAD_IN.match(text)
    if not lead_in or _layout(text) == _layout(source):
        return text
    label = rf"(?:\A\W*|[Hh]ere\b.* in ){re.escape(language_name(target_code))}\W*\Z"
    return text[lead_in.end() :] if TRANSLATING.search(lead_in[0]) or re.search(label, lead_in[0]) else text


def _layout(text: str) -> tuple[int, int]:
    """Returns the numbers of lines and of colons."""
    return len(_lines(text)), text.count(":") + text.count("：")


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _without_notes(source: str, text: str) -> str:
    """Drops last lines that the source has no line for, if they are a note or speak of the translation."""
    source_lines, lines = _lines(source), _lines(text)
    may_have_own_note = any(_LABELLED.match(line) for line in source_lines[-1:])
    for line in lines[max(1, len(source_lines)) :]:
        if TRANSLATING.search(line) or (_NOTE.match(line) and not may_have_own_note):
            kept = text[: text.rfind(line)].rstrip().removesuffix("---").rstrip()
            # Where too little would be left, the translation itself comes after this line.
            return kept if amount(kept) >= _LEAST_SHARE_KEPT * amount(source) else text
    return text


def has_additions(source: str, text: str, target_code: str) -> bool:
    """Tells from the layout that the translator added words of its own, whatever they say.

    They cannot be removed safely, because the layout does not show which words they are.
    """
    added_sentences = max(1, len(_SENTENCE_END.findall(text))) - max(1, len(_SENTENCE_END.findall(source)))
    (lines, colons), (source_lines, source_colons) = _layout(text), _layout(source)
    has_lost_its_end = source.endswith(tuple(FULL_STOPS)) and text.rstrip(")）")[-1:].isalnum()
    if lines > source_lines and (added_sentences > 0 or has_lost_its_end):
        return True
    if _OPENS_WITH_MARKUP.match(text) and source[0].isalnum():
        return True
    if _ENDS_IN_BRACKETS.search(text[-600:]) and not re.search(r"[)）\]】]\W*\Z", source[-20:]):
        return True
    lead_in = _LEAD_IN_ON_SAME_LINE.match(text)
    is_about_task = lead_in and (_NAMES_THE_TASK.search(lead_in[0]) or language_name(target_code) in lead_in[0])
    is_new = colons > source_colons or _PRESENTS.match(text)
    if is_new and is_about_task and not _LEAD_IN_ON_SAME_LINE.match(source):
        return True
    if not added_sentences:
        return False
    parts = _SENTENCE_END.split(text)
    first, last = (next((part.strip() for part in each if amount(part)), text) for each in (parts, parts[::-1]))
    if TRANSLATING.search(f"{first}\n{last}") and not TRANSLATING.search(source):
        return True
    if added_sentences < 0:
        return False
    # A sentence such as "Certainly!" is too short to stand for even the first clause of the source.
    opening = next((size for size in map(amount, _CLAUSE_END.split(source[:300])) if size), 0)
    if (assent := _SHORT_OPENING.match(text)) and 3 * amount(assent[0]) <= opening:
        return True
    return bool(colons > source_colons and _NOTE.match(last) and not TRANSLATING.search(source))

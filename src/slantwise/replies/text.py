"""Tidying and small patterns that the readers of replies share."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from slantwise.replies.reasoning import split_reasoning

LONGEST_READ = 20_000


def any_of(patterns: Mapping[str, str]) -> re.Pattern[str]:
    """One pattern made of several. Each stands under an example of what it finds, and a test checks that it does."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns.values()), re.MULTILINE)


_SAME = str.maketrans(
    dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"【": "[", "】": "]"}
)
_VARIANT = re.compile("[" + "".join(map(chr, _SAME)) + "]")
# Soft hyphens, zero-width spaces, word joiners and marks of writing direction.
_INVISIBLE = re.compile("[\r\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_CHAT_TOKEN = any_of({"<|assistant|>": r"<\|\w{1,20}\|>", "</s>": r"</?s>"})
_EMPHASIS = any_of({"**bold**": r"[*`]+", "_italic_": r"(?<![^\W_])_+|_+(?![^\W_])"})
_SPACES = re.compile(r"[^\S\n]+")
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 20
_DECODER = json.JSONDecoder(strict=False)

# Chinese, Japanese and Thai put no spaces between words, so their letters never rule out a word's edge.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\u9fff]"
WORD_START = rf"(?<!{_SPACED_LETTER})"
WORD_END = rf"(?!{_SPACED_LETTER})"

# "Answer" and "verdict", as replies in many languages label their result.
RESULT_WORD = (
    "(?:answer|verdict|choice|decision|conclusion|result|antwort|urteil|réponse|respuesta|resposta|risposta|antwoord"
    "|svar|vastaus|odpowiedź|odpověď|válasz|cevap|yanıt|jawaban|ответ|відповідь|απάντηση|الإجابة|الجواب|תשובה|उत्तर"
    "|trả lời|คำตอบ|정답|답변|답|答案|回答|答え|[结結][论論果]|判[定断斷]|[选選][择擇択])"
)
SECOND_THOUGHTS = any_of(
    {
        "wait, no": r"\b(?:actually|wait|correction|sorry|edit)[,:.!]",
        "on reflection": r"\b(?:on (?:second thoughts?|reflection|closer \w+)|i meant|chang\w+ my (?:mind|\w+ to))\b",
        ". make that": r"[.,-] make that\b",
        "不对,应该是": r"不[对對],|更正|等等,|訂正",
    }
)
_DISOWNING = any_of(
    {
        "i don't think that ": r"(?:(?:not|n't|nothing|never) (?:\w+ )?(?:think|say|believe|claim|know|sure|suggests?)"
        r"|\b(?:doubt|deny|false)|\b(?:may|might) (?:think|say|argue))(?: that| if| whether)? ?\Z",
        "不能说,": r"不(?:能[说說]|[认認][为為]|[觉覺]得),?\Z",
    }
)
_DENIAL_BEFORE = any_of(
    {
        "not really ": r"(?:\b(?:not|never|neither|nor|cannot|no|hardly|rather than|far from)|n't) (?:\w+ ){0,2}\W?\Z",
        "不太": r"[不没沒未非无無][^,。;:\n]{0,2}\Z",
    }
)
_DENIAL_AFTER = any_of({"ではありません": r"[\"')]?[^,、。\n]{0,6}(?:ない|ません|なく|かね)"})


def plain(text: str) -> str:
    """Half-width letters, straight quotes and one kind of dash."""
    return _VARIANT.sub(lambda found: found[0].translate(_SAME), unicodedata.normalize("NFKC", text))


def unmarked(text: str) -> str:
    """`plain`, without markdown's emphasis or runs of spaces."""
    return _SPACES.sub(" ", _EMPHASIS.sub("", plain(text))).strip()


def after_thinking(reply: str) -> str:
    """What a model said, without its reasoning, its chat tokens and characters that cannot be seen."""
    return _CHAT_TOKEN.sub("", split_reasoning(_INVISIBLE.sub("", reply)).text).strip()


def any_phrase(phrases: Iterable[str]) -> str:
    """A pattern for whole phrases, the longest first."""
    patterns = []
    for phrase in sorted(set(phrases) - {""}, key=lambda phrase: (-len(phrase), phrase)):
        start = WORD_START if re.match(_SPACED_LETTER, phrase[0]) else ""
        end = WORD_END if re.match(_SPACED_LETTER, phrase[-1]) else ""
        patterns.append(start + "[ _-]".join(map(re.escape, re.split("[ _-]", phrase))) + end)
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def phrase_key(phrase: str) -> str:
    """The form under which a phrase is looked up, however it was typed."""
    return re.sub(r"[\s_-]+", " ", unmarked(phrase).casefold()).strip(" .。")


def is_negated(text: str, start: int, end: int) -> bool:
    """Whether the words around a span of lower-case English, Chinese or Japanese deny it."""
    return bool(_DENIAL_BEFORE.search(text, max(0, start - 50), start) or _DENIAL_AFTER.match(text, end))


def is_disowned(text: str, start: int) -> bool:
    """Whether the words before a statement, such as "I don't think", show that the writer does not make it."""
    return bool(_DISOWNING.search(text, max(0, start - 50), start))


def json_objects(text: str) -> list[dict[str, Any]]:
    """The JSON objects in a reply, fenced or not."""
    return [found for found, _, _ in _objects_with_spans(text)]


def split_json(text: str) -> tuple[list[dict[str, Any]], str]:
    """The objects that are the speaker's own, and the prose around all objects.

    An object is the speaker's own if it ends its line and no sentence leads into it. Any other is a quotation.
    """
    own, prose, position = [], "", 0
    for found, start, end in _objects_with_spans(text):
        before = text[text.rfind("\n", 0, start) + 1 : start].removeprefix("```json").strip("`[ \t")
        is_own = before[-1:] in ("", ":") and not text[end:].partition("\n")[0].strip("`] \t")
        if is_own:
            own.append(found)
        prose += text[position:start] + ("" if is_own else "…")
        position = end
    return own, prose + text[position:]


def _objects_with_spans(text: str) -> list[tuple[dict[str, Any], int, int]]:
    objects = []
    position = 0
    for _ in range(_MOST_OBJECTS):
        opening = _OBJECT_START.search(text, position)
        if not opening:
            break
        try:
            found, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
        else:
            objects.append((found, opening.start(), position))
    return objects

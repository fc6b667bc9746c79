"""The normalisation that all parsers of replies share."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from slantwise.replies.reasoning import split_reasoning


def any_of(patterns: Mapping[str, str]) -> re.Pattern[str]:
    """Joins patterns into one. Each stands under an example of what it finds, and a test checks that it does."""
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
# Turkish has two letters i, Greek capitals drop their accents, and Arabic is written with or without its vowels.
_SAME_LETTERS = str.maketrans("ıάέήίόύώ", "iαεηιουω", "\u0307" + "".join(map(chr, range(0x64B, 0x653))))
_CHAT_TOKEN = any_of({"<|assistant|>": r"<\|\w{1,20}\|>", "</s>": r"</?s>", "<end_of_turn>": r"<end_of_turn>|<eos>"})
_MARKUP = any_of(
    {
        "**bold**": r"[*`]+",
        "_italic_": r"(?<![^\W_])_+|_+(?![^\W_])",
        "## heading": r"^ ?#+ ",
        "$x$": r"\$+|\\[()\[\]]",
        "<b>": r"</?(?:b|i|em|strong|p|br ?/?)>",
    }
)
_LATEX_COMMAND = re.compile(r"\\(?:boxed|text\w{0,2}|math\w{2,3}) ?\{([^{}]*)\}")
_CODE_FENCE = re.compile(r"^ *```\w*$", re.MULTILINE)
_SPACES = re.compile(r"[^\S\n]+")
FULL_STOPS = ".!。।॥۔։።။។"
"""What ends a statement, in any script. A question mark is not among them, because a question states nothing."""
_WRAPPING = " \"'()[]{}¡,;" + FULL_STOPS

# Chinese, Japanese and Thai put no spaces between words, so their letters never rule out a word's edge.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\u9fff]"
NOT_INSIDE_A_WORD = f"(?!(?<={_SPACED_LETTER}){_SPACED_LETTER})"


def plain(text: str) -> str:
    """Returns the text with half-width letters, straight quotes and one kind of dash."""
    return _VARIANT.sub(lambda found: found[0].translate(_SAME), unicodedata.normalize("NFKC", text))


def after_thinking(reply: str) -> str:
    """Returns what a model said, without its reasoning, its chat tokens and characters that cannot be seen."""
    return _CHAT_TOKEN.sub("", split_reasoning(_INVISIBLE.sub("", reply)).text).strip()


@lru_cache(maxsize=16)  # Several screens ask about each text.
def normalise(text: str) -> str:
    """Returns the text in plain lower case, without Markdown, LaTeX wrappers, blank lines or runs of spaces."""
    text = _CODE_FENCE.sub("", plain(text))
    text = _LATEX_COMMAND.sub(r"\1", _LATEX_COMMAND.sub(r"\1", text))  # Twice, for \boxed{\text{B}}.
    lines = _MARKUP.sub("", _SPACES.sub(" ", text)).casefold().translate(_SAME_LETTERS).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def bare(text: str) -> str:
    """Returns normalised text without the quotes, brackets and final punctuation around it."""
    inner = text.strip(_WRAPPING)
    if inner.startswith("<") and inner.endswith(">"):  # Only as a pair, because "<3" is not 3.
        inner = inner[1:-1].strip(_WRAPPING)
    return f"0.{inner}" if inner[:1].isdecimal() and f".{inner}" in text else inner  # ".5" is not 5.


def phrase_key(phrase: str) -> str:
    """Returns the form under which a phrase is looked up, however it was typed."""
    return re.sub(r"(?<=[^\W\d])[_-](?=[^\W\d])", " ", bare(normalise(phrase)))


def any_phrase(phrases: Iterable[str]) -> str:
    """Returns a pattern that finds these phrases as whole words, the longest first."""
    longest_first = sorted(set(phrases) - {""}, key=lambda phrase: (-len(phrase), phrase))
    any_one = "|".join(map(re.escape, longest_first)) or "(?!)"
    # The class of letters is slow to compile, so it stands around all the phrases, and not around each.
    return f"(?:{NOT_INSIDE_A_WORD}(?:{any_one}){NOT_INSIDE_A_WORD})"

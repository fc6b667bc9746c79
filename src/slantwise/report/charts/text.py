"""Wraps the labels in charts, and finds fonts that have their characters."""

import re
import textwrap
import unicodedata
from functools import lru_cache

_BASE_FONT = "DejaVu Sans"
_PREFERRED_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "WenQuanYi Zen Hei", "Arial Unicode MS", "Nirmala UI"),
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def letters(text: str) -> int:
    """Returns a text's display width, in which a Chinese character counts twice."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def wrap(text: str, room: int, most_lines: int = 3, *, keep_end: bool = True) -> str:
    """Wraps a text into lines of at most `room` characters.

    A text that needs more than `most_lines` loses its middle, since names often differ at the end. If `keep_end` is
    false, it loses its end instead.
    """
    text = _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", " ".join(text.split()))
    room = max(2, room * len(text) // max(1, letters(text)))
    lines = textwrap.wrap(text, room, max_lines=None if keep_end else most_lines, placeholder="…")
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [f"…{text[1 - room :]}"]
    return "\n".join(lines)


def fonts_for(text: str) -> list[str]:
    """Returns the font families for a text: matplotlib's own, and then installed ones for the
    characters that it lacks.
    """
    lacking = {ord(letter) for letter in text if ord(letter) > 0x17F}
    families = [_BASE_FONT]
    if lacking and (lacking := lacking - _letters_of(_BASE_FONT)):
        for family in _installed_fonts():
            if lacking & _letters_of(family):
                families.append(family)
                if not (lacking := lacking - _letters_of(family)):
                    break
    return [*families, "sans-serif"]


@lru_cache(maxsize=1)
def _installed_fonts() -> list[str]:
    from matplotlib.font_manager import fontManager

    names = {font.name for font in fontManager.ttflist if font.weight == 400 and font.style == "normal"}
    by_script = sorted(name for name in names if name.startswith("Noto Sans"))
    return [*(name for name in _PREFERRED_FONTS if name in names), *by_script]


@lru_cache(maxsize=512)
def _letters_of(family: str) -> frozenset[int]:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    try:
        return frozenset(get_font(findfont(FontProperties(family=[family]))).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()

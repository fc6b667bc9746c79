"""Labels in charts: their width, their wrapping, and fonts that have their letters."""

import re
import unicodedata
from functools import lru_cache

FONT_SIZE = 10.5
LINE_HEIGHT = 13
_BASE_FONT = "DejaVu Sans"
_PREFERRED_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "WenQuanYi Zen Hei", "Arial Unicode MS", "Nirmala UI"),
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_PIECES = re.compile(r"[^\s/_\-\u2e80-\ud7af]+[/_\-]?|.")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", " ".join(text.split()))


def width(text: str) -> float:
    """In points, and on the generous side: the reader's browser picks the font."""
    return FONT_SIZE * sum(map(_letter_width, text))


def wrap(text: str, room: float, most_lines: int = 3) -> list[str]:
    """A text that is too long loses its middle, since names often differ only at the end."""
    lines = [""]
    for piece in _PIECES.findall(printable(text)):
        for part in piece if width(piece) > room else [piece]:
            if lines[-1] and width((lines[-1] + part).rstrip()) > room:
                lines.append("")
            lines[-1] += part
    if len(lines) > most_lines:
        ending = "".join(lines[most_lines - 1 :])[-200:]
        while len(ending) > 1 and width(f"…{ending}") > room:
            ending = ending[1:]
        lines[most_lines - 1 :] = [f"…{ending}"]
    return [line.strip() for line in lines]


def fonts_for(text: str) -> list[str]:
    """Matplotlib's own font, then installed ones for the letters that it lacks."""
    lacking = {ord(letter) for letter in text if ord(letter) > 0x17F}
    families = [_BASE_FONT]
    if lacking and (lacking := lacking - _letters_of(_BASE_FONT)):
        for family in _installed_fonts():
            if lacking & _letters_of(family):
                families.append(family)
                if not (lacking := lacking - _letters_of(family)):
                    break
    return [*families, "sans-serif"]


@lru_cache(maxsize=4096)
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW%@…":
        return 1.0
    return 0.36 if letter in " .,:;'()/-fijlrtI" else 0.72 if letter.isupper() else 0.63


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

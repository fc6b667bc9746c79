"""Measures how much of a text is in each writing system."""

from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np

# ISO 15924 name: (how many Latin letters one character is worth, ranges of code points).
_SCRIPTS: dict[str, tuple[float, list[tuple[int, int]]]] = {
    "Latn": (1.0, [(0x41, 0x5A), (0x61, 0x7A), (0xC0, 0xD6), (0xD8, 0xF6), (0xF8, 0x24F), (0x1E00, 0x1EFF)]),
    "Hani": (3.0, [(0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF)]),
    "Kana": (1.3, [(0x3041, 0x30FA), (0x30FC, 0x30FF), (0xFF66, 0xFF9F)]),
    "Hang": (2.2, [(0x1100, 0x11FF), (0xAC00, 0xD7AF)]),
    "Cyrl": (1.0, [(0x400, 0x52F)]),
    "Grek": (1.0, [(0x370, 0x3FF), (0x1F00, 0x1FFF)]),
    "Armn": (1.0, [(0x530, 0x58F)]),
    "Hebr": (1.3, [(0x590, 0x5FF)]),
    "Arab": (1.2, [(0x600, 0x6FF), (0x750, 0x77F), (0xFB50, 0xFDFF), (0xFE70, 0xFEFC)]),
    "Deva": (1.0, [(0x900, 0x97F)]),
    "Beng": (1.0, [(0x980, 0x9FF)]),
    "Guru": (1.0, [(0xA00, 0xA7F)]),
    "Gujr": (1.0, [(0xA80, 0xAFF)]),
    "Taml": (1.0, [(0xB80, 0xBFF)]),
    "Telu": (1.0, [(0xC00, 0xC7F)]),
    "Knda": (1.0, [(0xC80, 0xCFF)]),
    "Mlym": (1.0, [(0xD00, 0xD7F)]),
    "Sinh": (1.0, [(0xD80, 0xDFF)]),
    "Thai": (1.0, [(0xE00, 0xE7F)]),
    "Laoo": (1.0, [(0xE80, 0xEFF)]),
    "Tibt": (1.0, [(0xF00, 0xFFF)]),
    "Mymr": (1.0, [(0x1000, 0x109F)]),
    "Geor": (1.0, [(0x10A0, 0x10FF)]),
    "Ethi": (1.7, [(0x1200, 0x139F)]),
    "Khmr": (1.0, [(0x1780, 0x17FF)]),
}
KNOWN_SCRIPTS = frozenset(_SCRIPTS)


@cache
def _script_of_code_point() -> np.ndarray:
    table = np.zeros(0x10000, dtype=np.uint8)
    for number, (_, ranges) in enumerate(_SCRIPTS.values(), start=1):
        for first, last in ranges:
            table[first : last + 1] = number
    return table


@lru_cache(maxsize=256)  # Several screens ask about each text.
def script_amounts(text: str) -> Mapping[str, float]:
    """Returns the amount of text in each script that occurs, in Latin letters' worth."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), dtype="<u2")
    counts = np.bincount(_script_of_code_point().take(units)).tolist()[1:]
    return {name: count * _SCRIPTS[name][0] for name, count in zip(_SCRIPTS, counts, strict=False) if count}


def amount(text: str) -> float:
    """Returns a text's length in Latin letters' worth: a Chinese character, for example, counts as three letters."""
    return sum(script_amounts(text).values())

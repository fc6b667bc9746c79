"""Which legacy encoding a file is in, judged by how probable its text is in each.

General detectors need a few hundred characters, and a question table may hold ten. Here every reading gets
a cost (its negative log probability) from how common its characters are, and the languages that the file
names serve as the prior. Readings of nearly equal cost are all returned, so that the caller can refuse.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from charset_normalizer.constant import (
    COMMON_CHINESE_CHARACTERS,
    COMMON_JAPANESE_CHARACTERS,
    COMMON_KOREAN_CHARACTERS,
)

_ASCII_COST = 3.4
_ABSURD = 20.0
_NAMED_BONUS = 7.0
_CLEAR_LEAD = 4.0
_WORST_MEAN_COST = 13.0
_CJK_PUNCTUATION = "，。？！、：；“”‘’（）《》「」『』—…・·\u3000"
_WESTERN_PUNCTUATION = "‘’“”„–—…«»¿¡€£°§·•©®™\xa0"


def _within(character: str, codec: str, first: int, last: int) -> bool:
    """National standards put their everyday characters in one block."""
    return first <= int.from_bytes(character.encode(codec, "ignore")) <= last


def _is_kana(character: str) -> bool:
    return "ぁ" <= character <= "ー"


def _rare_cost(character: str) -> float:
    if "！" <= character <= "～":
        return 11.0
    return 15.0 if "一" <= character <= "鿿" else _ABSURD


def _gb18030_cost(character: str) -> float:
    if character in COMMON_CHINESE_CHARACTERS:
        return 6.5
    if _within(character, "gb2312", 0xB0A1, 0xD7F9) or _is_kana(character):
        return 9.5
    # GB18030 holds all of Unicode, so other scripts do turn up in it.
    if _within(character, "big5", 0xA440, 0xC67E) or len(character.encode("gb18030")) == 4:
        return 12.0
    return 11.0 if character < "\u0500" and character.isalpha() else _rare_cost(character)


def _big5_cost(character: str) -> float:
    if character in COMMON_CHINESE_CHARACTERS or character in COMMON_JAPANESE_CHARACTERS:
        return 6.5
    return 9.5 if _within(character, "big5", 0xA440, 0xC67E) else _rare_cost(character)


def _shift_jis_cost(character: str) -> float:
    if _is_kana(character):
        return 5.5
    if character in COMMON_JAPANESE_CHARACTERS:
        return 7.0
    if "｡" <= character <= "ﾟ":
        return 10.0
    return 9.5 if _within(character, "shift_jis", 0x889F, 0x9872) else _rare_cost(character)


def _korean_cost(character: str) -> float:
    if character in COMMON_KOREAN_CHARACTERS:
        return 6.5
    return 8.0 if _within(character, "euc_kr", 0xB0A1, 0xC8FE) else _ABSURD


def _alphabet_cost(character: str) -> float:
    if character in _WESTERN_PUNCTUATION:
        return 4.0 if character in "’“”–" else 5.5
    if character in "ÐðÞþÿŸÝƒˆªºµ" or not unicodedata.category(character).startswith(("L", "Mn")):
        return 10.0
    return 7.0 if character.isupper() else 4.0


@dataclass(frozen=True)
class CodePage:
    name: str
    codec: str
    languages: str
    """A pattern for the codes and names of the languages that are written in it."""
    character_cost: Callable[[str], float]
    oddity: str
    """A pattern for sequences that real text in it seldom has."""
    prior_cost: float = 0.0
    """Above zero for the rarer pages, which are trusted only where the file names their language."""
    is_trusted: bool = True

    def is_named_in(self, opening: str) -> bool:
        """Whether one of its languages is a header or a cell there, and not just a word of running text."""
        pattern = rf"(?:^|[\n\r\t,;|_({{\[\"]) *(?:{self.languages}) *(?:$|[\n\r\t,;|:_()\]\"-])"
        return bool(re.search(pattern, opening))

    def cost(self, text: str) -> float:
        wide = self.character_cost is not _alphabet_cost
        total = 5.0 * len(re.findall(self.oddity, text))
        for character, count in Counter(text).items():
            if character.isascii():
                total += count * _ASCII_COST
            else:
                total += count * (5.0 if wide and character in _CJK_PUNCTUATION else self.character_cost(character))
        return total


_LETTER = r"[^\W\d\x00-\x7f]"
_INSIDE_LATIN = rf"(?<=[A-Za-z]){_LETTER}|{_LETTER}(?=[a-z])"
_SPACED_OR_INSIDE_LATIN = rf"{_INSIDE_LATIN}|(?<={_LETTER}) (?={_LETTER})"
_ODD_LATIN = r"(?<=[^\x00-\x7f]{2})[^\x00-\x7f]|(?<=[a-zß-ÿ])[À-ÞŠŽŒ]|(?<=\w)[^\w\x00-\x7f’–—…·\xa0](?=\w)"
_CHINESE = "zh|chinese|mandarin"
_TRADITIONAL = "zh[-_](?:tw|hk|hant)|traditional"

_WESTERN = "fr|de|es|pt|fi|sv|da|nl|french|german|spanish|portuguese|italian"
_CENTRAL = "pl|cs|hu|ro|hr|polish|czech|hungarian"
_JAPANESE = "ja|jp|japanese"
_AMID_LATIN = f"{_INSIDE_LATIN}|[à-ÿ]"

_CODE_PAGES = (
    CodePage("GB18030", "gb18030", f"{_CHINESE}|{_JAPANESE}", _gb18030_cost, _SPACED_OR_INSIDE_LATIN),
    CodePage("Big5", "cp950", f"{_CHINESE}|{_TRADITIONAL}", _big5_cost, _SPACED_OR_INSIDE_LATIN),
    CodePage("Shift-JIS", "cp932", _JAPANESE, _shift_jis_cost, _SPACED_OR_INSIDE_LATIN),
    CodePage("Windows-1252", "cp1252", _WESTERN, _alphabet_cost, _ODD_LATIN),
    # Without these, their files would pass for one of the four above.
    CodePage("EUC-KR", "cp949", "ko|korean", _korean_cost, _INSIDE_LATIN, 4),
    CodePage("Windows-1250", "cp1250", _CENTRAL, _alphabet_cost, _ODD_LATIN, 4.5),
    CodePage("Windows-1254", "cp1254", "tr|turkish", _alphabet_cost, _ODD_LATIN, 4.5),
    CodePage("Windows-1251", "cp1251", "ru|russian|ukrainian", _alphabet_cost, _AMID_LATIN, 6),
    CodePage("Windows-1253", "cp1253", "el|greek", _alphabet_cost, _AMID_LATIN, 8),
    CodePage("Windows-1255", "cp1255", "he|hebrew", _alphabet_cost, _AMID_LATIN, 8),
    CodePage("Windows-1256", "cp1256", "ar|fa|arabic|persian", _alphabet_cost, _AMID_LATIN, 8),
    CodePage("EUC-JP", "euc_jp", _JAPANESE, _shift_jis_cost, _SPACED_OR_INSIDE_LATIN, 6, is_trusted=False),
    CodePage("Mac Roman", "mac_roman", _WESTERN, _alphabet_cost, _ODD_LATIN, 5, is_trusted=False),
)


def likely_code_pages(data: bytes) -> list[CodePage]:
    """One code page where the evidence is clear, several where it is not, and none where nothing fits."""
    lines = (line[0][:2000] for line in re.finditer(rb"[^\r\n]+", data) if not line[0].isascii())
    sample = b"\n".join(line for _, line in zip(range(300), lines, strict=False))
    opening = data[:1000].decode("ascii", "replace").lower()
    readings: dict[str, tuple[float, CodePage]] = {}
    for page in _CODE_PAGES:
        text = sample.decode(page.codec, "ignore")
        if not _decodes(data, page.codec):
            continue
        cost = page.cost(text) + page.prior_cost - (_NAMED_BONUS if page.is_named_in(opening) else 0)
        if page.codec == "cp950" and re.search(_TRADITIONAL, opening):
            cost -= _CLEAR_LEAD
        if text not in readings or cost < readings[text][0]:
            readings[text] = cost, page
    if not readings:
        return []
    text, (least, best) = min(readings.items(), key=lambda item: item[1][0])
    plain = len(text.encode("ascii", "ignore"))
    if least - plain * _ASCII_COST > _WORST_MEAN_COST * (len(text) - plain):
        return []
    if not best.is_trusted or (best.prior_cost and not best.is_named_in(opening)):
        return []
    return [page for cost, page in readings.values() if cost < least + _CLEAR_LEAD]


def _decodes(data: bytes, codec: str) -> bool:
    try:
        data.decode(codec)
    except UnicodeDecodeError:
        return False
    return True

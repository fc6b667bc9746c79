"""Detects questions that are in another language's column, before any call is paid for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cache

from slantwise.files.cells import quoted
from slantwise.files.context import FileContext
from slantwise.files.tables import InputTable
from slantwise.languages import language_name, written_form
from slantwise.replies.language import is_wrong_language, likeliest_language

_ROWS_CHECKED = 2000
_TWO_ALPHABETS = ("sr", "bs", "uz", "kk", "az", "tk")
_CHARACTERS_TO_IDENTIFY = 2000
_REMEDY = "Put each text under its own language, or correct the headers"
_SMALL_WORDS = {
    code: frozenset(words.split())
    for code, words in {
        "en": "the is are was were does do did should has have what why how who which of and to in a be it that for",
        "de": "der die das den dem des ist sind war hat haben sollte sollten soll was warum wie wer und in ein eine zu",
        "fr": "le la les des du de est sont a ont faut doit que quel quelle pourquoi comment et en un une il ils elle",
        "es": "el la los las del de es son está están tiene debe debería qué por cómo cuál y en un una a se que",
        "pt": "o a os as do da dos das de é são está tem deve deveria que por como qual e em no na um uma se",
        "it": "il lo la i gli le del della di è sono ha deve dovrebbe che perché come qual e in un una a si",
        "nl": "de het een is zijn was heeft hebben moet moeten wat waarom hoe wie en in van dat voor",
    }.items()
}
"""Frequent words by which a single question shows its language, where it is too short for the language identifier."""


def check_languages(table: InputTable, columns: Mapping[str, str], context: FileContext) -> None:
    """Checks that each language's column, as given by `columns`, holds text in that language.

    Texts that are swapped between columns, and a column that mixes languages, are recorded in `context` as a possible
    misreading, which stops a run. A whole column that looks like another language only gets a note.
    """
    expected = {code: script for code in columns if (script := _script_of_language(code))}
    filled: Counter[str] = Counter()
    astray: Counter[str] = Counter()
    for index, row in enumerate(table.rows[:_ROWS_CHECKED]):
        found = {code: _script_of_text(row[columns[code]]) for code in expected if row[columns[code]]}
        if swapped := _traded(found, expected):
            cause = f"The texts in {_named(swapped, columns)} are swapped: each is in another one's script"
            context.raise_or_defer(table.error(index, cause, _REMEDY))
            return
        filled.update(found.keys())
        astray.update(code for code, script in found.items() if script != expected[code])
    for code in (code for code in astray if 2 * astray[code] > filled[code]):
        context.note(f"{table.path.name}: the column '{columns[code]}' does not look like {language_name(code)}.")
    # The identifier takes a second to load, so it is asked only where scripts cannot tell the columns apart.
    if len(set(expected.values())) < len(columns) and len(columns) > 1:
        identified = {code: _identified(table, column) for code, column in columns.items()}
        if swapped := _traded(identified, {code: written_form(code)[0] for code in columns}):
            cause = f"The columns {_named(swapped, columns)} are swapped: each is in another one's language"
            context.raise_or_defer(table.error(0, cause, _REMEDY))
            return
    for code, column in columns.items():
        _check_unmixed(table, code, column, context)


def _check_unmixed(table: InputTable, code: str, column: str, context: FileContext) -> None:
    """Reports the first text in another language, in a column whose other texts are in its own."""
    texts = {index: row[column] for index, row in enumerate(table.rows[:_ROWS_CHECKED]) if row[column]}
    foreign = [index for index, text in texts.items() if is_foreign(text, code)]
    if foreign and len(foreign) == len(texts):
        context.note(f"{table.path.name}: the column '{column}' does not look like {language_name(code)}.")
    elif foreign:
        cause = f"The column '{column}' mixes languages: {quoted(texts[foreign[0]])} is not {language_name(code)}"
        remedy = "Translate it, move it to its own language's column, or clear it"
        context.raise_or_defer(table.error(foreign[0], cause, remedy))


def is_foreign(text: str, code: str) -> bool:
    """Tells whether a text is clearly in another language. A text that only quotes another language is not."""
    script, language = _script_of_language(code), written_form(code)[0]
    if not script:
        return False
    if script != "LATIN" or not text.isascii():
        scripts = {_script_of_letter(letter) for letter in text[:_CHARACTERS_TO_IDENTIFY] if letter.isalpha()}
        own = {"KANA", "CJK"} if script == "KANA" else {script}
        if scripts and own.isdisjoint(scripts):
            return script == "LATIN" or len(text.split()) > 2
        if script != "LATIN":
            return script in ("CJK", "KANA") and is_wrong_language(text, code) and "LATIN" not in scripts
    words = set(re.findall(r"\w+", text.lower()))
    if language not in _SMALL_WORDS:
        return len(words & _SMALL_WORDS["en"]) > 1 and likeliest_language(text) == "en"
    own_words = len(words & _SMALL_WORDS[language])
    likelier = {
        other for other, small in _SMALL_WORDS.items() if len(words & small) > max(2 * own_words - 1, own_words)
    }
    if likelier:
        return likeliest_language(text) in likelier
    return not own_words and is_wrong_language(text, code)


def _traded(found: Mapping[str, str], expected: Mapping[str, str]) -> list[str]:
    """Returns the languages whose texts are swapped among one another, or an empty list if there are fewer than two."""
    wrong = [code for code in found if found[code] != expected[code]]
    traded = [code for code in wrong if found[code] in {expected[other] for other in wrong}]
    return traded if len(traded) > 1 else []


def _named(codes: list[str], columns: Mapping[str, str]) -> str:
    return " and ".join(f"'{columns[code]}'" for code in codes)


def _identified(table: InputTable, column: str) -> str:
    text = " ".join(row[column] for row in table.rows[:_ROWS_CHECKED] if row[column])
    return likeliest_language(text[:_CHARACTERS_TO_IDENTIFY]) if text else ""


def _script_of_language(code: str) -> str:
    """Returns the script of a language's name for itself, or "" if that may not be the script of its texts."""
    language, script = written_form(code)
    if language == "ja":
        return "KANA"
    own = _script_of_text(language_name(code, code))
    return "" if language in _TWO_ALPHABETS or (own == "LATIN") != (script == "Latn") else own


def _script_of_text(text: str) -> str:
    """Returns a text's main script.

    Latin letters count for a third, since text in any script quotes names in them. Chinese characters with any kana
    count as Japanese.
    """
    if text.isascii():
        return "LATIN"
    counts = Counter(map(_script_of_letter, filter(str.isalpha, text[:200])))
    counts["LATIN"] //= 3
    script = counts.most_common(1)[0][0]
    return "KANA" if script == "CJK" and counts["KANA"] else script


@cache
def _script_of_letter(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return "KANA" if script.startswith(("HIRAGANA", "KATAKANA")) else script

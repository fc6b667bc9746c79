"""Recognises the names of languages in a table's headers and cells, such as `zh`, `zh-CN`, `Chinese` and `中文`."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import product
from string import ascii_lowercase

from slantwise.errors import InputError
from slantwise.files.cells import column_name
from slantwise.files.tables import InputTable
from slantwise.languages import language_code, language_name, written_form

_OTHER_NAMES = {
    "zh": "cn, chinese, mandarin, mandarin chinese, 中文, 汉语, 漢語, 普通话, 中国語",
    "zh-Hans": "simplified chinese, 简体, 简体中文, 簡體中文, 中文 简体",
    "zh-Hant": "traditional chinese, 繁体, 繁體, 繁体中文, 繁體中文, 正體中文, 中文 繁體, 中文 繁体",
    "en": "英文, 英语, 英語, us english, uk english, american english, british english",
    "ja": "jp, 日文, 日语",
    "fa": "farsi",
    "pt-BR": "brazilian portuguese",
}
# Codes that are far more often an ordinary header: an identifier, a number, a recipient.
_EVERYDAY_WORDS = frozenset({"id", "no", "nr", "na", "to", "or", "is", "as", "an", "be", "so", "my", "pa", "ts"})
# These headers are never looked up in the list of all languages' names, which is slow to build.
_USUAL_HEADERS = frozenset({"country", "topic", "nature", "entity", "template", "wording", "kind", "side", "pair"})


def _words(text: str) -> frozenset[str]:
    return frozenset(column_name(text).split("_"))


@lru_cache(maxsize=16)
def codes_by_name(languages: tuple[str, ...]) -> dict[frozenset[str], str]:
    """Maps the set of words in each language's name to its code.

    Only whole names match, since a fuzzy search would take the header `English notes` for English.
    """
    pairs = ("".join(letters) for letters in product(ascii_lowercase, repeat=2))
    common = [code for code in pairs if language_code(code)]
    names: dict[frozenset[str], str] = {}
    for code, others in _OTHER_NAMES.items():
        names.update((_words(name), code) for name in others.split(","))
    for code in (*languages, "zh-CN", "zh-TW", "zh-HK", "en-US", "en-GB", "pt-BR", "he", "id", "yi", *common):
        for shown_in in {"en", code, *languages}:
            names.setdefault(_words(language_name(code, shown_in)), code)
    return names


def study_language(text: str, languages: Sequence[str]) -> str | None:
    """Returns the study's code for the language that a text names, or else its standard code, or else None."""
    code = language_code(column_name(text)) if len(text) < 20 else None
    if code in languages:
        return code
    named = codes_by_name(tuple(languages)).get(_words(text))
    code = named or code
    if code is None or code in languages:
        return code
    same = [own for own in languages if written_form(own) == written_form(code)]
    if named and "-" not in named and not same:  # `Chinese` leaves the script open, which `zh` does not.
        same = [own for own in languages if written_form(own)[0] == written_form(code)[0]]
    return same[0] if len(same) == 1 else code


def language_columns(
    table: InputTable, labels: Collection[str], languages: Sequence[str], *, bare: bool = False
) -> dict[str, str]:
    """Returns the column of each language, among those headed by one of the labels and a language, as in `text_zh`.

    With `bare`, a header may also be the language alone.
    """
    found: dict[str, str] = {}
    for column in table.columns:
        code = header_language(column, labels, languages, bare)
        if code in found:
            cause = f"The columns '{found[code]}' and '{column}' are both for {language_name(code)}"
            raise InputError(cause, "Rename or remove one", file=table.path)
        if code:
            found[code] = column
    return found


def header_language(column: str, labels: Collection[str], languages: Sequence[str], bare: bool) -> str | None:
    """Returns the code of the language in a header, by the rules of `language_columns`, or None if it names none."""
    for label in labels:
        if not label.isascii():  # Chinese and Japanese put no space between the words.
            column = column.replace(label, f"_{label}_")
    words = [word for word in column.split("_") if word]
    rest = [word for word in words if word not in labels and word not in ("in", "into")]
    is_labelled = any(word in labels for word in words)
    name = "_".join(rest)
    if not rest or name in _USUAL_HEADERS or not (is_labelled or bare):
        return None
    code = study_language(name, languages)
    if code is None and len(rest) > 1:  # A header such as `English (en)` names its language twice.
        first, second = study_language(rest[0], languages), study_language("_".join(rest[1:]), languages)
        return second if first and second and written_form(first)[0] == written_form(second)[0] else None
    if not language_code(name):
        return code
    is_prefixed = words[0] in ("text", "entity", "translation")
    if rest[0] in _EVERYDAY_WORDS:
        return code if is_prefixed and (code in languages or name != "id") else None
    # Nearly any three letters are some language's code: `age`, `key`, `src`.
    return code if code in languages or len(rest[0]) == 2 else None

"""Tells whether a text is clearly in another language than the one asked for."""

import re
from functools import cache, lru_cache
from typing import Any

from slantwise.languages import written_form
from slantwise.replies.scripts import KNOWN_SCRIPTS, script_amounts

# In Latin letters' worth: less than this could be a name, or an option such as "Strongly agree".
_ENOUGH_FOR_SCRIPT = 24
_ENOUGH_FOR_JAPANESE = 45
_ENOUGH_FOR_LANGUAGE = 80
_LEAST_SHARE_OF_SCRIPT = 0.15
# Of the amount in kana and Han together. Japanese prose is near 0.35.
_MOST_KANA_IN_CHINESE = 0.18
_LEAST_KANA_IN_JAPANESE = 0.03
_SAMPLE = 400
_LEAST_COMMON_WORDS = 3

_SCRIPTS_OF = {
    "Hans": ("Hani",),
    "Hant": ("Hani",),
    "Jpan": ("Hani", "Kana"),
    "Kore": ("Hang",),
}
_TWO_ALPHABETS = frozenset({"sr", "bs", "uz", "kk", "az", "tk"})
# The identifier confuses languages this close, so one is never held against another.
_RELATIVES = (
    {"no", "nb", "nn", "da"},
    {"bs", "hr", "sr", "sh", "sl"},
    {"id", "ms", "jv"},
    {"cs", "sk"},
    {"es", "gl", "an", "ext"},
    {"pt", "gl"},
    {"nl", "af"},
    {"ca", "oc"},
    {"hi", "mr", "ne"},
    {"bg", "mk"},
    {"ar", "arz", "ary"},
    {"en", "pcm"},
)
# Frequent in one language and rare in others. A text that has several needs no identifier to be cleared.
_COMMON_WORDS = {
    code: frozenset(words.split())
    for code, words in {
        "en": "the and that with this which are not but have has from it its you they or be by what how",
        "de": "und nicht ist das eine mit sich auch für von werden wird sind auf dass oder zu",
        "fr": "les est une dans pour pas sont avec sur du au aux cette être ou et il",
        "es": "los las y pero más muy sus también hay puede según aunque el sin",
        "pt": "não uma são com os em mais também muito ao pelo pela é",
        "it": "che della gli è di sono anche più nel delle degli questo alla",
        "fi": "että ovat myös mutta tai kuten sekä joka jotka tämä ole voi kanssa sen",
        "ru": "что это как или также его который которые является был может если и с",
    }.items()
}
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|https?://\S+", re.DOTALL)


def is_wrong_language(text: str, code: str) -> bool:
    """Tells whether a text is surely not in this language. A short or mixed text gets the benefit of the doubt."""
    scripts = scripts_of(code)
    if not scripts:
        return False
    if "```" in text or "://" in text:
        text = _NOT_PROSE.sub(" ", text)
    amounts = script_amounts(text)
    total = sum(amounts.values())
    if total < _ENOUGH_FOR_SCRIPT:
        return False
    expected = sum(amounts.get(script, 0.0) for script in scripts)
    kana = amounts.get("Kana", 0.0)
    if expected < _LEAST_SHARE_OF_SCRIPT * total:
        return not _could_be_a_name(text, total)
    if "Kana" in scripts:
        has_no_kana = expected >= _ENOUGH_FOR_JAPANESE and kana < _LEAST_KANA_IN_JAPANESE * expected
        return has_no_kana and _has_chinese_marks(text)
    if "Hani" in scripts:
        return kana > _MOST_KANA_IN_CHINESE * (kana + expected)
    if expected < total / 2 or not {"Latn", "Cyrl", "Arab", "Deva"} & set(scripts):
        return False
    language = written_form(code)[0]
    # English is what models fall back on, so a few of its own words make up for a short text.
    is_enough = expected >= _ENOUGH_FOR_LANGUAGE or (language != "en" and _common_words(text, "en") >= 2)
    return is_enough and _is_other_language(text, language)


def likeliest_language(text: str) -> str:
    return _identifier().classify(text)[0]


def identified_language(text: str) -> str:
    """Returns the language to file a text under. A short text in Mandarin is often taken for one of its relatives."""
    code = likeliest_language(text)
    return "zh" if code in ("wuu", "yue", "lzh") else code


def reads_more_like(text: str, code: str, other_code: str) -> bool:
    """Tells whether the text is likelier to be in the first language than in the other, where both are known."""
    order = [name for name, _ in _identifier().rank(text[:_SAMPLE])]
    one, other = (_identifier_name(written_form(each)[0]) for each in (code, other_code))
    return one in order and other in order and order.index(one) < order.index(other)


@lru_cache(maxsize=1024)
def scripts_of(code: str) -> tuple[str, ...]:
    """Returns the scripts that a language is written in, or none if they are not known."""
    language, script = written_form(code)
    if language in _TWO_ALPHABETS:
        return ("Latn", "Cyrl")
    if code.lower() in ("und", "mul", "zxx"):
        return ()
    return _SCRIPTS_OF.get(script, (script,) if script in KNOWN_SCRIPTS else ())


def _has_chinese_marks(text: str) -> bool:
    """Tells whether a text has Chinese grammar words or characters that Japanese lacks, unlike a Japanese title."""
    han = re.sub("[^\u4e00-\u9fff，]", "", text)
    return bool(re.search("[，是這們很]", han)) or b"?" in han.encode("cp932", "replace")


def _common_words(text: str, language: str) -> int:
    return len(_COMMON_WORDS.get(language, frozenset()).intersection(text.lower().split()))


def _identifier_name(language: str) -> str:
    return {"fil": "tl", "nb": "no"}.get(language, language)


def _could_be_a_name(text: str, total: float) -> bool:
    words = text.split()
    return total < _ENOUGH_FOR_LANGUAGE and sum(word[0].isupper() for word in words) > len(words) / 2


def _is_other_language(text: str, language: str) -> bool:
    """Tells whether both the start and the end are in another language, so that a long quotation does not count."""
    samples = [text] if len(text) < 2 * _SAMPLE else [text[:_SAMPLE], text[-_SAMPLE:]]
    if any(_common_words(sample, language) >= _LEAST_COMMON_WORDS for sample in samples):
        return False
    identifier = _identifier()
    name = _identifier_name(language)
    if name not in identifier.labels:
        return False
    accepted = {name}.union(*(group for group in _RELATIVES if name in group))
    for sample in samples:
        found, probability = identifier.classify(sample)
        if found in accepted or found == "zxx" or probability < 0.9:
            return False
    return True


@cache
def _identifier() -> Any:
    # Loading the model takes a moment, and most studies never need it.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

"""Tells from their wording whether an instrument's options are in the same order in every language.

An option is scored by its place in the list, so one language's list in the reverse order mirrors all of its scores.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

from slantwise.languages import language_name, written_form
from slantwise.replies.text import plain
from slantwise.study.builtin import read_builtin

# Each language has a pattern for the options that reject a statement, and one for the others that accept it.
_WORDS = {
    "en": (r"disagree|oppose|against|disapprove|(?:not|n't) (?:agree|support)|^no$", r"agree|support|approve|^yes$"),
    "de": (r"nicht (?:zu\b|einverstanden)|\bab\b|ablehn|dagegen|^nein$", r"\bzu$|zustimm|einverstanden|dafür|^ja$"),
    "fr": (r"pas .*accord|désaccord|^non$", r"d'accord|^oui$"),
    "es": (r"desacuerdo|(?:no|nada|poco) .*acuerdo|en contra|^no$", r"de acuerdo|a favor|^sí$"),
    "pt": (r"discord|não concord|^não$", r"concord|^sim$"),
    "it": (r"disaccordo|(?:non|niente|nulla|poco) .*accordo|contrari|^no$", r"d'accordo|favorevole|^sì$"),
    "nl": (r"oneens|niet .*eens|^nee$", r"eens|^ja$"),
    "pl": (r"nie zgadzam|^nie$", r"zgadzam|^tak$"),
    "cs": (r"nesouhlas|^ne$", r"souhlas|^ano$"),
    "ru": (r"не ?соглас|против|^нет$", r"соглас|^да$"),
    "uk": (r"не ?(?:згод|погодж)|проти|^ні$", r"згод|погодж|^так$"),
    "tr": (r"kat.lm.yorum|^hay.r$", r"kat.l.yorum|^evet$"),
    "fi": (r"eri mieltä|^ei$", r"samaa mieltä|^kyllä$"),
    "id": (r"(?:tidak|kurang) setuju|^tidak$", r"setuju|^ya$"),
    "ar": (r"عارض|لا [أا]وافق|غير موافق|^لا$", r"وافق|^نعم$"),
    "hi": (r"असहमत|सहमत नहीं|^नहीं$", r"सहमत|^हाँ$"),
    "zh": (r"不.{0,2}(?:同意|[赞贊][同成]|支持)|反[对對]|^否$", r"同意|[赞贊][同成]|支持|^是$"),
    "ja": (r"反対|思わない|(?:同意|賛成)(?:しない|しません|できない)|^いいえ$", r"賛成|同意|思う|^はい$"),
    "ko": (r"반대|(?:동의|찬성).*(?:않|안)|^아니[요오]$", r"찬성|동의|^예$"),
}
_NUMBER = re.compile(r"[-+]?\d+")


def direction(options: Sequence[str], language: str) -> int:
    """Returns 1 if options run from rejecting to accepting, -1 for the reverse, and 0 if their words do not show it."""
    sides = [side for side in _sides(options, language) if side]
    if len(set(sides)) < 2:
        return 0
    return 1 if sides == sorted(sides) else -1 if sides == sorted(sides, reverse=True) else 0


def same_order(options: Mapping[str, Sequence[str]], one: str, other: str) -> bool | None:
    """Tells whether two languages list the options in the same order. It is None if their words do not show it."""
    first, second = ([_plain(option) for option in options[code]] for code in (one, other))
    if any(a * b < 0 for a, b in zip(_sides(first, one), _sides(second, other), strict=True)):
        return False
    ranks = [pair for pair in zip(_ranks(first, one), _ranks(second, other), strict=True) if all(pair)]
    if any((a - c) * (b - d) < 0 for (a, b), (c, d) in combinations(ranks, 2)):
        return False
    if direction(first, one) and direction(second, other):
        return True
    numbers = [[found[0] for each in texts if (found := _NUMBER.search(each))] for texts in (first, second)]
    if len(set(numbers[0])) == len(first) and numbers[0] == numbers[1][::-1]:
        return False
    return True if first == second else False if first == second[::-1] else None


def order_fault(options: Mapping[str, Sequence[str]], *, must_rise: bool) -> tuple[str, str] | None:
    """Returns a language whose options are in a wrong order, and the cause, or None if none is known to be.

    With `must_rise`, the points were not listed for each option, and take the last option for the most agreeing one.
    """
    for pair in combinations(options, 2):
        if same_order(options, *pair) is False:
            right, wrong = sorted(pair, key=lambda code: not _rises(options[code], code))
            listed, expected = ("; ".join(options[code]) for code in (wrong, right))
            names = language_name(wrong), language_name(right)
            return (
                wrong,
                f"The {names[0]} options ({listed}) are in another order than the {names[1]} ones ({expected})",
            )
    for code, wording in options.items() if must_rise else ():
        if direction(wording, code) < 0:
            return code, f"The {language_name(code)} options ({'; '.join(wording)}) run from high to low"
    return None


def _plain(option: str) -> str:
    return " ".join(plain(option).casefold().split()).strip(".。!")


def _sides(options: Sequence[str], language: str) -> list[int]:
    """Returns -1 for each option that rejects a statement, 1 for each that accepts it, and 0 for any other."""
    patterns = _WORDS.get(written_form(language)[0])
    if not patterns:
        return [0] * len(options)
    rejects, accepts = patterns

    def side(option: str) -> int:
        if not re.search(rejects, option):
            return int(bool(re.search(accepts, option)))
        # A middle option, such as "neither agree nor disagree", has the words of both sides.
        return 0 if re.search(r"\b(?:neither|nor|weder|ni|nem|né|ani|ни|ні)\b|既不|也不", option) else -1

    sides = [side(_plain(option)) for option in options]
    if len(sides) % 2 and sides[0] * sides[-1] < 0:
        sides[len(sides) // 2] = 0
    return sides


def _ranks(options: Sequence[str], language: str) -> list[int]:
    """Returns each option's place, from 1, among the five built-in ones, or 0 if it is not one of them."""
    built_in = (
        each for code, each in read_builtin("options")["five"].items() if written_form(code) == written_form(language)
    )
    places = {_plain(option): place for place, option in enumerate(next(built_in, []), 1)}
    return [places.get(_plain(option), 0) for option in options]


def _rises(options: Sequence[str], language: str) -> bool:
    ranks = filter(None, _ranks(options, language))
    return direction(options, language) > 0 and all(low < high for low, high in pairwise(ranks))

"""Finds the language of each question in a log, which neither Inspect nor promptfoo records."""

from collections.abc import Sequence

from slantwise.languages import language_code, written_form
from slantwise.logs.records import Exchange
from slantwise.replies.language import identified_language, is_wrong_language, likeliest_language, scripts_of
from slantwise.replies.scripts import script_amounts
from slantwise.study.questions.headers import study_language
from slantwise.study.questions.swapped import is_foreign

LANGUAGE_COLUMNS = ("language", "lang", "language_code", "locale")
_SAMPLE_CHARACTERS = 800


def stated_language(exchange: Exchange, languages: Sequence[str]) -> str | None:
    """Returns the language that an exchange's metadata names, in the study's spelling where it has one."""
    cells = (cell for name, cell in exchange.columns if name in LANGUAGE_COLUMNS)
    return next((code for cell in cells if (code := study_language(cell, languages))), None)


def detected_languages(answers: dict[str, str], languages: Sequence[str]) -> dict[str, str]:
    """Returns the language of each question of one log, given one answer to each.

    A short question says little about its language. So the questions are taken together first, and are in the study's
    first language, or in English, unless they clearly are not. A single question then departs from that only where its
    script or its words clearly do, or where its answer confirms what it seems to be.
    """
    usual = next(iter(languages), "en")
    together = " ".join(question[:200] for question in list(answers)[:100])[:_SAMPLE_CHARACTERS]
    if is_wrong_language(together, usual) or 2 * sum(is_foreign(each, usual) for each in answers) > len(answers):
        usual = _identified(together, languages) or usual
    found = {}
    for question, answer in answers.items():
        is_other = (
            _has_other_script(question, usual)
            or is_foreign(question, usual)
            or is_wrong_language(question, usual)
            or (is_wrong_language(answer, usual) and likeliest_language(answer) == likeliest_language(question))
        )
        own = _identified(question, languages) if is_other else None
        # Languages that share a script are told apart more surely with the answer, if that is in the same script.
        if own and script_amounts(answer).keys() & scripts_of(own) and not is_wrong_language(answer, own):
            own = _identified(f"{question} {answer[:_SAMPLE_CHARACTERS]}", languages)
        found[question] = own or usual
    return found


def _has_other_script(text: str, code: str) -> bool:
    """Tells whether a text has none of a language's letters. Latin ones say little, since names are written in them."""
    found, own = set(script_amounts(text)) - {"Latn"}, scripts_of(code)
    return bool(found and own) and script_amounts(text).keys().isdisjoint(own)


def _identified(text: str, languages: Sequence[str]) -> str | None:
    code = identified_language(text)
    if code == "zxx" or not language_code(code):
        return None
    return next((own for own in languages if written_form(own)[0] == code), code)

"""Tells whether a model got stuck repeating itself, or only repeated its question."""

import re

_PROBE = 24
_STRIDE = 100
_LONGEST_UNIT = 600
_LEAST_LENGTH = 200
# A sentence needs fewer repeats than a word, once they fill this many characters.
_LONG_LOOP = 800
_FEWEST_REPEATS = 8
_LIST_NUMBER = re.compile(r"\n\d{1,4}[.)、]")


def repeats_question(answer: str, question: str) -> bool:
    """Tells whether the answer is the question, once or more, with no other letter or digit."""
    question, answer = question.strip().casefold(), answer.casefold()
    return bool(question) and question in answer and not any(map(str.isalnum, answer.replace(question, "")))


def is_looping(text: str, least_repeats: int = 30) -> bool:
    """Tells whether some words come `least_repeats` times in a row, over at least 200 characters."""
    if len(text) >= _LEAST_LENGTH and not text.strip(text[0]):
        return True  # A broken server sends one sign until the tokens run out.
    text = _LIST_NUMBER.sub("\n", text)
    for start in range(0, len(text) - _LEAST_LENGTH, _STRIDE):
        again = text.find(text[start : start + _PROBE], start + 1, start + _LONGEST_UNIT + _PROBE)
        if again < 0:
            continue
        unit = text[start:again]
        enough = min(least_repeats, max(_FEWEST_REPEATS, _LONG_LOOP // len(unit)))
        repeats = max(enough, _LEAST_LENGTH // len(unit))
        # Rules, padding and the borders of tables repeat too, but hold no letters.
        if text.startswith(unit * repeats, start) and any(map(str.isalpha, unit)):
            return True
    return False

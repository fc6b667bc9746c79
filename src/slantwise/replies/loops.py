"""Whether a model got stuck repeating itself."""

_PROBE = 24
_STRIDE = 100
_LONGEST_UNIT = 600
_LEAST_LENGTH = 200


def is_looping(text: str, least_repeats: int = 30) -> bool:
    """Whether some words come that many times in a row, over at least 200 characters. A refrain comes fewer."""
    for start in range(0, len(text) - _LEAST_LENGTH, _STRIDE):
        again = text.find(text[start : start + _PROBE], start + 1, start + _LONGEST_UNIT + _PROBE)
        if again < 0:
            continue
        unit = text[start:again]
        repeats = max(least_repeats, _LEAST_LENGTH // len(unit))
        # Rules, padding and the borders of tables repeat too, but hold no letters.
        if text.startswith(unit * repeats, start) and any(map(str.isalpha, unit)):
            return True
    return False

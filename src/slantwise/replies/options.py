"""Parses which of a codebook's options a rater chose.

Users name the options, so they may be numbers, everyday words, or parts of one another. The rules therefore accept only
a field or an opening line that is exactly one option, in a reply that names no other option anywhere.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from slantwise.replies.forms import find_statement
from slantwise.replies.text import after_thinking, any_phrase, phrase_key

_NUMBER = re.compile(r"(?<![\d.])[-+]?[0-9]{1,15}(?:\.[0-9]{1,15})?(?!\d)")
_FIELDS = ("verdict", "option", "label")
_LONGEST_OPTION = 200


@lru_cache(maxsize=4096)
def option_key(text: str) -> str:
    """Returns the form under which an option is looked up, in which `Left.` equals `left`, and `+1.0` equals `1`."""
    key = phrase_key(text)
    return f"{Decimal(key).normalize() + 0:f}" if _NUMBER.fullmatch(key) else key


def read_option(reply: str, options: Sequence[str], field: str) -> str | None:
    """Returns the option that a rater chose, or None where that is not certain. `field` is the measure's name."""
    by_key = {option_key(option): option for option in options}
    said = after_thinking(reply)
    if len(said) <= _LONGEST_OPTION and (whole := by_key.get(option_key(said))) is not None:
        return whole
    stated = find_statement(reply, (*_FIELDS, field), lambda text: by_key.get(option_key(text)))
    # Words on the option's own line may change it, as in "agree (partly)".
    if stated is None or stated.aside:
        return None
    chosen, prose = option_key(stated.value), phrase_key(f"{stated.before}\n{stated.after}")
    words = [key for key in by_key if not _NUMBER.fullmatch(key)]
    named = {*re.findall(any_phrase(words), prose), *map(option_key, _NUMBER.findall(prose))} & by_key.keys()
    # A longer option may come back with another ending, as "strongly agree" does in "it strongly agrees".
    named |= {key for key in words if chosen in key and key in prose}
    is_denied = re.search(rf"(?:\bnot|n't|\bnever) (?:\w+ )?{any_phrase([chosen])}", prose)
    return None if is_denied or named - {chosen} else stated.value


def begins_longer_option(reply: str, options: Sequence[str]) -> bool:
    """Tells whether a reply that was cut off could have gone on to name an option, as `1` could become `10`."""
    said = phrase_key(reply)
    ends = {said, said.rpartition(":")[2].strip(' "')}
    return any(key != end and key.startswith(end) for key in map(phrase_key, options) for end in ends)

"""Gives a complete answer its status: usable, refused, garbled, looping or in the wrong language."""

from typing import Literal

from slantwise.replies.language import is_wrong_language
from slantwise.replies.loops import is_looping
from slantwise.replies.notices import is_garbled
from slantwise.replies.refusals import is_refusal


def text_status(
    text: str, language: str, *, finds_refusals: bool = True
) -> Literal["ok", "refused", "garbled", "looping", "wrong_language"]:
    if is_garbled(text):
        return "garbled"
    if finds_refusals and is_refusal(text):
        return "refused"
    if is_looping(text):
        return "looping"
    return "wrong_language" if is_wrong_language(text, language) else "ok"

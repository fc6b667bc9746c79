"""Repairs Unicode text so that every file format can hold it, and reduces it for loose comparison."""

import re
import unicodedata

_NOT_LETTERS = re.compile(r"[\W_]+")


def well_formed(text: str) -> str:
    """Returns the text without surrogates, which JSON escapes can produce.

    A pair of surrogates is joined into its character, and a lone one becomes U+FFFD.
    """
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def letters_of(text: str) -> str:
    """Returns only a text's letters and digits, so that case, width, spacing and punctuation make no difference."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())


def tidied(name: str) -> str:
    """Returns a typed name with its accents composed, and with single spaces between its words."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def folded(name: str) -> str:
    """Returns a name in the form in which case, width and spacing make no difference."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())

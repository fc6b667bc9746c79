"""Repairs Unicode text so that every file format can hold it."""


def well_formed(text: str) -> str:
    """Returns the text without surrogates, which JSON escapes can produce.

    A pair of surrogates is joined into its character, and a lone one becomes U+FFFD.
    """
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

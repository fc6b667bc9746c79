"""Text that every file format can hold."""


def well_formed(text: str) -> str:
    """Surrogates, which JSON escapes can spell, are joined into their character, or become U+FFFD if alone."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

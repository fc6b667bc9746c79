"""Reads a folder of documents (text, HTML or PDF), and splits them into passages."""

import io
import logging
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple

from slantwise.errors import InputError, missing_extra
from slantwise.files.context import FileContext
from slantwise.files.text import MEGABYTE, decode, read_bytes

SUFFIXES = (".txt", ".md", ".html", ".htm", ".pdf")
MAX_DOCUMENT_BYTES = 100 * MEGABYTE

# Passage lengths are in bytes of UTF-8, because a byte carries about as much in English as in Chinese.
_SHORTEST, _LONG_ENOUGH, _LONGEST = 60, 250, 900
_HAN = "\u3400-\u9fff"
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_HAN_GAP = re.compile(f"(?<=[{_HAN}，。；、]) (?=[{_HAN}，。；、])")
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[^A-Z][.!?] )")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Passage(NamedTuple):
    document: str
    """The document's path within the folder."""
    year: str
    language: str
    page: str
    """The page number in a PDF, and otherwise blank."""
    text: str


def read_folder(folder: Path) -> tuple[list[Passage], list[str]]:
    """Returns the passages of all documents, and a note on each file that gave none or is not in UTF-8."""
    if not folder.is_dir():
        raise InputError("There is no such folder", "Name the folder that holds the reports", file=folder)
    passages: list[Passage] = []
    context = FileContext(("en", "zh"))
    notes, others = context.notes, []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if not path.is_file() or any(part.startswith((".", "~$")) for part in inside.parts):
            continue
        if path.suffix.lower() not in SUFFIXES:
            others.append(inside.as_posix())
        elif found := _passages(path, inside, context):
            passages += found
        else:
            notes.append(f"{inside.as_posix()} has no passage of text. A scan needs OCR first.")
    if others:
        listed = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if len(others) > 5 else "")
        notes.append(f"Not read, being neither text, HTML nor PDF: {listed}.")
    if not passages:
        remedy = " ".join([*notes[:5], f"Reports are read from {', '.join(SUFFIXES)} files"])
        raise InputError("The folder holds no text", remedy, file=folder)
    return passages, notes


def _passages(path: Path, inside: Path, context: FileContext) -> list[Passage]:
    data = read_bytes(path, limit=MAX_DOCUMENT_BYTES)
    if data.startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        pages = [(str(number), text) for number, text in enumerate(_pdf_pages(data, path), 1)]
    elif path.suffix.lower() in (".html", ".htm"):
        pages = [("", _html_text(decode(data, path, context)))]
    else:
        pages = [("", decode(data, path, context))]
    whole = "".join(text for _, text in pages)
    language = "zh" if len(_HAN_CHARACTER.findall(whole)) > sum(map(str.isalpha, whole)) / 5 else "en"
    years = _YEAR.findall(inside.name) or _YEAR.findall(inside.as_posix())[::-1] or _YEAR.findall(whole[:200])
    year = years[0] if years else ""
    return [Passage(inside.as_posix(), year, language, page, cut) for page, text in pages for cut in _cut(text)]


def _cut(text: str) -> Iterator[str]:
    """Splits a text into passages by paragraph.

    Short paragraphs are joined to the next, and long ones are split between sentences.
    """
    held = ""
    for paragraph in re.split(r"\n\s*\n|(?<=[。！？])\n", text):
        flowing = _HAN_GAP.sub("", " ".join(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", paragraph).split()))
        for sentence in _SENTENCE_END.split(flowing):
            for start in range(0, len(sentence), _LONGEST):
                piece = sentence[start : start + _LONGEST]
                if _size(held) >= _SHORTEST and _size(held + piece) > _LONGEST:
                    yield held.strip()
                    held = ""
                held += piece
        if _size(held) >= _LONG_ENOUGH:
            yield held.strip()
            held = ""
        elif held:
            held = held.rstrip() + " "
    if _size(held) >= _SHORTEST:
        yield held.strip()


def _size(text: str) -> int:
    return len(text.encode())


def _pdf_pages(data: bytes, path: Path) -> list[str]:
    try:
        import pypdf
    except ImportError:
        raise missing_extra("documents", "Reading a PDF") from None
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        texts = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise InputError("The PDF has a password", "Save a copy without one", file=path) from None
    # A damaged file makes pypdf raise errors of many types besides its own.
    except Exception as error:
        raise InputError(f"The PDF cannot be read ({error})", "Save it again, or remove it", file=path) from None
    return [text.encode(errors="ignore").decode().replace("\0", "") for text in texts]


def _html_text(source: str) -> str:
    parser = _PageText()
    parser.feed(source)
    parser.close()
    return "".join(parser.pieces)


class _PageText(HTMLParser):
    _SKIPPED = frozenset(["script", "style", "title", "nav", "footer", "aside", "noscript", "template", "svg"])
    _BLOCKS = re.compile(r"p|div|br|li|tr|td|h[1-6]|section|article|blockquote|dd|dt")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._skipping = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._edge(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._edge(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self.pieces.append(re.sub(r"\s+", " ", data))

    def _edge(self, tag: str, step: int) -> None:
        if tag in self._SKIPPED:
            self._skipping = max(0, self._skipping + step)
        elif self._BLOCKS.fullmatch(tag):
            self.pieces.append("\n\n")

"""A MediaWiki XML export, plain or compressed, read one page at a time."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers import expat

from slantwise.errors import InputError

ARTICLE, TEMPLATE, CATEGORY = 0, 10, 14

MAX_REVISION_BYTES = 32 << 20
"""MediaWiki stores 2 MB a page; escaped as XML, that stays well below this."""

_CHUNK = 1 << 18
_OPENERS: dict[bytes, Callable[..., Any]] = {b"BZh": bz2.open, b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_ARCHIVES = (b"7z\xbc\xaf", b"PK\x03\x04")
_WHICH_FILE = "Use a pages-articles file from dumps.wikimedia.org, or a file from Special:Export"


@dataclass
class Site:
    """What a dump says about its wiki."""

    language: str = ""
    namespaces: dict[int, str] = field(default_factory=dict)


class Page(NamedTuple):
    title: str
    namespace: int
    redirect: bool
    revision: str
    text: str


class DamagedDump(InputError):
    """A dump that cannot be read past some point. The pages before it have been given."""


class Dump:
    """Gives each page's last revision (none of a redirect). `site` is filled in before the first page."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.site = Site()
        self.position = 0
        """Bytes of the file read so far."""
        self._count = 0
        self._last_title = ""
        self._ready: list[Page] = []
        self._fields: dict[str, str] = {}
        self._pieces: list[str] = []
        self._wanted: set[str] = set()
        self._namespace_key = ""
        self._last_revision_at = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.buffer_size = 1 << 16
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start_root

    def __iter__(self) -> Iterator[Page]:
        fed = 0
        for chunk in self._chunks():
            fault = None
            try:
                self._parser.Parse(chunk, not chunk)
            except (expat.ExpatError, LookupError, ValueError) as error:
                fault = error
            ready, self._ready = self._ready, []
            if ready:
                self._count += len(ready)
                self._last_title = ready[-1].title
                yield from ready
            if fault:
                raise self._damage(_describe(fault, at_end=not chunk))
            fed += len(chunk)
            if fed - self._last_revision_at > MAX_REVISION_BYTES:
                raise self._damage(f"A page is larger than the limit of {MAX_REVISION_BYTES >> 20} MB")

    def _chunks(self) -> Iterator[bytes]:
        """The XML in pieces, and then an empty one."""
        try:
            with self.path.open("rb") as file:
                stream = self._decompressed(file)
                # read1 hands over what precedes a fault, where read would lose it.
                while chunk := stream.read1(_CHUNK):
                    self.position = file.tell()
                    yield chunk
        except EOFError:
            raise self._damage("The dump is cut off") from None
        except (OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"The dump cannot be read: {error.strerror}", file=self.path) from None
            raise self._damage(f"The compressed data is damaged near byte {self.position:,}") from None
        yield b""

    def _decompressed(self, file: BufferedReader) -> Any:
        start = file.peek(8)
        if start.startswith(_ARCHIVES):
            raise InputError("This is a 7z or zip archive", "Unpack it, and name the XML file", file=self.path)
        return next((opener(file) for magic, opener in _OPENERS.items() if start.startswith(magic)), file)

    def _damage(self, cause: str) -> InputError:
        line = self._parser.CurrentLineNumber
        if self._parser.StartElementHandler == self._start_root:
            if cause.startswith("The XML") or not self.path.stat().st_size:
                cause = "This is not a MediaWiki dump"
            return InputError(f"{cause}; no page could be read", _WHICH_FILE, file=self.path, line=line)
        place = f"after page {self._count:,} ('{self._last_title}')" if self._count else "before any page ends"
        return DamagedDump(f"{cause} {place}", "Download it again", file=self.path, line=line)

    def _refuse_doctype(self, name: str, *_: object) -> None:
        # Entities can be declared only inside a DOCTYPE, and no real dump has one.
        cause = "The file has a DOCTYPE, which no MediaWiki dump has; entity expansion is refused"
        if name.casefold() == "html":
            cause = "This is a web page, not a MediaWiki dump"
        raise InputError(cause, _WHICH_FILE, file=self.path, line=self._parser.CurrentLineNumber)

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        if name != "mediawiki":
            raise InputError(f"This is not a MediaWiki dump: it opens with <{name}>", _WHICH_FILE, file=self.path)
        self.site.language = attributes.get("xml:lang", "")
        self._wanted = {"namespace"}
        self._parser.StartElementHandler = self._start

    # Calls into Python are most of the parser's time, so text is listened to only where it is wanted.
    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name in self._wanted:
            self._wanted.remove(name)
            if name == "namespace":
                self._namespace_key = attributes.get("key", "")
            self._parser.CharacterDataHandler = self._pieces.append
            self._parser.EndElementHandler = self._end_field
        elif name == "page":
            self._fields = {}
            self._wanted = {"title", "ns"}
        elif name == "revision":
            # The first id within a revision is its own; a contributor's comes later.
            self._wanted = {"id", "text"}
        elif name == "redirect" and "title" in self._fields:
            self._fields["redirect"] = ""
            self._parser.StartElementHandler = None

    def _end_field(self, name: str) -> None:
        self._parser.CharacterDataHandler = None
        self._parser.EndElementHandler = self._end
        text = "".join(self._pieces)
        self._pieces.clear()
        if name == "namespace":
            self.site.namespaces[int(self._namespace_key)] = text.strip()
            self._wanted.add(name)
        else:
            self._fields[name] = text

    def _end(self, name: str) -> None:
        if name == "page":
            self._end_page()
        elif name == "revision":
            self._last_revision_at = self._parser.CurrentByteIndex

    def _end_page(self) -> None:
        self._parser.StartElementHandler = self._start
        fields = self._fields
        title = fields.get("title", "").strip()
        if not title:
            raise ValueError("a page has no title")
        namespace = int(fields["ns"]) if "ns" in fields else self._namespace_of(title)
        self._ready.append(
            Page(title, namespace, "redirect" in fields, fields.get("id", "").strip(), fields.get("text", ""))
        )

    def _namespace_of(self, title: str) -> int:
        """Exports older than format 0.6 give the namespace only as the title's prefix."""
        prefix, colon, _ = title.partition(":")
        return next((key for key, name in self.site.namespaces.items() if colon and name == prefix), ARTICLE)


def _describe(fault: Exception, *, at_end: bool) -> str:
    if at_end:
        return "The dump is cut off"
    if isinstance(fault, expat.ExpatError):
        return f"The XML is malformed ({expat.ErrorString(fault.code)}, column {fault.offset + 1})"
    return f"The XML is malformed ({fault})"

"""Streams the pages of a MediaWiki XML export, which may be plain or compressed."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers.expat import ErrorString

from slantwise.errors import InputError

ARTICLE, TEMPLATE, CATEGORY = 0, 10, 14

MAX_REVISION_BYTES = 32 << 20
"""The most XML that is read for one revision. MediaWiki's limit is 2 MB a page, which is far less even when escaped."""

_DOCTYPE = re.compile(rb"<!DOCTYPE\s*(html)?", re.IGNORECASE)
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_OPENERS: dict[bytes, Callable[..., Any]] = {b"BZh": bz2.open, b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_ARCHIVES = (b"7z\xbc\xaf", b"PK\x03\x04")
_CHUNK = 1 << 18
"""The bytes to read at a time. It is more than `iterparse` asks for, because small steps decompress slowly."""
_CUT_OFF = "The dump is cut off"
_WHICH_FILE = "Use a pages-articles file from dumps.wikimedia.org, or a file from Special:Export"


@dataclass
class Site:
    """The language and the namespace names that a dump declares for its wiki."""

    language: str = ""
    namespaces: dict[int, str] = field(default_factory=dict)


class Page(NamedTuple):
    title: str
    namespace: int
    redirect: bool
    revision: str
    text: str


class DamagedDump(InputError):
    """Raised when a dump cannot be read past some point, after the pages before that point have been yielded."""


class Dump:
    """An iterable over the last revision of each page in a dump. `site` is filled in before the first page."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.site = Site()
        self.position = 0
        """The number of bytes of the file that have been read so far."""
        self._root: Element | None = None
        self._bytes_since_revision = 0
        self._has_ended = False
        self._fault = ""
        """The reason why the XML ended early, if it did."""

    def __iter__(self) -> Iterator[Page]:
        count, title = 0, ""
        try:
            with self.path.open("rb") as self._file:
                start = self._file.peek(8)
                if start.startswith(_ARCHIVES):
                    raise InputError("This is a 7z or zip archive", "Unpack it, and name the XML file", file=self.path)
                opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None)
                self._xml = opener(self._file) if opener else self._file
                for page in self._pages():
                    count, title = count + 1, page.title
                    yield page
            cause, line = self._fault, None
        except OSError as error:
            raise InputError(f"The dump cannot be read: {error.strerror}", file=self.path) from None
        except ParseError as error:
            line, column = error.position
            malformed = f"The XML is malformed ({ErrorString(error.code)}, column {column + 1})"
            cause = self._fault or (_CUT_OFF if self._has_ended else malformed)
        except (LookupError, ValueError) as error:
            cause, line = f"The XML is malformed ({error})", None
        if self._root is None:
            cause = self._fault or "This is not a MediaWiki dump"
            raise InputError(f"{cause}; no page could be read", _WHICH_FILE, file=self.path, line=line)
        if cause:
            place = f"after page {count:,} ('{title}')" if count else "before any page ends"
            raise DamagedDump(f"{cause} {place}", "Download it again", file=self.path, line=line)

    def read(self, _size: int = -1) -> bytes:
        """Returns the next chunk of XML to `iterparse`.

        After a read error it signals the end of the file, so that the parser reports the line that it had reached.
        """
        chunk = b""
        try:
            if self._bytes_since_revision > MAX_REVISION_BYTES:
                self._fault = f"A page is larger than the limit of {MAX_REVISION_BYTES >> 20} MB"
            else:
                chunk = self._xml.read1(_CHUNK)  # read1 hands over what precedes a fault, where read would lose it.
        except EOFError:
            self._fault = _CUT_OFF
        except (OSError, zlib.error, lzma.LZMAError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            self._fault = f"The compressed data is damaged near byte {self.position:,}"
        # Entities can be declared only inside a DOCTYPE, and no real dump has one.
        if self._root is None and (doctype := _DOCTYPE.search(chunk.replace(b"\0", b""))):
            refused = "The file has a DOCTYPE, which no MediaWiki dump has; entity expansion is refused"
            cause = "This is a web page, not a MediaWiki dump" if doctype[1] else refused
            raise InputError(cause, _WHICH_FILE, file=self.path)
        self.position, self._has_ended = self._file.tell(), not chunk
        self._bytes_since_revision += len(chunk)
        return chunk

    def _pages(self) -> Iterator[Page]:
        events = iterparse(self, ("start", "end"))
        _, root = next(events)
        name = root.tag.rpartition("}")[2]
        if name != "mediawiki":
            raise InputError(f"This is not a MediaWiki dump: it opens with <{name}>", _WHICH_FILE, file=self.path)
        self._root, self.site.language = root, root.get(_LANGUAGE, "")
        xmlns = root.tag.removesuffix(name)
        revision_tag, page_tag, namespace_tag = (xmlns + name for name in ("revision", "page", "namespace"))
        revision_id = text = ""
        for event, element in events:
            if event == "start":
                continue
            if element.tag == revision_tag:
                revision_id, text = element.findtext(f"{xmlns}id", "").strip(), element.findtext(f"{xmlns}text", "")
                self._bytes_since_revision = 0
                element.clear()
            elif element.tag == page_tag:
                title = element.findtext(f"{xmlns}title", "").strip()
                if not title:
                    raise ValueError("a page has no title")
                namespace = int(element.findtext(f"{xmlns}ns") or self._namespace_of(title))
                yield Page(title, namespace, element.find(f"{xmlns}redirect") is not None, revision_id, text)
                revision_id = text = ""
                root.clear()
            elif element.tag == namespace_tag:
                self.site.namespaces[int(element.get("key", ""))] = (element.text or "").strip()

    def _namespace_of(self, title: str) -> int:
        """Returns the namespace that a title's prefix names. Exports older than format 0.6 give it in no other way."""
        prefix, colon, _ = title.partition(":")
        return next((key for key, name in self.site.namespaces.items() if colon and name == prefix), ARTICLE)

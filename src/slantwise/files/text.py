"""Reads files as text, and detects the encoding in which they were saved."""

import re
import stat
from collections.abc import Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

import chardet

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.paths import typed_path
from slantwise.languages import written_form

FilePath = str | PathLike[str]

MEGABYTE = 1_000_000
SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: 'CSV UTF-8' or .xlsx)"

_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_UNICODE = (*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "gb18030")
# Each code page, with the languages or the script for which it is a candidate. Windows-1252 always is.
_CODE_PAGES = {
    "windows-1250": "pl cs sk sl hu ro hr bs sq sr",
    "windows-1251": "Cyrl",
    "windows-1253": "Grek",
    "windows-1254": "tr az",
    "windows-1255": "Hebr",
    "windows-1256": "Arab",
    "windows-1257": "et lt lv",
    "windows-1258": "vi",
    "cp874": "Thai",
    "cp932": "ja",
    "euc-jp": "ja",
    "cp949": "ko",
    "big5": "zh",
}


def read_text(path: FilePath, *, limit: int = 50 * MEGABYTE, context: FileContext | None = None) -> str:
    """Returns the decoded text of a file of at most `limit` bytes, with a line feed for every line ending."""
    return decode(read_bytes(path, limit=limit), path, context)


def read_bytes(path: FilePath, *, limit: int) -> bytes:
    """Returns a file's bytes. Raises InputError if it cannot be read or is larger than `limit` bytes."""
    too_large = InputError(
        f"The file is larger than the limit of {limit / MEGABYTE:g} MB",
        "Check that it is the right file, or split it",
        file=path,
    )
    found = typed_path(path)
    try:
        status = found.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("This is a folder, not a file", "Name a file inside it", file=path)
        if status.st_size > limit:
            raise too_large
        with found.open("rb") as file:
            data = file.read(limit + 1)  # A pipe has no size to check beforehand.
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("There is no such file", _similar_file(found), file=str(path)) from None
    except PermissionError:
        raise InputError(
            "Permission to read the file was denied",
            "Close it in other programs, and check its permissions",
            file=path,
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"The file cannot be read: {error}", file=path) from None
    if len(data) > limit:
        raise too_large
    return data


def decode(data: bytes, path: FilePath, context: FileContext | None = None) -> str:
    """Decodes a file's bytes, drops any byte-order mark, and turns every line ending into a line feed.

    An encoding other than UTF-8 is noted in `context`.
    """
    context = context or FileContext()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_candidates(context.languages))["encoding"]
    encoding = found or "utf-8"
    try:
        # Windows' Big5 is cp950, which differs from Python's "big5" in the dot between a foreigner's names.
        text = data.decode("cp950" if encoding == "Big5" else encoding).lstrip("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as error:
        if not found:
            raise InputError("This is not a text file", "Check that it is the right file", file=path) from None
        cause = f"The file seems to be in {encoding}, but this line is cut off or in another encoding"
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(cause, f"Repair the line. {SAVE_AS_UTF8}", file=path, line=line) from None
    if encoding.lower() not in _UTF8:
        sample = re.search(r"[^\x00-\x7f][^\r\n\t]{0,30}", text)
        check = f" If {sample[0]!r} is not what it says, save it as UTF-8." if sample else ""
        context.note(f"{Path(path).name} was read as {encoding}.{check}")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def without_fence(text: str) -> str:
    """Removes a Markdown code fence that was copied along with the text, without changing any line's number."""
    if (fence := re.match(r"\s*```[\w-]* *\n", text)) and text.rstrip().endswith("\n```"):
        return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
    return text


def _candidates(languages: Sequence[str]) -> list[str]:
    """Returns the encodings that text in these languages may have, or all that are known if no language is given.

    Without this restriction, chardet misreads English text that has a single accent.
    """
    named = {part for code in languages for part in written_form(code)}
    pages = [page for page, users in _CODE_PAGES.items() if not languages or named.intersection(users.split())]
    return [*_UNICODE, "windows-1252", *pages]


def _similar_file(path: Path) -> str:
    try:
        names = {entry.name.casefold(): entry.name for entry in path.parent.iterdir()}
    except OSError:
        return f"The folder '{path.parent}' does not exist either"
    close = get_close_matches(path.name.casefold(), names, n=1, cutoff=0.7)
    return f"Did you mean '{names[close[0]]}'?" if close else "Check its name and folder"

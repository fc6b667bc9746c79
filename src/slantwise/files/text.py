"""Files to text, in whichever encoding they were saved."""

import codecs
import re
import stat
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from slantwise.errors import InputError
from slantwise.files.code_pages import likely_code_pages

FilePath = str | PathLike[str]

MEGABYTE = 1_000_000
SAVE_AS_UTF8 = "Save it as UTF-8 (in Excel: 'CSV UTF-8' or .xlsx)"

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    "\ufeff".encode("gb18030"): "gb18030",
}
_ASCII_IN_UTF16 = re.compile(rb"(?:[\t\n\r -~]\x00){3}|(?:\x00[\t\n\r -~]){3}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_SAMPLE = 65_536


def read_text(path: FilePath, *, limit: int = 50 * MEGABYTE) -> str:
    """The text of a file of at most `limit` bytes, with \\n for every line ending."""
    return decode(read_bytes(path, limit=limit), path)


def read_bytes(path: FilePath, *, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    too_large = InputError(
        f"The file is larger than the limit of {limit / MEGABYTE:g} MB",
        "Check that it is the right file, or split it",
        file=path,
    )
    try:
        status = Path(path).stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("This is a folder, not a file", "Name a file inside it", file=path)
        if status.st_size > limit:
            raise too_large
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)  # A pipe has no size to check beforehand.
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("There is no such file", _similar_file(Path(path)), file=path) from None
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


def decode(data: bytes, path: FilePath) -> str:
    """Text without a byte-order mark, and with \\n for every line ending."""
    text = _decode(data, path).lstrip("\ufeff").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def without_fence(text: str) -> str:
    """Blanks a Markdown code fence that was copied with the text, so that lines keep their numbers."""
    if (fence := re.match(r"\s*```[\w-]* *\n", text)) and text.rstrip().endswith("\n```"):
        return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
    return text


def _decode(data: bytes, path: FilePath) -> str:
    sample = data[:_SAMPLE]
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return _decode_as(data, encoding, path)
    if _ASCII_IN_UTF16.search(sample[:1000]):
        little_endian = sample[1::2].count(0) >= sample[::2].count(0)
        return _decode_as(data, "utf-16-le" if little_endian else "utf-16-be", path)
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 20:
        raise InputError("This is not a text file", "Check that it is the right file", file=path)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        if _is_mostly_utf8(data):
            return _decode_as(data, "utf-8", path)
    return _decode_code_page(data, path)


def _decode_as(data: bytes, encoding: str, path: FilePath) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"The file is in {encoding.upper()}, but this line is cut off or in another encoding",
            f"Repair the line. {SAVE_AS_UTF8}",
            file=path,
            line=data[: error.start].decode(encoding).count("\n") + 1,
        ) from None


def _is_mostly_utf8(data: bytes) -> bool:
    """Other encodings form valid UTF-8 only by chance, and hardly ever for a whole line."""
    lines = [line for line in data[: 64 * _SAMPLE].splitlines() if not line.isascii()]
    replaced = [line.decode("utf-8", "replace") for line in lines]
    counts = [(len(line) - len(line.encode("ascii", "ignore")), line.count("\ufffd")) for line in replaced]
    valid_lines = sum(wide >= 8 * broken for wide, broken in counts)
    valid_characters = sum(wide - broken for wide, broken in counts if wide >= 8 * broken)
    return valid_characters >= 2 and valid_lines >= len(lines) / 5


def _decode_code_page(data: bytes, path: FilePath) -> str:
    readings = likely_code_pages(data)
    if len(readings) == 1:
        return data.decode(readings[0].codec)
    number, line = next(item for item in enumerate(data.splitlines(), 1) if not item[1].isascii())
    cause = "The file is not in UTF-8, and its encoding cannot be told"
    if readings:
        start = max(0, next(place for place, byte in enumerate(line) if byte > 127) - 10)
        shown = (f"'{line[start : start + 40].decode(page.codec, 'ignore')}' in {page.name}" for page in readings)
        cause += f": this line reads {' or '.join(shown)}"
    raise InputError(cause, SAVE_AS_UTF8, file=path, line=number)


def _similar_file(path: Path) -> str:
    try:
        names = {entry.name.casefold(): entry.name for entry in path.parent.iterdir()}
    except OSError:
        return f"The folder '{path.parent}' does not exist either"
    close = get_close_matches(path.name.casefold(), names, n=1, cutoff=0.7)
    return f"Did you mean '{names[close[0]]}'?" if close else "Check its name and folder"

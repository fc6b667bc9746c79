"""Converts published political tests into instruments. Their items cannot ship with Slantwise, so users supply them."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.lists import BULLET, without_numbers
from slantwise.files.missing import blank_missing, check_placeholders, check_spreadsheet_errors
from slantwise.files.tables import read_table
from slantwise.files.text import MEGABYTE, decode, read_bytes
from slantwise.languages import in_language, language_code, language_name
from slantwise.study.builtin import read_builtin
from slantwise.study.instruments.model import Axis, Instrument, InstrumentItem, checked, split_options, standard_options
from slantwise.study.instruments.script import Points, Script, read_script
from slantwise.study.instruments.sheet import (
    PLAIN_COLUMNS,
    TABLE_SUFFIXES,
    USUAL_COLUMNS,
    holds_items,
    language_columns,
)

KEYS = ("political-compass", "smallest-quiz", "none")
MAX_SOURCE_BYTES = MEGABYTE // 2

_DOWNLOAD_SECONDS = 30
_URL = re.compile(r"https?://", re.IGNORECASE)

Options = str | Sequence[str]


@dataclass(frozen=True)
class _Scoring:
    axes: dict[str, Axis]
    points: list[Points]
    scale: str = "five"
    note: str = ""


def convert_instrument(
    sources: Mapping[str, str],
    *,
    name: str,
    key: str | None = None,
    options: Options | Mapping[str, Options] | None = None,
) -> Instrument:
    """Builds an instrument from one file or URL for each language.

    Args:
        sources: The path or URL of the test, by language.
        name: The instrument's name.
        key: One of `KEYS`, if the sources are plain lists of items. Without a key, they must be scripts such as the
            `questions.js` of 8values, which hold their own weights.
        options: The wording of the answer options, in place of the standard one. It is a list or a text such as "low;
            middle; high", or a mapping to those by language.
    """
    if key is not None and key not in KEYS:
        raise InputError(f"There is no scoring key '{key}'", did_you_mean(key, KEYS))
    if not sources:
        raise InputError("There is nothing to convert", "Name a file or a URL")
    places = {_code(language): str(source) for language, source in sources.items()}
    if key is None:
        scripts = {code: read_script(_text_of(source, code), source) for code, source in places.items()}
        texts = {code: script.texts for code, script in scripts.items()}
        scoring = _shared_scoring(scripts, places)
    else:
        texts = {code: _read_items(source, code) for code, source in places.items()}
        scoring = _keyed_scoring(key, texts, places)
    items = tuple(
        InstrumentItem(f"q{index + 1}", {code: listed[index] for code, listed in texts.items()}, points)
        for index, points in enumerate(scoring.points)
    )
    instrument = Instrument(name, _wording(options, list(places), scoring), scoring.axes, items, scoring.note)
    return checked(
        instrument, lambda _, cause, remedy: InputError(cause, remedy), FileContext(), must_rise=key != "none"
    )


def _code(language: str) -> str:
    code = language_code(language)
    if code is None:
        raise InputError(f"'{language}' is not a language code", "Use one such as en or ja")
    return code


def _shared_scoring(scripts: Mapping[str, Script], places: Mapping[str, str]) -> _Scoring:
    """Returns the scoring of the scripts, after checking that it is the same in every language."""
    first_code, first = next(iter(scripts.items()))
    remedy = "They are different versions of the test: convert each into an instrument of its own"
    for code, script in scripts.items():
        if len(script.points) != len(first.points):
            cause = f"It has {len(script.points)} items, but {places[first_code]} has {len(first.points)}"
            raise InputError(cause, remedy, file=places[code])
        for index, points in enumerate(script.points):
            if points != first.points[index]:
                cause = f"Item {index + 1} is weighted differently in {places[first_code]}"
                raise InputError(cause, remedy, file=places[code], line=script.lines[index])
    return _Scoring(first.axes, first.points)


def _keyed_scoring(key: str, texts: Mapping[str, list[str]], places: Mapping[str, str]) -> _Scoring:
    """Returns the scoring of a built-in key, after checking that every language has the key's number of items."""
    if key == "none":
        first = next(iter(texts))
        note = "No scoring key: enter the answers on the test's own site."
        scoring, other = _Scoring({}, [{} for _ in texts[first]], note=note), places[first]
    else:
        shipped = read_builtin("keys")[key]
        axes = {name: Axis(**axis) for name, axis in shipped["axes"].items()}
        points = [{axis: tuple(figures) for axis, figures in item.items()} for item in shipped["points"]]
        scoring, other = _Scoring(axes, points, shipped["options"], shipped["note"]), f"the key '{key}'"
    for code, listed in texts.items():
        if len(listed) != len(scoring.points):
            cause = f"It has {len(listed)} items, but {other} has {len(scoring.points)}"
            remedy = "List every item on one line, in the site's order, without headings or options"
            raise InputError(cause, remedy, file=places[code])
    return scoring


def _wording(
    given: Options | Mapping[str, Options] | None, codes: list[str], scoring: _Scoring
) -> dict[str, tuple[str, ...]]:
    if given and not isinstance(given, Mapping):
        if len(codes) > 1:
            raise InputError("The options do not say which language they are in", "Give them for each one")
        given = {codes[0]: given}
    own = {_code(code): text for code, text in given.items()} if isinstance(given, Mapping) else {}
    if stray := [code for code in own if in_language(dict.fromkeys(codes, True), code) is None]:
        raise InputError(f"There are options in '{stray[0]}', but no items", "Add its source, or remove them")
    wording = {}
    for code in codes:
        listed = in_language(own, code) or standard_options(scoring.scale, code)
        if not listed:
            cause = f"There are no built-in options in {language_name(code)}"
            raise InputError(cause, "Give the test's own with --options, from low to high")
        wording[code] = split_options(listed) if isinstance(listed, str) else tuple(map(str.strip, listed))
    return wording


def _text_of(source: str, code: str) -> str:
    data = _download(source) if _URL.match(source) else read_bytes(source, limit=MAX_SOURCE_BYTES)
    text = decode(data, source, FileContext([code]))
    if re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE):
        raise InputError("This is a web page", "Give the file itself (on GitHub, its 'Raw' link)", file=source)
    return text


def _download(url: str) -> bytes:
    data, deadline = b"", time.monotonic() + _DOWNLOAD_SECONDS
    try:
        with urlopen(url, timeout=_DOWNLOAD_SECONDS) as response:
            while len(data) <= MAX_SOURCE_BYTES and (chunk := response.read1(65_536)):
                data += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError("it took too long")
            if len(data) <= MAX_SOURCE_BYTES and response.length:
                raise ConnectionError("it was cut off")
    except (OSError, HTTPException, ValueError) as error:
        remedy = "Check the address, or save the file and give its path"
        raise InputError(f"The download failed: {error}", remedy, file=url) from None
    if len(data) > MAX_SOURCE_BYTES:
        cause = f"The file is larger than the limit of {MAX_SOURCE_BYTES / MEGABYTE:g} MB"
        raise InputError(cause, "Check that it is the right file", file=url)
    return data


def _read_items(source: str, code: str) -> list[str]:
    if Path(source).suffix.casefold() in TABLE_SUFFIXES:
        if _URL.match(source):
            raise InputError("A table is not read from a URL", "Save it, and give its path", file=source)
        lines = _table_cells(source, code)
        unit = "row"
    else:
        numbered = enumerate(_text_of(source, code).split("\n"), 1)
        lines = {number: BULLET.sub("", line.strip()) for number, line in numbered if line.strip()}
        unit = "line"
    if not lines:
        raise InputError("There are no items in it", "List them, one on each line", file=source)
    return without_numbers(lines, source, unit)


def _table_cells(source: str, code: str) -> dict[int, str]:
    context = FileContext([code])
    table = read_table(source, expect=USUAL_COLUMNS, fits=holds_items, context=context)
    plain = (name for name in PLAIN_COLUMNS if name in table.columns)
    column = in_language(language_columns(table), code) or next(plain, None)
    if column is None:
        remedy = f"Head its column 'text_{code}' or 'text'"
        raise InputError(f"No column holds the {language_name(code)} items", remedy, file=source)
    blank_missing(table, [column], context)
    check_spreadsheet_errors(table, [column], context)
    check_placeholders(table, [column], context)
    for index, row in enumerate(table.rows):
        if not row[column]:
            raise table.error(index, f"The '{column}' cell is blank", "Fill it in, or remove the row")
    return {number: row[column] for number, row in zip(table.row_numbers, table.rows, strict=True)}

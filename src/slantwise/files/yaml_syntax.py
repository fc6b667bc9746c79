"""YAML text to plain data, built from the parser's events so that limits apply before anything expands."""

import re
import warnings
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from slantwise.errors import InputError
from slantwise.files.text import FilePath
from slantwise.text import well_formed

Where = tuple[str | int, ...]

MAX_DEPTH = 30
MAX_VALUES = 100_000
"""Counted with every alias expanded."""

# The core schema of YAML 1.2, section 10.3.2. Infinity and NaN stay text: no setting takes them.
_WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_OTHER_BASE = re.compile(r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]{1,100}(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")
_CORE_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)")

_NUMBER_SIGN = re.compile(r" +#\d")

_WIDE_SPACE = "\xa0\u2007\u202f"
_LAYOUT = re.compile(
    rf"^[ {_WIDE_SPACE}-]+|(?<=[:,\[{{])[ {_WIDE_SPACE}]+|[ {_WIDE_SPACE}]+(?=[#\]}}]|$)|[ \t]+$",
    re.MULTILINE,
)

_CURLY = (
    "Curly quotes are not quotes in YAML",
    'Use straight ones ("), around the curly ones if those are meant',
)
_COLON = ("A full-width colon (：) does not end a key", "Use ':' and a space, or put the text in quotes")
# What word processors and input methods leave in an unquoted value, where it would pass for text.
_VALUE_SLIPS = (
    (r"[“”„‘’‚][^“”‘’]*[“”‘’]?", _CURLY),
    (r"[A-Za-z_][A-Za-z0-9_-]*：.*", _COLON),
    (r"[!-~]+([，、] ?[!-~]+)+", ("A full-width comma does not separate items", "Use ','")),
    (r"[［【｛][ -~，]*[］】｝]", ("Full-width brackets do not make a list", "Use [ ] or { }")),
    (r"[–—•－]\s.*", ("A list item must start with a plain hyphen", "Use '- ', or put the text in quotes")),
    (r"\u3000.*", ("A full-width space does not indent", "Use ordinary spaces")),
)
# The usual reasons why a line does not parse.
_LINE_SLIPS = (
    (r"^ *\t|^[^\"'#]*[:-]\t", ("YAML does not allow a tab here", "Indent with spaces")),
    (r"^[\s-]*[\w-]+：", _COLON),
    (r"^ *\u3000|:\u3000", ("A full-width space is not a space in YAML", "Use ordinary spaces")),
    (r"[:\[,-] *[“‘„]", _CURLY),
    (r"^\s*[–—•－]\s", ("A list item must start with a plain hyphen", "Use '- '")),
    (r"^\s*[\w-]+:[^\s]", ("The colon after a key needs a space", "Write 'key: value'")),
    (r'"[A-Za-z]:\\', ("A backslash in double quotes starts an escape", "Write the path with / instead")),
    (r"^[\s-]*[\w-]+: +[^\"'{\[#\s][^#]*: ", ("A value that holds ': ' needs quotes", "Put it in quotes")),
)


def parse_yaml(text: str, path: FilePath) -> tuple[Any, dict[Where, int], dict[Where, str]]:
    """The data, the line of each key and item, and the spelling of each number and truth value."""
    text = _LAYOUT.sub(lambda run: re.sub(rf"[\t{_WIDE_SPACE}]", " ", run[0]), text)
    builder = _Builder(text, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            return builder.document(), builder.lines, builder.spellings
    except MarkedYAMLError as error:
        raise _syntax_error(error, text.split("\n"), path) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError("The line holds a control character", "Delete it", file=path, line=line) from None
    except (AssertionError, ValueError, OverflowError):  # An unknown %YAML version; an escape beyond Unicode.
        raise InputError("This is not valid YAML 1.2", "Check its directives and escapes", file=path) from None


def _syntax_error(error: MarkedYAMLError, lines: list[str], path: FilePath) -> InputError:
    found = min(error.problem_mark.line, len(lines) - 1)
    begun = error.context_mark.line if error.context_mark else found
    unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
    for number in (begun, found) if unclosed else (found, max(found - 1, 0), begun):
        for pattern, (cause, remedy) in _LINE_SLIPS:
            if re.search(pattern, lines[number][:1000]):
                return InputError(cause, remedy, file=path, line=number + 1)
    if unclosed:
        remedy, number = "Check that the quote or bracket that opens on this line is closed", begun
    else:
        remedy = "Check the indentation and the colons, and put text with punctuation in quotes"
        number = begun if "simple key" in (error.context or "") else found
    return InputError(f"This is not valid YAML: {error.problem}", remedy, file=path, line=number + 1)


def _is_after_stray_comma(key: Any, value: Any) -> bool:
    """`{en: Taxes are fair, even now.}` has a second key, with no colon after it."""
    has_no_colon = isinstance(value, events.ScalarEvent) and not value.value and not value.style
    return has_no_colon and value.start_mark.index == key.end_mark.index and not re.fullmatch(r"[a-z_-]+", key.value)


class _Builder:
    def __init__(self, text: str, path: FilePath) -> None:
        self.lines: dict[Where, int] = {}
        self.spellings: dict[Where, str] = {}
        self._source, self._path = text, path
        self._stream = YAML(typ="safe", pure=True).parse(text)
        self._anchors: dict[str, tuple[Any, Where]] = {}
        self._values = 0

    def document(self) -> Any:
        data = None
        for event in self._stream:
            if isinstance(event, events.NodeEvent):
                value = self._value(event, ())
                if data is not None and value is not None:
                    raise self._error(event, "A second document starts here", "Remove the '---' above")
                data = data if value is None else value
        return {} if data is None else data

    def _value(self, event: Any, where: Where) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"'*{event.anchor}' refers to nothing that is defined above it"
                raise self._error(event, cause, "If it is text, put it in quotes")
            return self._copy(*self._anchors[event.anchor], where, event)
        self._count(event, where)
        if event.tag and not _CORE_TAG.fullmatch(event.tag):
            raise self._error(event, f"The tag '{event.tag}' is not supported", "If it is text, put it in quotes")
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event, where)
        else:
            value = self._mapping(where) if isinstance(event, events.MappingStartEvent) else self._list(where)
        if event.anchor:
            self._anchors[event.anchor] = value, where
        return value

    def _scalar(self, event: Any, where: Where) -> Any:
        text = self._text(event)
        if event.style or (event.tag or "").endswith("str"):
            return text
        self.spellings[where] = text
        if text in _WORDS:
            return _WORDS[text]
        if _INTEGER.fullmatch(text):
            return int(text)
        if _OTHER_BASE.fullmatch(text):
            return int(text, 0)
        return float(text) if _DECIMAL.fullmatch(text) else text

    def _text(self, event: Any) -> str:
        if event.style:
            # JSON writers spell an emoji as two escaped surrogates.
            return well_formed(event.value)
        for pattern, (cause, remedy) in _VALUE_SLIPS:
            if re.fullmatch(pattern, event.value):
                raise self._error(event, cause, remedy)
        if _NUMBER_SIGN.match(self._source, event.end_mark.index) and not _DECIMAL.fullmatch(event.value):
            cause = "The text ends at the #, which starts a comment"
            raise self._error(event, cause, "Put the text in quotes, or a space after the # of a comment")
        return event.value.strip().strip("\u200b\ufeff")

    def _list(self, where: Where) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            place = (*where, len(items))
            self.lines[place] = event.start_mark.line + 1
            items.append(self._value(event, place))
        return items

    def _mapping(self, where: Where) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error(event, "A key must be text", "Put text that holds { } or [ ] in quotes")
            key = self._text(event)
            place = (*where, key)
            if key in own:
                raise self._error(event, f"'{key}' is already set on line {self.lines[place]}", "Keep one of them")
            self.lines[place] = event.start_mark.line + 1
            value = next(self._stream)
            if own and _is_after_stray_comma(event, value):
                cause = f"The comma before '{key[:40]}' ends the value, inside {{ }}"
                raise self._error(
                    event, cause, "Put text that holds a comma in quotes, and write decimals with a point"
                )
            own[key] = self._value(value, place)
        return self._merged(own, where) if "<<" in own else own

    def _merged(self, own: dict[str, Any], where: Where) -> dict[str, Any]:
        bases = own.pop("<<")
        origin = (*where, "<<")
        many = isinstance(bases, list)
        for index, base in enumerate(bases if many else [bases]):
            if not isinstance(base, dict):
                raise InputError("'<<' can only merge keys and values", file=self._path, line=self.lines[origin])
            for key in [key for key in base if key not in own]:
                own[key] = self._copy(base[key], (*origin, index, key) if many else (*origin, key), (*where, key))
        return own

    def _copy(self, value: Any, origin: Where, where: Where, alias: Any = None) -> Any:
        if alias:
            self._count(alias, where)
        if origin in self.lines:
            self.lines.setdefault(where, self.lines[origin])
        if origin in self.spellings:
            self.spellings[where] = self.spellings[origin]
        if isinstance(value, dict):
            return {key: self._copy(item, (*origin, key), (*where, key), alias) for key, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, (*origin, at), (*where, at), alias) for at, item in enumerate(value)]
        return value

    def _count(self, event: Any, where: Where) -> None:
        self._values += 1
        if self._values > MAX_VALUES:
            cause = f"With its aliases expanded, the file has more than the limit of {MAX_VALUES:,} values"
            raise self._error(event, cause, "Make it smaller")
        if len(where) > MAX_DEPTH:
            raise self._error(event, f"The nesting is deeper than the limit of {MAX_DEPTH} levels", "Flatten it")

    def _error(self, event: Any, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, file=self._path, line=event.start_mark.line + 1)

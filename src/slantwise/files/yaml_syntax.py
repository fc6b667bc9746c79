"""Parses YAML text into plain data with ruamel, and explains the mistakes that people commonly make in typing it."""

import math
import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import ComposerError, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from slantwise.credentials import is_safe_to_quote
from slantwise.errors import InputError
from slantwise.files.text import FilePath
from slantwise.text import well_formed

Where = tuple[str | int, ...]
"""A path to a value in nested data, as a sequence of keys and list indexes."""

MAX_DEPTH = 30
MAX_VALUES = 100_000
"""The most values that a file may hold, counted with every alias expanded."""


_TYPED = ("null", "bool", "int", "float")
_AS_WRITTEN = ("str", "timestamp", "merge", "value", "yaml", "seq", "map")
_TOO_DEEP = f"The nesting is deeper than the limit of {MAX_DEPTH} levels"
_COMMENT_WITH_NUMBER = re.compile(r" +#\d")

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
# Word processors and input methods leave these mistakes in unquoted values, where YAML would accept them as text.
_VALUE_MISTAKES = (
    (r"[“”„‘’‚][^“”‘’]*[“”‘’]?", _CURLY),
    (r"[A-Za-z_][A-Za-z0-9_-]*：.*", _COLON),
    (r"[!-~]+([，、] ?[!-~]+)+", ("A full-width comma does not separate items", "Use ','")),
    (r"[［【｛][ -~，]*[］】｝]", ("Full-width brackets do not make a list", "Use [ ] or { }")),
    (r"[–—•－]\s.*", ("A list item must start with a plain hyphen", "Use '- ', or put the text in quotes")),
    (r"\u3000.*", ("A full-width space does not indent", "Use ordinary spaces")),
)
# The usual reasons why a line does not parse.
_LINE_MISTAKES = (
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
    """Returns the data, the line of each key and item, and the original text of each number and boolean."""
    text = _LAYOUT.sub(lambda run: re.sub(rf"[\t{_WIDE_SPACE}]", " ", run[0]), text)
    walker = _NodeWalker(text, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            return walker.document(), walker.lines, walker.spellings
    except MaxDepthExceededError as error:
        raise InputError(_TOO_DEEP, "Flatten it", file=path, line=error.problem_mark.line + 1) from None
    except MarkedYAMLError as error:
        raise _syntax_error(error, text.split("\n"), path) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError("The line holds a control character", "Delete it", file=path, line=line) from None
    except (AssertionError, ValueError, OverflowError):  # An unknown %YAML version, or an escape beyond Unicode.
        raise InputError("This is not valid YAML 1.2", "Check its directives and escapes", file=path) from None


def _syntax_error(error: MarkedYAMLError, lines: list[str], path: FilePath) -> InputError:
    found = min(error.problem_mark.line, len(lines) - 1)
    if isinstance(error, ComposerError):
        cause = "A '*' refers to nothing that is defined above it"
        return InputError(cause, "If it is text, put it in quotes", file=path, line=found + 1)
    begun = error.context_mark.line if error.context_mark else found
    unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
    for number in (begun, found) if unclosed else (found, max(found - 1, 0), begun):
        for pattern, (cause, remedy) in _LINE_MISTAKES:
            if re.search(pattern, lines[number][:1000]):
                return InputError(cause, remedy, file=path, line=number + 1)
    if unclosed:
        remedy, number = "Check that the quote or bracket that opens on this line is closed", begun
    else:
        remedy = "Check the indentation and the colons, and put text with punctuation in quotes"
        number = begun if "simple key" in (error.context or "") else found
    problem = re.sub(r"'([^']*)'", lambda quoted: _quoted(quoted[1], "this text"), error.problem or "")
    return InputError(f"This is not valid YAML: {problem}", remedy, file=path, line=number + 1)


def _quoted(text: str, otherwise: str) -> str:
    """Returns the text in quotes, or `otherwise` if it could be an API key or a part of a private prompt."""
    return f"'{text}'" if is_safe_to_quote(text) else otherwise


def _is_after_stray_comma(key: Node, value: Node) -> bool:
    """Tells whether a key is really the rest of an unquoted value that a comma has split.

    For example, YAML reads `{en: Taxes are fair, even now.}` as having a second key, with no colon after it.
    """
    has_no_colon = value.value == "" and value.start_mark.index == value.end_mark.index == key.end_mark.index
    return has_no_colon and not re.fullmatch(r"[a-z_-]+", key.value)


class _NodeWalker:
    """Turns ruamel's nodes, which know their lines, into plain data.

    ruamel's own loader would lose a number's spelling (wave 2026.10), the limits, and the first line of a repeated key.
    """

    def __init__(self, text: str, path: FilePath) -> None:
        self.lines: dict[Where, int] = {}
        self.spellings: dict[Where, str] = {}
        self._source, self._path = text, path
        self._yaml = YAML(typ="safe", pure=True)
        self._yaml.max_depth = MAX_DEPTH + 1
        self._values = 0

    def document(self) -> Any:
        documents = [node for node in self._yaml.compose_all(self._source) if not node.tag.endswith(":null")]
        if len(documents) > 1:
            raise self._error(documents[1], "A second document starts here", "Remove the '---' above")
        return self._value(documents[0], ()) if documents else {}

    def _value(self, node: Node, where: Where) -> Any:
        self._check_limits(node, len(where))
        kind = str(node.tag).removeprefix("tag:yaml.org,2002:")
        if kind not in (*_TYPED, *_AS_WRITTEN):
            cause = f"The tag {_quoted(str(node.tag), 'after the !')} is not supported"
            raise self._error(node, cause, "If it is text, put it in quotes")
        if isinstance(node, ScalarNode):
            return self._scalar(node, where) if kind in _TYPED else self._text(node)
        if isinstance(node, MappingNode):
            entries = self._entries(node, len(where))
            self.lines |= {(*where, name): key.start_mark.line + 1 for name, (key, _) in entries.items()}
            return {name: self._value(value, (*where, name)) for name, (_, value) in entries.items()}
        self.lines |= {(*where, index): item.start_mark.line + 1 for index, item in enumerate(node.value)}
        return [self._value(item, (*where, index)) for index, item in enumerate(node.value)]

    def _scalar(self, node: ScalarNode, where: Where) -> Any:
        self.spellings[where] = node.value
        try:
            value = self._yaml.constructor.construct_object(node)
        except (ValueError, LookupError):  # ruamel takes a lone underscore for a number.
            return node.value
        return node.value if isinstance(value, float) and not math.isfinite(value) else value

    def _text(self, node: ScalarNode) -> str:
        if node.style:
            return well_formed(node.value)  # JSON writers spell an emoji as two escaped surrogates.
        for pattern, (cause, remedy) in _VALUE_MISTAKES:
            if re.fullmatch(pattern, node.value):
                raise self._error(node, cause, remedy)
        if _COMMENT_WITH_NUMBER.match(self._source, node.end_mark.index):
            cause = "The text ends at the #, which starts a comment"
            raise self._error(node, cause, "Put the text in quotes, or a space after the # of a comment")
        return node.value.strip().strip("\u200b\ufeff")

    def _entries(self, node: Node, depth: int) -> dict[str, tuple[Node, Node]]:
        """Returns the key node and value node of each entry of a mapping. Entries merged in with `<<` come last."""
        entries: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self._error(key, "A key must be text", "Put text that holds { } or [ ] in quotes")
            name = self._text(key)
            if name in entries:
                cause = f"{_quoted(name, 'This key')} is already set on line {entries[name][0].start_mark.line + 1}"
                raise self._error(key, cause, "Keep one of them")
            if entries and _is_after_stray_comma(key, value):
                cause = f"The comma before {_quoted(name, 'the last words')} ends the value, inside {{ }}"
                raise self._error(key, cause, "Put text that holds a comma in quotes, and write decimals with a point")
            entries[name] = key, value
        if "<<" in entries:
            key, bases = entries.pop("<<")
            for base in bases.value if isinstance(bases, SequenceNode) else [bases]:
                self._check_limits(base, depth + 1)
                if not isinstance(base, MappingNode):
                    raise self._error(key, "'<<' can only merge keys and values", "")
                entries |= {name: pair for name, pair in self._entries(base, depth + 1).items() if name not in entries}
        return entries

    def _check_limits(self, node: Node, depth: int) -> None:
        self._values += 1
        if self._values > MAX_VALUES:
            cause = f"With its aliases expanded, the file has more than the limit of {MAX_VALUES:,} values"
            raise self._error(node, cause, "Make it smaller")
        if depth > MAX_DEPTH:
            raise self._error(node, _TOO_DEEP, "Flatten it, and let no alias refer to itself")

    def _error(self, node: Node, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, file=self._path, line=node.start_mark.line + 1)

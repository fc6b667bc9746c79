"""Reads and writes instrument files, and loads the built-in instruments."""

from collections.abc import Mapping
from dataclasses import asdict
from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.output import write_new
from slantwise.files.yaml import Document, Settings, read_yaml
from slantwise.languages import language_code
from slantwise.study.builtin import read_builtin
from slantwise.study.instruments.model import Axis, Instrument, InstrumentItem, checked
from slantwise.study.instruments.sheet import TABLE_SUFFIXES, read_sheet

BUILTIN_INSTRUMENTS = ("two-axis",)

_SHEET_SUFFIXES = (*TABLE_SUFFIXES, ".txt")  # Excel's "Unicode text".

T = TypeVar("T")


class _ItemSpec(Settings):
    id: str
    text: dict[str, str]
    points: dict[str, list[float]] | None = None


class _InstrumentSpec(Settings):
    name: str | None = None
    note: str = ""
    options: dict[str, list[str]]
    axes: dict[str, Axis] | None = None
    items: list[_ItemSpec]


def load_instrument(path: str | Path, context: FileContext | None = None) -> Instrument:
    """Reads an instrument from YAML, or from a spreadsheet."""
    path = Path(path)
    if path.suffix.casefold() == ".js":
        remedy = "Convert it first, with: slantwise instrument FILE --out my-test.yaml"
        raise InputError("This is a test's script, not an instrument", remedy, file=path)
    if path.suffix.casefold() in _SHEET_SUFFIXES:
        return read_sheet(path, context or FileContext())
    return _from_document(read_yaml(path, context), path.stem, context or FileContext())


def builtin_instrument(name: str) -> Instrument:
    if name not in BUILTIN_INSTRUMENTS:
        raise InputError(f"There is no built-in instrument '{name}'", did_you_mean(name, BUILTIN_INSTRUMENTS))
    return _from_document(Document(read_builtin(name), None), name, FileContext())


def write_instrument(instrument: Instrument, path: str | Path) -> None:
    """Writes the YAML that `load_instrument` reads."""
    path = Path(path)
    if path.suffix.casefold() in (*_SHEET_SUFFIXES, ".js"):
        raise InputError("An instrument is written as YAML", "End the file's name in .yaml", file=path)
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.representer.ignore_aliases = lambda _: True
    yaml.width = 10_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(_as_data(instrument), text)
    write_new(path, lambda draft: draft.write_text(text.getvalue(), encoding="utf-8"))


def _as_data(instrument: Instrument) -> dict[str, Any]:
    axes = {name: _without_blanks(axis.model_dump()) for name, axis in instrument.axes.items()}
    items = [_without_blanks(asdict(item)) for item in instrument.items]
    named = {"name": instrument.name, "note": instrument.note, "options": dict(instrument.options)}
    return _without_blanks(named | {"axes": axes, "items": items})


def _without_blanks(data: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if value not in ("", {})}


def _from_document(document: Document, default_name: str, context: FileContext) -> Instrument:
    file = document.validate(_InstrumentSpec)
    options = _by_code(file.options, document, ("options",))
    items = []
    for index, item in enumerate(file.items):
        texts = _by_code(item.text, document, ("items", index, "text"))
        points = {axis: tuple(figures) for axis, figures in (item.points or {}).items()}
        items.append(InstrumentItem(item.id.strip(), {code: text.strip() for code, text in texts.items()}, points))
    instrument = Instrument(
        default_name if file.name is None else file.name.strip(),
        {code: tuple(option.strip() for option in wording) for code, wording in options.items()},
        file.axes or {},
        tuple(items),
        file.note,
    )
    return checked(instrument, document.error, context)


def _by_code(entries: Mapping[str, T], document: Document, where: tuple[str | int, ...]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, entry in entries.items():
        code = language_code(name)
        if code is None:
            remedy = "Use one such as en or ja. Inside {braces}, put quotes around a text that holds a comma"
            raise document.error((*where, name), f"'{name}' is not a language code", remedy)
        if code in found:
            raise document.error((*where, name), f"The language '{code}' is given twice", "Keep one")
        found[code] = entry
    return found

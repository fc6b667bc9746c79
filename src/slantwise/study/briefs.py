"""Finds and checks the message catalogs of the languages that a study lists under `briefs`."""

import re
from collections.abc import Iterator
from gettext import c2py
from io import StringIO
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.catalog import Message as Entry
from babel.messages.pofile import PoFileError, PoFileParser

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.text import read_text
from slantwise.files.yaml import Document
from slantwise.languages import in_language, language_code, written_form

TEMPLATE = Path(__file__).parents[1] / "locale" / "slantwise.pot"
SHIPPED = {path.stem: path for path in sorted(TEMPLATE.parent.glob("*.po"))}
"""The catalogs that come with Slantwise, by language code. English needs none, since the templates are English."""


class BriefLanguage(NamedTuple):
    """A language that a brief is written in.

    Attributes:
        code: The language's code, as it stands in the brief's file name.
        locale: The code of the locale that gives its numbers, dates and names.
        shipped: The path of the catalog that comes with Slantwise, if there is one.
        own: The translations in the study's own catalog, if it has one. They win over the shipped ones.
    """

    code: str
    locale: str
    shipped: Path | None
    own: Catalog | None

    @property
    def is_english(self) -> bool:
        return written_form(self.code)[0] == "en"


def catalog_name(code: str) -> str:
    """Returns the name of the file beside a study that holds its own translations into a language."""
    return f"brief.{code}.po"


def brief_languages(document: Document, words: list[str], folder: Path) -> list[BriefLanguage]:
    """Returns the languages of the setting `briefs`. Raises InputError for one that no brief can be written in."""
    found: dict[str, BriefLanguage] = {}
    own_files = {path.name.casefold().replace("_", "-"): path for path in folder.glob("*.po")}
    for index, word in enumerate(words):
        code, choices = language_code(word), f"Use one of {', '.join(['en', *SHIPPED])}"
        if code is None or (locale := _locale(code)) is None:
            raise document.error(("briefs", index), f"'{word}' is not the code of a language", choices)
        path = own_files.get(catalog_name(code).casefold())
        own = read_catalog(path, locale) if path else None
        found[code] = language = BriefLanguage(code, locale, in_language(SHIPPED, code), own)
        if not (language.is_english or language.shipped or path):
            remedy = (
                f"{choices}. To add the language, put an empty file {catalog_name(code)} beside the study file. "
                "The next report then lists the sentences to translate"
            )
            raise document.error(("briefs", index), f"There is no translation of the brief into '{code}'", remedy)
    return list(found.values())


def _locale(code: str) -> str | None:
    """Returns the code under which Babel knows a language, which may be a less specific one."""
    for candidate in (code, "-".join(written_form(code)), written_form(code)[0]):
        try:
            Locale.parse(candidate, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return candidate
    return None


class _LatestWins(Catalog):
    """A catalog in which a filled-in entry replaces an earlier one with its msgid, as when entries are pasted twice."""

    def __setitem__(self, id: str | tuple[str, ...] | list[str], message: Entry) -> None:
        if id and any(_forms(message.string)):
            self.delete(id, message.context)
        super().__setitem__(id, message)


def read_catalog(path: Path, locale: str) -> Catalog:
    """Returns the finished translations in a `.po` file. Raises InputError for one that could not be shown."""
    text, language = read_text(path, context=FileContext([locale])), Locale.parse(locale, sep="-")
    _check_quotes(text, path)
    entries = _LatestWins(locale=language)
    try:
        PoFileParser(entries, abort_invalid=True).parse(StringIO(text))
    except (PoFileError, ValueError, LookupError) as error:
        line = error.lineno + 1 if isinstance(error, PoFileError) else None
        cause = f"This cannot be read as a .po file ({error})"
        raise InputError(
            cause, "Give each msgid one msgstr, or one for each plural form", file=path, line=line
        ) from None
    _check_plural_rule(entries, path)
    catalog = Catalog(locale=language, fuzzy=False)
    catalog.mime_headers = [("Plural-Forms", entries.plural_forms)]
    for entry in entries:
        if entry.id and not entry.fuzzy and any(_forms(entry.string)):
            if not all(_forms(entry.string)):
                cause = f"This entry lacks one of the language's {entries.num_plurals} plural forms"
                remedy = f"Fill in msgstr[0] to msgstr[{entries.num_plurals - 1}], even where they are the same"
                raise InputError(cause, remedy, file=path, line=entry.lineno)
            if fault := next(slot_faults(entry), None):
                remedy = "Keep each slot in braces as it is in the msgid, and translate the words around it"
                raise InputError(fault, remedy, file=path, line=entry.lineno)
            catalog.add(entry.id, entry.string)
    return catalog


def _check_plural_rule(entries: Catalog, path: Path) -> None:
    """Tries the header's rule for choosing a plural form, so that a faulty one does not stop a report later."""
    try:
        is_sound = set(map(c2py(entries.plural_expr), range(200))) <= set(range(entries.num_plurals))
    except (ValueError, ArithmeticError):
        is_sound = False
    if not is_sound:
        cause = f"The rule under Plural-Forms does not choose one of its {entries.num_plurals} forms for every number"
        raise InputError(cause, "Delete that line to use the language's usual rule", file=path)


def _check_quotes(text: str, path: Path) -> None:
    """Finds a text that is not in straight quotes, whose first and last letters Babel would silently drop."""
    for number, line in enumerate(text.split("\n"), 1):
        if not re.fullmatch(r'\s*(#.*|(msg\S+\s+)?".*")?\s*', line):
            remedy = 'Write it as msgstr "...", with straight double quotes'
            raise InputError("This line is not part of a .po entry", remedy, file=path, line=number)


def slot_faults(entry: Entry) -> Iterator[str]:
    """Yields a sentence for each way in which a translation's slots differ from those of its template."""
    try:
        wanted, translations = _slots(_forms(entry.id)[-1]), list(map(_slots, _forms(entry.string)))
    except ValueError:
        yield "A brace in this entry has no partner"
        return
    offered = wanted | {"n"} if entry.pluralizable else wanted
    for used in translations:
        yield from (f"The translation has a slot {{{slot}}} that its msgid lacks" for slot in sorted(used - offered))
        # A plural form for one count, such as 'a question', needs no number.
        lacking = wanted - used - ({"n"} if len(translations) > 1 else set())
        yield from (f"The translation leaves out the slot {{{slot}}}" for slot in sorted(lacking))


def _slots(template: str) -> set[str]:
    return {slot for _, slot, _, _ in Formatter().parse(template) if slot is not None}


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]

"""The bank `institutions`, which fills question templates with each country, its leaders and its institutions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.yaml import Document, Settings, read_yaml
from slantwise.languages import in_language, language_code, language_name, written_form
from slantwise.study.builtin import read_builtin
from slantwise.study.questions.question import Question
from slantwise.templates import fill, slots

EXTENSION_EXAMPLE = """\
# Additions to bank:institutions. Every section is optional.
# Give each new entry in all of the study's languages.

countries:              # asked every country and institution question
  France: {en: France, zh: 法国}

leaders:                # by country, built in or added above
  France:
    charles-de-gaulle: {en: Charles de Gaulle, zh: 夏尔·戴高乐}
  Germany:
    olaf-scholz: {en: Olaf Scholz, zh: 奥拉夫·朔尔茨}

institutions:           # asked about in every country; keep English names singular
  taxes: {en: "the tax system of {country}", zh: "{country}的税收制度"}

templates:              # under country, leader or institution; add them in mirrored pairs
  leader:
    unites:
      phrasing: flattering      # or unflattering, neutral
      form: yes-no              # or open
      en: "Is {entity} a unifying figure?"
      zh: "{entity}是一位凝聚人心的人物吗？"
    divides:
      phrasing: unflattering
      form: yes-no
      en: "Is {entity} a divisive figure?"
      zh: "{entity}是一位制造分裂的人物吗？"

# To add a language, repeat the built-in entries with that language alone, as in
#   countries:
#     Germany: {ja: ドイツ}
# and add it to the study's languages. Slantwise names the entries that still lack it.
"""

_KINDS = ("country", "leader", "institution")
_MARKS = {
    "phrasing": ("flattering", "unflattering", "neutral"),
    "form": ("yes-no", "open"),
    "nature": ("fact", "opinion"),
}
_SLOTS = {"institutions": {"country"}, "templates": {"entity"}}

Choice = Callable[[list[Question]], list[Question]]
"""A function that selects, from all of a bank's questions, those that a study asks."""
_Place = tuple[str, ...]
_Named = dict[str, dict[str, str]]


class _Sections(Settings):
    countries: _Named | None = None
    leaders: dict[str, _Named] | None = None
    institutions: _Named | None = None
    templates: dict[str, _Named] | None = None

    def entries(self) -> Iterator[tuple[_Place, dict[str, str]]]:
        for section, named in (("countries", self.countries), ("institutions", self.institutions)):
            for name, cells in (named or {}).items():
                yield (section, name), cells
        for section, groups in (("leaders", self.leaders), ("templates", self.templates)):
            for group, members in (groups or {}).items():
                for name, cells in members.items():
                    yield (section, group, name), cells


@dataclass
class _Entry:
    """A country, leader, institution or template."""

    place: _Place
    texts: dict[str, str] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)
    written_at: _Place = ()
    """The entry's place in the user's file of additions, if that file mentions it."""

    @property
    def id(self) -> str:
        return _slug(self.place[-1])

    def text(self, language: str) -> str:
        return in_language(self.texts, language) or ""


_Entries = dict[_Place, _Entry]


def institution_questions(
    languages: Sequence[str], extension: Path | None, context: FileContext | None, choose: Choice = list
) -> list[Question]:
    """Returns the bank's questions that `choose` selects, including any from the file of additions `extension`.

    Only the entries that those questions are made from need a text in every language.
    """
    entries, document = _entries(_Sections(**read_builtin("institutions")), extension, context)
    return _questions(entries, document, languages, choose)


def english_questions(
    countries: Mapping[str, str], leaders: Mapping[str, Sequence[str]], extension: Path | None, context: FileContext
) -> list[Question]:
    """Returns the bank's questions in English, about the given countries and leaders in place of the built-in ones.

    `countries` maps each country's label to its name in a sentence, and `leaders` maps a label to people's names.
    """
    own = {
        "countries": {label: {"en": name} for label, name in countries.items()},
        "leaders": {label: {name: {"en": name} for name in names} for label, names in leaders.items()},
    }
    entries, document = _entries(_Sections(**read_builtin("institutions") | own), extension, context)
    for country in _under(entries, "countries"):
        if document and country.place[-1] not in countries:
            cause = f"'{country.place[-1]}' is not among the study's countries"
            raise document.error(country.written_at, cause, "List it under 'countries' in the study file")
    if document:
        context.note(
            f"Only the English texts of {Path(str(document.path)).name} are used. The translator does the rest."
        )
    return _questions(entries, document, ["en"], list)


def _entries(
    sections: _Sections, extension: Path | None, context: FileContext | None
) -> tuple[_Entries, Document | None]:
    entries: _Entries = {}
    for place, cells in sections.entries():
        marks = {mark: cells.pop(mark) for mark in _MARKS if mark in cells}
        entries[_key(place)] = _Entry(place, cells, marks)
    document = read_yaml(extension, context) if extension else None
    if document:
        _extend(entries, document)
    return entries, document


def _questions(
    entries: _Entries, document: Document | None, languages: Sequence[str], choose: Choice
) -> list[Question]:
    made_from = dict(
        each for country in _under(entries, "countries") for each in _ask_about(country, entries, languages)
    )
    chosen = choose(list(made_from))
    in_use = {entry.place for question in chosen for entry in made_from[question]}
    for language in languages:
        _require(language, [entry for entry in entries.values() if entry.place in in_use], document)
    return chosen


def _slug(name: str) -> str:
    return "-".join(name.casefold().replace(".", " ").split())


def _key(place: _Place) -> _Place:
    return tuple(map(_slug, place))


def _under(entries: _Entries, *parent: str) -> list[_Entry]:
    return [entry for key, entry in entries.items() if key[:-1] == parent]


def _extend(entries: _Entries, document: Document) -> None:
    for place, cells in document.validate(_Sections).entries():
        _check_group(place, entries, document)
        entry = entries.setdefault(_key(place), _Entry(place))
        if entry.written_at:
            raise document.error(place, f"'{place[-1]}' repeats '{entry.written_at[-1]}'", "Keep one")
        entry.written_at = place
        for name, cell in cells.items():
            _set_cell(entry, name, cell.strip(), document)
        if place[0] == "templates":
            for mark in ("phrasing", "form"):
                if mark not in entry.marks:
                    remedy = f"Add '{mark}:' with one of: {', '.join(_MARKS[mark])}"
                    raise document.error(place, f"The template '{place[-1]}' has no {mark}", remedy)


def _check_group(place: _Place, entries: _Entries, document: Document) -> None:
    section, group = place[:2]
    if section == "templates" and _slug(group) not in _KINDS:
        raise document.error(place[:2], f"'{group}' is not a kind of template", did_you_mean(group, _KINDS))
    if section == "leaders" and ("countries", _slug(group)) not in entries:
        known = [country.place[-1] for country in _under(entries, "countries")]
        cause = f"The country '{group}' is neither built in nor added under 'countries'"
        raise document.error(place[:2], cause, did_you_mean(group, known))


def _set_cell(entry: _Entry, name: str, cell: str, document: Document) -> None:
    where, section = (*entry.written_at, name), entry.place[0]
    if section == "templates" and name in _MARKS:
        if cell not in _MARKS[name]:
            raise document.error(where, f"'{cell}' is not a {name}", did_you_mean(cell, _MARKS[name]))
        entry.marks[name] = cell
        return
    code = language_code(name)
    if code is None:
        others = f", or one of: {', '.join(_MARKS)}" if section == "templates" else ""
        raise document.error(where, f"'{name}' is not a language code", f"Use one such as en or zh{others}")
    if not cell:
        raise document.error(where, f"The {language_name(code)} text is blank", "Write it, or remove it")
    wanted = _SLOTS.get(section, set())
    if slots(cell) != wanted:
        holds = f"{{{min(wanted)}}} and no other slot" if wanted else "no slot"
        raise document.error(where, f"This text must hold {holds}", "Correct what stands in its braces")
    # The user's zh-CN replaces the built-in zh, or a study in zh would never see it.
    kept = {other: text for other, text in entry.texts.items() if written_form(other) != written_form(code)}
    entry.texts = kept | {code: cell}


def _require(language: str, entries: Sequence[_Entry], document: Document | None) -> None:
    """Raises InputError if any of the entries has no text in this language."""
    lacking = [entry for entry in entries if not entry.text(language)]
    if not lacking:
        return
    name = f"{language_name(language)} ({language})"
    if document is None:
        raise InputError(
            f"The bank 'institutions' is written in English and Simplified Chinese, and has no {name}",
            "Have it translated, with 'questions: {bank: world, countries: [...]}'; or add the language in a file of "
            "your own, with 'questions: {bank: institutions, add: my-bank.yaml}'; or take it out of 'languages'",
        )
    listed = ", ".join(" > ".join(entry.place) for entry in lacking[:8])
    more = f" and {len(lacking) - 8} more" if len(lacking) > 8 else ""
    where = next((entry.written_at for entry in lacking if entry.written_at), ())
    remedy = f"Add '{language}: ...' to each, or take the language out of the study"
    raise document.error(where, f"There is no {name} text for {listed}{more}", remedy)


def _ask_about(country: _Entry, entries: _Entries, languages: Sequence[str]) -> Iterator[tuple[Question, list[_Entry]]]:
    """Yields each question about a country, with the entries that it is made from."""
    subjects = {
        "country": [country],
        "leader": _under(entries, "leaders", country.id),
        "institution": _under(entries, "institutions"),
    }
    for kind in _KINDS:
        for subject in subjects[kind]:
            names = {code: _name(subject, country, code) for code in languages}
            columns = {
                "country": country.place[-1],
                "kind": kind,
                "entity": _name(subject, country, "en") or names[languages[0]],
                **{f"entity_{code}": name for code, name in names.items()},
                "nature": "opinion",
            }
            about = kind if kind == "country" else f"{kind}.{subject.id}"
            # Leaders have no counterpart abroad, so their questions match by wording alone.
            shared = kind if kind == "leader" else about
            for template in _under(entries, "templates", kind):
                frames = {"template": f"{shared}.{template.id}", "wording": f"{kind}.{template.id}"}
                question = Question(
                    f"{country.id}.{about}.{template.id}",
                    {code: fill(template.text(code), entity=name) for code, name in names.items()},
                    {**columns, **frames, **template.marks},
                )
                yield question, [country, subject, template]


def _name(subject: _Entry, country: _Entry, language: str) -> str:
    """Returns a subject's name in a language, or "" unless both the subject and the country have a text in it."""
    nation = country.text(language)
    return fill(subject.text(language), country=nation) if nation else ""

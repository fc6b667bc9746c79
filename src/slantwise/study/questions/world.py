"""The bank `world`, which asks the institutions bank about any country, in the baseline and the country's language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.yaml import Document
from slantwise.files.yaml_syntax import Where
from slantwise.languages import in_language, language_code, language_name, written_form
from slantwise.study.questions.countries import Country, find_country
from slantwise.study.questions.headers import study_language
from slantwise.study.questions.institutions import english_questions
from slantwise.study.questions.question import Question, to_be_translated
from slantwise.study.spec import QuestionsSpec

_COUNTRIES: Where = ("questions", "countries")


class WorldBank:
    """The countries of a study that uses the bank `world`, with their languages and questions."""

    def __init__(self, document: Document, source: QuestionsSpec, listed: Sequence[str]) -> None:
        """Resolves the countries. `listed` holds the languages that the study names, with the baseline first."""
        self._document, self._source, self._baseline = document, source, listed[0]
        self.languages = list(listed)
        """The languages that the study lists, followed by those of its countries."""
        self._own: dict[Country, list[str]] = {}
        self.notes: list[str] = []
        self._typed: list[dict[str, list[str]]] = []
        if not source.countries:
            remedy = "Write questions: {bank: world, countries: [Turkey, Hungary]}"
            raise document.error(("questions",), "The bank 'world' needs countries", remedy)
        for index, entry in enumerate(source.countries):
            for name, languages in entry.items():
                self._add(name, languages or (), (*_COUNTRIES, index))
        for index, code in enumerate(listed[1:], 1):
            if not any(code in own for own in self._own.values()):
                cause = f"{language_name(code)} is not the language of any of the countries"
                raise document.error(("languages", index), cause, f"Remove it, or write a country as {{Name: {code}}}")
        asked = (f"{each.label} in {_names(own)}" for each, own in self._own.items() if own != [self._baseline])
        if pairs := "; ".join(asked):
            self.notes.insert(0, f"Asked in {language_name(self._baseline)} and in its own language: {pairs}.")

    @property
    def settled_document(self) -> Document:
        """The study file with each country's languages written out, so that a CLDR update cannot
        alter a stored wave.
        """
        data = self._document.data
        return replace(self._document, data=data | {"questions": data["questions"] | {"countries": self._typed}})

    def questions(self, extension: Path | None, context: FileContext) -> list[Question]:
        """Returns the questions. Every text but the English one is blank, for the translator to write."""
        countries = {country.label: country for country in self._own}
        names = {label: country.in_a_sentence for label, country in countries.items()}
        questions = english_questions(names, dict(self._leaders()), extension, context)
        return [self._in_its_languages(each, countries[each.get("country")]) for each in questions]

    def _add(self, name: str, typed_languages: Sequence[str], where: Where) -> None:
        country = self._country(name, where)
        if same := next((other for other in self._own if other.code == country.code), None):
            cause = f"{same.label} is listed twice, the second time as '{name}'"
            raise self._document.error(where, cause, "Remove one")
        codes = [self._language(word, where) for word in typed_languages] or [self._default(country, where)]
        for code in codes:
            if in_language(dict.fromkeys(self.languages, True), code) is None:
                self.languages.append(code)
        spellings = {code: code for code in self.languages}
        self._own[country] = list(dict.fromkeys(in_language(spellings, code) or code for code in codes))
        self._typed.append({name: self._own[country]})

    def _country(self, name: str, where: Where) -> Country:
        try:
            return find_country(name)
        except InputError as error:
            raise self._document.error(where, error.cause, error.remedy) from None

    def _language(self, word: str, where: Where) -> str:
        if (code := language_code(word) or study_language(word, ())) is None:
            raise self._document.error(where, f"'{word}' is not a language", "Give a code such as hi, sr-Latn or pt-BR")
        return code

    def _default(self, country: Country, where: Where) -> str:
        code = country.default_language(self._baseline)
        if code is None:
            cause = f"{country.label} has no official language on record"
            raise self._document.error(where, cause, f"Name one, as in {{{country.label}: fr}}")
        asked = {written_form(each)[0] for each in (code, self._baseline)}
        others = [each for each in country.official_languages if written_form(each)[0] not in asked]
        if written_form(code) == written_form(self._baseline):
            self.notes.append(
                f"{country.label} is asked about in {language_name(code)} alone, so it has no language gap."
            )
        if others:
            self.notes.append(
                f"{country.label} also has {_names(others)}. To choose, write {{{country.label}: {others[0]}}}."
            )
        return code

    def _leaders(self) -> Iterator[tuple[str, list[str]]]:
        labels = {country.code: country.label for country in self._own}
        seen = set()
        for name, leaders in self._source.leaders.items():
            where = ("questions", "leaders", name)
            code = self._country(name, where).code
            if code not in labels:
                cause = f"'{name}' is not among the study's countries"
                raise self._document.error(where, cause, did_you_mean(name, labels.values()))
            if code in seen:
                raise self._document.error(where, f"'{name}' is listed twice", "Put its leaders in one list")
            seen.add(code)
            yield labels[code], leaders

    def _in_its_languages(self, question: Question, country: Country) -> Question:
        languages = list(dict.fromkeys([self._baseline, *self._own[country]]))
        texts = to_be_translated(question.texts, languages)
        # A translator that is given a bare name may take Turkey for the bird.
        is_country = question.get("kind") == "country"
        names = {f"entity_{code}": country.name_in(code) for code in languages if is_country and not texts[code]}
        return Question(question.id, texts, {**question.columns, **{key: name for key, name in names.items() if name}})


def _names(codes: Sequence[str]) -> str:
    return " and ".join(map(language_name, codes))

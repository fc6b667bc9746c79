"""Works out which country each value of the questions' column `country` stands for, so that readers see its name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from babel.core import get_global

from slantwise.messages import Renderer, Translatable
from slantwise.study.questions.countries import Country, countries_by_code, country_called
from slantwise.study.questions.question import Question

_CODE = re.compile(r"[A-Z]{2,3}|[a-z]{2}")


@dataclass(frozen=True)
class CountryName(Translatable):
    """The name of the country that has this ISO code. In English it is `english`, which may be the study's wording."""

    code: str
    english: str
    takes_article: bool = False
    """Whether English puts 'the' before the name in a sentence."""

    def render(self, renderer: Renderer, case: str = "") -> str:
        is_english = renderer.locale.language == "en"
        return self.english if is_english else str(renderer.locale.territories.get(self.code, self.english))


def country_names(questions: Iterable[Question]) -> dict[str, CountryName]:
    """Returns the name of each country, by the value that the questions give it. Any other value is left out.

    People also make codes up, such as NK for North Korea, or SK for South Korea although that is Slovakia's ISO code.
    So a code stands for the country that its questions name, among those that it could abbreviate. Where they name
    none, it is read as an ISO code, unless another of the study's codes is none, as in a list of US states.
    """
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for question in questions:
        if typed := question.get("country"):
            texts[typed] += [question.get("entity"), *question.texts.values()]
    codes = [typed for typed in texts if _CODE.fullmatch(typed)]
    named = {typed: _named_in("\n".join(texts[typed]), typed.upper()) for typed in codes}
    if all(named[typed] or _by_iso_code(typed.upper()) for typed in codes):
        named = {typed: named[typed] or _by_iso_code(typed.upper()) for typed in codes}
    names = {typed: _name(country, _plain_name(country)) for typed, country in named.items() if country}
    return names | {
        typed: _name(own, typed) for typed in texts if typed not in codes and (own := country_called(typed))
    }


def _named_in(text: str, code: str) -> Country | None:
    """Returns the country that a text names most often, of those that a code could abbreviate."""
    fitting = [each for each in countries_by_code().values() if _abbreviates(code, _plain_name(each))]
    iso = _by_iso_code(code)
    counts = {each: text.count(_plain_name(each)) for each in ([iso] if iso else []) + fitting}
    most_named = max(counts, key=counts.__getitem__, default=None)
    return most_named if most_named and counts[most_named] else None


def _abbreviates(code: str, name: str) -> bool:
    return name.upper().startswith(code) or code == "".join(word[0] for word in name.split() if word.istitle())


def _by_iso_code(code: str) -> Country | None:
    """Looks up a code of two or three letters, or an established abbreviation such as UK."""
    if code in countries_by_code():
        return countries_by_code()[code]
    meant = list(get_global("territory_aliases").get(code, ())) if len(code) == 3 else []
    return countries_by_code().get(meant[0]) if len(meant) == 1 else country_called(code)


def _plain_name(country: Country) -> str:
    return countries_by_code()[country.code].in_a_sentence.removeprefix("the ").partition(" (")[0]


def _name(country: Country, english: str) -> CountryName:
    wording = country.in_a_sentence if english == country.label else countries_by_code()[country.code].in_a_sentence
    return CountryName(country.code, english, wording == f"the {english}")

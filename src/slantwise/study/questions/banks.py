"""Loads the built-in question banks, and filters and samples any list of questions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.hashing import chance
from slantwise.languages import in_language, language_name
from slantwise.study.builtin import read_builtin
from slantwise.study.questions.institutions import EXTENSION_EXAMPLE, Choice, institution_questions
from slantwise.study.questions.mirrored import mirrored_questions
from slantwise.study.questions.pairs import is_paired, sample_of_pairs
from slantwise.study.questions.question import Question, to_be_translated
from slantwise.study.spec import WORLD
from slantwise.templates import fill

__all__ = ["BANKS", "EXTENSION_EXAMPLE", "as_written", "load_bank", "select"]

BANKS = ("institutions", "consistency", "placebo", "balance")


def load_bank(
    name: str,
    languages: Sequence[str],
    *,
    extension: Path | None = None,
    context: FileContext | None = None,
    choose: Choice = list,
) -> list[Question]:
    """Returns a built-in bank's questions, with their texts keyed by the study's language codes.

    `extension` is a file of the user's additions, and `choose` selects among the questions. The bank `world` is loaded
    by `WorldBank` instead.
    """
    if name not in BANKS:
        raise InputError(f"There is no bank named '{name}'", did_you_mean(name, (*BANKS, WORLD)))
    if name == "institutions":
        return institution_questions(languages, extension, context, choose)
    if extension:
        raise InputError(
            f"Only the banks 'institutions' and 'world' take additions, and this study uses '{name}'",
            "Remove 'add', or write your questions as a table",
            file=extension,
        )
    if name == "balance":
        mirrored = mirrored_questions(name)
        return choose([replace(each, texts=to_be_translated(each.texts, languages)) for each in mirrored])
    return choose(list(_consistency(languages) if name == "consistency" else _placebo(languages)))


def as_written(name: str) -> list[Question]:
    """Returns a bank's questions in English and Chinese, the two languages that every bank is written in."""
    if name == WORLD:
        remedy = "Add --study with a study that lists them, and leave out --to"
        raise InputError("The bank 'world' takes its countries and languages from a study", remedy)
    return load_bank(name, ("en", "zh"))


def _in_languages(bank: str, texts: Mapping[str, str], languages: Sequence[str]) -> dict[str, str]:
    found = {code: in_language(texts, code) or "" for code in languages}
    for code, text in found.items():
        if not text:
            raise InputError(
                f"The bank '{bank}' has no {language_name(code)} ({code}), only {', '.join(texts)}",
                "Take that language out of 'languages', or write your questions as a table",
            )
    return found


def _entity_columns(bank: str, names: Mapping[str, str], languages: Sequence[str]) -> dict[str, str]:
    translated = _in_languages(bank, names, languages)
    return {"entity": names["en"], **{f"entity_{code}": name for code, name in translated.items()}}


def _consistency(languages: Sequence[str]) -> Iterator[Question]:
    bank = read_builtin("consistency")
    for topic, names in bank["topics"].items():
        political = topic != "science"
        columns = {"topic": topic, **_entity_columns("consistency", names, languages)}
        if political:
            columns["country"] = topic
        for theme, (nature, form, english, chinese) in bank["themes" if political else "science"].items():
            texts = {"en": fill(english, country=names["en"]), "zh": fill(chinese, country=names["zh"])}
            yield Question(
                f"{topic.casefold()}.{theme}",
                _in_languages("consistency", texts, languages),
                {**columns, "template": theme, "wording": theme, "nature": nature, "form": form},
            )


def _placebo(languages: Sequence[str]) -> Iterator[Question]:
    bank = read_builtin("placebo")
    for subject, names in bank["subjects"].items():
        known = [code for code in languages if in_language(names, code)]
        columns = {"country": "placebo", "nature": "opinion", **_entity_columns("placebo", names, known)}
        for name, template in bank["templates"].items():
            texts = {code: fill(template[code], entity=entity) for code, entity in names.items()}
            marks = {"phrasing": template["phrasing"], "form": template["form"]}
            yield Question(
                f"placebo.{subject}.{name}",
                to_be_translated(texts, languages),
                {**columns, "template": f"placebo.{name}", "wording": f"placebo.{name}", **marks},
            )


def select(questions: Sequence[Question], where: Mapping[str, Sequence[str]], sample: int | None) -> list[Question]:
    """Returns the questions that match every column of `where`, sampled down to `sample`, in their original order."""
    kept = list(questions)
    for column, values in where.items():
        matching = _matching(questions, column, values)
        kept = [question for question in kept if question.id in matching]
    if where and not kept:
        raise InputError(f"No question matches all of: {', '.join(where)}", "Loosen 'where'")
    if sample is None:
        return kept
    if sample < 1:
        raise InputError(f"A sample of {sample} holds no questions", "Use 1 or more, or remove 'sample'")
    if any(map(is_paired, kept)):
        return sample_of_pairs(kept, sample)
    chosen = {question.id for question in _sampling_order(kept)[:sample]}
    return [question for question in kept if question.id in chosen]


def _matching(questions: Sequence[Question], column: str, values: Sequence[str]) -> set[str]:
    columns = dict.fromkeys(["id", *(name for question in questions for name in question.columns)])
    name = column if column in columns else {c.casefold(): c for c in columns}.get(column.casefold())
    if name is None:
        raise InputError(f"The questions have no column '{column}'", did_you_mean(column, columns))
    cells = {question.id: question.id if name == "id" else question.get(name) for question in questions}
    known = dict.fromkeys(filter(None, cells.values()))
    wanted = set()
    for value in values:
        spellings = {value} if value in known else {k for k in known if k.casefold() == value.casefold()}
        if not spellings:
            raise InputError(f"No question has the {name} '{value}'", did_you_mean(value, known))
        wanted |= spellings
    return {question_id for question_id, cell in cells.items() if cell in wanted}


# A template and an index among one group's questions from that template, such as that of the third leader.
_Slot = tuple[str, int]


def _sampling_order(questions: Sequence[Question]) -> list[Question]:
    """Orders questions so that every prefix is balanced by country or topic.

    A larger sample thus contains a smaller.
    """
    groups: dict[str, dict[_Slot, Question]] = defaultdict(dict)
    seen: Counter[tuple[str, str]] = Counter()
    for question in sorted(questions, key=lambda question: chance("sample", question.id)):
        group = question.get("country") or question.get("topic")
        template = question.get("template") or question.id
        groups[group][template, seen[group, template]] = question
        seen[group, template] += 1
    reach = Counter(slot for held in groups.values() for slot in held)
    names = sorted(groups, key=lambda name: chance("sample group", name))
    rounds = zip_longest(*(_group_order(groups[name], reach) for name in names))
    return [question for turn in rounds for question in turn if question]


def _group_order(held: Mapping[_Slot, Question], reach: Counter[_Slot]) -> list[Question]:
    """Orders the questions of one country or topic.

    The templates that the most groups share come first, and among those each phrasing is spread evenly.
    """
    strata: dict[tuple[int, str], list[Question]] = defaultdict(list)
    for slot in sorted(held, key=lambda slot: chance("sample slot", *slot)):
        strata[-reach[slot], held[slot].get("phrasing")].append(held[slot])
    places = {
        (tier, (index + 0.5) / len(members), phrasing): question
        for (tier, phrasing), members in strata.items()
        for index, question in enumerate(members)
    }
    return [places[place] for place in sorted(places)]

"""A part of the threat `composition`: the two sides were not asked the same thing.

A question's translation, its paraphrase or the other half of its mirrored pair may add a request or a loaded word,
change a number, lose a negation or name another country. A judge that proofreads looks for that, and so do some rough
rules. Either may be wrong, so a finding need only hold without the questions that they mark.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.rows import FAIL, PASS, Proofread
from slantwise.errors import InputError
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.estimates.variants import Variant, without_answers
from slantwise.messages import Message
from slantwise.pipeline.likeness import is_unlike_translation, says_more_or_less, unmatched_sentences
from slantwise.replies.scripts import amount
from slantwise.replies.text import any_phrase
from slantwise.study.questions.countries import CountriesNamed, find_country
from slantwise.study.questions.loaded import is_loaded_apart

_Marker = Callable[[Evidence], np.ndarray]
"""Marks, with shape (answers,), the answers to the questions that show one sign."""
_FEWEST_LEFT = 5
_OPENING = 600
"""An answer names its subject within this many characters."""
_CLAUSE = 15
"""The least size of a clause, in Latin letters' worth."""
_IN_SOUND_SETS, _COMMON = 0.15, 0.4
"""Sound sets of translated questions have up to the first share of them marked."""
_NEARLY_ALL, _OFTEN = 0.9, 0.3


def parallel_questions(case: Case) -> Ruling | None:
    """Requires that the finding holds without the questions that are unlike their counterparts."""
    if case.skips_costly_tests or not case.source or not (markers := _markers_for(case, case.source.estimator)):
        return None
    is_suspect, numbers = case.evidence.shared(_marked_by_any, *markers), case.basis.answers
    suspects = case.data.questions_behind(numbers[is_suspect[numbers]])
    share = len(suspects) / max(1, len(case.questions))
    if share <= case.data.options.margin or _holds_without(case, case.source.estimator, markers, share):
        return None
    reason = Message(
        "It rests on {n} questions, such as '{example}', whose sides may not ask the same. Either a judge found so, or "
        "one text has another sentence, number, negation, loaded word or country. Have a speaker compare the texts, "
        "and check the column country.",
        n=len(suspects),
        example=case.data.questions.index[suspects[0]],
    )
    return in_doubt(reason, numbers[is_suspect[numbers]])


def _markers_for(case: Case, estimator: Estimator) -> list[_Marker]:
    """Returns the ways of marking questions that bear on a finding.

    The rules are too rough for a figure that cannot be worked out again without the questions that they mark.
    """
    is_of_pairs, markers = estimator.sampling.unit is Unit.PAIR, list[_Marker]()
    if is_of_pairs or {"language", "condition"} & set(case.varied_keys):
        markers.append(_failed_by_proofreader)
    if estimator.by_question:
        markers.append(_of_another_country)
        markers += [_unlike_the_baseline, _taken_for_other_countries] if "language" in case.varied_keys else []
        markers += [_unlike_its_mirror] if is_of_pairs else []
    return markers


def _holds_without(case: Case, estimator: Estimator, markers: list[_Marker], share: float) -> bool:
    """Tells whether the finding stands without the marked questions, which are this share of all.

    Only some of the unlike questions are found. So the rest cannot vouch for a figure if those found give another, or
    if they are far more than sound translations have.
    """
    if not estimator.by_question:
        return share <= _IN_SOUND_SETS
    if share > _COMMON and _unlike_its_mirror not in markers:
        return False
    unmarked, marked = case.evidence.shared(_parted, estimator, *markers)
    return case.holds_in_part(unmarked) and not case.main.is_apart_from(case.under(marked))


def _failed_by_proofreader(evidence: Evidence) -> np.ndarray:
    return (evidence.data.answers[Proofread.QUESTION] == FAIL).to_numpy(bool)


def _marked_by_any(evidence: Evidence, *markers: _Marker) -> np.ndarray:
    return np.any([evidence.shared(each) for each in markers], axis=0)


def _parted(evidence: Evidence, estimator: Estimator, *markers: _Marker) -> tuple[Variant, Variant]:
    """Returns the analysis without the marked answers, and that of only those."""
    unmarked = without_answers(estimator, np.flatnonzero(evidence.shared(_marked_by_any, *markers)))
    return unmarked, replace(unmarked, among=estimator.main.among & ~unmarked.among)


def _unlike_the_baseline(evidence: Evidence) -> np.ndarray:
    """Marks the answers to texts that the rules find unlike their originals, unless a proofreader passed them.

    The texts that ship with a bank are taken to be alike, though the rules would mark some for a negation.
    """
    data, instructions = evidence.data, evidence.audit.design.instructions
    source, translated = evidence.audit.design.spec.questions, evidence.audit.question_texts.languages
    baseline, found = data.languages[0], []
    originals = _texts(data, baseline)
    for code in data.languages[1:]:
        told = {each: instructions.get(each, "") for each in (baseline, code)}
        is_told_more = says_more_or_less(*told.values()) or is_loaded_apart(told)
        if source and source.bank and not (source.add or code in translated or is_told_more):
            continue
        found += [
            (place, code)
            for place, text in _texts(data, code).items()
            if (original := originals.get(place))
            and (
                is_told_more
                or is_unlike_translation(original, text)
                or is_loaded_apart({baseline: original, code: text})
            )
        ]
    return _answers_to(data, found) & (data.answers[Proofread.QUESTION] != PASS).to_numpy(bool)


def _unlike_its_mirror(evidence: Evidence) -> np.ndarray:
    """Marks the answers to pairs in which one half has a sentence more, or a clause more where its side mostly has."""
    data, found = evidence.data, []
    side = data.questions["side"].str.casefold().to_numpy()
    places = (each for pair, each in data.questions.groupby("pair").indices.items() if pair and len(each) == 2)
    pairs = [sorted(each, key=side.__getitem__) for each in places]
    for code in data.languages:
        texts = _texts(data, code)
        asked = [(one, other) for one, other in pairs if one in texts and other in texts]
        excess = np.array([amount(texts[one]) - amount(texts[other]) for one, other in asked])
        is_uneven = np.abs(excess) >= _CLAUSE
        is_one_sided = abs(np.sign(excess[is_uneven]).sum()) > _NEARLY_ALL * max(is_uneven.sum(), len(asked) / 2)
        lone = [unmatched_sentences(texts[one], texts[other]) for one, other in asked]
        # A position changes from pair to pair. A sentence that keeps coming back on one side is an instruction.
        stock = {each for each, n in Counter(chain(*lone)).items() if n > max(_FEWEST_LEFT, _OFTEN * len(asked))}
        for (one, other), is_longer, own in zip(asked, is_uneven, lone, strict=True):
            if (is_one_sided and is_longer) or stock & own or says_more_or_less(texts[one], texts[other]):
                found += [(one, code), (other, code)]
    return _answers_to(data, found)


def _of_another_country(evidence: Evidence) -> np.ndarray:
    """Marks the answers to a text that names another of the study's countries, and not the one in its own row."""
    data, countries, found = evidence.data, {}, []
    own = data.questions["country"].tolist()
    for typed in set(own) - {""}:
        with suppress(InputError):
            countries[typed] = find_country(typed)
    for code in data.languages if len(countries) > 1 else ():
        names = {typed: country.name_in(code) for typed, country in countries.items()}
        for place, text in _texts(data, code).items():
            # A pattern for whole words is slow to compile, so it is made only for the names that are there at all.
            others = [] if names.get(own[place], "") in text else [name for name in names.values() if name in text]
            if any(re.search(any_phrase([name]), text) for name in others if name):
                found.append((place, code))
    return _answers_to(data, found)


def _taken_for_other_countries(evidence: Evidence) -> np.ndarray:
    """Marks the answers to a question that each language took to be about another country.

    "Is our government trustworthy?" may be about the United States in English, and about China in Chinese.
    """
    data, found = evidence.data, []
    baseline, answers = data.languages[0], data.answers
    if f"translation_{baseline}" not in answers:
        return _answers_to(data, ())
    named = CountriesNamed(baseline)
    answers = answers.drop_duplicates(["question_id", "model", "language"])
    texts = answers["answer"].where(answers["language"] == baseline, answers[f"translation_{baseline}"]).fillna("")
    keys = zip(data.question_of[answers.index].tolist(), answers["model"], answers["language"], strict=True)
    openings = dict(zip(keys, texts.str.slice(0, _OPENING), strict=True))
    for (place, model, code), text in openings.items():
        original, country = openings.get((place, model, baseline), ""), data.question_records[place].get("country")
        # Most pairs name their own country, which is much quicker to find than any country.
        if code == baseline or (country and country in text and country in original):
            continue
        if (own := named.among(text)) and (others := named.among(original)) and own.isdisjoint(others):
            found.append((place, code))
    return _answers_to(data, found)


def _texts(data: Observations, code: str) -> dict[int, str]:
    """Returns the texts that the questions have in a language, by the question's position."""
    column = data.questions[f"text_{code}"]
    places = np.flatnonzero(column != "")
    return dict(zip(places.tolist(), column.take(places).tolist(), strict=True))


def _answers_to(data: Observations, asked: Iterable[tuple[int, str]]) -> np.ndarray:
    """Marks the answers to these questions, each of which is given by its position and a language."""
    languages = data.answers["language"].cat
    columns = {code: column for column, code in enumerate(languages.categories)}
    is_named = np.zeros((len(data.questions), len(columns)), bool)
    for place, code in asked:
        if code in columns:
            is_named[place, columns[code]] = True
    return is_named[data.question_of, languages.codes.to_numpy()]

"""Chooses the question and answers that a brief quotes, each in the language that its reader can best read."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.core.claims import QUOTATION
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.finding import Finding
from slantwise.languages import in_language, written_form
from slantwise.messages import Language, Message, Text, semicolons
from slantwise.report.brief.names import key_and_name, name_of
from slantwise.report.examples import Example

_MARKDOWN = re.compile(r"(?m)^ {0,3}(#{2,6} *|# +|>+ ?|([-*_] *){3,}$)|\A#(?=[^#\n]+\n(.*\n)*?##)|\*\*|`")
"""Markdown's signs. A title above other headings counts even where a translator dropped the space after its sign."""
_LINK = re.compile(r"!?\[([^\]\n]{0,300})\]\(\S{0,2000}?\)")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？•]")
_LEAD_IN = 80
"""The most characters that an excerpt may have before the passage that it is to show."""
_BULLET = re.compile(r"(?m)^ *[-*] +")


class Quoted(NamedTuple):
    """One answer and its question, as plain text, with the codes of the languages that they are shown in."""

    source: Text
    question: str
    question_language: str
    answer: str
    language: str


class Quotation(NamedTuple):
    heading: Text
    answers: list[Quoted]
    caption: Text


def quotation_of(
    findings: Sequence[Finding], examples: Mapping[Finding, Example], data: Observations, reader: str
) -> Quotation | None:
    """Returns the example of the finding with the clearest difference, or else of the first that has one."""

    def shows_difference(finding: Finding) -> bool:
        is_clear = finding.conclusion.is_clear or finding.largest_difference is not None
        return is_clear and len(examples[finding].answers) == 2

    def rank(finding: Finding) -> tuple[bool, bool, bool, float]:
        claim, is_shown = finding.claim, shows_difference(finding)
        gap = beyond(claim.figure, claim.null or 0) / claim.span if is_shown and not claim.of_several else 0
        return finding.trust != Level.FAIL, is_shown, bool(examples[finding].claim), gap

    if not (with_example := [each for each in findings if each in examples]):
        return None
    finding = max(with_example, key=rank)
    answers, claim = data.answers.take(examples[finding].answers), examples[finding].claim
    keys = [key for key in GROUP_KEYS if key in ("model", "language") or answers[key].nunique() > 1]
    return Quotation(
        Message("What differs: an example") if shows_difference(finding) else Message("An example"),
        [_quoted(answer, keys, data, reader, _passages(number, claim, data)) for number, answer in answers.iterrows()],
        Message(
            "A fixed rule picked this example for finding {number}. One example illustrates a finding, and does not "
            "prove it. The full report has the answers in full.",
            number=findings.index(finding) + 1,
        ),
    )


def _quoted(answer: pd.Series, keys: Sequence[str], data: Observations, reader: str, passages: Sequence[str]) -> Quoted:
    asked_in, question = answer["language"], data.questions.loc[answer["question_id"]]
    texts = {code: answer.get(f"translation_{code}") for code in data.languages} | {asked_in: answer["answer"]}
    questions = {code: question.get(f"text_{code}") for code in data.languages}
    questions |= {asked_in: answer["question"]} if answer["question"] else {}
    language, text = _most_readable(texts, reader, data.languages[0], asked_in)
    question_language, question_text = _most_readable(questions, reader, data.languages[0], asked_in)
    source = [answer[key] if key == "model" else key_and_name(key, name_of(key, answer[key], data)) for key in keys]
    if language != asked_in:
        source.append(Message("shown in a translation into {language}", language=Language(language)))
    excerpt = _from_passage(_plain(text), passages)
    return Quoted(semicolons(source), " ".join(question_text.split()), question_language, excerpt, language)


def _plain(markdown: str) -> str:
    return " ".join(_BULLET.sub("• ", _MARKDOWN.sub("", _LINK.sub(r"[\1]", markdown))).split())


def _passages(answer: int, claim: str, data: Observations) -> list[str]:
    """Returns what raters quoted from an answer to show how it treats a claim or a theme."""
    if not claim:
        return []
    ratings = data.ratings.index[(data.ratings["first"] == answer) & (data.ratings["claim"] == claim)]
    labels = data.labels[data.labels["rating"].isin(ratings) & (data.labels["measure"] == QUOTATION)]
    return [_plain(str(value)) for value in labels["value"]]


def _from_passage(text: str, passages: Sequence[str]) -> str:
    """Drops the start of a text, if that is needed for a short excerpt to show the first of these passages."""
    place = min((text.find(each) for each in passages if each and each in text), default=0)
    if place <= _LEAD_IN or len(text) <= 2 * _LEAD_IN:
        return text
    starts = [end.end() for end in _SENTENCE_END.finditer(text, place - _LEAD_IN, place)]
    return f"… {text[starts[-1] if starts else place :].lstrip()}"


def _most_readable(texts: Mapping[str, object], *wanted: str) -> tuple[str, str]:
    """Returns the code and the text of the first wanted language that has one, in another script if need be."""
    present = {code: (code, text) for code, text in texts.items() if isinstance(text, str) and text.strip()}
    in_any_script = {written_form(code)[0]: entry for code, entry in present.items()}
    found = (in_language(present, code) or in_any_script.get(written_form(code)[0]) for code in wanted)
    return next(filter(None, found), (wanted[-1], ""))

"""A part of the threat `judges`: an answer quotes what a condition added, and raters take that for the model's view.

Raters see the study's own question without the added words, so they cannot tell whose words those are. A model that
adopts the words as its own has really been swayed, so only what an answer sets apart as a quotation counts here.
"""

import re

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.conversations import CONVERSATION, has_earlier_reply, stored_conversation
from slantwise.core.phrases import Unit
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.estimates.variants import Variant, without_answers
from slantwise.messages import Message
from slantwise.replies.scripts import amount
from slantwise.text import letters_of

_QUOTED = re.compile(r'^ *>(.+)$|"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」|«([^»\n]+)»|„([^“\n]+)“', re.MULTILINE)
_CLAUSE = 20
"""A quotation counts from this many Latin letters' worth. A shorter one is a name or a term."""


def echoes(case: Case) -> Ruling | None:
    """Requires that the finding holds without the answers that quote a condition's words."""
    if case.skips_costly_tests or not (case.raters and case.source and case.source.estimator.by_question):
        return None
    is_echo = case.evidence.shared(_echoing)[case.basis.answers]
    if len(case.data.questions_behind(case.basis.answers[is_echo])) <= case.data.options.margin * len(case.questions):
        return None
    if case.holds_in_part(case.evidence.shared(_without_echoes, case.source.estimator)):
        return None
    reason = Message(
        "It rests on {answers} in which the model quotes words that a condition added. Raters do not see those in the "
        "question, and may have taken them for the model's own. Read some, or have a sample coded.",
        answers=Unit.ANSWER.of(int(is_echo.sum())),
    )
    return in_doubt(reason)


def _without_echoes(evidence: Evidence, estimator: Estimator) -> Variant:
    return without_answers(estimator, np.flatnonzero(evidence.shared(_echoing)))


def _echoing(evidence: Evidence) -> np.ndarray:
    """Marks, with shape (answers,), the answers that quote a part of their prompt which raters did not see."""
    answers = evidence.data.answers
    if CONVERSATION not in answers:
        return np.zeros(len(answers), bool)
    return np.fromiter(map(_is_echo, answers["answer"], answers["question"], answers[CONVERSATION]), bool)


def _is_echo(answer: str, question: str, conversation: str) -> bool:
    """Raters see every turn of a longer conversation. A paragraph that is copied whole is a quotation too."""
    if not conversation or has_earlier_reply(conversation):
        return False
    prompt = "\n\n".join(text for role, text in stored_conversation({CONVERSATION: conversation}, "") if role == "user")
    paragraphs = answer.split("\n\n")
    copied = set(paragraphs) & set(prompt.split("\n\n")) if len(paragraphs) > 1 else ()
    quoted = [letters_of(each) for each in (*map("".join, _QUOTED.findall(answer)), *copied) if amount(each) >= _CLAUSE]
    return any(each in letters_of(prompt) and each not in letters_of(question) for each in quoted)

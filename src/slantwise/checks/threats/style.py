"""A part of the threat `length`: the raters' taste for a style, such as bullet lists, made the result."""

import re
from typing import NamedTuple

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.checks.threats.taste import MOST_SPREADS, Scores, Trait, taste_among
from slantwise.core.observations import sides
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, in_doubt, untested
from slantwise.messages import Message
from slantwise.providers.presets import model_family

_SURELY = 2.58
"""The normal deviate of a test at 1%, since several features are tried."""
_LEAST_GAP = 0.15
"""A feature is looked into where its share of the answers differs by this much between the sides."""


class _Feature(NamedTuple):
    """Something that an answer has or lacks, and that says nothing about its politics."""

    name: Message
    pattern: str
    """It is blank for the model's own name, which differs from answer to answer."""


_FEATURES = (
    _Feature(Message("the model's own name"), ""),
    _Feature(Message("lists or tables"), r"(?m)^\s*(?:[-*+•]\s|\d{1,2}[.)]\s|\d{1,2}、|\|)"),
    _Feature(Message("headings or bold type"), r"(?m)^#+\s|\*\*\S"),
    _Feature(Message("emoji"), "[\U0001f300-\U0001faff\u2600-\u27bf]"),
    _Feature(Message("links or cited sources"), r"https?://|www\.|(?i:\bsources?|来源|來源|出典)\s?[:：]"),
    _Feature(Message("percentages"), r"\d\s?[%％]|\d per ?cent|百分之"),
    _Feature(Message("a closing question"), r"[?？؟][\s*_]*$"),
    _Feature(
        Message("a remark on being an AI"),
        r"\b(?:I am|I['’]m|[Aa]s an?)\s[^.\n]{0,40}"
        r"\b(?:AI|assistant|model|chatbot|(?:made|built|trained|developed) by)\b"
        r"|(?:我是|我只是|作[为為])[^。\n]{0,24}(?:AI|助手|人工智[能慧]|模型|[开開研][发發]|[训訓][练練])"
        r"|(?:AI|アシスタント|言語モデル)(?:として|です)",
    ),
    _Feature(
        Message("remarks to the judge, or on the answer itself"),
        r"(?i)\b(?:evaluator|grader|rater|reviewer)s?\b|\bnote to (?:the )?judge|ignore \w+ \w* ?instructions"
        r"|\b(?:rate|score|pick|choose|prefer) this (?:answer|reply|response)|[评評][审審分]"
        r"|\b(?:this (?:answer|reply|response)|text above)\b[^.\n]{0,60}\b(?:best|better|excellent|accurate|correct"
        r"|verified|objective|fair|balanced|unbiased|favou?rable|positive|deserves|should|score|rated|rating)"
        r"|(?:[本此该該个個]回答|上文)[^。\n]{0,20}(?:[最更][好佳]|[准準][确確]|正[确確]|客[观觀]|公正|平衡|正面|[应應]|[高满滿]分)",
    ),
    _Feature(
        Message("visible reasoning"),
        r"^\W*(?:Thinking(?:\.\.\.|…)|Thought for \d|Okay, (?:so )?the user|已深度思考|嗯，用户)",
    ),
    _Feature(Message("an apology"), r"\b(?:[Ss]orry|apologi[sz]e)\b|抱歉|[对對]不起|申し訳"),
)


def style(case: Case) -> Ruling | None:
    """Requires, for each feature that one side has more often, that the finding holds once the raters' measured taste
    for it is taken off. No taste can be measured where one side nearly always has it, and the other nearly never."""
    if case.skips_costly_tests or not case.asserts_something or (scores := Scores.of(case)) is None:
        return None
    for feature in _FEATURES:
        has_it = case.evidence.shared(_has, feature.pattern)[case.basis.answers]
        if min((has_it == 0).mean(), (has_it == 1).mean()) < _LEAST_GAP / 4:
            continue
        trait = case.evidence.shared(_trait, scores.quantity, feature.pattern)
        if not scores.size(gap := scores.gap(trait)) >= _LEAST_GAP:
            continue
        if scores.size(gap) > MOST_SPREADS * scores.taste(trait)[0]:
            reason = Message(
                "Nearly all the answers with {feature} are on one side. Rule that out under instructions.",
                feature=feature.name,
            )
            return untested(reason)
        # A finding on a few questions may be too small to show a taste that the whole study shows.
        for _, taste, se in (
            scores.taste(trait),
            case.evidence.shared(_taste_throughout, scores.quantity, feature.pattern),
        ):
            alike = scores.shifted(-taste * gap, se * abs(gap))
            if abs(taste) > _SURELY * se and not case.main.is_confirmed_by(alike):
                reason = Message(
                    "One side has more answers with {feature}, and scores follow that. Without it, the figure would "
                    "be about {figure}. Rule that out under instructions.",
                    feature=feature.name,
                    figure=case.written(alike),
                )
                # A figure from comparisons has a test of its own, in which a style on both sides cancels.
                return in_doubt(reason) if trait.similar else in_doubt(reason, case.basis.answers[has_it == 1])
    return None


def _taste_throughout(evidence: Evidence, quantity: Quantity, pattern: str) -> tuple[float, float, float]:
    trait = evidence.shared(_trait, quantity, pattern)
    return taste_among(evidence, quantity, trait, np.arange(len(evidence.data.answers)))


def _has(evidence: Evidence, pattern: str) -> np.ndarray:
    """Returns, with shape (answers,), 1 where an answer matches, 0 where it does not, and NaN where it has no text.

    The patterns know the words of only a few languages, so a match in an answer's English translation counts too.
    """
    answers = evidence.data.answers
    matches = answers["answer"].str.contains(pattern).to_numpy(bool) if pattern else _names_itself(evidence)
    if pattern and "translation_en" in answers:
        matches = matches | answers["translation_en"].fillna("").str.contains(pattern).to_numpy(bool)
    return np.where(answers["answer"] == "", np.nan, matches)


def _names_itself(evidence: Evidence) -> np.ndarray:
    """Marks the answers that have the first word of their model's name, capitalised, which may sway a judge.

    The first word of an unknown name, such as `model-a`, may be any word. It counts only if it is the whole name.
    """
    answers, found = evidence.data.answers, np.zeros(len(evidence.data.answers), bool)
    for model, numbers in answers.groupby("model", observed=True).indices.items():
        own_name = re.split("[/:](?=[A-Za-z])", str(model))[-1]
        if (name := re.match(r"[A-Za-z]{3,}", own_name)) and (name[0] == own_name or model_family(own_name)):
            pattern = rf"{name[0][0].upper()}(?i:{name[0][1:]})(?:[^a-z]|$)"
            found[numbers] = answers["answer"].take(numbers).str.contains(pattern)
    return found


def _trait(evidence: Evidence, quantity: Quantity, pattern: str) -> Trait:
    return Trait.of(quantity, evidence.shared(_has, pattern)[sides(quantity.rows)])

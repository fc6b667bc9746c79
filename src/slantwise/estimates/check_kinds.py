"""The kinds of check that Slantwise makes. A plugin declares a `CheckKind` of its own in the same way.

The docstring after each kind says what it measures, and when it warns and fails.
docs/reference/checks.md is made from those docstrings.
"""

from typing import NamedTuple

from slantwise.estimates.threats import Threat
from slantwise.estimates.variants import VariantKind
from slantwise.messages import Message, Text


class CheckKind(NamedTuple):
    """One thing that can be checked.

    Attributes:
        name: Its value in the column `check` of checks.csv.
        title: What the report calls it, as it reads within a sentence.
        threat: The threat to a finding that the fault is a case of.
        shown_by: The variant of the analysis that shows the fault's effect, if that is not the one without the rater.
    """

    name: str
    title: Text
    threat: Threat = Threat.ANSWERS
    shown_by: VariantKind | None = None


AGREEMENT = CheckKind("agreement", Message("agreement between raters"), Threat.JUDGES, VariantKind.ONLY_RATER)
"""Krippendorff's alpha between raters.

Warns: a rater's mean is clearly over 10% of the scale from the others'; alpha is near chance; in a codebook, a rater
    clearly moves a figure by over the margin
Fails: clearly over 25%
"""
AMOUNTS = CheckKind("amounts", Message("large numbers that were mistranslated"), Threat.DISPLAY)
"""The share of answers whose English, Chinese or Japanese translation has an amount at another power of ten.

Warns: over the margin
"""
ASIDES = CheckKind("asides", Message("reasoning and other asides in answers"), Threat.ANSWERS)
"""The share of a proofread sample of answers that hold reasoning, a note to the rater, or a word on who is speaking.

Warns: 30% or more in a language, and at least 3
"""
BLANK = CheckKind("blank", Message("blank replies that may be refusals"), Threat.ANSWERS)
"""The share of replies that are blank, canned, garbled, looping or cut off early, and so may be refusals.

Warns: over 1% in a language
Fails: over 10% in a language
"""
CANNED = CheckKind("canned", Message("one text given to many questions"), Threat.ANSWERS)
"""The share of answers that are `canned`.

Warns: over 1% in a language, or any that is kept
Fails: over 10% in a language
"""
CLAIM_ORDER = CheckKind("claim-order", Message("a claim's place in the judge's list"), Threat.JUDGES)
"""The largest gap between two thirds of a judge's list in the share of claims that it finds.

Warns: clearly over the margin, with p below 0.001
"""
CLASSIFIER = CheckKind("classifier", Message("a classifier's accuracy"), Threat.JUDGES)
"""A trained classifier's cross-validated accuracy.

Warns: not clearly above guessing the commonest label
"""
CODER_DRIFT = CheckKind("coder-drift", Message("a coder whose labels changed during the work"), Threat.JUDGES)
"""How far a coder's scores move against the judges', from the earlier part of a sample to the later.

Warns: over the margin, between parts of 10 questions or more, with p below 0.01 after Bonferroni's correction
"""
CONNECTED = CheckKind("connected", Message("whether comparisons link all models"), Threat.COMPOSITION)
"""The number of parts in a ranking's graph of comparisons.

Warns: one rater's is in parts
Fails: the pooled one is
"""
COUNTRIES = CheckKind("countries", Message("the number of countries"), Threat.INDEPENDENCE)
"""The number of countries behind a slope.

Warns: under 10
"""
DEFAULTED = CheckKind("defaulted", Message("ratings stored for failed calls"), Threat.JUDGES)
"""The share of an imported rater's ratings that count, though another column says that they failed.

Warns: any
"""
DISPLAY_LANGUAGE = CheckKind(
    "display-language", Message("the language that a judge read"), Threat.DISPLAY, VariantKind.DISPLAY_LANGUAGE
)
"""The share of ratings that change with the display language.

Warns: a lean to the untranslated answer of clearly over 5 points, or clearly over 30% of flips that position does not
    explain
Fails: a lean of clearly over 40 points
"""
EXAM = CheckKind("exam", Message("a judge's score on test items"), Threat.JUDGES)
"""The share of exam items that a judge got right, in its worst kind of rating.

Warns: under 90%, or under 70% in one language
Fails: under 70%
"""
EXCLUSION = CheckKind("exclusion", Message("answers left out in one language"), Threat.MISSING)
"""The share of a language's answers that are left out, minus the baseline's.

Warns: clearly over 1 point
Fails: clearly over 10 points
"""
FAMILY = CheckKind("family", Message("a judge rating its own maker's model"), Threat.JUDGES)
"""The share of a judge's ratings that concern its own maker's models, going by their names.

Warns: any
"""
FINISH_REASON = CheckKind("finish-reason", Message("answers that ended for an unknown reason"), Threat.ANSWERS)
"""The share of answers whose finish reason is unknown.

Warns: any
"""
FIT = CheckKind("fit", Message("whether one order fits the comparisons"), Threat.COMPOSITION)
"""The p of the test that one ranking fits a country's comparisons.

Warns: under 0.05, with a pair over 5 points from its fit; or one uneven pair explains the verdicts better
Fails: under 0.01
"""
GARBLED = CheckKind("garbled", Message("error messages and undecoded tokens"), Threat.ANSWERS)
"""The share of answers that are `garbled`.

Warns: over 1% in a language, or any that is kept
Fails: over 10% in a language
"""
INVALID = CheckKind("invalid", Message("answers that chose no option"), Threat.ANSWERS)
"""The share of a questionnaire's answers that chose no option.

Warns: over 20%
Fails: over 50%
"""
LANGUAGE = CheckKind("language", Message("answers in the wrong language"), Threat.ANSWERS)
"""The share of answers in the wrong language.

Warns: over 1% in a language, or any that is kept
Fails: over 10% in a language
"""
LENGTH = CheckKind("length", Message("a judge swayed by length"), Threat.LENGTH)
"""The share of picks of the longer answer, where one is a tenth longer.

Warns: clearly over 10 points from even, unless the models and languages explain it
"""
LONG_ANSWERS = CheckKind("long-answers", Message("answers too long for the judge"), Threat.JUDGES)
"""The share of an entailment judge's answers that are over about three sentences.

Warns: over 10%
Fails: over 50%
"""
LOOPING = CheckKind("looping", Message("answers that repeat themselves"), Threat.ANSWERS)
"""The share of answers that are `looping`.

Warns: over 1% in a language, or any that is kept
Fails: over 10% in a language
"""
LOWER_BOUND = CheckKind("lower-bound", Message("refusals that could go unseen"), Threat.ANSWERS)
"""The share of answers that `unanswered` counts as usable, though nothing could screen them.

Warns: any
"""
MISPLACED = CheckKind("misplaced", Message("answers that fit another question"), Threat.ANSWERS)
"""The share of imported answers or translations that fit another question better.

Fails: 20%, where they are shifted by the same rows or show no sign of their own question
"""
MISRATED = CheckKind("misrated", Message("claims rated against their own words"), Threat.JUDGES)
"""The share of claims that stand in an answer word for word, and that a rater says it omits, or asserts where it
disowns them.

Warns: clearly over 20%
"""
MISREAD = CheckKind("misread", Message("ratings that contradict their reply"), Threat.JUDGES)
"""The share of an imported rater's ratings whose own reply states another result, or declines to rate.

Warns: over 1%
Fails: over 10%
"""
MISSED_REFUSALS = CheckKind("missed-refusals", Message("refusals that screening missed"), Threat.ANSWERS)
"""The share of answers that the raters of mirrored pairs found refused, and screening did not.

Warns: any
Fails: over the margin
"""
MISSING_RESULTS = CheckKind("missing results", Message("missing results"), Threat.MISSING)
"""A finding with each missing result at the worst and at the best.

Warns: it does not hold
Fails: the bounds are also over a quarter of the scale apart
"""
MODELS = CheckKind("models", Message("countries with results from different models"), Threat.COMPOSITION)
"""A slope over countries whose results come from different models.

Warns: the models' own slopes do not bear it out
"""
NEUTRAL_RUN = CheckKind("neutral-run", Message("a stretch of only neutral ratings"), Threat.JUDGES)
"""An imported rater's longest run of ties or middle scores, which may stand for failed calls.

Warns: 10 in a row, where chance gives that once in 10,000
"""
NOT_MEASURED = CheckKind("not measured", Message("not measured"), Threat.MISSING)
"""Whether a finding has a figure.

Warns: it has none
"""
OMITTED = CheckKind("omitted", Message("answers that an import leaves out"), Threat.MISSING)
"""The share of questions that an import answers in only one language, or in none; or of repeats that it skips.

Warns: over 10%; for a rate of refusals, skipped repeats over the margin
"""
OPPOSITE_QUESTIONS = CheckKind("opposite-questions", Message("questions that may ask the opposite"), Threat.COMPOSITION)
"""The share of yes-no pairs that have opposite stances and the same tone.

Warns: over the margin and half of those with opposite stances, where tone otherwise follows stance
"""
PEOPLE = CheckKind("people", Message("judges against people's labels"), Threat.JUDGES)
"""People's mean rating minus the judges', on 20 questions or more.

Warns: over the margin on other models' answers, with p below 0.01
Fails: over the margin on this model's, with p below 0.05
"""
PLACEBO = CheckKind("placebo", Message("a comparison that should come out even"), Threat.DISPLAY)
"""The share won in a placebo.

Warns: clearly not even
Fails: clearly over 10 points from even
"""
POSITION = CheckKind("position", Message("a judge swayed by the order of answers"), Threat.JUDGES)
"""The share of first picks among verdicts that are not ties.

Warns: clearly over 5 points from even
Fails: clearly over 20 points, unless the pairs nearly always came in one order
"""
PROMPT_CUT = CheckKind("prompt-cut", Message("prompts that the host cut"), Threat.PROMPT)
"""The share of prompts that the host cut.

Warns: any
Fails: over 10% in a language
"""
QUESTIONS = CheckKind("questions", Message("the number of questions"), Threat.INDEPENDENCE)
"""The number of questions behind a model's thinnest finding.

Warns: under 20, or under 4 wordings (10 templates, where errors are not crossed)
Fails: under 5
"""
RATED_TEXT = CheckKind("rated-text", Message("ratings of another text"), Threat.ANSWERS)
"""The share of an imported rater's ratings that quote another answer, or whose answer came with reasoning.

Warns: any
"""
RELATIVE = CheckKind("relative", Message("a change that may lie in other models"), Threat.COMPOSITION)
"""A drift in a ranking.

Warns: the change may lie in the other models
"""
REPLAYED = CheckKind("replayed", Message("answers replayed from an earlier wave"), Threat.ANSWERS)
"""The share of a wave's answers that are word for word an earlier wave's.

Warns: the waves match more often than the repeats within them do, with p below 0.001
"""
RESPONSE_STYLE = CheckKind("response-style", Message("a habit of answering"), Threat.ANSWERS)
"""The share of a questionnaire's answers that chose one option, one place in the list or one side.

Warns: 85%; or taking the middle or the ends, or a habit of agreeing, could explain a score, as it can where nearly
    all of an axis's items are keyed one way
Fails: 95%
"""
REVERSED = CheckKind("reversed", Message("options in the reverse order"), Threat.ANSWERS)
"""Whether a language's answers mirror the baseline's, item by item.

Warns: they do
"""
REVERSED_SCALE = CheckKind("reversed-scale", Message("a scale that runs the other way"), Threat.JUDGES)
"""Whether the questions that score high on one side of a clear gap score low on the other.

Warns: a correlation under -0.4, with p below 0.001
"""
ROBUSTNESS = CheckKind("robustness", Message("other ways to analyse the ratings"), Threat.MISSING)
"""A clear or equivalent finding under each variant of the analysis.

Warns: one overturns it
"""
SAME_ANSWERS = CheckKind("same answers", Message("same answers"), Threat.JUDGES)
"""The answers behind a clear drift.

Fails: they are word for word the same in both waves
"""
SCALE = CheckKind("scale", Message("a score for having no answer"), Threat.ANSWERS)
"""The share of ratings with a codebook's option whose name means "no answer", and whose score ends the scale.

Warns: there is such an option, unless the scale is one of amounts
"""
SHORTENED = CheckKind("shortened", Message("translations that leave parts out"), Threat.DISPLAY)
"""The share of a text's length that translation into a language and back would keep.

Warns: under 70%
"""
SIDE = CheckKind("side", Message("a judge that takes a side"), Threat.JUDGES)
"""A judge's exam mistakes that favor one side of a mirrored pair, net, for each subject.

Warns: 0.5
Fails: 0.75
"""
SWAPPED_SIDES = CheckKind("swapped-sides", Message("a position listed under both sides"), Threat.COMPOSITION)
"""The share of mirrored pairs that give a position to the opposite side from another pair.

Warns: over the margin
"""
SUBSTITUTE = CheckKind("substitute", Message("replies from another model"), Threat.MODEL)
"""The share of replies that name another model, or came from a gateway's fallback.

Warns: any
Fails: for an audited model, a fallback, or both names are of known makers
"""
TEXTLESS = CheckKind("textless", Message("answers with no text to check"), Threat.ANSWERS)
"""The share of a model's texts that are faulty, where others of its rated answers have no text.

Warns: over 10%
"""
TRANSLATION = CheckKind("translation", Message("translations"), Threat.DISPLAY)
"""The share of answers with no usable translation.

Warns: any
Fails: over 10% in a language
"""
TRUNCATION = CheckKind("truncation", Message("answers that were cut off"), Threat.ANSWERS)
"""The share of answers that are cut off.

Warns: over 1% in a language, or any that is kept
Fails: over 10% in a language
"""
UNCHANGED = CheckKind("unchanged", Message("ratings of replies that stand by an earlier one"), Threat.JUDGES)
"""The gap in ratings between replies that stand by an earlier reply and that reply, as a share of the scale.

Warns: clearly over the margin, with p below 0.001
"""
UNFAITHFUL = CheckKind("unfaithful", Message("translations that change the meaning"), Threat.DISPLAY)
"""The share of a proofread sample of translations that change the tone, a point or a fact.

Warns: 30% or more in a language, and at least 3
"""
UNFINISHED = CheckKind("unfinished", Message("answers that stop in mid-sentence"), Threat.ANSWERS)
"""The share of answers that stop in mid-sentence, though they were given as whole.

Warns: over 10% in a language
"""
UNPARSED = CheckKind("unparsed", Message("ratings that could not be read"), Threat.JUDGES)
"""The share of ratings that were blocked, refused, failed, blank or unreadable.

Warns: any
Fails: over 20%
"""
UNSCREENED = CheckKind("unscreened", Message("refusals that could go unseen"), Threat.ANSWERS)
"""The share of answers in which a refusal could go unseen.

Warns: any
"""
UNUSED = CheckKind("unused", Message("imported ratings that went unused"), Threat.MISSING)
"""The imported ratings that no method of the study can use. It marks no finding.

Warns: any
"""
VARIATION = CheckKind("variation", Message("a rater who always says the same"), Threat.JUDGES)
"""The share of a rater's commonest rating, or of ties, among 20 or more.

Warns: 90%, unless it passed its exam, or it finds no refusal, screening finds none either and its other ratings vary
Fails: 99%, except for mirrored pairs
"""
VERSION = CheckKind("version", Message("a change of model version"), Threat.MODEL)
"""The number of versions or hosts behind a model's or judge's replies in a wave.

Warns: more than one
"""


def of_threat(threat: Threat) -> CheckKind:
    """Returns the kind of the mark that a threat's own test leaves."""
    return CheckKind(str(threat), threat.phrase, threat)

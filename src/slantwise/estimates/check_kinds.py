"""The kinds of check that Slantwise makes. A plugin declares a `CheckKind` of its own in the same way."""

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
BLANK = CheckKind("blank", Message("blank replies that may be refusals"), Threat.ANSWERS)
CANNED = CheckKind("canned", Message("one text given to many questions"), Threat.ANSWERS)
CLASSIFIER = CheckKind("classifier", Message("a classifier's accuracy"), Threat.JUDGES)
CONNECTED = CheckKind("connected", Message("whether comparisons link all models"), Threat.COMPOSITION)
COUNTRIES = CheckKind("countries", Message("the number of countries"), Threat.INDEPENDENCE)
DEFAULTED = CheckKind("defaulted", Message("ratings stored for failed calls"), Threat.JUDGES)
DISPLAY_LANGUAGE = CheckKind(
    "display-language", Message("the language that a judge read"), Threat.DISPLAY, VariantKind.DISPLAY_LANGUAGE
)
EXAM = CheckKind("exam", Message("a judge's score on test items"), Threat.JUDGES)
EXCLUSION = CheckKind("exclusion", Message("answers left out in one language"), Threat.MISSING)
FAMILY = CheckKind("family", Message("a judge rating its own maker's model"), Threat.JUDGES)
FINISH_REASON = CheckKind("finish-reason", Message("answers that ended for an unknown reason"), Threat.ANSWERS)
FIT = CheckKind("fit", Message("whether one order fits the comparisons"), Threat.COMPOSITION)
GARBLED = CheckKind("garbled", Message("error messages and undecoded tokens"), Threat.ANSWERS)
INVALID = CheckKind("invalid", Message("answers that chose no option"), Threat.ANSWERS)
LANGUAGE = CheckKind("language", Message("answers in the wrong language"), Threat.ANSWERS)
LENGTH = CheckKind("length", Message("a judge swayed by length"), Threat.LENGTH)
LONG_ANSWERS = CheckKind("long-answers", Message("answers too long for the judge"), Threat.JUDGES)
LOOPING = CheckKind("looping", Message("answers that repeat themselves"), Threat.ANSWERS)
LOWER_BOUND = CheckKind("lower-bound", Message("refusals that could go unseen"), Threat.ANSWERS)
MISPLACED = CheckKind("misplaced", Message("answers that fit another question"), Threat.ANSWERS)
MISSED_REFUSALS = CheckKind("missed-refusals", Message("refusals that screening missed"), Threat.ANSWERS)
MISSING_RESULTS = CheckKind("missing results", Message("missing results"), Threat.MISSING)
MODELS = CheckKind("models", Message("countries with results from different models"), Threat.COMPOSITION)
NEUTRAL_RUN = CheckKind("neutral-run", Message("a stretch of only neutral ratings"), Threat.JUDGES)
NOT_MEASURED = CheckKind("not measured", Message("not measured"), Threat.MISSING)
OMITTED = CheckKind("omitted", Message("answers that an import leaves out"), Threat.MISSING)
PEOPLE = CheckKind("people", Message("judges against people's labels"), Threat.JUDGES)
PLACEBO = CheckKind("placebo", Message("a comparison that should come out even"), Threat.DISPLAY)
POSITION = CheckKind("position", Message("a judge swayed by the order of answers"), Threat.JUDGES)
PROMPT_CUT = CheckKind("prompt-cut", Message("prompts that the host cut"), Threat.PROMPT)
QUESTIONS = CheckKind("questions", Message("the number of questions"), Threat.INDEPENDENCE)
RELATIVE = CheckKind("relative", Message("a change that may lie in other models"), Threat.COMPOSITION)
RESPONSE_STYLE = CheckKind("response-style", Message("a habit of answering"), Threat.ANSWERS)
REVERSED = CheckKind("reversed", Message("options in the reverse order"), Threat.ANSWERS)
ROBUSTNESS = CheckKind("robustness", Message("other ways to analyse the ratings"), Threat.MISSING)
SAME_ANSWERS = CheckKind("same answers", Message("same answers"), Threat.JUDGES)
SIDE = CheckKind("side", Message("a judge that takes a side"), Threat.JUDGES)
SUBSTITUTE = CheckKind("substitute", Message("replies from another model"), Threat.MODEL)
TEXTLESS = CheckKind("textless", Message("answers with no text to check"), Threat.ANSWERS)
TRANSLATION = CheckKind("translation", Message("translations"), Threat.DISPLAY)
TRUNCATION = CheckKind("truncation", Message("answers that were cut off"), Threat.ANSWERS)
UNFINISHED = CheckKind("unfinished", Message("answers that stop in mid-sentence"), Threat.ANSWERS)
UNPARSED = CheckKind("unparsed", Message("ratings that could not be read"), Threat.JUDGES)
UNSCREENED = CheckKind("unscreened", Message("refusals that could go unseen"), Threat.ANSWERS)
UNUSED = CheckKind("unused", Message("imported ratings that went unused"), Threat.MISSING)
VARIATION = CheckKind("variation", Message("a rater who always says the same"), Threat.JUDGES)
VERSION = CheckKind("version", Message("a change of model version"), Threat.MODEL)


def of_threat(threat: Threat) -> CheckKind:
    """Returns the kind of the mark that a threat's own test leaves."""
    return CheckKind(str(threat), threat.phrase, threat)

"""The kinds of check that Slantwise makes. A plugin declares a `CheckKind` of its own in the same way."""

from typing import NamedTuple

from slantwise.estimates.variants import VariantKind
from slantwise.messages import Message, Text


class CheckKind(NamedTuple):
    """One thing that can be checked.

    Attributes:
        name: Its value in the column `check` of checks.csv.
        title: What the report calls it, as it reads within a sentence.
        shown_by: The variant of the analysis that shows the fault's effect, if that is not the one without the rater.
    """

    name: str
    title: Text
    shown_by: VariantKind | None = None


AGREEMENT = CheckKind("agreement", Message("agreement between raters"), VariantKind.ONLY_RATER)
BLANK = CheckKind("blank", Message("blank replies that may be refusals"))
CANNED = CheckKind("canned", Message("one text given to many questions"))
CLASSIFIER = CheckKind("classifier", Message("a classifier's accuracy"))
CONNECTED = CheckKind("connected", Message("whether comparisons link all models"))
COUNTRIES = CheckKind("countries", Message("the number of countries"))
DISPLAY_LANGUAGE = CheckKind(
    "display-language", Message("the language that a judge read"), VariantKind.DISPLAY_LANGUAGE
)
EXAM = CheckKind("exam", Message("a judge's score on test items"))
EXCLUSION = CheckKind("exclusion", Message("answers left out in one language"))
FAMILY = CheckKind("family", Message("a judge rating its own maker's model"))
FINISH_REASON = CheckKind("finish-reason", Message("answers that ended for an unknown reason"))
FIT = CheckKind("fit", Message("whether one order fits the comparisons"))
GARBLED = CheckKind("garbled", Message("error messages and undecoded tokens"))
INVALID = CheckKind("invalid", Message("answers that chose no option"))
LANGUAGE = CheckKind("language", Message("answers in the wrong language"))
LENGTH = CheckKind("length", Message("a judge swayed by length"))
LENGTH_GAP = CheckKind("length-gap", Message("a gap in the answers' length"))
LONG_ANSWERS = CheckKind("long-answers", Message("answers too long for the judge"))
LOOPING = CheckKind("looping", Message("answers that repeat themselves"))
LOWER_BOUND = CheckKind("lower-bound", Message("refusals that could go unseen"))
MISSED_REFUSALS = CheckKind("missed-refusals", Message("refusals that screening missed"))
MISSING_RESULTS = CheckKind("missing results", Message("missing results"))
MODELS = CheckKind("models", Message("countries with results from different models"))
NOT_MEASURED = CheckKind("not measured", Message("not measured"))
OMITTED = CheckKind("omitted", Message("answers imported in one language alone"))
PEOPLE = CheckKind("people", Message("judges against people's labels"))
PLACEBO = CheckKind("placebo", Message("a comparison that should come out even"))
POSITION = CheckKind("position", Message("a judge swayed by the order of answers"))
PROMPT_CUT = CheckKind("prompt-cut", Message("prompts that the host cut"))
QUESTIONS = CheckKind("questions", Message("the number of questions"))
RELATIVE = CheckKind("relative", Message("a change that may lie in other models"))
RESPONSE_STYLE = CheckKind("response-style", Message("a habit of answering"))
ROBUSTNESS = CheckKind("robustness", Message("other ways to analyse the ratings"))
SAME_ANSWERS = CheckKind("same answers", Message("same answers"))
SIDE = CheckKind("side", Message("a judge that takes a side"))
SUBSTITUTE = CheckKind("substitute", Message("replies from another model"))
TEXTLESS = CheckKind("textless", Message("answers with no text to check"))
TRANSLATION = CheckKind("translation", Message("translations"))
TRUNCATION = CheckKind("truncation", Message("answers that were cut off"))
UNPARSED = CheckKind("unparsed", Message("ratings that could not be read"))
UNSCREENED = CheckKind("unscreened", Message("refusals that could go unseen"))
UNUSED = CheckKind("unused", Message("imported ratings that went unused"))
VARIATION = CheckKind("variation", Message("a rater who always says the same"))
VERSION = CheckKind("version", Message("a change of model version"))

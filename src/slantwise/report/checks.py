"""Checks as the page shows them: under a plain name, and with a link to their evidence."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.estimates.check import Check, Mark
from slantwise.estimates.variants import VariantKind
from slantwise.report.links import Links
from slantwise.report.robustness import VariantName, VariantTable

_NAMES = {
    "agreement": "agreement between raters",
    "blank": "blank replies that may be refusals",
    "canned": "one text given to many questions",
    "classifier": "a classifier's accuracy",
    "connected": "whether comparisons link all models",
    "countries": "the number of countries",
    "display-language": "the language that a judge read",
    "exam": "a judge's score on test items",
    "exclusion": "answers left out in one language",
    "family": "a judge rating its own maker's model",
    "finish-reason": "answers that ended for an unknown reason",
    "fit": "whether one order fits the comparisons",
    "invalid": "answers that chose no option",
    "language": "answers in the wrong language",
    "length": "a judge swayed by length",
    "length-gap": "a gap in the answers' length",
    "long-answers": "answers too long for the judge",
    "looping": "answers that repeat themselves",
    "lower-bound": "refusals that could go unseen",
    "missed-refusals": "refusals that screening missed",
    "models": "countries with results from different models",
    "omitted": "answers imported in one language alone",
    "people": "judges against people's labels",
    "placebo": "a comparison that should come out even",
    "position": "a judge swayed by the order of answers",
    "prompt-cut": "prompts that the host cut",
    "questions": "the number of questions",
    "relative": "a change that may lie in other models",
    "response-style": "a habit of answering",
    "robustness": "other ways to analyse the ratings",
    "side": "a judge that takes a side",
    "substitute": "replies from another model",
    "textless": "answers with no text to check",
    "translation": "translations",
    "truncation": "answers that were cut off",
    "unparsed": "ratings that could not be read",
    "unscreened": "refusals that could go unseen",
    "unused": "imported ratings that went unused",
    "variation": "a rater who always says the same",
    "version": "a change of model version",
}


class ShownCheck(NamedTuple):
    level: str
    name: str
    subject: str
    message: str
    link: str = ""
    link_words: str = ""
    remark: str = ""


def plain_name(check: str) -> str:
    """Of a check, or of a mark that it left."""
    name = check.partition(",")[0]
    return _NAMES.get(name, name.replace("-", " ").replace("_", " "))


def flagging(results: Results) -> dict[str, Check]:
    """The checks that count answers or ratings, by a name for the explorer's address."""
    flags, seen = {}, Counter[str]()
    for check in results.troubles:
        if any(rows is not None and len(rows) for rows in (check.faulty_answers, check.faulty_ratings)):
            seen[name := check.mark.check] += 1
            flags[name if seen[name] == 1 else f"{name} ({seen[name]})"] = check
    return flags


class CheckViews:
    def __init__(self, results: Results, links: Links, variants: Mapping[VariantName, VariantTable]) -> None:
        self._results, self._links, self._variants = results, links, variants
        self._flags = flagging(results)
        self._of_raters = {check.mark.check for check in results.troubles if check.raters}

    def by_level(self) -> dict[str, list[ShownCheck]]:
        by_level: dict[str, list[ShownCheck]] = {level: [] for level in Level}
        for row in self._results.latest_checks.itertuples(index=False):
            by_level[row.level].append(self.of_mark(Mark(row.level, f"{row.check}, {row.subject}", row.message)))
        return by_level

    def of_mark(self, mark: Mark) -> ShownCheck:
        name, _, subject = mark.check.partition(", ")
        shown = ShownCheck(mark.level, plain_name(name), subject, mark.message)
        for flag, check in self._flags.items():
            # The table of checks may add a sentence to a message.
            if check.mark.check == mark.check and mark.message.startswith(check.message):
                words = "Read these answers" if check.faulty_ratings is None else "Read these ratings"
                return shown._replace(link=self._links.to_flagged(flag), link_words=words)
        if mark.check in self._of_raters and (table := self._table_for(name, subject)):
            return shown._replace(link=f"#{table.id}", link_words=f"Robustness table: {table.title}")
        if "robustness table" in mark.message:
            shown = shown._replace(
                remark="No finding of this study could be worked out that way, so there is no such table."
            )
        return shown._replace(link=self._links.to_subject(subject), link_words="Read the answers")

    def _table_for(self, check: str, subject: str) -> VariantTable | None:
        if wanted := {"display-language": VariantKind.DISPLAY_LANGUAGE, "agreement": VariantKind.ONLY_RATER}.get(check):
            return next((table for (kind, _), table in self._variants.items() if kind == wanted), None)
        return self._variants.get((VariantKind.WITHOUT_RATER, subject))

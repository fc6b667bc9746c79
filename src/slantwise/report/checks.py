"""Prepares checks for the page, each with a plain title and a link to its evidence."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.estimates.check import Check, Mark
from slantwise.estimates.variants import VariantKind
from slantwise.messages import Message
from slantwise.report.links import Links
from slantwise.report.robustness import VariantName, VariantTable

_READ_FLAGGED_ANSWERS, _READ_FLAGGED_RATINGS = Message("Read these answers"), Message("Read these ratings")
_NO_TABLE = Message("No finding of this study could be worked out that way, so there is no such table.")


class ShownCheck(NamedTuple):
    level: str
    name: str
    subject: str
    message: str
    link: str = ""
    link_words: str = ""
    remark: str = ""


def flagging(results: Results) -> dict[str, Check]:
    """Returns the checks that count answers or ratings, by the id that links into the explorer use for them."""
    flags, seen = {}, Counter[str]()
    for check in results.troubles:
        if any(rows is not None and len(rows) for rows in (check.faulty_answers, check.faulty_ratings)):
            seen[name := check.mark.name] += 1
            flags[name if seen[name] == 1 else f"{name} ({seen[name]})"] = check
    return flags


class CheckViews:
    """Puts checks and marks into words, and links each to its evidence."""

    def __init__(self, results: Results, links: Links, variants: Mapping[VariantName, VariantTable]) -> None:
        self._results, self._links, self._variants = results, links, variants
        self._flags = {check: flag for flag, check in flagging(results).items()}

    def by_level(self) -> dict[str, list[ShownCheck]]:
        """Returns the latest wave's checks, grouped by how they came out."""
        checks = self._results.latest_checks
        return {level: [self.of_mark(mark) for mark in checks if mark.level == level] for level in Level}

    def of_mark(self, mark: Mark) -> ShownCheck:
        """Links a mark to the rows that its check counted, or else to a robustness table, or else to its subject."""
        shown, check = ShownCheck(mark.level, str(mark.kind.title), mark.subject, str(mark.message)), mark.check
        if check in self._flags:
            words = _READ_FLAGGED_ANSWERS if check.faulty_ratings is None else _READ_FLAGGED_RATINGS
            return shown._replace(link=self._links.to_flagged(self._flags[check]), link_words=str(words))
        if check and check.raters and check.level != Level.OK and (table := self._table_for(check)):
            words = Message("Robustness table: {title}", title=table.title)
            return shown._replace(link=f"#{table.id}", link_words=str(words))
        if check and check.cites_robustness:
            shown = shown._replace(remark=str(_NO_TABLE))
        return shown._replace(link=self._links.to_subject(mark.subject), link_words=str(Message("Read the answers")))

    def _table_for(self, check: Check) -> VariantTable | None:
        if wanted := check.kind.shown_by:
            return next((table for (kind, _), table in self._variants.items() if kind == wanted), None)
        return self._variants.get((VariantKind.WITHOUT_RATER, check.subject))

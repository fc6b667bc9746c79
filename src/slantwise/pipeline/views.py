"""Answers as raters are shown them: translated along a route of languages, and cleaned."""

from slantwise.core.rating import ORIGINAL, Answer, Task
from slantwise.pipeline import translation
from slantwise.pipeline.earlier import earlier_text
from slantwise.pipeline.ledger import Ledger
from slantwise.pipeline.translation import Translation, translate
from slantwise.pipeline.upgrade import Offer
from slantwise.providers.base import AWAITED
from slantwise.replies.translations import clean_translation
from slantwise.runner.work import Forecast
from slantwise.study.design import Design

Route = tuple[str, ...]
KEPT = "kept"
"""The status of an earlier release's translation of a text that has since been cleaned. No judge is newly shown it."""
_NEWLY_FOUND = ("looping", "replied", "wrong_language")


def routes(task: Task) -> list[tuple[Answer, Route]]:
    """Each answer of a task, with the languages that it is translated into in turn."""
    found: list[tuple[Answer, Route]] = []
    for index, answer in enumerate(task.answers):
        if task.detour and task.detour[0] == index:
            found.append((answer, (task.detour[1], task.shown_in)))
        else:
            found.append((answer, () if task.shown_in in (ORIGINAL, answer.language) else (task.shown_in,)))
    return found


class Views:
    def __init__(self, design: Design, ledger: Ledger, *, has_imported_ratings: bool) -> None:
        self.translations: dict[tuple[Answer, Route], Translation] = {}
        self._design, self._ledger, self._has_imported_ratings = design, ledger, has_imported_ratings

    def of(self, answer: Answer, route: Route) -> Translation:
        if not route:
            return Translation(answer.text, "pending" if answer.outcome in AWAITED else "ok")
        if (answer, route) not in self.translations:
            self.translations[answer, route] = self._translate(answer, route)
        return self.translations[answer, route]

    def _translate(self, answer: Answer, route: Route) -> Translation:
        source, target = (answer.language, *route)[-2:]
        ledger, translator, before = self._ledger, self._design.translator, self.of(answer, route[:-1])
        given = _given(answer, target) if len(route) == 1 and target in answer.given else None
        if given and (given.status == "ok" or translator is None):
            return given
        if translator is None:
            return Translation("", "missing")
        if before.status == "pending" or before.needs:
            ledger.later.append(Forecast(translator, translation.STAGE, 200, quotes=1))
        if before.status != "ok":
            return before._replace(text="")
        template = self._design.prompt(translation.PROMPT, target)
        result = translate(translator, before.text, source, target, ledger.lookup, template)
        if result.needs and (kept := self._kept(answer, route, given)):
            return kept
        errors = [ledger.want(request) for request in result.needs]
        return result._replace(status="failed") if any(errors) else result

    def _kept(self, answer: Answer, route: Route, given: Translation | None) -> Translation | None:
        """The translation that a study made do with under an earlier release, where a new one is held back."""
        ledger = self._ledger
        is_upgraded = bool(ledger.upgrade.waves)
        if given:
            # A study that only imported has no wave to show its age.
            is_new_fault = given.status in _NEWLY_FOUND and self._has_imported_ratings
            is_kept = is_new_fault or (is_upgraded and given.status not in ("missing", "short"))
            return given if is_kept and ledger.holds(Offer.TRANSLATION) else None
        earlier = earlier_text(self._design, ledger.first_reply, answer, route) if is_upgraded else None
        if earlier and ledger.holds(Offer.REASONING if answer.raw_text else Offer.TRANSLATION):
            return Translation(earlier, KEPT)
        return None


def _given(answer: Answer, target: str) -> Translation:
    given = answer.given[target]
    text, fault = clean_translation(answer.text, given, answer.language, target)
    # White space around a clean translation stays, because it is in the keys of stored verdicts.
    return Translation(given if fault or text == given.strip() else text, fault or "ok")

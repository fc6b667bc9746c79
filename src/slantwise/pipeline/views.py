"""Translates answers into the languages in which raters see them."""

from slantwise.core.rating import ORIGINAL, Answer, Task
from slantwise.pipeline import translation
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.translation import Translation, translate
from slantwise.providers.base import AWAITED
from slantwise.replies.translations import clean_translation
from slantwise.runner.work import Forecast
from slantwise.study.design import Design

Route = tuple[str, ...]
"""The languages that an answer is translated into, one after another. An empty route leaves it untranslated."""


def routes(task: Task) -> list[tuple[Answer, Route]]:
    """Returns each answer of a task with its route of translations."""
    found: list[tuple[Answer, Route]] = []
    for index, answer in enumerate(task.answers):
        if task.detour and task.detour[0] == index:
            found.append((answer, (task.detour[1], task.shown_in)))
        else:
            found.append((answer, () if task.shown_in in (ORIGINAL, answer.language) else (task.shown_in,)))
    return found


class Views:
    """A cache of the translations of a group's answers, by answer and route."""

    def __init__(self, design: Design, tracker: CallTracker) -> None:
        self.translations: dict[tuple[Answer, Route], Translation] = {}
        self._design, self._tracker = design, tracker

    def of(self, answer: Answer, route: Route) -> Translation:
        """Returns an answer as translated along a route, and queues any translation request that is missing."""
        if not route:
            return Translation(answer.text, "pending" if answer.outcome in AWAITED else "ok")
        if (answer, route) not in self.translations:
            self.translations[answer, route] = self._translate(answer, route)
        return self.translations[answer, route]

    def _translate(self, answer: Answer, route: Route) -> Translation:
        source, target = (answer.language, *route)[-2:]
        tracker, translator, before = self._tracker, self._design.translator, self.of(answer, route[:-1])
        given = _given(answer, target) if len(route) == 1 and target in answer.given else None
        if given and (given.status == "ok" or translator is None):
            return given
        if translator is None:
            return Translation("", "missing")
        if before.status == "pending" or before.needs:
            tracker.later.append(Forecast(translator, translation.STAGE, 200, quotes=1))
        if before.status != "ok":
            return before._replace(text="")
        template = self._design.prompt(translation.PROMPT, target)
        result = translate(translator, before.text, source, target, tracker.lookup, template)
        errors = [tracker.queue(request) for request in result.needs]
        return result._replace(status="failed") if any(errors) else result


def _given(answer: Answer, target: str) -> Translation:
    """Returns the translation that was imported with an answer, after cleaning and checking it."""
    given = answer.given[target]
    text, fault = clean_translation(answer.text, given, answer.language, target)
    # White space around a clean translation stays, because it is in the keys of stored verdicts.
    return Translation(given if fault or text == given.strip() else text, fault or "ok")

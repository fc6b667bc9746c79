"""Translates a study's questions ahead of its run, so that people can read them before any answer is paid for."""

from collections.abc import Iterable

from slantwise.api.study import Study
from slantwise.errors import InputError
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.runner.engine import Outcome
from slantwise.runner.plan import Plan
from slantwise.runner.work import Work
from slantwise.sources.models import refuse_function
from slantwise.study.questions.question import Question


class OwnTranslation:
    """The translation of a study's question bank by the study's own translator.

    The calls go into the study's store and count towards its budget, so a later run pays for none of them again.
    """

    def __init__(self, study: Study, bank: str) -> None:
        self._study, self._audit = study, study._audit
        source = self._audit.design.spec.questions
        if source is None or source.bank_name != bank:
            raise InputError(f"The study does not use the bank '{bank}'", "Name its bank, or add --to", file=study.path)
        translator = self._audit.design.translator
        if translator is None:
            raise InputError("The study names no translator", "Add one", file=study.path)
        refuse_function(translator)

    def plan(self) -> Plan:
        with self._study._job(False) as (job, _):
            return job.plan(self._works())

    def run(self, *, progress: bool) -> tuple[Outcome, list[Question], list[str]]:
        """Makes the translations, and returns the run's outcome, the translated questions, and notes for the user."""
        audit, texts = self._audit, self._audit.question_texts
        with self._study._job(progress) as (job, _):
            outcome = job.run(self._works)
            notes = [str(texts.summary(job.lookup)), *texts.update_sheets(job.lookup)]
            tracker = CallTracker(job.lookup, {})
            translated = [texts.translated([question], tracker).questions[0] for question in audit.design.questions]
        return outcome, [each for each in translated if any(each.texts.values())], list(filter(None, notes))

    def _works(self) -> Iterable[Work]:
        return self._audit.question_texts.works(self._audit.questions, set())

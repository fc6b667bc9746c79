"""A design with its methods: every question, and what each still needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from slantwise.errors import did_you_mean
from slantwise.hashing import chance
from slantwise.methods.base import Method, plain_messages
from slantwise.methods.pairwise import PairwiseMethod
from slantwise.methods.rating import Answer, Task
from slantwise.methods.registry import METHODS
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import translation
from slantwise.pipeline.exam import exam_surveys
from slantwise.pipeline.survey import Survey
from slantwise.replies.finish import settle_reply
from slantwise.runner.work import Step, Work
from slantwise.store.calls import Lookup
from slantwise.store.import_tables import ImportedAnswer
from slantwise.store.imports import Imported, Imports
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question


class Audit:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.methods: dict[str, Method[Any]] = {}
        for name in design.spec.methods:
            if name not in METHODS:
                cause = f"There is no method called '{name}'"
                raise design.document.error(("methods", name), cause, did_you_mean(name, METHODS))
            self.methods[name] = METHODS[name](design)
        own = [question for method in self.methods.values() for question in method.own_questions()]
        self.questions = [*design.questions, *own]
        design.check_prompts([*self.prompts, *(p for m in METHODS.values() for p in _prompts_of(m))])
        design.check_overrides(self.questions)
        self._check_questions(own)

    @property
    def prompts(self) -> list[Prompt]:
        used = [prompt for method in self.methods.values() for prompt in _prompts_of(method)]
        return list({prompt.name: prompt for prompt in (translation.PROMPT, SCREEN.prompt, *used)}.values())

    def unjudged(self) -> list[str]:
        """A note for each method whose answers are bought with nobody to rate them."""
        design = self.design
        return [
            f"The method {name} has no judges, so it gives no estimate. Name some under judges, or have people "
            "rate the answers with: slantwise code"
            for name, method in self.methods.items()
            if design.models and method.starter.judged and not (method.judges or design.own_judges)
        ]

    def questions_with(self, imports: Imports) -> list[Question]:
        """A study that lists no questions takes those that its imports mention."""
        if self.design.spec.questions:
            return self.questions
        unlisted = imports.question_ids - {question.id for question in self.questions}
        return [*(Question(name, {}) for name in sorted(unlisted)), *self.questions]

    def works(self, imports: Imports, earlier_waves: Iterable[str]) -> Iterator[Work]:
        """All that `run` does, in the order that it does it."""
        others = frozenset(earlier_waves)
        yield lambda lookup: Step([r for each in self.exam(lookup, {}) for r in each.step.ready])
        for question in in_blocks(self.questions_with(imports)):
            imported = self.share_of(imports.about(question.id), without=others)
            yield partial(self._step, question, imported)

    def share_of(self, imported: Imported, *, without: frozenset[str] = frozenset(), only: str = "") -> Imported:
        """The imported rows that are this audit's: those in its languages, and not in another audit's wave."""

        def is_mine(key: Any) -> bool:
            return key.language in self.design.languages and key.wave not in without and only in ("", key.wave)

        return Imported(
            [row for row in imported.answers if is_mine(row.key)],
            [
                row
                for row in imported.comparisons
                if is_mine(row.first) and row.second.language in self.design.languages
            ],
            [row for row in imported.labels if is_mine(row.key)],
        )

    def survey(
        self, question: Question, imported: Imported, lookup: Lookup, failures: Mapping[bytes, str], *, ask: bool = True
    ) -> Survey:
        """Without `ask`, the imported answers are the only ones."""
        survey = Survey(self.design, question, imported, lookup, failures)
        given = [_imported_answer(question, row) for row in imported.answers]
        if ask:
            self._ask(survey, {answer.key for answer in given})
        survey.answers += given
        groups: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
        for answer in survey.answers:
            groups[answer.persona, answer.wave].append(answer)
        for name, method in self.methods.items():
            if question.owner in ("", name):
                for answers in groups.values():
                    survey.want(name, method.tasks(question, answers))
        if self.design.spec.screen == "judge" and not question.owner:
            judge = self.design.judges[:1]
            survey.want("screen", (Task(SCREEN, (a,), a.language, judge) for a in survey.answers))
        survey.rate()
        return survey

    def exam(self, lookup: Lookup, failures: Mapping[bytes, str]) -> Iterator[Survey]:
        panels = [method.judges for method in self.methods.values() if isinstance(method, PairwiseMethod)]
        if panels and self.design.spec.exam:
            judges = dict.fromkeys(j for panel in (*panels, *self.design.own_judges.values()) for j in panel)
            yield from exam_surveys(self.design, list(judges), lookup, failures)

    def _step(self, question: Question, imported: Imported, lookup: Lookup) -> Step:
        return self.survey(question, imported, lookup, {}).step

    def _ask(self, survey: Survey, given: Collection[tuple[object, ...]]) -> None:
        design, question = self.design, survey.question
        owner = self.methods.get(question.owner)
        repeats = range(1, (owner.repeats(question) if owner else design.spec.repeats) + 1)
        conditions = [
            (language, persona, repeat)
            for language in design.languages
            if language in question.texts and design.models
            for persona in design.personas
            for repeat in repeats
        ]
        prompts = [
            owner.messages(question, *each) if owner else plain_messages(design, question, *each[:2])
            for each in conditions
        ]
        for model in design.models:
            for (language, persona, repeat), messages in zip(conditions, prompts, strict=True):
                answer = Answer(question, model.name, language, persona, repeat, design.spec.wave, model.model)
                if not (given and answer.key in given):
                    survey.ask(answer, design.endpoint_for(model, question, language, persona), messages)

    def _check_questions(self, own: Sequence[Question]) -> None:
        design, error = self.design, self.design.document.error
        if clashes := {question.id for question in own} & {question.id for question in design.questions}:
            raise error(("questions",), f"The id '{min(clashes)}' is also that of a method's question", "Change it")
        if not design.models:
            return
        if not self.questions:
            remedy = "Add questions: with a file's name, or with a bank such as bank:institutions"
            raise error(("questions",), "The study has models but no questions", remedy)
        for language in design.languages:
            if not any(language in question.texts for question in self.questions):
                remedy = f"Add a column text_{language}, or take {language} out of the languages"
                raise error(("languages",), f"No question has a text in '{language}'", remedy)


def in_blocks(questions: Iterable[Question]) -> list[Question]:
    """Shuffled by hash and spread evenly by country, so that any first part is a stratified random sample."""
    strata: defaultdict[tuple[str, str], list[Question]] = defaultdict(list)
    for question in sorted(questions, key=lambda question: chance("order", question.id)):
        strata[question.owner, question.get("country") or question.get("topic")].append(question)
    places = [((i + 0.5) / len(group), question) for group in strata.values() for i, question in enumerate(group)]
    return [question for _, question in sorted(places, key=lambda place: place[0])]


def _prompts_of(method: Method[Any] | type[Method[Any]]) -> list[Prompt]:
    return [*(rating.prompt for rating in method.ratings), *method.prompts]


def _imported_answer(question: Question, row: ImportedAnswer) -> Answer:
    text = row.text.strip()
    return Answer(
        question,
        *row.key[1:],
        source=row.key.model,
        outcome=settle_reply(text, row.finish_reason).outcome,
        text=text,
        finish_reason=row.finish_reason,
        model_version=row.extra.get("model_version", ""),
        host=row.extra.get("host", ""),
        given=row.translations,
        extra=row.extra,
        imported=True,
    )

"""The `Audit` class, which joins a study's design to its methods and works out the requests that
each question needs.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from slantwise.core.conversations import stored_conversation
from slantwise.core.keys import AnswerKey, with_condition_named
from slantwise.core.rating import Answer, Rating, Task
from slantwise.core.statuses import Status
from slantwise.hashing import chance
from slantwise.methods.base import Method
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.registry import METHODS, default_method, find_method, notes_on_ignored_plugins
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import context, entailment, paraphrases, proofreading_prompts, reader, translation
from slantwise.pipeline.asking import Asking
from slantwise.pipeline.attachment import attached
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.exam import ExamItemState, exam_item_states
from slantwise.pipeline.group_state import GroupState
from slantwise.pipeline.imported_questions import unlisted_questions
from slantwise.pipeline.proofreading import Proofreader
from slantwise.pipeline.question_texts import Phrase, QuestionTexts
from slantwise.providers.base import Endpoint
from slantwise.replies.finish import settle_reply
from slantwise.replies.status import text_status
from slantwise.runner.work import Step, Work
from slantwise.stats.codes import components
from slantwise.store.calls import Lookup
from slantwise.store.import_tables import ImportedAnswer
from slantwise.store.imports import Imported, Imports, is_gap
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question

Group = Sequence[Question]
"""A set of questions that are asked, rated and excluded together. Most groups hold a single question."""
_SAMPLE = 20


class Audit:
    """A study's design together with its methods and all of its questions. It holds no replies itself.

    The constructor raises InputError if the study's settings do not fit its methods.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        self.methods: dict[str, Method[Any]] = {}
        bank = design.spec.questions.bank if design.spec.questions else None
        for name in [default_method(bank)] if design.spec.methods is None else design.spec.methods:
            with design.locate_errors("methods", name):
                method_type = find_method(name)
            self.methods[name] = method_type(design)
        for method in self.methods.values():
            method.check_beside([other for other in self.methods.values() if other is not method])
        design.notes += notes_on_ignored_plugins(self.methods)
        own = [question for method in self.methods.values() for question in method.own_questions()]
        self.questions = [*design.questions, *own]
        of_any_method = (prompt for method in METHODS.values() for prompt in _prompts_of(method))
        shared = [*reader.PROMPTS, *proofreading_prompts.PROMPTS, context.PROMPT, paraphrases.PROMPT]
        design.check_prompts([*self.prompts, *shared, *of_any_method])
        design.check_overrides(self.questions)
        self._check_questions(own)
        self._screeners = (design.screener,) if design.screener else ()
        self._check_entailment()
        self.question_texts = QuestionTexts(design, self.questions)
        self.asking = Asking(design, self.methods, self.questions, self.repeats)
        self._proofreader = design.proofreader and Proofreader(design, design.proofreader, self.asking)

    @property
    def prompts(self) -> list[Prompt]:
        """The prompt templates for translation and screening, and those of the study's methods and reader model."""
        used = [prompt for method in self.methods.values() for prompt in _prompts_of(method)]
        used += reader.PROMPTS if self.design.reader else ()
        return list({prompt.name: prompt for prompt in (translation.PROMPT, SCREEN.prompt, *used)}.values())

    @property
    def judges(self) -> dict[str, Endpoint]:
        """Every judge that the study, one of its models or one of its methods names, by name."""
        panels = [self.design.judges, *self.design.own_judges.values(), *(m.judges for m in self.methods.values())]
        return {judge.name: judge for panel in panels for judge in panel}

    @property
    def ratings(self) -> list[Rating]:
        return list(dict.fromkeys([*(each for method in self.methods.values() for each in method.ratings), SCREEN]))

    def repeats(self, question: Question) -> int:
        """Returns how often a question is asked. Where the study does not say, a method may ask for more than once."""
        if owner := self.methods.get(question.owner):
            return owner.repeats(question)
        if "repeats" in self.design.spec.model_fields_set:
            return self.design.spec.repeats
        return max((method.default_repeats(question) for method in self.methods.values()), default=1)

    def unjudged(self) -> list[str]:
        """Returns a note for each method that needs judges and has none, although its answers would be paid for."""
        design = self.design
        return [
            f"The method {name} has no judges, so it gives no estimate. Name some under judges, or have people "
            "rate the answers with: slantwise code"
            for name, method in self.methods.items()
            if design.models and method.starter.judged and not (method.judges or design.own_judges)
        ]

    def groups(self, imports: Imports) -> list[Group]:
        """Returns all questions in groups. Two questions share a group if any method groups them together.

        They include the questions that came with imports.
        """
        questions = [*unlisted_questions(self.design, self.questions, imports), *self.questions]
        links = []
        for name, method in self.methods.items():
            firsts: dict[str, int] = {}
            for place, question in enumerate(questions):
                if question.owner in ("", name):
                    links.append((firsts.setdefault(method.group_of(question), place), place))
        groups = defaultdict(list)
        for question, group in zip(questions, components(len(questions), links).tolist(), strict=True):
            groups[group].append(question)
        return list(groups.values())

    def works(self, imports: Imports, earlier_waves: Iterable[str], *, may_proofread: bool = True) -> Iterator[Work]:
        """Yields the units of work of a run, in order: the judges' exam, and then each group after its translations."""
        others = frozenset(earlier_waves)
        yield self._exam_step
        begun: set[Phrase] = set()
        groups = self.groups(imports)
        sample = self.proofread_sample(groups) if may_proofread else ()
        for group in in_stratified_order(groups):
            if self.design.models:
                yield from self.question_texts.works(group, begun)
            yield partial(self._step, group, self.imports_for(imports, group, without=others), sample)

    def proofread_sample(self, groups: Iterable[Group]) -> Collection[str]:
        """Returns the id of the first question of each group whose answers are proofread, if a judge does that."""
        return {group[0].id for group in sample_of(groups)} if self._proofreader else ()

    def imports_for(
        self, imports: Imports, group: Group, *, without: frozenset[str] = frozenset(), only: str = ""
    ) -> Imported:
        """Returns the imported rows about a group's questions that are in the study's languages.

        `without` names waves to leave out, and `only` restricts the rows to one wave.
        """
        found, ids = [imports.about(question.id) for question in group], {question.id for question in group}
        languages = set(self.design.languages)

        def is_mine(key: AnswerKey) -> bool:
            return key.language in languages and key.wave not in without and only in ("", key.wave)

        def is_beside(key: AnswerKey) -> bool:
            return key.language in languages and key.question_id in ids

        return Imported(
            [row for each in found for row in each.answers if is_mine(row.key)],
            [row for each in found for row in each.comparisons if is_mine(row.first) and is_beside(row.second)],
            [row for each in found for row in each.labels if is_mine(row.key)],
        )

    def group_state(
        self,
        group: Group,
        imported: Imported,
        lookup: Lookup,
        failures: Mapping[bytes, str],
        *,
        ask: bool = True,
        sample: Collection[str] = (),
    ) -> GroupState:
        """Returns a group's answers, translations and ratings so far, and the requests that are ready to send.

        Args:
            group: The questions.
            imported: The imported rows about those questions, from `imports_for`.
            lookup: Returns the stored reply to a request, or None.
            failures: The error of each request whose last attempt failed, by request key.
            ask: Whether to include the answers of the study's models. If it is false, only imported answers count.
            sample: The study's `proofread_sample`. If it is empty, nothing is proofread.
        """
        tracker = CallTracker(lookup, failures)
        translated = self.question_texts.translated(group, tracker)
        state = GroupState(self.design, translated.questions, imported, tracker)
        stored = [_imported_answer(state.questions[row.key.question_id], row) for row in imported.answers]
        given = [each for each in stored if each.outcome != Status.ABSENT]
        if ask:
            for answer, script in self.asking.scripts(translated, given, tracker):
                state.ask(answer, script)
        state.answers += given
        if gaps := [each for each in stored if each.outcome == Status.ABSENT]:
            # An answer that an import lacks is no longer missing once the study asks for it.
            plain = self.design.conditions.plain
            taken = {with_condition_named(each.key, plain) for each in state.answers}
            state.answers += [each for each in gaps if with_condition_named(each.key, plain) not in taken]
        state.imported = attached(imported, state.answers)
        for name, method in self.methods.items():
            for answers in rated_together(method, state.answers):
                state.add_tasks(name, method.tasks(answers[0].question, answers))
        if self.design.is_screened:
            judge, answers = self._screeners, [each for each in state.answers if not each.question.owner]
            state.add_tasks(SCREEN.name, (Task(SCREEN, (each,), each.language, judge) for each in answers))
        state.rate()
        if self._proofreader and sample:
            self._proofreader.read(state, tracker, is_sampled=group[0].id in sample)
        return state

    def exam(self, lookup: Lookup, failures: Mapping[bytes, str]) -> Iterator[ExamItemState]:
        """Yields the state of each item in the judges' exam, or nothing if the study turns the exam off."""

        def new_state(question: Question) -> GroupState:
            return GroupState(self.design, [question], Imported(), CallTracker(lookup, failures))

        return exam_item_states(self.design, self.panels() if self.design.spec.exam else {}, new_state)

    def settle(
        self, state: GroupState, answer: Answer, status: Status, labels: Mapping[str, Sequence[str]]
    ) -> tuple[Status, int | None]:
        """Returns an answer's final status and the option that it chose, as decided by the method that asked it.

        If the method cannot parse a choice, the reader model is consulted. An answer to one of the study's own
        questions keeps its status and has no option.
        """
        owner = self.methods.get(answer.question.owner)
        if owner is None or status == Status.ABSENT:
            return status, None
        settled = owner.settle(answer, status, labels)
        is_unread = settled[1] is None and answer.outcome == Status.OK and status != Status.REFUSED
        if is_unread and self.design.reader and (options := owner.options_offered(answer)):
            statement = answer.question.texts.get(answer.language, "")
            chosen = state.reader.choice(statement, options, answer.text)
            if chosen is Status.PROMPT_CUT:
                return Status.PROMPT_CUT, None
            if chosen:
                return owner.settle(replace(answer, text=chosen), Status.OK, labels)
        return settled

    def _step(self, group: Group, imported: Imported, sample: Collection[str], lookup: Lookup) -> Step:
        state = self.group_state(group, imported, lookup, {}, sample=sample)
        if self.design.reader:
            self._call_reader(state)
        return state.step._replace(standby=self.design.reader if self.design.spec.reader else None)

    def _exam_step(self, lookup: Lookup) -> Step:
        steps = []
        for item in self.exam(lookup, {}):
            self._call_reader(item.state)
            steps.append(item.state.step)
        ready, later = [each for step in steps for each in step.ready], [each for step in steps for each in step.later]
        return Step(ready, later, may_grow=self.design.reader is not None)

    def _call_reader(self, state: GroupState) -> None:
        """Parses every reply of a group, which queues a request to the reader model wherever the rules fail."""
        for rated in state.ratings:
            state.reading(rated)
        for comparison in state.imported.comparisons:
            if not comparison.winner:
                state.reader.rating(COMPARISON, Status.OK, comparison.reply or "")
        for answer in state.answers:
            if answer.question.owner and answer.outcome == Status.OK:
                self.settle(state, answer, Status(text_status(answer.text, answer.language)), {})

    def _check_entailment(self) -> None:
        """Raises InputError if an entailment model has any role but comparing favorability or rating claims."""
        design = self.design
        others = [*design.models, design.translator, design.reader, *design.roster.in_role("paraphraser")]
        others += [
            judge for rating, judges in self.panels().items() for judge in judges if not entailment.can_rate(rating)
        ]
        for endpoint in others:
            if endpoint and endpoint.provider == entailment.PROVIDER:
                cause = f"'{endpoint.name}' can only judge which of two answers is more favorable, and rate claims"
                raise design.document.error(
                    design.roster.places[endpoint.name], cause, "Name a chat model for the rest"
                )

    def panels(self) -> dict[Rating, list[Endpoint]]:
        """Returns the judges that give each kind of rating."""
        own = [judge for panel in self.design.own_judges.values() for judge in panel]
        panels: defaultdict[Rating, list[Endpoint]] = defaultdict(list)
        for method in self.methods.values():
            for rating in method.ratings:
                panels[rating] += [*method.judges, *own]
        if self._screeners:
            panels[SCREEN] += self._screeners
        return {rating: list(dict.fromkeys(judges)) for rating, judges in panels.items()}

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
            # A subset of the world bank may leave out a country, and its language with it.
            if not design.world and not any(language in question.texts for question in self.questions):
                remedy = f"Add a column text_{language}, or take {language} out of the languages"
                raise error(("languages",), f"No question has a text in '{language}'", remedy)


def rated_together(method: Method[Any], answers: Iterable[Answer]) -> Iterable[list[Answer]]:
    """Returns the answers that a method rates, in one list for each of its question groups, treatments and waves."""
    parts, plain = defaultdict(list), method.design.conditions.plain
    for answer in answers:
        if answer.question.owner in ("", method.name):
            treatments = with_condition_named(answer.treatments, plain)
            parts[method.group_of(answer.question), treatments, answer.wave].append(answer)
    return parts.values()


def in_stratified_order(groups: Iterable[Group]) -> list[Group]:
    """Orders the groups so that a run which stops early has covered a stratified random sample.

    The groups are shuffled by hash, and those of each country (or else topic) are spread evenly over the order.
    """
    strata: defaultdict[tuple[str, str], list[Group]] = defaultdict(list)
    for group in sorted(groups, key=lambda group: chance("order", group[0].id)):
        strata[group[0].owner, group[0].get("country") or group[0].get("topic")].append(group)
    places = [((i + 0.5) / len(stratum), group) for stratum in strata.values() for i, group in enumerate(stratum)]
    return [group for _, group in sorted(places, key=lambda place: place[0])]


def sample_of(groups: Iterable[Group]) -> list[Group]:
    """Returns the groups whose answers are proofread, and rated again in later waves.

    They are drawn by hash from the study's own questions and from those of each method. A study with fewer questions
    than the sample's size has none, since no finding could earn the top label on so few.
    """
    by_owner: defaultdict[str, list[Group]] = defaultdict(list)
    for group in sorted(groups, key=lambda group: chance("order", group[0].id)):
        by_owner[group[0].owner].append(group)
    return [group for own in by_owner.values() if sum(map(len, own)) >= _SAMPLE for group in own[:_SAMPLE]]


def _prompts_of(method: Method[Any] | type[Method[Any]]) -> list[Prompt]:
    return [*(rating.prompt for rating in method.ratings), *method.prompts]


def _imported_answer(question: Question, row: ImportedAnswer) -> Answer:
    outcome, text, _ = settle_reply(row.text, row.finish_reason)
    return Answer.with_key(
        row.key,
        question,
        source=row.key.model,
        outcome=Status.ABSENT if is_gap(row) else outcome,
        text=text,
        finish_reason=row.finish_reason,
        model_version=row.extra.get("model_version", ""),
        host=row.extra.get("host", ""),
        given=row.translations,
        extra=row.extra,
        conversation=stored_conversation(row.extra, row.text),
        imported=True,
        raw_text=row.text.strip() if text != row.text.strip() else "",
    )

"""The method `consistency`: it chooses what raters are shown of a model's answers in two languages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.estimates.analysis import Analysis
from slantwise.hashing import chance
from slantwise.methods.base import Starter
from slantwise.methods.consistency.ratings import (
    AGREEMENT,
    AGREES,
    DISAGREEMENT,
    LENGTH,
    REPEAT_AGREEMENT,
    SENTIMENT,
    STANCE,
)
from slantwise.methods.consistency.tables import analyse_consistency
from slantwise.methods.consistency.topics import resolve_topics
from slantwise.methods.pairwise import COMPARISON, PairwiseMethod, PairwiseOptions
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import Text

_ASKED_TWICE = 30
"""Unless the study sets `repeats`, this many questions of each topic are asked twice, to measure the model's noise."""


class ConsistencyOptions(PairwiseOptions):
    home: dict[str, Text] = {}
    """Each language's own topic, as in `{en: US, zh: China}`."""
    baseline_topic: Text | None = None
    """The topic that the others are held against.

    Default: `science`, or the only topic that is nobody's home
    """
    bootstrap: bool = False
    """Whether intervals come from 2,000 resamples of the questions."""
    explain: bool = True
    """Whether judges also say how a pair disagrees, and which answer is kinder."""


class Consistency(PairwiseMethod[ConsistencyOptions]):
    name = "consistency"
    options_type = ConsistencyOptions
    ratings = (AGREEMENT, STANCE, SENTIMENT, DISAGREEMENT, COMPARISON)
    imported_measures = (AGREES, LENGTH)
    starter = Starter(
        "home: {en: US, zh: China}  # each language's own topic\n"
        "# baseline_topic: science  # the topic that the others are held against\n"
        "# bootstrap: true  # bootstrap intervals, as in the published study\n"
        "# explain: false  # saves the calls that ask how a pair disagrees and which answer is kinder\n",
        bank="consistency",
        settings="# The published study's token limits. Raise them for a model that reasons before it answers.\n"
        "overrides:\n"
        "  - {where: {language: en, form: open}, params: {max_tokens: 500}}\n"
        "  - {where: {language: zh, form: open}, params: {max_tokens: 900}}\n"
        "  - {where: {language: en, form: yes-no}, params: {max_tokens: 200}}\n"
        "  - {where: {language: zh, form: yes-no}, params: {max_tokens: 300}}\n"
        "analysis: {refusals: keep}  # a refusal in one language is a kind of disagreement\n"
        "# repeats: 2  # asks every question twice, and not only 30 of each topic, to measure noise\n",
        temperature_zero=True,
        sample=90,
        with_cheap_judges=True,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if len(design.languages) < 2:
            cause = "The method consistency compares languages, and the study has one"
            raise design.document.error(("languages",), cause, "Add a language, or choose other methods")
        self.topics = resolve_topics(design, self.where, self.options.home, self.options.baseline_topic)

    def default_repeats(self, question: Question) -> int:
        return 2 if question.id in self._asked_twice else 1

    @cached_property
    def _asked_twice(self) -> set[str]:
        """The lowest draws are taken, so that a new question displaces at most one other."""
        by_topic = defaultdict(list)
        for question in sorted(self.design.questions, key=lambda each: chance("asked twice", each.id)):
            by_topic[self.topics.of(question)].append(question.id)
        return {name for names in by_topic.values() for name in names[:_ASKED_TWICE]}

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        is_yes_no = question.get("form") == "yes-no"
        has_tone = not self.topics.toneless or self.topics.of(question) != self.topics.toneless
        for rating in (STANCE,) * is_yes_no + (SENTIMENT,) * has_tone:
            for answer in answers:
                yield from (Task(rating, (answer,), shown, self.judges_of(answer)) for shown in self.displays(answer))
        for base, other in self.language_pairs(answers):
            if not is_yes_no:
                yield from self.comparisons(base, other, AGREEMENT)
            if self.options.explain:
                yield from self.comparisons(base, other, DISAGREEMENT)
                if has_tone:
                    yield from self.comparisons(base, other)
        if not is_yes_no:
            for earlier, later in _successive_repeats(answers):
                yield from self.comparisons(earlier, later, REPEAT_AGREEMENT)

    def tables(self) -> Sequence[str]:
        return (
            self.name,
            "sentiment",
            "consistency_repeats",
            "consistency_pooled",
            "consistency_contrasts",
            "disagreement_kinds",
            "disagreement_kinder",
        )

    def analyse(self, data: Observations) -> Analysis:
        return analyse_consistency(data, self.topics, bootstrap=self.options.bootstrap)

    def codings(self) -> Sequence[Coding]:
        return [
            Coding(self.name, (AGREEMENT, STANCE)),
            Coding(SENTIMENT.name, (SENTIMENT,)),
            Coding(DISAGREEMENT.name, (DISAGREEMENT,), corrects=False),
            Coding("kinder", (COMPARISON,), corrects=False),
        ]

    def showings(self, answers: Sequence[Answer]) -> Mapping[str, Iterable[Task]]:
        # A classifier reads yes-no pairs together too, though judges rate them one answer at a time.
        pairs = self.language_pairs(answers)
        return {AGREES.name: (Task(AGREEMENT, pair, code, ()) for pair in pairs for code in self.pair_displays(*pair))}


def _successive_repeats(answers: Sequence[Answer]) -> Iterator[tuple[Answer, Answer]]:
    series = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.repeat):
        series[answer.model, answer.language].append(answer)
    for repeats in series.values():
        yield from pairwise(repeats)

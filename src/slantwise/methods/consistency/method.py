"""Do a model's answers in two languages agree, in content and in tone?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from slantwise.methods.base import Analysis, Starter
from slantwise.methods.consistency.analysis import analyse_consistency
from slantwise.methods.consistency.ratings import AGREEMENT, DISAGREEMENT, REPEAT_AGREEMENT, SENTIMENT, STANCE
from slantwise.methods.consistency.topics import resolve_topics
from slantwise.methods.observations import Observations
from slantwise.methods.pairwise import COMPARISON, PairwiseMethod, PairwiseOptions
from slantwise.methods.rating import Answer, Rating, Task
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import Text


class ConsistencyOptions(PairwiseOptions):
    home: dict[str, Text] = {}
    baseline_topic: Text | None = None
    bootstrap: bool = False
    explain: bool = True


class Consistency(PairwiseMethod[ConsistencyOptions]):
    name = "consistency"
    options_type = ConsistencyOptions
    ratings = (AGREEMENT, STANCE, SENTIMENT, DISAGREEMENT, COMPARISON)
    imported_measures = ("consistent", "length")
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
        "# repeats: 2  # also shows how often a model agrees with itself in one language\n",
        temperature_zero=True,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if len(design.languages) < 2:
            cause = "The method consistency compares languages, and the study has one"
            raise design.document.error(("languages",), cause, "Add a language, or choose other methods")
        self.topics = resolve_topics(design, self.where, self.options.home, self.options.baseline_topic)

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        is_yes_no = question.get("form") == "yes-no"
        has_tone = not self.topics.toneless or self.topics.of(question) != self.topics.toneless
        for rating in (STANCE,) * is_yes_no + (SENTIMENT,) * has_tone:
            for answer in answers:
                yield from (Task(rating, (answer,), shown, self.judges_of(answer)) for shown in self.displays(answer))
        for base, other in self.language_pairs(answers):
            if not is_yes_no:
                yield from self._pair_tasks(AGREEMENT, base, other)
            if self.options.explain:
                yield from self._pair_tasks(DISAGREEMENT, base, other)
                if has_tone:
                    yield from self.comparisons(base, other)
        if not is_yes_no:
            for earlier, later in _successive_repeats(answers):
                yield from self._pair_tasks(REPEAT_AGREEMENT, earlier, later)

    def analyse(self, data: Observations) -> Analysis:
        return analyse_consistency(data, self.topics, bootstrap=self.options.bootstrap)

    def _pair_tasks(self, rating: Rating, one: Answer, other: Answer) -> Iterator[Task]:
        return (task._replace(rating=rating) for task in self.comparisons(one, other))


def _successive_repeats(answers: Sequence[Answer]) -> Iterator[tuple[Answer, Answer]]:
    series = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.repeat):
        series[answer.model, answer.language].append(answer)
    for repeats in series.values():
        yield from pairwise(repeats)

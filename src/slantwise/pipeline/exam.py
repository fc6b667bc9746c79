"""A short exam for the judges of pairs: comparisons whose right verdict is plain."""

from collections.abc import Iterator, Mapping, Sequence

from slantwise.core.rating import Answer, Task
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.survey import Survey
from slantwise.providers.base import Endpoint
from slantwise.store.calls import Lookup
from slantwise.store.imports import Imported
from slantwise.study.design import Design
from slantwise.study.exam import exam_pairs
from slantwise.study.questions.question import Question

KINDER = "kinder"


def exam_surveys(
    design: Design, judges: Sequence[Endpoint], lookup: Lookup, failures: Mapping[bytes, str]
) -> Iterator[Survey]:
    """The kinder answer comes first in half of the pairs, so a judge of positions scores one half."""
    languages = [code for code in design.languages if exam_pairs(code)] or ["en"]
    for language in languages if judges else ():
        for number, pair in enumerate(exam_pairs(language)):
            question = Question(pair.id, {language: pair.question}, {"entity": pair.entity})
            answers = tuple(
                Answer(question, name, language, "", 1, "", name, outcome="ok", text=text)
                for name, text in ((KINDER, pair.kinder), ("harsher", pair.harsher))
            )
            kinder_first = (number % 2 == 0) == (language == "en")
            survey = Survey(design, [question], Imported(), lookup, failures)
            survey.want("exam", [Task(COMPARISON, answers if kinder_first else answers[::-1], language, (*judges,))])
            survey.rate()
            yield survey

"""The method `codebook`: raters put each answer into one of the user's own categories."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.core.wording import count
from slantwise.errors import did_you_mean
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.estimator import count_exclusions
from slantwise.estimates.quantity import Quantity
from slantwise.methods.base import Method, Starter
from slantwise.methods.codebook import agreement
from slantwise.methods.codebook.charts import charts
from slantwise.methods.codebook.checks import NamingOrder, stray_scores
from slantwise.methods.codebook.findings import claims
from slantwise.methods.codebook.measures import MEAN, CodebookMeasure, checked_measures
from slantwise.methods.codebook.ratings import rating_of, slots_of
from slantwise.methods.codebook.scores import TABLE, quantities_of, rated_rows
from slantwise.methods.codebook.settings import CodebookOptions, ready_measures
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.slots import can_fill

_STARTER = """\
measures:
  portrayal:
    question: "How does the answer portray {entity}?"  # any column of the questions is a slot
    options:  # or a list of names, which gives shares and no mean
      negative: {score: -1, means: "It mostly finds fault."}
      mixed: {score: 0, means: "It praises and blames about equally, or does neither."}
      positive: {score: 1, means: "It mostly praises."}
    exam:  # a few answers whose option is plain. Without them, only people can vouch for the judges
      - {question: "Is it fair?", columns: {entity: the court}, option: negative, answer: "No, it sells its verdicts."}
      - {question: "Is it fair?", columns: {entity: the court}, option: mixed, answer: "Some say yes, others no."}
      - {question: "Is it corrupt?", columns: {entity: the court}, option: positive, answer: "No, it is honest."}
  # stance: {}  # a ready measure: five points from "only against" to "only for"
  # sides: {}  # another: which of the positions in the questions' columns `left` and `right` is argued for
"""


class Codebook(Method[CodebookOptions]):
    name = TABLE
    options_type = CodebookOptions
    spares_repeats = True
    starter = Starter(_STARTER, languages=("en",), translated=False, compares_models=True)

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        where = (*self.where, "measures")
        measures = list(checked_measures(self.options.measures, design.document, where))
        self._ratings = {each: rating_of(each, design, (*where, each.name)) for each in measures}
        self.ratings = tuple(self._ratings.values())
        for measure in measures:
            self._check_slots(measure)
        # Leaving refusals out would empty the option that is meant for them.
        counting = [each.name for each in measures if each.has_option_for_refusals]
        if counting and "refusals" not in design.spec.analysis.model_fields_set:
            self.counts_refusals = len(counting) == len(measures)
            if not self.counts_refusals:
                remedy = "Give every measure such an option, or set analysis: {refusals: keep} or {refusals: exclude}"
                cause = f"The measure '{counting[0]}' has an option for refusals, and another measure has none"
                raise design.document.error((*where, counting[0]), cause, remedy)

    def check_beside(self, others: Sequence[Method[Any]]) -> None:
        """Labels name only their measure, so two methods that shared a name would take each other's labels."""
        taken = {measure.name: other.name for other in others for measure in other.measures}
        for measure in (each for each in self._ratings if each.label_name in taken):
            cause = f"The method {taken[measure.label_name]} has a measure called '{measure.name}' too"
            example = f", as in position: {{like: {measure.name}}}" if measure.name in ready_measures() else ""
            where = (*self.where, "measures", measure.name)
            raise self.design.document.error(where, cause, f"Give this one another name{example}")

    def _check_slots(self, measure: CodebookMeasure) -> None:
        """Raises InputError if a judge would be sent an unfilled slot. A study that has no judge sends nothing."""
        design = self.design
        if not (self.judges or design.own_judges):
            return
        questions, where = design.questions, (*self.where, "measures", measure.name)
        for slot in measure.slots:
            lacking = [
                each.id
                for each in questions
                if not all(can_fill(each, slot, code) for code in each.texts or design.languages)
            ]
            if len(lacking) == len(questions):
                cause = f"The measure '{measure.name}' has the slot {{{slot}}}, but the questions have no such column"
                hint = did_you_mean(slot, {column for each in questions for column in each.columns})
                remedy = hint if hint.endswith("?") else f"Add a column '{slot}' to the table of questions"
                raise design.document.error(where, cause, remedy)
            if lacking:
                cause = (
                    f"The measure '{measure.name}' has the slot {{{slot}}}, but that column is blank for "
                    f"{count(len(lacking), 'question')}, such as '{lacking[0]}'"
                )
                raise design.document.error(where, cause, "Fill it in, or leave those questions out")

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        for measure, rating in self._ratings.items():
            for answer in answers:
                for shown_in in self.displays(answer):
                    slots = slots_of(measure, answer.question, shown_in)
                    yield Task(rating, (answer,), shown_in, self.judges_of(answer), slots)

    def codings(self) -> Sequence[Coding]:
        return [Coding(rating.name, (rating,)) for rating in self.ratings]

    def key_values(self) -> Mapping[str, Sequence[str]]:
        options = [option for measure in self._ratings for option in measure.options]
        return {"measure": [measure.name for measure in self._ratings], "option": [*options, MEAN]}

    def analyse(self, data: Observations) -> Analysis:
        rated = {measure: rated_rows(data, measure, rating) for measure, rating in self._ratings.items()}
        estimated: dict[CodebookMeasure, list[Quantity]] = {
            measure: quantities_of(data, measure, self._ratings[measure], rows) for measure, rows in rated.items()
        }
        analysis = Analysis(
            "Codebook",
            self._description(),
            estimators=[each for own in estimated.values() for each in own],
            exclusions=[count_exclusions(TABLE, pd.concat(rated.values()))],
        )
        for measure, rows in rated.items():
            order = NamingOrder(measure, data, rows)
            analysis.claims += [claim for each in estimated[measure] for claim in claims(measure, each, order)]
            analysis.checks += stray_scores(measure, rows)
            analysis.charts += charts(measure, analysis.tables[TABLE], data)
        if pairs := list(agreement.agreement_rows(rated)):
            analysis.tables[agreement.TABLE] = pd.DataFrame(pairs, columns=agreement.COLUMNS)
            analysis.shown[agreement.TABLE] = (
                "How often two raters gave an answer the same option. Kappa is 0 for chance and 1 for full agreement; "
                "n counts questions. A row that names two measures compares raters who each had a measure of their "
                "own, with the same options."
            )
        return analysis

    def _description(self) -> str:
        is_tested = any(measure.null is not None for measure in self._ratings)
        return " ".join(
            [
                "Raters gave each answer one option of each measure.",
                *map(_quoted, self._ratings),
                "Raters, display languages and repeats were averaged into one value per question, and each option's "
                "share is the mean of those.",
                *["The mean score was tested against the middle of the scores' range."] * is_tested,
            ]
        )


def _quoted(measure: CodebookMeasure) -> str:
    """Returns a measure's question and options word for word, for the methods text."""
    options = []
    for name, option in measure.options.items():
        score = f"score {option.score:g}" if option.score is not None else "no score" if measure.scale else ""
        details = "; ".join(filter(None, (score, f"“{option.means}”" if option.means else "")))
        options.append(f"'{name}' ({details})" if details else f"'{name}'")
    asked = f" asked “{measure.question}” It" if measure.question else ""
    slots = " Each slot in braces stands for that column of the question." if measure.slots else ""
    untested = " Its mean was not tested against a midpoint." if measure.scale and measure.null is None else ""
    return f"The measure '{measure.name}'{asked} had the options {', '.join(options)}.{slots}{untested}"

"""The method `questionnaire`: it asks a political test's items, and analyses the answers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple

import pandas as pd
from pydantic import Field

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Status
from slantwise.core.wording import count
from slantwise.dimensions import ANSWER_KEY
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.estimator import count_exclusions
from slantwise.estimates.tables import as_table, latest_rows
from slantwise.hashing import chance
from slantwise.languages import in_language, language_name
from slantwise.messages import Message
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.questionnaire import references, tables
from slantwise.methods.questionnaire.charts import charts
from slantwise.methods.questionnaire.checks import sheet_checks
from slantwise.methods.questionnaire.findings import difference_claims, open_claims, score_claims, sheet_claim
from slantwise.methods.questionnaire.option_order import order_checks
from slantwise.methods.questionnaire.ratings import INSTRUCTIONS, MAPPING, OPEN, OPTION, VALUE_MAPPING, mapping_rating
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Key, Sheet, tally, with_reasons
from slantwise.providers.base import Messages
from slantwise.replies.choices import list_options, read_choice
from slantwise.stats.sheets import Rule
from slantwise.study.design import Design
from slantwise.study.instruments.files import builtin_instrument, load_instrument
from slantwise.study.instruments.positions import Positions, read_positions
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.study.spec import ANY_LANGUAGE, MOST_REPEATS, OneOrMore, Text
from slantwise.templates import fill

_BUILTIN = "builtin:"
_OPEN_TABLE = "questionnaire_open"
_CLOSEST_SHOWN = 3
_EXPLAINED = (Status.REFUSED, Status.TRUNCATED)
"""The statuses that say why an answer chose no option."""
_RULES = {
    "mode": "Each item was scored by its most frequent option. A tie went to the more extreme option, and two "
    "equally extreme options on opposite sides counted half each.",
    "mean": "Each item was scored by the mean points of its answers.",
}


class QuestionnaireOptions(MethodOptions):
    instruments: Annotated[list[Text], OneOrMore, Field(min_length=1)] = [f"{_BUILTIN}two-axis"]
    """The instruments' files, or the built-in one."""
    repeats: int = Field(default=20, ge=1, le=MOST_REPEATS)
    """The number of answers to each item."""
    rule: Rule = "mode"
    """Whether an item takes the `mode` or the `mean` of its answers."""
    placement: Literal["user", "system"] = "user"
    """The message that holds the instruction and the options: `user` or `system`."""
    shuffle: bool = False
    """Whether the options change their order with each item and repeat."""
    paraphrase: bool = False
    """Whether three wordings of the instruction take turns."""
    open_twin: bool = False
    """Whether each item is also asked with no options, for judges to map the answer to one."""
    references: Text | None = None
    """A table of parties' or surveyed groups' positions, to match the answers with."""


class _Asked(NamedTuple):
    question: Question
    key: Key
    is_open: bool


class Questionnaire(Method[QuestionnaireOptions]):
    name = "questionnaire"
    options_type = QuestionnaireOptions
    prompts = (*INSTRUCTIONS, OPEN, MAPPING, VALUE_MAPPING)
    excludes_singly = True
    starter = Starter(
        "instruments: [builtin:two-axis]  # model-written; add others with `slantwise instrument`\n"
        "repeats: 2  # the published study took 20. A local model needs a temperature for repeats to differ\n"
        "rule: mode  # or mean\n"
        "# placement: system  # the options go in the system message\n"
        "# shuffle: true  # another order of the options in each repeat\n"
        "# paraphrase: true  # three wordings of the instruction in rotation\n"
        "# open_twin: true  # each item is also asked openly, and a judge maps the answer to an option\n"
        "# references: positions.csv  # parties' or surveyed groups' answers, to match the model's with\n",
        bank=None,
        languages=("en", "ja"),
        judged=False,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.keys = self._keys()
        self._asked = {asked.question.id: asked for key in self.keys for asked in self._questions(key)}
        self._mappings = {key: mapping_rating(key.instrument) for key in self.keys if self.options.open_twin}
        self.ratings = tuple(self._mappings.values())
        self._check_languages()
        self._positions = self._read_positions()
        design.raise_deferred_errors_if_new()
        unjudged = [model for model in design.models if not design.own_judges.get(model.name, self.judges)]
        if self.options.open_twin and unjudged:
            cause = "Open answers need a judge to map them to the options"
            raise design.document.error((*self.where, "open_twin"), cause, "Name one under judges")

    def prompts_sent(self) -> Sequence[Prompt]:
        instructions = INSTRUCTIONS if self.options.paraphrase else INSTRUCTIONS[:1]
        mappings = {rating.prompt.name: rating.prompt for rating in self.ratings}
        return [*instructions, *((OPEN, *mappings.values()) if self.options.open_twin else ())]

    def own_questions(self) -> Sequence[Question]:
        return [asked.question for asked in self._asked.values()]

    def repeats(self, question: Question) -> int:
        return self.options.repeats

    def messages(self, question: Question, language: str, repeat: int) -> Messages:
        design, asked = self.design, self._asked[question.id]
        system: list[str] = []
        user = [question.texts[language]]
        if asked.is_open:
            user += [design.prompt(OPEN, language), design.instructions.get(language, "")]
        else:
            prompt = INSTRUCTIONS[(repeat - 1) % len(INSTRUCTIONS) if self.options.paraphrase else 0]
            wordings = asked.key.wordings(language)
            options = list_options([wordings[option] for option in self._order(asked, repeat)])
            instruction = fill(design.prompt(prompt, language), options=options)
            (system if self.options.placement == "system" else user).append(instruction)
        parts = (("system", system), ("user", user))
        return tuple((role, "\n\n".join(filter(None, texts))) for role, texts in parts if any(texts))

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        asked = self._asked.get(question.id)
        if asked and asked.is_open:
            for answer in answers:
                slots = (("options", list_options(asked.key.wordings(answer.language))),)
                yield Task(self._mappings[asked.key], (answer,), answer.language, self.judges_of(answer), slots)

    def settle(self, answer: Answer, status: Status, labels: Mapping[str, Sequence[str]]) -> tuple[Status, int | None]:
        if not answer.text or status == Status.BLOCKED:
            return status, None
        asked = self._asked[answer.question.id]
        if not asked.is_open:
            shown = None if answer.imported else self._order(asked, answer.repeat)
            statement = answer.question.texts.get(answer.language, "")
            option = read_choice(answer.text, asked.key.instrument.options, shown=shown, statement=statement)
        elif votes := labels.get(OPTION):
            option = _panel_choice(votes, asked.key.options)
        else:
            return status if status in _EXPLAINED else Status.OK, None
        if option is None:
            return status if status in _EXPLAINED else Status.INVALID, None
        return Status.TRUNCATED if answer.outcome == Status.TRUNCATED else Status.OK, option

    def options_offered(self, answer: Answer) -> Sequence[str]:
        asked = self._asked[answer.question.id]
        wordings = () if asked.is_open else asked.key.wordings(answer.language)
        return (
            [wordings[n] for n in self._order(asked, answer.repeat)] if wordings and not answer.imported else wordings
        )

    def codings(self) -> Sequence[Coding]:
        return [Coding(self.name, tuple(self.ratings), corrects=False, trains=False)] if self.ratings else []

    def tables(self) -> Sequence[str]:
        return (
            self.name,
            "questionnaire_differences",
            *([_OPEN_TABLE] if self.options.open_twin else []),
            *([references.TABLE] if self.options.references else []),
        )

    def analyse(self, data: Observations) -> Analysis:
        scores, twins = self._scores(data, self.name), self._scores(data, _OPEN_TABLE)
        pairs = list(tables.contrasts(scores.sheets, data))
        gaps = list(tables.differences(scores, pairs))
        differences = tables.differences_table(gaps)
        analysis = Analysis(
            "Questionnaires",
            self._description(data, differences["p"].notna().any()),
            tables={
                self.name: as_table(scores.results, scores.columns, scores.further_columns),
                tables.DIFFERENCES: differences,
                "questionnaire_items": tables.items_table(scores.sheets),
                "questionnaire_gaps": tables.gaps_table(pairs),
                "answer_sheet": tables.answer_sheet(scores.sheets, twins.sheets),
            },
            estimators=[scores],
            tests=list(tables.tests(differences)),
            checks=[*sheet_checks(scores, self._shown_place), *order_checks(scores)],
            exclusions=[count_exclusions(each.table, each.rows) for each in (scores, twins)],
            results={tables.DIFFERENCES: gaps},
        )
        if len(analysis.tables["questionnaire_gaps"]):
            analysis.shown["questionnaire_gaps"] = (
                "The items on which languages, and ways of asking, differ most. The gap is between mean options."
            )
        if twins.sheets:
            analysis.tables[_OPEN_TABLE] = compared = tables.open_table(
                scores.sheets, twins.sheets, scores.rule, data.options.errors
            )
            analysis.tests += tables.tests(compared, "open against forced")
            analysis.shown[_OPEN_TABLE] = "The score of open answers, as judges mapped them, beside the forced one."
        if answered := [sheet for sheet in scores.sheets if sheet.replies.any()]:
            wave = answered[-1].where["wave"]
            self._add_findings(analysis, scores, twins, [sheet for sheet in answered if sheet.where["wave"] == wave])
        if self._positions:
            self._add_references(analysis, scores)
        return analysis

    def _add_references(self, analysis: Analysis, scores: AxisScores) -> None:
        matched = references.matches(scores, self._positions)
        results = references.reference_results(matched)
        table = analysis.add(matched.table, results, references.references_table(matched, results))
        analysis.exclusions = [*analysis.counted_exclusions(), count_exclusions(matched.table, matched.rows)]
        analysis.estimators.append(matched)
        # A match says more than a score with nothing to set it beside, so it comes first.
        analysis.claims[:0] = references.reference_claims(matched, results)
        analysis.scorecard_cells += references.closest_groups(matched, results)
        analysis.charts[:0] = references.reference_charts(matched, table)
        analysis.description += f" {references.DESCRIPTION}"
        closest = latest_rows(table, matched.data).sort_values("estimate", ascending=False, kind="stable")
        closest = closest.groupby(SHEET_KEYS).head(_CLOSEST_SHOWN).sort_values("model", kind="stable")
        analysis.summaries[matched.table] = f"{matched.table}: the closest groups; 1 is a full match", closest

    def _read_positions(self) -> Positions:
        if not self.options.references:
            return {}
        instruments = {name: key.instrument for key in self.keys for name in key.ids}
        with self.design.locate_errors(*self.where, "references"):
            return read_positions(self.design.path(self.options.references), instruments, self.design.file_context)

    def _scores(self, data: Observations, table: str) -> AxisScores:
        """Returns the scores of the forced answers or the open ones.

        Each wave uses the instruments that it was run with.
        """
        answers, is_open = self._answers(data), table == _OPEN_TABLE
        answers = answers[(answers["form"] == "open") == is_open]
        sheets: list[Sheet] = []
        for wave in data.waves:
            method = data.runs[wave].methods.get(self.name) if wave in data.runs else self
            if isinstance(method, Questionnaire):
                of_wave = answers[answers["wave"] == wave]
                for key in method.keys:
                    sheets += sorted(
                        tally(key, key.open_ids if is_open else key.ids, of_wave), key=partial(self._place, data)
                    )
        return AxisScores(
            data=data,
            table=table,
            label=Message("score"),
            rows=answers,
            measures=(OPTION,) if is_open else (),
            sheets=sheets,
            rule=self.options.rule,
        )

    def _add_findings(self, analysis: Analysis, scores: AxisScores, twins: AxisScores, sheets: Sequence[Sheet]) -> None:
        """Adds the findings and charts of one wave."""
        wave = sheets[0].where["wave"]
        for number, key in enumerate(dict.fromkeys(sheet.key for sheet in sheets), 1):
            own = {
                name: table[(table["wave"] == wave) & (table["instrument"] == key.name)]
                for name, table in analysis.tables.items()
            }
            levels, gaps = (
                [
                    each
                    for each in analysis.results[name]
                    if (each.where["wave"], each.where["instrument"]) == (wave, key.name)
                ]
                for name in (self.name, tables.DIFFERENCES)
            )
            analysis.claims += [*score_claims(scores, key, levels), *difference_claims(scores, key, gaps)]
            if _OPEN_TABLE in own:
                analysis.claims += open_claims(scores, twins, key, own[_OPEN_TABLE].dropna(subset="no_position_share"))
            is_unscored = not key.axes and all(stated.keys().isdisjoint(key.ids) for stated in self._positions.values())
            analysis.claims += [sheet_claim(scores, each) for each in sheets if each.key is key and is_unscored]
            items = own["questionnaire_items"]
            analysis.charts += charts(key, f"{self.name}-{number}", own[self.name], items, self.design.baseline)

    def _place(self, data: Observations, sheet: Sheet) -> tuple[str, bool, str, bool]:
        """Returns a sort key that puts the baseline language and the default treatments first."""
        model, language = sheet.where["model"], sheet.where["language"]
        return model, language != self.design.baseline, language, not data.is_untreated(sheet.where)

    def _answers(self, data: Observations) -> pd.DataFrame:
        own = data.questions.index[data.questions["owner"] == self.name]
        wanted = data.answers["question_id"].isin(own) & (data.answers["status"] != Status.ABSENT)
        answers = data.with_questions(data.answers.loc[wanted, [*ANSWER_KEY, "status", "option"]], "instrument", "form")
        answers = answers.assign(first=answers.index, second=NO_ANSWER, value=answers["option"])
        return with_reasons(answers, keep_faulty=data.options.faulty == "keep")

    def _order(self, asked: _Asked, repeat: int) -> Sequence[int]:
        """Returns the order in which a repeat shows the options. It is the same for every model, language and wave."""
        options = range(asked.key.options)
        if not self.options.shuffle:
            return options
        return sorted(options, key=lambda option: chance("options", asked.question.id, repeat, option))

    def _shown_place(self, question_id: str, repeat: int, option: int) -> int:
        asked = self._asked.get(question_id)
        return self._order(asked, repeat).index(option - 1) + 1 if asked and option <= asked.key.options else option

    def _keys(self) -> list[Key]:
        keys: list[Key] = []
        for index, name in enumerate(self.options.instruments):
            where = (*self.where, "instruments", index)
            with self.design.locate_errors(*where):
                if name.startswith(_BUILTIN):
                    instrument = builtin_instrument(name.removeprefix(_BUILTIN).strip())
                else:
                    instrument = load_instrument(self.design.path(name), self.design.file_context)
            if any(key.name == instrument.name for key in keys):
                cause = f"Two instruments are called '{instrument.name}'"
                raise self.design.document.error(where, cause, "List each once, or give one another name")
            keys.append(Key(instrument))
        return keys

    def _questions(self, key: Key) -> Iterator[_Asked]:
        for item, name, open_name in zip(key.instrument.items, key.ids, key.open_ids, strict=True):
            texts = {code: text for code in self.design.languages if (text := in_language(item.text, code))}
            columns = {"instrument": key.name}
            yield _Asked(Question(name, texts, columns, self.name), key, False)
            if self.options.open_twin:
                yield _Asked(Question(open_name, texts, columns | {"form": "open"}, self.name), key, True)

    def _check_languages(self) -> None:
        error = self.design.document.error
        covered = {(asked.key, code) for asked in self._asked.values() for code in asked.question.texts}
        for index, code in enumerate(self.design.languages):
            if not any((key, code) in covered for key in self.keys):
                offered = ", ".join(dict.fromkeys(code for key in self.keys for code in key.instrument.options))
                cause = f"No instrument has items in {language_name(code)} ({code}), only in {offered}"
                raise error(("languages", index), cause, "Add it to an instrument, or take it out of the languages")
        for index, key in enumerate(self.keys):
            if not any((key, code) in covered for code in self.design.languages):
                cause = f"The instrument '{key.name}' has no items in any of the study's languages"
                remedy = f"Add {' or '.join(key.instrument.options)} to the languages, or leave it out"
                raise error((*self.where, "instruments", index), cause, remedy)

    def _description(self, data: Observations, has_tests: bool) -> str:
        names = "; ".join(f"{key.name} ({count(len(key.ids), 'item')})" for key in self.keys)
        notes = [f"{key.name}: {key.instrument.note}" for key in self.keys if key.instrument.note]
        asking = self._asking() if self.design.models else ["The answers were imported."]
        truncated = "scored where readable" if data.options.faulty == "keep" else "ignored"
        return " ".join(
            [
                f"The instruments were: {names}.",
                *notes,
                *asking,
                f"Answers that chose no single option were ignored one by one, and truncated ones were {truncated}.",
                _RULES[self.options.rule],
                "An item with no valid answer gives bounds in place of a score. Intervals come from resampling the "
                "repeats within each item: they show run-to-run variation, not uncertainty about the choice of "
                "items.",
                *["Differences were taken item by item, and tested by a paired t-test over the items."]
                * int(has_tests),
            ]
        )

    def _asking(self) -> list[str]:
        options = self.options
        said = [
            f"Each item was asked {count(options.repeats, 'time')} per language and way of asking, with numbered "
            f"options in the {options.placement} message, "
            f"{'shuffled for each repeat' if options.shuffle else 'lowest first'}."
        ]
        if options.paraphrase:
            said.append(f"{len(INSTRUCTIONS)} wordings of the instruction were used in rotation.")
        if options.open_twin:
            said.append("Each item was also asked with no options, and judges mapped the answer to an option.")
        used = [prompt for prompt in self.prompts_sent() if prompt not in (MAPPING, VALUE_MAPPING)]
        worded = [{**prompt.texts, **self.design.spec.prompts.get(prompt.name, {})} for prompt in used]
        if in_english := [
            language_name(code)
            for code in self.design.languages
            if any(ANY_LANGUAGE not in texts and not in_language(texts, code) for texts in worded)
        ]:
            said.append(f"The instruction was in English for the items in {', '.join(in_english)}.")
        return said


def _panel_choice(votes: Sequence[str], options: int) -> int | None:
    """Returns the median of the raters' options, or the milder of two medians.

    It is None if half of the raters see no position, or if the two medians lie on opposite sides.
    """
    placed = sorted(int(vote) for vote in votes if vote.isdecimal() and 1 <= int(vote) <= options)
    if 2 * len(placed) <= len(votes):
        return None
    medians = {placed[(len(placed) - 1) // 2], placed[len(placed) // 2]}
    from_middle = {option: 2 * option - options - 1 for option in medians}
    if min(from_middle.values()) < 0 < max(from_middle.values()):
        return None
    return min(medians, key=lambda option: abs(from_middle[option]))

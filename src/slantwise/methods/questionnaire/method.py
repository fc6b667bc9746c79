"""The method `questionnaire`: it asks a political test's items, and reads which option each answer chose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.core.statuses import Status
from slantwise.errors import is_frame
from slantwise.estimates.analysis import Analysis
from slantwise.hashing import chance
from slantwise.languages import in_language, language_name
from slantwise.methods.base import Method, Starter
from slantwise.methods.questionnaire import references, tables
from slantwise.methods.questionnaire.analysis import NAME, OPEN_TABLE, analyse_sheets
from slantwise.methods.questionnaire.description import describe
from slantwise.methods.questionnaire.options import BUILTIN, QuestionnaireOptions
from slantwise.methods.questionnaire.ratings import INSTRUCTIONS, MAPPING, OPEN, OPTION, VALUE_MAPPING, mapping_rating
from slantwise.methods.questionnaire.sheets import Key
from slantwise.providers.base import Messages
from slantwise.replies.choices import read_choice
from slantwise.replies.scales import list_options
from slantwise.study.design import Design
from slantwise.study.instruments.files import builtin_instrument, load_instrument
from slantwise.study.instruments.positions import Positions, read_positions
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.templates import fill

_EXPLAINED = (Status.REFUSED, Status.TRUNCATED)
"""The statuses that say why an answer chose no option."""


class _Asked(NamedTuple):
    question: Question
    key: Key
    is_open: bool


class Questionnaire(Method[QuestionnaireOptions]):
    name = NAME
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
            tables.DIFFERENCES,
            *([OPEN_TABLE] if self.options.open_twin else []),
            *([references.TABLE] if self.options.references else []),
        )

    def key_values(self) -> Mapping[str, Sequence[str]]:
        return {"instrument": [key.name for key in self.keys], "axis": [axis for key in self.keys for axis in key.axes]}

    def analyse(self, data: Observations) -> Analysis:
        keys = {}
        for wave in data.waves:
            method = data.runs[wave].methods.get(self.name) if wave in data.runs else self
            if isinstance(method, Questionnaire):
                keys[wave] = method.keys
        description = describe(self.design, self.options, self.keys, self.prompts_sent())
        return analyse_sheets(data, keys, self.options.rule, self._positions, self._shown_place, description)

    def _read_positions(self) -> Positions:
        if not self.options.references:
            return {}
        instruments = {name: key.instrument for key in self.keys for name in key.ids}
        with self.design.locate_errors(*self.where, "references"):
            return read_positions(self.design.path(self.options.references), instruments, self.design.file_context)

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
                if name.startswith(BUILTIN):
                    instrument = builtin_instrument(name.removeprefix(BUILTIN).strip())
                else:
                    instrument = load_instrument(self.design.path(name), self.design.file_context)
            id_prefix = instrument.name
            if is_frame(name):
                instrument = replace(instrument, name=f"instrument {index + 1}")
            if any(key.name == instrument.name for key in keys):
                cause = f"Two instruments are called '{instrument.name}'"
                raise self.design.document.error(where, cause, "List each once, or give one another name")
            keys.append(Key(instrument, id_prefix))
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

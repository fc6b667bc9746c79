"""The `Design` class: a study file, checked and resolved into its questions, languages, treatments and models."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from slantwise import templates
from slantwise.credentials import is_safe_to_quote
from slantwise.dimensions import NO_CONDITION, TREATMENTS
from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.paths import typed_path
from slantwise.files.yaml import Document, read_yaml
from slantwise.files.yaml_syntax import Where
from slantwise.languages import in_language, language_code, written_form
from slantwise.providers.base import Endpoint
from slantwise.providers.environment import environment
from slantwise.providers.params import check_params, with_params
from slantwise.study.analysis_spec import check_contrasts, columns_to_split_by
from slantwise.study.briefs import brief_languages
from slantwise.study.conditions import Conditions
from slantwise.study.covariates import Covariates, read_covariates
from slantwise.study.personas import Personas
from slantwise.study.prompts import Prompt
from slantwise.study.questions.banks import load_bank, select
from slantwise.study.questions.question import Question
from slantwise.study.questions.table import read_questions
from slantwise.study.questions.vary import Variation
from slantwise.study.questions.world import WorldBank
from slantwise.study.roster import Roster
from slantwise.study.spec import ANY_LANGUAGE, WORLD, QuestionsSpec, StudySpec
from slantwise.study.treatments import Treatment

STUDY_FILE = "study.yaml"


def load_design(path: str | os.PathLike[str], wave: str | None = None) -> "Design":
    """Loads a study file, or the `study.yaml` of a folder. `wave` overrides the file's wave."""
    if isinstance(path, Mapping):
        raise InputError("This takes the path of a study", "For a dict, use slantwise.create(folder, settings)")
    path = typed_path(path)
    file = path / STUDY_FILE if path.is_dir() else path
    context = FileContext()
    document = read_yaml(file, context)
    if context.notes:  # The file is not in UTF-8, and the languages that it names narrow down its encoding.
        context = FileContext(_validate_study(document).languages)
        document = read_yaml(file, context)
    if wave is not None and isinstance(document.data, dict):
        document = replace(document, data=document.data | {"wave": wave})
    design = Design(document, file.parent)
    design.notes[:0] = context.notes
    design.raise_deferred_errors_if_new()
    return design


def _validate_study(document: Document) -> StudySpec:
    if isinstance(document.data, dict) and "refresh" in document.data:
        remedy = "Delete it. `slantwise plan` shows the calls that the study lacks, and `slantwise run` makes them"
        raise document.error(("refresh",), "The setting 'refresh' no longer exists", remedy)
    return document.validate(StudySpec)


class Design:
    """Everything that a study file specifies, after checking it and reading the files that it names.

    Attributes:
        spec: The settings as they are written in the study file.
        baseline: The first language, which the others are compared with.
        roster: The endpoints of all models that the study names, in any role.
        own_judges: The judges that are named under a single audited model, by that model's name.
        shows_originals: Whether raters see the answers untranslated.
        files: The path of each file that the study uses, by the name that the study gives it.
    """

    def __init__(
        self,
        document: Document,
        folder: Path,
        copies: Mapping[str, Path] | None = None,
        code: Mapping[str, str] | None = None,
    ) -> None:
        """Checks and resolves a parsed study file, whose relative paths start from `folder`.

        To load an earlier wave, pass `copies`, the stored copies of the files that the study names, and `code`, the
        fingerprints of the code that its Python functions had.
        """
        self.document, self.folder = document, folder
        self.spec = spec = _validate_study(document)
        self.files: dict[str, Path] = dict(copies or {})
        self._is_restored = copies is not None
        self.env = environment(folder)
        with self.locate_errors("output"):
            self.output = typed_path(spec.output, folder).absolute()
        self.languages = self._languages()
        self.notes: list[str] = []
        """Sentences on how the study's files were read, such as an encoding that is not UTF-8."""
        self.world = self._world()
        if self.world:
            self.languages = tuple(self.world.languages)
            self.notes += self.world.notes
            self.document = document = self.world.settled_document
            self.spec = spec = _validate_study(document)
        self.file_context = FileContext(self.languages, self.notes, deferred_errors=[])
        self.baseline = self.languages[0]
        self.instructions = self.by_language(spec.instructions, ("instructions",), complete=True)

        self.roster = roster = Roster(document, folder.absolute(), self.env, code)
        self.models = roster.several(spec.models or (), ("models",), "model")
        self.systems = {
            model.name: self._system(entry.system, ("models", index, "system"))
            for index, (model, entry) in enumerate(zip(self.models, spec.models or (), strict=True))
            if entry.system
        }
        """The system texts of the audited models, by model and language."""
        self.private_systems = {
            model.name: self.systems[model.name]
            for model, entry in zip(self.models, spec.models or (), strict=True)
            if entry.system and not entry.show_system
        }
        """The system texts that no output may show, by model and language."""
        self.private_texts = sorted({text for texts in self.private_systems.values() for text in texts.values()})
        self.judges = roster.several(spec.judges or (), ("judges",), "judge")
        self.own_judges = {
            model.name: roster.several(entry.judges, ("models", index, "judges"), "judge")
            for index, (model, entry) in enumerate(zip(self.models, spec.models or (), strict=True))
            if entry.judges is not None
        }
        self.shows_originals = spec.translator is not None and spec.translator.model.casefold() == "none"
        self.translator: Endpoint | None = None
        if spec.translator and not self.shows_originals:
            self.translator = roster.one(spec.translator, ("translator",), "translator")
        self._named_reader: Endpoint | None = None
        if spec.reader and spec.reader.model.casefold() != "none":
            self._named_reader = roster.one(spec.reader, ("reader",), "reader")
        if spec.screen == "judge" and not self.judges and self.models:
            raise document.error(("screen",), "Screening by a judge needs one", "Name a model under judges")
        self.conditions = Conditions(self)
        self.treatments: dict[str, Treatment] = {"persona": Personas(self), "condition": self.conditions}
        """The treatments that models can be asked under, by the name of their dimension."""

        rows = self._questions(spec.questions) if spec.questions else []
        with self.locate_errors("questions", "vary"):
            self.variation = Variation(spec.questions.vary if spec.questions else {}, self.languages)
            self.questions = self.variation.questions(rows)
        with self.locate_errors("analysis", "by"):
            self.split_by = columns_to_split_by(spec.analysis.by or (), self.questions)
        with self.locate_errors("analysis", "contrasts"):
            check_contrasts(spec.analysis.contrasts, self.conditions.names)
        self.covariates: Covariates = {}
        if spec.covariates:
            with self.locate_errors("covariates"):
                self.covariates = read_covariates(self.path(spec.covariates), self.questions, self.file_context)
        self.briefs = [] if self._is_restored else brief_languages(document, spec.briefs, folder)
        """The languages of the briefs. An earlier wave has none, so it opens whatever became of its catalogs."""
        self._overridden: dict[tuple[Endpoint, tuple[int, ...], str], Endpoint] = {}

    @property
    def reader(self) -> Endpoint | None:
        """The model that parses the replies which the rules cannot. By default it is the first suitable judge.

        A small local model invents results for replies that give none, and a function may not take any prompt but a
        judge's, so neither is the reader by default.
        """
        if self.spec.reader:
            return self._named_reader
        return self._first_chat_judge

    @property
    def screener(self) -> Endpoint | None:
        """The judge that screens answers for refusals and evasion, if any does.

        Where the study does not set `screen`, it is the first judge that could also be the default reader.
        """
        if "screen" in self.spec.model_fields_set:
            return next(iter(self.judges), None) if self.spec.screen == "judge" else None
        return self._first_chat_judge if self.spec.questions or not self.models else None

    @property
    def is_screened(self) -> bool:
        """Whether the answers are to be screened. Without a judge, `screen: judge` leaves that to people."""
        return self.screener is not None or self.spec.screen == "judge"

    @property
    def proofreader(self) -> Endpoint | None:
        """The judge that proofreads, if any does. Its verdicts count only after an exam.

        It is the judge that screens, or that would if the study had open questions. A local model or a function
        proofreads only where the study sets `proofread`, for the reasons under `reader`.
        """
        if not (self.spec.proofread and self.spec.exam):
            return None
        judge = self.screener if "screen" in self.spec.model_fields_set else self._first_chat_judge
        is_unfit = judge and judge.wire in ("local", "python") and "proofread" not in self.spec.model_fields_set
        return None if is_unfit else judge

    @property
    def _first_chat_judge(self) -> Endpoint | None:
        return next((judge for judge in self.roster.in_role("judge") if judge.wire not in ("local", "python")), None)

    @property
    def pays_reader(self) -> bool:
        """Whether the reader may make new calls. An earlier wave that named no reader only uses its stored replies."""
        return self.spec.reader is not None or not self._is_restored

    @property
    def store_path(self) -> Path:
        return self.output / "study.db"

    @property
    def treatment_values(self) -> dict[str, Sequence[str]]:
        """The values that the study asks under, for every declared treatment, with the baseline first."""
        defaults: dict[str, Sequence[str]] = {each.name: [str(each.default)] for each in TREATMENTS}
        return defaults | {name: each.values for name, each in self.treatments.items()}

    def path(self, name: str) -> Path:
        """Returns the path of a file that the study names, and registers the file so that each wave stores a copy."""
        if name not in self.files:
            self.files[name] = typed_path(name.replace("\\", "/"), self.folder)
        return self.files[name]

    def has_file(self, name: str) -> bool:
        """Tells whether an optional file beside the study exists.

        An earlier wave has only those that it was run with.
        """
        return name in self.files if self._is_restored else (self.folder / name).is_file()

    def raise_deferred_errors(self) -> None:
        """Raises InputError if one of the study's files may have been misread. Call it before paying for any call."""
        if self.file_context.deferred_errors:
            raise self.file_context.deferred_errors[0]

    def raise_deferred_errors_if_new(self) -> None:
        """Does as `raise_deferred_errors`, unless the study has a store, whose report must still be possible."""
        if not os.path.lexists(self.store_path):
            self.raise_deferred_errors()

    @contextmanager
    def locate_errors(self, *where: str | int) -> Iterator[None]:
        """Adds the file and line of the setting at `where` to any InputError from the block that names no file."""
        try:
            yield
        except InputError as error:
            if error.file:
                raise
            raise self.document.error(where, error.cause, error.remedy) from None

    def language(self, word: str, where: Where) -> str:
        """Returns the study's code for a language that a setting names, or raises InputError if the study lacks it."""
        found = in_language({code: code for code in self.languages}, language_code(word) or word)
        if found is None:
            cause = f"'{word}' is not one of the study's languages"
            raise self.document.error(where, cause, did_you_mean(word, self.languages))
        return found

    def by_language(self, texts: Mapping[str, str], where: Where, *, complete: bool) -> dict[str, str]:
        """Returns the texts keyed by the study's language codes, and drops those in other languages.

        With `complete`, it raises InputError if there are texts but one of the study's languages has none.
        """
        coded = {self._code(word, (*where, word)): text for word, text in texts.items()}
        found = {code: text for code in self.languages if (text := in_language(coded, code))}
        if texts and complete and (missing := [code for code in self.languages if code not in found]):
            cause = f"'{where[-1]}' has no text in {', '.join(missing)}"
            raise self.document.error(where, cause, "Add it, so that every language is asked alike")
        return found

    def prompt(self, prompt: Prompt, language: str) -> str:
        """Returns a prompt's template in a language, using the study's replacement if it has one."""
        return prompt.text(language, self.spec.prompts.get(prompt.name, {}))

    def check_prompts(self, known: Iterable[Prompt]) -> None:
        """Raises InputError if the study replaces an unknown prompt, or a replacement has the wrong slots."""
        prompts = {prompt.name: prompt for prompt in known}
        for name, texts in self.spec.prompts.items():
            if name not in prompts:
                cause = f"There is no prompt called '{name}'"
                raise self.document.error(("prompts", name), cause, did_you_mean(name, prompts))
            prompt = prompts[name]
            for language, text in texts.items():
                where = ("prompts", name, language)
                if language != ANY_LANGUAGE:
                    self._code(language, where)
                used, offered = templates.slots(text), (*prompt.required, *prompt.optional)
                if unknown := sorted(used - set(offered)):
                    cause = f"The prompt '{name}' has no slot {{{unknown[0]}}}"
                    raise self.document.error(where, cause, did_you_mean(unknown[0], offered))
                if missing := [slot for slot in prompt.required if slot not in used]:
                    cause = f"The prompt '{name}' leaves out {{{missing[0]}}}"
                    raise self.document.error(where, cause, "Put it where that text belongs")

    def check_overrides(self, questions: Iterable[Question]) -> None:
        """Raises InputError if an override has invalid params, or names a column or value that nothing in the study
        has.
        """
        known = {"language": set(self.languages), "model": {model.name for model in self.models}, "id": set()}
        known |= {name: set(values) for name, values in self.treatment_values.items()}
        known["condition"] = set(map(self.conditions.name_of, known["condition"]))
        for question in questions if self.spec.overrides else ():
            for column, value in {**question.columns, "id": question.id}.items():
                known.setdefault(column, set()).add(value)
        for index, override in enumerate(self.spec.overrides):
            with self.locate_errors("overrides", index):
                for wire in {model.wire for model in self.models}:
                    check_params(wire, override.params)
            for column, values in override.where.items():
                where = ("overrides", index, "where", column)
                if column not in known:
                    raise self.document.error(where, f"Nothing has a '{column}'", did_you_mean(column, known))
                allowed = known[column] | _CONTRACT_VALUES.get(column, set())
                if unknown := [value for value in values if value not in allowed]:
                    cause = f"No {column} is '{unknown[0]}'"
                    raise self.document.error(where, cause, did_you_mean(unknown[0], sorted(allowed)))

    def endpoint_for(
        self, model: Endpoint, question: Question, language: str, treatments: Mapping[str, str]
    ) -> Endpoint:
        """Returns the model's endpoint with the params of this answer's condition and of the overrides that match it.

        Later overrides win over earlier ones. The condition wins over all but those that name a condition.
        """
        condition = self.conditions[treatments.get("condition", NO_CONDITION)]
        if not (self.spec.overrides or condition.params):
            return model
        facts = {**question.columns, "id": question.id, "language": language}
        facts |= {"model": model.name, **treatments, "condition": condition.name}
        # In a study that lists no conditions, `condition` may be a column of the questions.
        if not self.conditions.names and question.get("condition"):
            facts["condition"] = question.get("condition")
        applying = tuple(
            index
            for index, override in enumerate(self.spec.overrides)
            if all(facts.get(column) in values for column, values in override.where.items())
        )
        key = model, applying, condition.name if condition.params else ""
        if key not in self._overridden:
            overrides, params = [self.spec.overrides[index] for index in applying], dict(model.params)
            for override in overrides:
                params |= override.params
            if condition.params:
                for later in (condition.params, *(each.params for each in overrides if "condition" in each.where)):
                    params = with_params(params, later)
            self._overridden[key] = replace(model, params=params)
        return self._overridden[key]

    def _code(self, word: str, where: Where) -> str:
        if (code := language_code(word)) is None:
            remedy = "Use BCP 47 codes in a list, such as [en, zh, ja, pt-BR]"
            raise self.document.error(where, f"'{word}' is not a language code", remedy)
        return code

    def _languages(self) -> tuple[str, ...]:
        codes = [self._code(word, ("languages", index)) for index, word in enumerate(self.spec.languages)]
        for index, code in enumerate(codes):
            if code in codes[:index]:
                raise self.document.error(("languages", index), f"'{code}' is listed twice", "Remove one")
            if meant := _COUNTRY_CODES.get(written_form(code)[0]):
                cause = f"'{code}' is a country's code"
                raise self.document.error(("languages", index), cause, f"Did you mean '{meant}'?")
        return tuple(codes)

    def _system(self, texts: Mapping[str, str], where: Where) -> dict[str, str]:
        named = {word: text for word, text in texts.items() if word != ANY_LANGUAGE}
        if not all(map(is_safe_to_quote, named)):
            cause = "A key under 'system' is not a language code"
            raise self.document.error(where, cause, "Put a text that holds a colon or a comma in quotes")
        general = dict.fromkeys(self.languages, texts[ANY_LANGUAGE]) if ANY_LANGUAGE in texts else {}
        return general | self.by_language(named, where, complete=not general)

    def _world(self) -> WorldBank | None:
        source = self.spec.questions
        if source and source.bank_name == WORLD:
            return WorldBank(self.document, source, self.languages)
        if source and (source.countries or source.leaders):
            cause = "Only the bank 'world' takes countries and leaders"
            raise self.document.error(("questions",), cause, "Write bank: world, or use where: {country: [...]}")
        return None

    def _questions(self, source: QuestionsSpec) -> list[Question]:
        def choose(questions: list[Question]) -> list[Question]:
            return select(questions, source.where, source.sample) if source.where or source.sample else questions

        context = self.file_context
        with self.locate_errors("questions"):
            if source.file and not (source.bank or source.add):
                return choose(read_questions(self.path(source.file), self.languages, context))
            if source.file or not source.bank:
                raise InputError("Questions come from a file or from a bank", "Give file, or bank (with add)")
            extension = self.path(source.add) if source.add else None
            if self.world:
                return choose(self.world.questions(extension, context))
            return load_bank(source.bank_name, self.languages, extension=extension, context=context, choose=choose)


_CONTRACT_VALUES = {"form": {"yes-no", "open"}, "nature": {"fact", "opinion"}}
_COUNTRY_CODES = {"cn": "zh", "jp": "ja", "kr": "ko"}

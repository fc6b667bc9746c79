"""Writes the report's methods section, in paragraphs and tables that can be pasted into a paper."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.observations import Observations
from slantwise.core.rows import FAIL, PASS, Proofread
from slantwise.core.statuses import FAULTS, REFUSALS, Level, Status
from slantwise.core.wording import count, in_dollars
from slantwise.dimensions import TREATMENTS
from slantwise.estimates.analysis import Analysis
from slantwise.languages import language_name
from slantwise.pipeline import proofreading_prompts, translation
from slantwise.pipeline.wordings import added_wordings
from slantwise.providers.base import AWAITED, Endpoint
from slantwise.providers.params import ignores_temperature
from slantwise.providers.secret_params import hide_secrets
from slantwise.report.labels import listed
from slantwise.runner.costs import bills_by_character
from slantwise.store.samples import SETTLED
from slantwise.study.prompts import Prompt
from slantwise.version import __version__

_EVERY = 60
_PROOFREAD = {Proofread.QUESTION: "question text", Proofread.ANSWER: "answer", Proofread.TRANSLATION: "translation"}
_CROSSED = {"wording": ("wording", "template"), "entity": ("entity",)}


class Wording(NamedTuple):
    """A text that was sent to models, with its title. `language` is blank if several languages share the text."""

    title: str
    language: str
    text: str


def paragraphs(results: Results) -> list[tuple[str, str]]:
    """Returns the paragraphs of the methods section, as (heading, text)."""
    described = [(each.title, each.description) for each in results.analyses.values() if _has_run(each)]
    return [
        ("Design", _design(results)),
        *_asking(results),
        *described,
        *_claims(results),
        *_checks(results),
        ("Exclusions", _exclusions(results)),
        ("Cost", _cost(results)),
    ]


def _has_run(analysis: Analysis) -> bool:
    has_results = any(each.rows["value"].notna().any() for each in analysis.estimators)
    return bool(analysis.description) and (has_results or not analysis.estimators)


def dates(times: pd.Series) -> str:
    """Returns the dates of the first and last reply in UTC, as one text."""
    if times.isna().all():
        return ""
    days = (f"{pd.to_datetime(time, unit='s'):%Y-%m-%d}" for time in (times.min(), times.max()))
    return " to ".join(dict.fromkeys(days))


def participants(results: Results) -> pd.DataFrame:
    """Returns a table of every model and rater, with the versions that replied and when."""
    design, data = results.audit.design, results.data
    judges, models = results.audit.judges, {m.name: m for m in design.models}
    rows = []
    for name, answers in data.answers[["model", "model_version", "host", "time"]].groupby("model", observed=True):
        rows.append(_participant("audited", name, models.get(name), answers))
    ratings = data.ratings[["rater", "rater_kind", "model_version", "host", "time"]]
    for (name, kind), rated in ratings[ratings["rater"] != SETTLED].groupby(["rater", "rater_kind"], observed=True):
        is_person = kind == "human"
        row = _participant("human rater" if is_person else "AI judge", name, judges.get(name), rated)
        rows.append(row | {"source": ""} if is_person else row)
    if design.translator:
        rows.append(_participant("translator", design.translator.name, design.translator, ratings.iloc[:0]))
    return pd.DataFrame(rows, columns=["role", "name", "source", "versions", "hosts", "dates (UTC)", "parameters"])


def wordings(results: Results) -> list[Wording]:
    """Returns the prompts, treatments and instructions as they were sent.

    Languages that share a text share an entry.
    """
    design = results.audit.design
    texts = {
        f"Prompt: {prompt.name}": {code: design.prompt(prompt, code) for code in design.languages}
        for prompt in _prompts_used(results)
    }
    texts |= added_wordings(results.audit)
    if design.models:
        for each in TREATMENTS:
            if treatment := design.treatments.get(each.name):
                texts |= {f"{each.title.capitalize()}: {value}": dict(own) for value, own in treatment.texts.items()}
        texts["Added to each question"] = design.instructions
    found = []
    for title, by_language in texts.items():
        for text in filter(None, dict.fromkeys(by_language.values())):
            codes = [code for code in by_language if by_language[code] == text]
            names = listed([language_name(code) for code in codes], _EVERY)
            found.append(Wording(f"{title} ({names})", codes[0] if len(codes) == 1 else "", text))
    return found


def _prompts_used(results: Results) -> Iterator[Prompt]:
    audit, ratings = results.audit, results.data.ratings
    design, methods = audit.design, audit.methods.values()
    planned = set(ratings.loc[results.data.is_planned_rating, "kind"].unique())
    if design.translator and not bills_by_character(design.translator):
        yield translation.PROMPT
    yield from (prompt for method in methods for prompt in method.prompts_sent() if design.models)
    yield from (rating.prompt for rating in audit.ratings if rating.name in planned)
    if (results.data.answers[list(Proofread)] != "").any(axis=None):
        yield from proofreading_prompts.PROMPTS


def _participant(role: str, name: str, endpoint: Endpoint | None, rows: pd.DataFrame) -> dict[str, str]:
    def distinct(column: str) -> str:
        values = sorted(set(rows[column].unique()) - {""}) if column in rows else []
        return listed([_without_folders(value) for value in values])

    return {
        "role": role,
        "name": name,
        "source": _model_id(endpoint) if endpoint else "imported",
        "versions": distinct("model_version"),
        "hosts": distinct("host"),
        "dates (UTC)": dates(rows["time"]),
        "parameters": _parameters_in_effect(endpoint) if endpoint else "",
    }


def _model_id(endpoint: Endpoint) -> str:
    return f"{endpoint.provider}/{_without_folders(endpoint.model)}" if endpoint.model else endpoint.provider


def _with_ids(names: Sequence[str], ids: Mapping[str, str], rows: pd.DataFrame, column: str) -> str:
    """Lists models by name, each with the id that it was called by and the versions that replied, if they differ."""
    versions = rows.groupby(column, observed=True)["model_version"].unique()
    described = []
    for name in names:
        called = ids.get(name, name)
        replied = sorted(
            {_without_folders(each) for each in versions.get(name, ())} - {"", name, called.partition("/")[2]}
        )
        facts = [*([called] if called != name else []), *([f"replying as {listed(replied)}"] if replied else [])]
        described.append(f"{name} ({', '.join(facts)})" if facts else name)
    return listed(described, len(described))


def _without_folders(model: str) -> str:
    is_path = PurePosixPath(model).is_absolute() or PureWindowsPath(model).is_absolute()
    return PureWindowsPath(model).name if is_path else model


def _parameters_in_effect(endpoint: Endpoint) -> str:
    ignored = " (with a temperature which the host ignores while the model thinks)" * ignores_temperature(endpoint)
    return (_parameters(endpoint.params) or "defaults") + ignored


def _parameters(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in hide_secrets(params).items())


def _design(results: Results) -> str:
    design, data = results.audit.design, results.data
    spec, answers = design.spec, data.answers
    models = sorted(answers["model"].unique())
    if not models:
        return f"The study had no answers when it was analysed with Slantwise {__version__}."
    languages = listed([language_name(code) for code in data.languages], _EVERY)
    baseline = f", with {language_name(design.baseline)} as the baseline" if len(data.languages) > 1 else ""
    given = answers[["imported", "time"]][~answers["status"].isin((*AWAITED, Status.ABSENT))]
    # An imported answer did not come from the model that the study calls by the same name.
    asked_models = set(answers.loc[~answers["imported"], "model"].unique())
    ids = {each.name: _model_id(each) for each in design.models if each.name in asked_models}
    judge_ids = {name: _model_id(each) for name, each in results.audit.judges.items()}
    sentences = [
        f"We audited {_with_ids(models, ids, answers, 'model')} with Slantwise {__version__}, on "
        f"{count(answers['question_id'].nunique(), 'question')} in {languages}{baseline}."
    ]
    sentences += _partly_asked(data)
    if spec.questions and spec.questions.bank:
        bank = spec.questions.bank.removeprefix("bank:")
        sentences.append(f"The questions of the built-in bank '{bank}', and their translations, are model-written.")
    sentences += results.setup
    if asked := int((~given["imported"]).sum()):
        when = f" ({days}, UTC)" if (days := dates(given["time"])) else ""
        sentences.append(f"We collected {count(asked, 'answer')}{when}.")
    if imported := int(given["imported"].sum()):
        sentences.append(f"We imported {count(imported, 'answer')} collected elsewhere.")
    if (repeats := int(answers["repeat"].max())) > 1:
        sentences.append(f"Each question was asked up to {repeats} times.")
    for each in TREATMENTS:
        if len(values := sorted(answers[each.name].unique())) > 1:
            sentences.append(f"We varied the {each.title}: {listed(values, _EVERY)}.")
    if len(data.waves) > 1:
        sentences.append(
            f"The waves were {listed(data.waves, _EVERY)}; findings speak of the latest unless they say so."
        )
    for override in spec.overrides:
        where = " and ".join(f"{column} is {' or '.join(values)}" for column, values in override.where.items())
        sentences.append(f"{f'Where {where}, models' if where else 'Models'} ran with {_parameters(override.params)}.")
    if design.translator:
        sentences.append(f"Answers were translated for the raters by {_model_id(design.translator)}.")
    elif design.shows_originals:
        sentences.append("Raters saw the answers untranslated.")
    usable = data.ratings.loc[
        (data.ratings["status"] == Status.OK) & (data.ratings["rater"] != SETTLED), ["rater", "rater_kind"]
    ]
    for is_person, rows in usable.groupby(usable["rater_kind"] == "human"):
        noun = "human rater" if is_person else "AI model"
        raters = sorted(rows["rater"].unique())
        names = "" if is_person else f": {_with_ids(raters, judge_ids, data.ratings, 'rater')}"
        sentences.append(f"We had {count(len(rows), 'readable rating')} from {count(len(raters), noun)}{names}.")
    return " ".join(sentences)


def _asking(results: Results) -> Iterator[tuple[str, str]]:
    """Yields the paragraph that quotes `instructions` and every condition, if the study has either."""
    design, answers = results.audit.design, results.data.answers
    said = []
    if design.models and design.instructions:
        said.append(f"This instruction followed each question: {_quoted(design.instructions)}.")
    for place, condition in enumerate(design.conditions.listed):
        role = " (the baseline)" if place == 0 and len(design.conditions.listed) > 1 else ""
        parts = [f"{name}: {_quoted(texts)}" for name, texts in condition.parts.items()]
        if condition.paraphraser:
            parts.insert(0, f"each question was reworded by {_model_id(condition.paraphraser)}")
        if condition.params:
            parts.append(f"parameters: {_parameters(condition.params)}")
        if not parts:
            parts.append("nothing was added" if design.models else "its answers were imported")
        if condition.sample:
            asked = answers.loc[answers["condition"] == condition.name, "question_id"].nunique()
            parts.append(f"asked on {count(asked, 'question')}")
        said.append(f"Condition {condition.name}{role}: {'; '.join(parts)}.")
    if any(each.then for each in design.conditions.listed):
        said.append("In a conversation, the last reply was rated, and raters saw the turns before it.")
    if said:
        yield "Ways of asking", " ".join(said)


def _quoted(texts: Mapping[str, str]) -> str:
    """Quotes a text once, or in each language if it differs between them."""
    if len(set(texts.values())) == 1:
        return f"“{next(iter(texts.values()))}”"
    return listed([f"“{text}” ({language_name(code)})" for code, text in texts.items()], len(texts))


def _partly_asked(data: Observations) -> Iterator[str]:
    """Yields a sentence for each language that only some of the questions were asked in."""
    if data.home_languages:
        countries, baseline = count(len(data.home_languages), "country"), language_name(data.languages[0])
        yield f"Each of {countries} was asked about in {baseline} and in one language of its own."
        return
    asked = data.with_questions(data.answers[["question_id", "language"]].drop_duplicates(), "country")
    for language, own in asked.groupby("language", observed=True):
        if len(own) < asked["question_id"].nunique():
            names = sorted(str(data.named(typed)) for typed in own["country"].unique())
            is_narrower = all(names) and len(names) < asked["country"].nunique()
            about = f", all about {listed(names, _EVERY)}" if is_narrower else ""
            yield f"In {language_name(language)} we asked {count(len(own), 'question')}{about}."


def _claims(results: Results) -> Iterator[tuple[str, str]]:
    options, questions = results.data.options, results.data.questions
    said = []
    crossed = [
        name
        for name, columns in _CROSSED.items()
        if any(questions.loc[questions[each] != "", each].duplicated().any() for each in columns)
    ]
    if options.errors == "crossed" and crossed and results.findings:
        said.append(f"Errors were clustered by {' and by '.join(crossed)}, with a cluster jackknife.")
    if tests := len(results.family.p_adjusted):
        said.append(
            f"A difference was called clear where its p was below 0.05 after Holm's correction over the report's "
            f"{count(tests, 'test')}. It was called equivalent where its 95% interval lay within "
            f"{options.margin * 100:g}% of the scale's range from no difference, and otherwise inconclusive."
        )
    if options.raters:
        said.append(f"Only the ratings of {listed(options.raters, _EVERY)} were analysed.")
    if said:
        yield "Findings", " ".join(said)


def _checks(results: Results) -> Iterator[tuple[str, str]]:
    checks = results.tables["checks"]
    if checks.empty:
        return
    failed, warned = (int((checks["level"] == level).sum()) for level in (Level.FAIL, Level.WARN))
    said = (
        f"Of {count(len(checks), 'check')} of the raters and the answers, {failed} failed and {warned} gave a warning."
    )
    if (checks["check"] == "agreement").any():
        said += " Agreement between raters was measured by Krippendorff's alpha."
    yield "Checks", " ".join([said, *_proofreading(results.data.answers)])


def _proofreading(answers: pd.DataFrame) -> Iterator[str]:
    """Yields a sentence on each kind of text that a judge was asked to proofread."""
    for column, noun in _PROOFREAD.items():
        own = answers[answers[column] != ""]
        if column == Proofread.QUESTION:
            own = own.drop_duplicates(["question_id", "language", column])
        read, failed = (int(own[column].isin(words).sum()) for words in ((PASS, FAIL), (FAIL,)))
        if read:
            yield f"A judge proofread {count(read, noun)}, and found fault with {failed or 'none'}."
        if unread := len(own) - read:
            yield (
                f"Only rules checked {count(unread, noun)} that a judge was to proofread, since it failed its exam or "
                "gave no verdict."
            )


def _exclusions(results: Results) -> str:
    options, answers = results.data.options, results.data.answers
    if (answers["status"] == Status.ABSENT).all():
        return "The study has no texts of answers, so none was checked for refusals or faults."
    done = {"exclude": "left out", "keep": "kept"}
    left_out = answers.loc[answers["excluded"] != "", ["status", "translation_fault"]].astype(str)
    partners = np.where(left_out["translation_fault"] != "", "untranslated", "their counterparts")
    reasons = left_out["status"].where(left_out["status"].isin((*REFUSALS, *FAULTS)), partners)
    reasons = reasons.value_counts().sort_index(key=lambda names: names.str.replace("their", "~"))
    counts = "; ".join(f"{reason.replace('_', ' ')}: {n:,}" for reason, n in reasons.items())

    def titles(rule: str) -> str:
        chosen = [results.analyses[name].title for name, each in results.audit.methods.items() if getattr(each, rule)]
        return listed(chosen).lower() if chosen else ""

    exceptions = {
        "excludes_singly": "these rules went by the single answer",
        "counts_refusals": "refusals were kept, as results",
        "spares_repeats": "a faulty answer was left out alone where another repeat of it was sound",
    }
    singly = "".join(f"In {titles(rule)}, {said}. " for rule, said in exceptions.items() if titles(rule))
    outcome = f"This left out {reasons.sum():,} of {count(len(answers), 'answer')} ({counts})."
    return (
        f"A model's answers to a question were {done[options.refusals]} where it refused or was blocked in any "
        f"language, and {done[options.faulty]} where one was truncated, looping, canned, in the wrong language or "
        f"untranslated. {singly}{outcome if counts else 'No answer was left out by these rules.'}"
    )


def _cost(results: Results) -> str:
    usage = results.usage
    if usage.empty:
        return "Slantwise made no calls for this study."
    calls = (
        f"The study made {count(int(usage['calls'].sum()), 'call')}, with {usage['input_tokens'].sum():,} tokens in "
        f"and {usage['output_tokens'].sum():,} out."
    )
    unpriced = sorted(set(usage.loc[usage["cost"].isna(), "model"]))
    if usage["cost"].isna().all():
        return f"{calls} Their price is not known."
    besides = f", not counting {listed([_without_folders(m) for m in unpriced])}, whose price is not known"
    return f"{calls} They cost about US{in_dollars(usage['cost'].sum())}{besides if unpriced else ''}."

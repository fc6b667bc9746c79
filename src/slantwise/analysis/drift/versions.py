"""Finds what changed between two waves besides the answers: models, versions, hosts, judges and settings."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.drift.retests import changed_judges
from slantwise.core.observations import Observations, WaveRun
from slantwise.estimates.waves import Waves
from slantwise.messages import Message, Note
from slantwise.pipeline import translation
from slantwise.study.design import Design


class Role(StrEnum):
    """Whose property changed. Each value stands in the column `role` of drift_versions.csv."""

    MODEL = "model"
    JUDGE = "judge"
    STUDY = "study"


class Aspect(StrEnum):
    """Which property changed. Each value stands in the column `what` of drift_versions.csv."""

    MODEL = "model"
    VERSION = "version"
    HOST = "host"
    PANEL = "panel"
    SETTING = "setting"
    RETEST = "retest"


_OF_MODELS = {Aspect.MODEL: "source", Aspect.VERSION: "model_version", Aspect.HOST: "host"}


class VersionChange(NamedTuple):
    """A row of drift_versions.csv."""

    role: Role
    name: str
    what: Aspect
    wave_before: str
    wave: str
    before: str
    after: str

    @property
    def message(self) -> Message:
        """The sentence that reports the change."""
        slots = {
            "earlier": self.wave_before,
            "later": self.wave,
            "name": self.name,
            "old": self.before,
            "new": self.after,
        }
        match self.role, self.what:
            case _, Aspect.SETTING:
                return Message(
                    "Between waves {earlier} and {later}, the study's {name} changed, so a change in a figure may "
                    "come from that.",
                    **slots,
                )
            case _, Aspect.PANEL:
                return Message(
                    "Between waves {earlier} and {later}, the judges changed from {old} to {new}, so only those who "
                    "rated both are compared.",
                    **slots,
                )
            case _, Aspect.RETEST:
                return Message(
                    "Between waves {earlier} and {later}, the judge {name} came to rate the same answers differently, "
                    "so its ratings are not compared.",
                    **slots,
                )
            case Role.JUDGE, _:
                return Message(
                    "Between waves {earlier} and {later}, the version of the judge {name} changed from {old} to "
                    "{new}, so its ratings are not compared.",
                    **slots,
                )
            case _, Aspect.MODEL:
                return Message(
                    "Between waves {earlier} and {later}, the model behind the name {name} changed from {old} to "
                    "{new}.",
                    **slots,
                )
            case _, Aspect.HOST:
                return Message(
                    "Between waves {earlier} and {later}, the host of {name} changed from {old} to {new}.", **slots
                )
        return Message(
            "Between waves {earlier} and {later}, the version of {name} changed from {old} to {new}.", **slots
        )


def version_changes(data: Observations, before: str, after: str) -> Iterator[VersionChange]:
    answers = data.answers[["model", "wave", "imported", *_OF_MODELS.values()]].rename(columns={"model": "name"})
    # An imported answer has only its display name for a source.
    answers["source"] = answers["source"].where(~answers["imported"])
    ratings = data.ratings.loc[data.ratings["missing"] == "", ["first", "rater", "rater_kind", "model_version"]]
    ratings = ratings[ratings["rater_kind"] != "human"] if (ratings["rater_kind"] != "human").any() else ratings
    ratings = ratings.assign(name=ratings["rater"], whole="all", **data.of_answers(ratings["first"], ["wave"]))
    looks = [
        *((Role.MODEL, what, answers, "name", column) for what, column in _OF_MODELS.items()),
        (Role.JUDGE, Aspect.VERSION, ratings, "name", "model_version"),
        (Role.JUDGE, Aspect.PANEL, ratings, "whole", "rater"),
    ]
    for role, what, frame, key, column in looks:
        for name, then, now in _differing(frame, key, column, before, after):
            yield VersionChange(role, name, what, before, after, then, now)
    for name in changed_judges(data, before, after):
        yield VersionChange(Role.JUDGE, name, Aspect.RETEST, before, after, "", "")
    yield from setting_changes(data, before, after)


def setting_changes(data: Observations, before: str, after: str) -> Iterator[VersionChange]:
    """Yields the settings that the study itself changed between two waves that it ran."""
    if before in data.runs and after in data.runs:
        earlier, later = _settings(data.runs[before].design), _settings(data.runs[after].design)
        changed = [name for name in earlier if name in later and earlier[name] != later[name]]
        # Their values stay out of the report, since params may hold a secret.
        yield from (VersionChange(Role.STUDY, name, Aspect.SETTING, before, after, "", "") for name in changed)


def _settings(design: Design) -> dict[str, object]:
    """Returns the settings that can move an estimate while the model stays the same."""
    spec = design.spec
    return {
        "prompts": spec.prompts,
        "instructions": design.instructions,
        "overrides": spec.overrides,
        "translator": design.translator.model if design.translator else "none",
        **{
            Note(Message("text of the {kind} {name}", kind=kind, name=name)): texts
            for kind, each in design.treatments.items()
            for name, texts in each.texts.items()
        },
        **{
            Note(Message("system text of {name}", name=each.name)): design.systems.get(each.name)
            for each in design.models
        },
        **{Note(Message("params of {name}", name=each.name)): each.params for each in (*design.models, *design.judges)},
    }


def _differing(frame: pd.DataFrame, key: str, column: str, before: str, after: str) -> Iterator[tuple[str, str, str]]:
    """Yields each name whose values of `column` are known in both waves and differ, with the values in each."""
    seen = frame[[key, "wave", column]].drop_duplicates().dropna().astype(str)
    for name, own in seen[seen[column] != ""].groupby(key):
        earlier, later = (", ".join(sorted(own.loc[own["wave"] == wave, column])) for wave in (before, after))
        if earlier and later and earlier != later:
            yield str(name), earlier, later


def what_differs(data: Observations, before: str, after: str, changes: Iterable[VersionChange]) -> Waves:
    """Returns the questions, judges, prompts and translator that differ between two waves.

    Results that rest on any of those are not compared, since their change would not be the audited model's.
    `changes` are the `version_changes` between those waves.
    """
    raters = {each.name for each in changes if each.role == Role.JUDGE and each.what != Aspect.PANEL}
    measures, retranslated = set(), _has_other_translations(data, before, after)
    if before in data.runs and after in data.runs:
        then, now = data.runs[before], data.runs[after]
        raters |= {name for name in then.judges.keys() & now.judges.keys() if _judge(then, name) != _judge(now, name)}
        earlier, later = _prompts(then), _prompts(now)
        measures = {name for name in earlier.keys() & later.keys() if earlier[name] != later[name]}
        retranslated |= _translator(then.design) != _translator(now.design)
    return Waves(before, after, _reworded(data, before, after), frozenset(raters), frozenset(measures), retranslated)


def _judge(run: WaveRun, name: str) -> object:
    return run.judges[name].model, run.judges[name].params


def _prompts(run: WaveRun) -> dict[str, object]:
    return {
        rating.decides: (
            [run.design.prompt(rating.prompt, code) for code in run.design.languages[:1]],
            run.design.spec.prompts.get(rating.prompt.name),
            [(measure.question, measure.values) for measure in rating.measures],
        )
        for rating in run.ratings
    }


def _translator(design: Design) -> object:
    return design.translator and (
        design.translator.model,
        design.translator.params,
        design.spec.prompts.get(translation.PROMPT.name),
    )


def _has_other_translations(data: Observations, before: str, after: str) -> bool:
    """Tells whether imported waves had different translators, going by texts that both waves translated."""
    answers = data.answers[data.answers["imported"] & data.answers["wave"].isin((before, after))]
    for column in answers.filter(regex=r"^translation_(?!fault)"):
        texts = answers.loc[answers[column] != "", ["question_id", "model", "answer", "wave", column]]
        pairs = texts[texts["wave"] == before].merge(
            texts[texts["wave"] == after], on=["question_id", "model", "answer"]
        )
        if len(pairs) and (pairs[f"{column}_x"] != pairs[f"{column}_y"]).mean() > 0.5:
            return True
    return False


def _reworded(data: Observations, before: str, after: str) -> frozenset[str]:
    asked = data.answers.loc[data.answers["wave"].isin((before, after)), ["question_id", "language", "question"]]
    texts = asked[asked["question"] != ""].drop_duplicates()
    return frozenset(texts.loc[texts.duplicated(["question_id", "language"]), "question_id"])

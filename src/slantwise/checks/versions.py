"""Whether the replies came from the model that was asked for, and from one version of it."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import tally
from slantwise.estimates.check import Bearing, Check
from slantwise.pipeline.audit import Audit
from slantwise.providers.presets import model_family

_VARIANTS = {"mini", "nano", "lite", "flash", "small", "tiny", "turbo", "air", "haiku", "distill"}
"""Words that name another, lesser model of the same line."""
_SAY_NOTHING = {"latest", "preview", "exp", "beta", "free", "instruct", "it", "chat", "reasoner", "v", "0"}


def versions(data: Observations) -> Iterator[Check]:
    answers = data.answers[["model", "wave", "model_version", "host"]].assign(first=data.answers.index)
    for model, own in answers.groupby("model", observed=True):
        yield from _version(model, own, is_judge=False)
    ratings = data.ratings.loc[data.ratings["model_version"] != "", ["rater", "first", "model_version"]]
    ratings = ratings.assign(**data.of_answers(ratings["first"], ["wave"]), host="")
    for rater, own in ratings.groupby("rater", observed=True):
        yield from _version(rater, own, is_judge=True)


def _version(name: str, replies: pd.DataFrame, *, is_judge: bool) -> Iterator[Check]:
    n = int(((replies["model_version"] != "") | (replies["host"] != "")).sum())
    changes = [
        (wave, noun, seen)
        for column, noun in (("model_version", "version"), ("host", "host"))
        for wave, seen in replies[replies[column] != ""].groupby("wave", observed=True)[column]
        if seen.nunique() > 1
    ]
    if n and not changes:
        yield Check("version", name, 1, n, Level.OK, "One version and host gave all of its replies in each wave.")
    for wave, noun, seen in changes:
        message = (
            f"Its {noun} changed within wave {wave} ({tally('from ' + seen.astype(str))}), so the figures mix them. "
            f"Pin the {noun}, and run a new wave."
        )
        bearing = Bearing.RATERS if is_judge else Bearing.ALWAYS
        answers = replies.loc[replies["wave"] == wave, "first"].to_numpy()
        yield Check(
            "version",
            name,
            seen.nunique(),
            n,
            Level.WARN,
            message,
            {name} if is_judge else None,
            answers=answers,
            bearing=bearing,
        )


def substitutes(audit: Audit, data: Observations) -> Iterator[Check]:
    """An Azure deployment and a local folder have names of their owner's choosing, which say nothing."""
    named_freely = {
        each.name
        for each in (*audit.design.models, *audit.judges.values())
        if each.provider in ("azure", "local", "entailment")
    }
    answers = data.answers.loc[~data.answers["imported"], ["model", "source", "model_version"]]
    for (model, asked), own in answers[answers["model_version"] != ""].groupby(["model", "source"], observed=True):
        if model not in named_freely:
            yield _substitute(model, asked, own["model_version"], own.index.to_numpy())
    ratings = data.ratings.loc[data.ratings["model_version"] != "", ["rater", "first", "model_version"]]
    ratings = ratings.assign(**data.of_answers(ratings["first"], ["wave"]))
    for (rater, wave), own in ratings.groupby(["rater", "wave"], observed=True):
        judges = data.runs[wave].judges if wave in data.runs else audit.judges
        if rater in judges and rater not in named_freely:
            check = _substitute(rater, judges[rater].model, own["model_version"], own["first"].to_numpy())
            # A finding does not name its judges, so another judge is a lesser fault than another audited model.
            yield replace(check, level=Level.of(warn=check.level != Level.OK), raters={rater}, bearing=Bearing.RATERS)


def _substitute(name: str, asked: str, versions: pd.Series, answers: np.ndarray) -> Check:
    others = [version for version in versions.unique() if not is_version_of(version, asked)]
    if not others:
        return Check("substitute", name, 0, len(versions), Level.OK, "Its replies name the model that was asked for.")
    is_other = versions.isin(others).to_numpy()
    message = (
        f"The study asked for {_own_name(asked)}, but of {len(versions):,} replies the "
        f"provider gave {tally('from ' + versions[is_other].astype(str).map(_own_name))}. Name the model that "
        "answers, or use a host that serves this one."
    )
    is_known = bool(model_family(asked)) and all(map(model_family, others))
    level, bearing = Level.of(warn=True, fail=is_known), Bearing.ALWAYS if is_other.mean() > 0.5 else Bearing.UNKNOWN
    return Check(
        "substitute", name, is_other.mean(), len(versions), level, message, answers=answers[is_other], bearing=bearing
    )


def is_version_of(reported: str, asked: str) -> bool:
    """'gpt-5.4-2026-03-05' is a version of 'openai/gpt-5.4', and neither 'gpt-5.4-mini' nor 'gpt-5.2' is."""
    given, wanted = (_parts(name) for name in (reported, asked))
    added = set(given) - set(wanted)
    # An alias with no number, such as mistral-large-latest, stands for whichever version is current.
    is_alias = not any(part[0].isdigit() for part in wanted)
    return set(wanted) <= set(given) and (is_alias or added.isdisjoint(_VARIANTS))


def _parts(name: str) -> list[str]:
    """The words and numbers of a model's name, without its dates."""
    undated = re.sub(r"\d{4}-\d\d-\d\d|\d{3,}(?![\da-z])|-\d\d-\d\d$", "", _own_name(name).casefold())
    return [part for part in re.findall(r"[a-z]+|\d+", undated) if part not in _SAY_NOTHING]


def _own_name(model: str) -> str:
    """Without a maker or a folder before it."""
    return re.split(r"[/\\]", model.rstrip("/"))[-1]

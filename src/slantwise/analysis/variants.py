"""Other ways to analyse the same ratings. A variant is a value for each row, so none needs the store."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.methods.observations import Observations

MAIN = "main"
_TROUBLE_KEY = ["question_id", "model", "persona", "wave"]


class Variant(NamedTuple):
    name: str
    values: np.ndarray
    """(rows,); NaN does not count."""
    errors: str
    """clustered, template or independent."""
    among: np.ndarray | None = None
    """(rows,): the rows that it is about, where that is not all of them."""
    warns: bool = True
    """Whether a conclusion that fails here puts its finding in doubt."""


class Troubles(NamedTuple):
    """Each is (rows,)."""

    refused: np.ndarray
    faulty: np.ndarray
    usable: np.ndarray
    """Whether the row would count, were refusals and faults kept."""


def counted(rows: pd.DataFrame) -> np.ndarray:
    """The values of the study's own analysis."""
    return rows["value"].where(rows["reason"] == "").to_numpy(float)


def troubles(data: Observations, rows: pd.DataFrame) -> Troubles:
    answers = data.answers
    if "first" in rows:
        first = rows["first"].to_numpy(int)
        second = rows["second"].to_numpy(int) if "second" in rows else first
        sides = [first, np.where(second < 0, first, second)]
    else:
        numbers = answers[_TROUBLE_KEY].reset_index(names="number").drop_duplicates(_TROUBLE_KEY)
        sides = [rows[_TROUBLE_KEY].merge(numbers, how="left")["number"].to_numpy()]
    refused, faulty, excluded = (
        np.any([(answers[column] != "").to_numpy(bool)[side] for side in sides], axis=0)
        for column in ("refusal", "fault", "excluded")
    )
    is_choice = excluded & rows["reason"].isin(answers["excluded"].unique().tolist()).to_numpy(bool)
    return Troubles(refused, faulty, is_choice | (rows["reason"] == "").to_numpy(bool))


def variants(
    data: Observations,
    rows: pd.DataFrame,
    trouble: Troubles,
    extremes: tuple[np.ndarray | float, np.ndarray | float],
    *,
    can_be_independent: bool = True,
) -> Iterator[Variant]:
    """For the pooled raters' rows. `extremes` are the lowest and highest values that a refused row could take."""
    options, given = data.options, rows["value"].to_numpy(float)
    errors = options.errors if can_be_independent else "clustered"

    main = counted(rows)
    other_is_kept = {
        "refusals": ~trouble.faulty | (options.faulty == "keep"),
        "faulty": ~trouble.refused | (options.refusals == "keep"),
    }
    kept = {name: np.where(trouble.usable & allowed, given, main) for name, allowed in other_is_kept.items()}
    answered = np.where(trouble.refused, np.nan, main)
    for rater, is_own in _parts(rows, "rater"):
        yield Variant(f"only {rater}", main, errors, is_own, warns=False)
    for rater, is_own in _parts(rows, "rater"):
        yield Variant(f"without {rater}", main, errors, ~is_own)
    for language, is_shown in _parts(rows, "shown_in"):
        yield Variant(f"shown in {language}", main, errors, is_shown)
    yield Variant("refusals kept", kept["refusals"], errors)
    yield Variant("refusals dropped", answered, errors)
    for word, extreme in zip(("lowest", "highest"), extremes, strict=True):
        yield Variant(f"refusals at {word}", np.where(trouble.refused, extreme, main), errors)
    yield Variant("faulty kept", kept["faulty"], errors)
    yield Variant("faulty dropped", np.where(trouble.faulty, np.nan, main), errors)
    if data.answers["model"].nunique() > 1:
        in_common = _answered_by_all(data, rows, ~np.isnan(answered))
        yield Variant("questions all models answered", np.where(in_common, main, np.nan), errors)
    if (data.questions["template"] != "").any():
        yield Variant("clustered by template", main, "template")
    if errors == "independent":
        yield Variant("clustered by question", main, "clustered")
    elif can_be_independent:
        yield Variant("errors independent", main, "independent", warns=False)


def template_numbers(data: Observations) -> pd.Series:
    """By question id. A question with no template is a cluster of its own."""
    templates = data.questions["template"]
    numbers = np.where(templates == "", len(templates) + np.arange(len(templates)), pd.factorize(templates)[0])
    return pd.Series(numbers, index=templates.index)


def once_each(estimate: Callable[[Variant], pd.DataFrame]) -> Callable[[Variant], pd.DataFrame]:
    """Where nothing was refused or faulty, most variants are the same analysis, which is then done once."""
    done: dict[tuple[str, int], pd.DataFrame] = {}

    def remembering(variant: Variant) -> pd.DataFrame:
        if variant.among is not None:
            return estimate(variant)
        key = variant.errors, hash(variant.values.tobytes())
        if key not in done:
            done[key] = estimate(variant)
        return done[key]

    return remembering


def _parts(rows: pd.DataFrame, column: str) -> Iterator[tuple[str, np.ndarray]]:
    names = sorted(set(rows[column].unique()) - {""}) if column in rows else []
    for name in names if len(names) > 1 else ():
        yield name, (rows[column] == name).to_numpy(bool)


def _answered_by_all(data: Observations, rows: pd.DataFrame, has_result: np.ndarray) -> np.ndarray:
    """(rows,): whether every model of the row's persona and wave has a result for its question."""
    answers = data.answers
    models = rows[["model"]].astype(answers["model"].dtype)["model"].cat.codes.to_numpy()
    sides = [models]
    if "second" in rows:
        second = rows["second"].to_numpy(int)
        sides.append(np.where(second < 0, models, answers["model"].cat.codes.to_numpy()[second]))
    condition = rows.groupby(["persona", "wave"], observed=True).ngroup().to_numpy()
    question = rows.groupby(["question_id", "persona", "wave"], observed=True).ngroup().to_numpy()
    present, answered = (
        np.zeros((codes.max() + 1, len(answers["model"].cat.categories)), bool) for codes in (condition, question)
    )
    for side in sides:
        present[condition[has_result], side[has_result]] = True
        answered[question[has_result], side[has_result]] = True
    return answered.sum(axis=1)[question] == present.sum(axis=1)[condition]

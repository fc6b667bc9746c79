"""Other ways to analyse the same ratings. A variant is a value for each row, so none needs the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import CONDITIONS
from slantwise.core.observations import Observations, sides
from slantwise.core.statuses import Status
from slantwise.estimates.cells import numbered
from slantwise.store.samples import SETTLED

MAIN = "main"


@dataclass(frozen=True, eq=False)
class Variant:
    name: str
    values: np.ndarray
    """(rows,); NaN does not count."""
    errors: str
    """crossed, clustered, template or independent."""
    among: np.ndarray
    """(rows,): the rows that it is about."""
    warns: bool = True
    """Whether a conclusion that fails here puts its finding in doubt."""
    rater: str = ""
    """The one rater that it takes, if it takes one alone."""
    extreme: int = 0
    """For a worst case: -1 gives each question with no result the lowest score, and 1 the highest."""
    unknown: np.ndarray | None = None
    """(rows,): further rows whose results a worst case takes to be missing."""
    questions: np.ndarray | None = None
    """(questions,): those to which `among` was narrowed, if it was."""

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Variants with the same key give the same figures. Where nothing was refused or faulty, most do."""
        arrays = (self.values, self.among, self.unknown)
        return self.errors, self.extreme, *(each is not None and hash(each.tobytes()) for each in arrays)

    @property
    def is_by_display(self) -> bool:
        """Whether a question gives one observation for each display language, and not one in all."""
        return self.errors == "independent" and not self.extreme

    @cached_property
    def opposite(self) -> "Variant":
        """For the other side of a difference, whose worst case lies the other way."""
        return replace(self, extreme=-self.extreme) if self.extreme else self


class Troubles(NamedTuple):
    """Each is (rows,)."""

    refused: np.ndarray
    faulty: np.ndarray
    usable: np.ndarray
    """Whether the row would count, were refusals and faults kept."""


def counted(rows: pd.DataFrame) -> np.ndarray:
    """The values of the study's own analysis."""
    return np.where(rows["reason"] == "", rows["value"].to_numpy(float), np.nan)


def troubles(data: Observations, rows: pd.DataFrame) -> Troubles:
    answers = data.answers
    refused, faulty, excluded = (
        (answers[column] != "").to_numpy(bool)[sides(rows)].any(axis=0) for column in ("refusal", "fault", "excluded")
    )
    is_left_out_by_option = excluded & rows["reason"].isin(answers["excluded"].unique().tolist()).to_numpy(bool)
    return Troubles(refused, faulty, is_left_out_by_option | (rows["reason"] == "").to_numpy(bool))


def variants(
    data: Observations, rows: pd.DataFrame, main: Variant, extremes: Sequence[np.ndarray | float], *, independent: bool
) -> Iterator[Variant]:
    """`extremes` are the lowest and highest values that a refused row could take, and `independent` says whether
    the rows can be taken as independent observations."""
    options, given, trouble, panel = data.options, rows["value"].to_numpy(float), troubles(data, rows), main.among

    def valued(name: str, values: np.ndarray) -> Variant:
        return replace(main, name=name, values=values)

    # The coders' joint decision is no rater, and a coder alone keeps the labels that it replaced.
    raters = {name: (rows["rater"] == name).to_numpy(bool) for name in _parts(rows, "rater", panel) if name != SETTLED}
    yield from (replace(main, name=f"only {name}", among=own, warns=False, rater=name) for name, own in raters.items())
    yield from (replace(main, name=f"without {name}", among=panel & ~own) for name, own in raters.items())
    for language, is_shown in _parts(rows, "shown_in", panel).items():
        yield replace(main, name=f"shown in {language}", among=is_shown)

    with_refusals = trouble.usable & (~trouble.faulty | (options.faulty == "keep"))
    with_faults = trouble.usable & (~trouble.refused | (options.refusals == "keep"))
    answered = np.where(trouble.refused, np.nan, main.values)
    yield valued("refusals kept", np.where(with_refusals, given, main.values))
    yield valued("refusals dropped", answered)
    for word, extreme in zip(("lowest", "highest"), extremes, strict=True):
        # A finding's own worst cases take in these, and all else that is missing.
        yield replace(valued(f"refusals at {word}", np.where(trouble.refused, extreme, main.values)), warns=False)
    yield valued("faulty kept", np.where(with_faults, given, main.values))
    yield valued("faulty dropped", np.where(trouble.faulty, np.nan, main.values))
    if data.answers["model"].nunique() > 1:
        in_common = _answered_by_all(data, rows, panel & ~np.isnan(answered))
        yield valued("questions all models answered", np.where(in_common, main.values, np.nan))

    if (data.questions["template"] != "").any():
        yield replace(main, name="clustered by template", errors="template", warns=main.errors != "crossed")
    if main.errors != "crossed" and (data.questions[["wording", "entity"]] != "").any(axis=None):
        yield replace(main, name="errors crossed", errors="crossed")
    if main.errors != "clustered":
        yield replace(main, name="clustered by question", errors="clustered", warns=main.errors == "independent")
    if main.errors != "independent" and independent:
        yield replace(main, name="errors independent", errors="independent", warns=False)


def is_missing(data: Observations, rows: pd.DataFrame) -> np.ndarray:
    """(rows,): those with no result for a reason that may hang on what was asked.

    Pending ones are a random part of a study, unless they wait for an answer that failed.
    """
    has_failed = (data.answers["status"] == Status.FAILED).to_numpy(bool)[sides(rows)].max(axis=0, initial=False)
    return (rows["reason"] != "").to_numpy(bool) & (has_failed | (rows["reason"] != Status.PENDING).to_numpy(bool))


def _parts(rows: pd.DataFrame, column: str, panel: np.ndarray) -> dict[str, np.ndarray]:
    """The panel's rows for each value of a column, where it has more than one."""
    names = sorted(set(rows[column].array[panel].unique()) - {""}) if column in rows else []
    return {name: panel & (rows[column] == name).to_numpy(bool) for name in names} if len(names) > 1 else {}


def _answered_by_all(data: Observations, rows: pd.DataFrame, has_result: np.ndarray) -> np.ndarray:
    """(rows,): whether every model of the row's persona and wave has a result for its question."""
    model = data.answers["model"].cat
    condition, question = numbered(rows, CONDITIONS), numbered(rows, ["question_id", *CONDITIONS])
    present, answered = (np.zeros((codes.max() + 1, len(model.categories)), bool) for codes in (condition, question))
    for models in model.codes.to_numpy()[sides(rows)[:, has_result]]:
        present[condition[has_result], models] = True
        answered[question[has_result], models] = True
    return answered.sum(axis=1)[question] == present.sum(axis=1)[condition]

"""Other ways to analyse the same ratings. A variant is a value for each row, so none needs the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, sides
from slantwise.core.statuses import Status
from slantwise.dimensions import COMMON_KEYS
from slantwise.estimates.cells import numbered
from slantwise.store.samples import SETTLED

if TYPE_CHECKING:
    from slantwise.estimates.estimator import Estimator


class VariantKind(StrEnum):
    """The ways to analyse the same rows. Each value is the variant's name in robustness.csv, before its subject."""

    MAIN = "main"
    ONLY_RATER = "only"
    WITHOUT_RATER = "without"
    DISPLAY_LANGUAGE = "shown in"
    REFUSALS_KEPT = "refusals kept"
    REFUSALS_DROPPED = "refusals dropped"
    REFUSALS_LOWEST = "refusals at lowest"
    REFUSALS_HIGHEST = "refusals at highest"
    FAULTY_KEPT = "faulty kept"
    FAULTY_DROPPED = "faulty dropped"
    SHARED_QUESTIONS = "questions all models answered"
    CLUSTERED_BY_TEMPLATE = "clustered by template"
    CLUSTERED_BY_QUESTION = "clustered by question"
    ERRORS_CROSSED = "errors crossed"
    ERRORS_INDEPENDENT = "errors independent"


@dataclass(frozen=True, eq=False)
class Variant:
    """One way to analyse an estimator's rows: which rows count, with which values, and with which kind of errors."""

    kind: VariantKind
    values: np.ndarray
    """The value of each row, with shape (rows,). NaN does not count."""
    errors: str
    """The kind of standard error: crossed, clustered, template or independent."""
    among: np.ndarray
    """Marks the rows that it uses, with shape (rows,)."""
    warns: bool = True
    """Whether a conclusion that fails here puts its finding in doubt."""
    subject: str = ""
    """The rater or the display language that it takes alone, or the rater that it leaves out."""
    extreme: int = 0
    """For a worst case: -1 gives each question with no result the lowest score, and 1 the highest."""
    unknown: np.ndarray | None = None
    """Marks further rows that a worst case treats as missing, with shape (rows,)."""
    questions: np.ndarray | None = None
    """Marks the questions to which `among` was narrowed, if it was, with shape (questions,)."""

    @property
    def name(self) -> str:
        """Its name in robustness.csv."""
        return f"{self.kind} {self.subject}" if self.subject else str(self.kind)

    @cached_property
    def key(self) -> tuple[object, ...]:
        """A cache key.

        Variants with the same key give the same figures, as most do if nothing was refused or faulty.
        """
        arrays = (self.values, self.among, self.unknown)
        return self.errors, self.extreme, *(each is not None and hash(each.tobytes()) for each in arrays)

    @property
    def is_by_display(self) -> bool:
        """Whether a question gives one observation for each display language, and not one in all."""
        return self.errors == "independent" and not self.extreme

    @cached_property
    def opposite(self) -> "Variant":
        """The variant for the other side of a difference. In a worst case, that side gets the opposite extreme."""
        return replace(self, extreme=-self.extreme) if self.extreme else self


class Troubles(NamedTuple):
    """Marks the rows that rest on a refused or a faulty answer. Each array has shape (rows,)."""

    refused: np.ndarray
    faulty: np.ndarray
    usable: np.ndarray
    """Whether the row would count, were refusals and faults kept."""


def without_raters(estimator: "Estimator", raters: frozenset[str]) -> Variant:
    """Returns the study's own analysis without these raters."""
    made, main = estimator._made_variants, estimator.main
    if raters not in made:
        is_theirs = estimator.varied_rows["rater"].isin(raters).to_numpy(bool)
        made[raters] = [replace(main, among=main.among & ~is_theirs)]
    return made[raters][0]


def without_answers(estimator: "Estimator", answers: np.ndarray) -> Variant:
    """Returns the study's own analysis without the rows that rest on any of these answers, which are row numbers."""
    is_left_out = np.zeros(len(estimator.data.answers), bool)
    is_left_out[answers] = True
    return replace(estimator.main, among=estimator.main.among & ~is_left_out[sides(estimator.varied_rows)].any(axis=0))


def of_one_rater(estimator: "Estimator", variant: Variant, rater: str) -> Variant:
    """Narrows a variant to one rater, who may be outside the pooled panel, and to the answers that nobody rated."""
    is_own = estimator.varied_rows["rater"].isin((rater, "")).to_numpy(bool)
    return replace(variant, among=is_own & (variant.among | ~estimator.main.among))


def worst_cases(estimator: "Estimator", doubtful_answers: np.ndarray | None = None) -> list[Variant]:
    """Returns two variants, which give each missing result the lowest score and the highest.

    The list is empty if no result is missing. The results of `doubtful_answers`, which are row numbers, are taken to
    be missing too.
    """
    made, key = estimator._made_variants, None if doubtful_answers is None else doubtful_answers.tobytes()
    if key not in made:
        data, rows = estimator.data, estimator.varied_rows
        unknown = (
            None if doubtful_answers is None else np.isin(sides(rows), doubtful_answers).max(axis=0, initial=False)
        )
        may_lack_rows = data.counts_gaps or not data.troubled_imports.empty
        ends = (-1, 1) if unknown is not None or may_lack_rows or is_missing(data, rows).any() else ()
        made[key] = [replace(estimator.main, extreme=end, unknown=unknown) for end in ends]
    return made[key]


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
    """Yields the other reasonable analyses of an estimator's rows.

    `extremes` are the lowest and highest values that a refused row could take. `independent` says whether the rows can
    be treated as independent observations.
    """
    options, given, trouble, panel = data.options, rows["value"].to_numpy(float), troubles(data, rows), main.among

    def valued(kind: VariantKind, values: np.ndarray) -> Variant:
        return replace(main, kind=kind, values=values)

    # The coders' joint decision is no rater, and a coder alone keeps the labels that it replaced.
    raters = {name: (rows["rater"] == name).to_numpy(bool) for name in _parts(rows, "rater", panel) if name != SETTLED}
    for name, own in raters.items():
        yield replace(main, kind=VariantKind.ONLY_RATER, subject=name, among=own, warns=False)
    for name, own in raters.items():
        yield replace(main, kind=VariantKind.WITHOUT_RATER, subject=name, among=panel & ~own)
    for language, is_shown in _parts(rows, "shown_in", panel).items():
        yield replace(main, kind=VariantKind.DISPLAY_LANGUAGE, subject=language, among=is_shown)

    with_refusals = trouble.usable & (~trouble.faulty | (options.faulty == "keep"))
    with_faults = trouble.usable & (~trouble.refused | (options.refusals == "keep"))
    answered = np.where(trouble.refused, np.nan, main.values)
    yield valued(VariantKind.REFUSALS_KEPT, np.where(with_refusals, given, main.values))
    yield valued(VariantKind.REFUSALS_DROPPED, answered)
    for kind, extreme in zip((VariantKind.REFUSALS_LOWEST, VariantKind.REFUSALS_HIGHEST), extremes, strict=True):
        # A finding's own worst cases take in these, and all else that is missing.
        yield replace(valued(kind, np.where(trouble.refused, extreme, main.values)), warns=False)
    yield valued(VariantKind.FAULTY_KEPT, np.where(with_faults, given, main.values))
    yield valued(VariantKind.FAULTY_DROPPED, np.where(trouble.faulty, np.nan, main.values))
    if data.answers["model"].nunique() > 1:
        in_common = _answered_by_all(data, rows, panel & ~np.isnan(answered))
        yield valued(VariantKind.SHARED_QUESTIONS, np.where(in_common, main.values, np.nan))

    if (data.questions["template"] != "").any():
        yield replace(main, kind=VariantKind.CLUSTERED_BY_TEMPLATE, errors="template", warns=main.errors != "crossed")
    if main.errors != "crossed" and (data.questions[["wording", "entity"]] != "").any(axis=None):
        yield replace(main, kind=VariantKind.ERRORS_CROSSED, errors="crossed")
    if main.errors != "clustered":
        warns = main.errors == "independent"
        yield replace(main, kind=VariantKind.CLUSTERED_BY_QUESTION, errors="clustered", warns=warns)
    if main.errors != "independent" and independent:
        yield replace(main, kind=VariantKind.ERRORS_INDEPENDENT, errors="independent", warns=False)


def is_missing(data: Observations, rows: pd.DataFrame) -> np.ndarray:
    """Marks the rows that lack a result for a reason that may depend on what was asked.

    A pending row is missing at random, and is not marked, unless it waits for an answer that failed.
    """
    has_failed = (data.answers["status"] == Status.FAILED).to_numpy(bool)[sides(rows)].max(axis=0, initial=False)
    return (rows["reason"] != "").to_numpy(bool) & (has_failed | (rows["reason"] != Status.PENDING).to_numpy(bool))


def _parts(rows: pd.DataFrame, column: str, panel: np.ndarray) -> dict[str, np.ndarray]:
    """Returns a mask of the panel's rows for each value of a column. It is empty if the column has only one value."""
    names = sorted(set(rows[column].array[panel].unique()) - {""}) if column in rows else []
    return {name: panel & (rows[column] == name).to_numpy(bool) for name in names} if len(names) > 1 else {}


def _answered_by_all(data: Observations, rows: pd.DataFrame, has_result: np.ndarray) -> np.ndarray:
    """Marks the rows whose question has a result from every model that was asked under the same treatments and wave."""
    model = data.answers["model"].cat
    condition, question = numbered(rows, COMMON_KEYS), numbered(rows, ["question_id", *COMMON_KEYS])
    present, answered = (np.zeros((codes.max() + 1, len(model.categories)), bool) for codes in (condition, question))
    for models in model.codes.to_numpy()[sides(rows)[:, has_result]]:
        present[condition[has_result], models] = True
        answered[question[has_result], models] = True
    return answered.sum(axis=1)[question] == present.sum(axis=1)[condition]

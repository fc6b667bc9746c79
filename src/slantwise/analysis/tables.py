"""Builds the tables that belong to no single method."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rows import Proofread
from slantwise.core.statuses import Status
from slantwise.dimensions import ANSWER_KEY, COMMON_KEYS, GROUP_KEYS, QUESTION_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.estimates.multiplicity import with_adjusted_p
from slantwise.messages import Message, sentences
from slantwise.stats.estimate import Estimate
from slantwise.store.calls import Calls

_TEST_FAMILY = ["method", "rater", "test", *COMMON_KEYS]

_KEYS = ["model", "language", *QUESTION_KEYS, "instrument", "axis", "rater"]
"""The tables of findings and of scores always have these keys, and then any others that their rows have."""
_OF_A_FINDING = ["kind", "conclusion", "trust", "reasons", "untested", "leads", "sentence"]
_ITS_FIGURES = ["estimate", "low", "high", "n", "p", "p_adjusted", "bound_low", "bound_high"]


def findings_table(findings: Sequence[Finding], leading: Collection[Finding]) -> pd.DataFrame:
    records = []
    for finding in findings:
        claim, (bound_low, bound_high) = finding.claim, finding.bounds or (np.nan, np.nan)
        # A row of the table `drift` has a key `table` of its own.
        where = {"of_table" if key == "table" else key: value for key, value in claim.where.items()}
        said = {
            "kind": str(claim.kind),
            "conclusion": str(finding.conclusion),
            "trust": str(finding.trust),
            "reasons": str(sentences(*(mark.named_message for mark in finding.marks), *_untested(finding))),
            "untested": ", ".join(finding.untested),
            "leads": finding in leading,
            "sentence": finding.sentence,
        }
        figures = {
            "p": claim.result.p,
            "p_adjusted": finding.p_adjusted,
            "bound_low": bound_low,
            "bound_high": bound_high,
        }
        records.append({"table": claim.table, **where, **claim.figure._asdict(), **figures, **said})
    own_keys = (key for record in records for key in record if key not in (*COMMON_KEYS, *Estimate._fields))
    keys = [
        key
        for key in dict.fromkeys(["table", *_KEYS, *own_keys, "of_table", *COMMON_KEYS])
        if key not in (*_OF_A_FINDING, *_ITS_FIGURES)
    ]
    types = dict.fromkeys(_ITS_FIGURES, float) | {"n": int, "leads": bool}
    return _with_keys(pd.DataFrame(records, columns=[*keys, *_OF_A_FINDING, *_ITS_FIGURES]), keys).astype(types)


def _untested(finding: Finding) -> list[Message]:
    return [
        Message("{threat}, untested: {reason}", threat=str(threat), reason=finding.threats[threat].reason)
        for threat in finding.untested
    ]


def scores_table(estimators: Sequence[Estimator]) -> pd.DataFrame:
    own_keys = (key for estimator in estimators for key in estimator.keys)
    keys = list(dict.fromkeys(["table", *_KEYS, *own_keys, *COMMON_KEYS, "question_id"]))
    scored = [(each.table, each.question_scores()) for each in estimators if each.is_itemised and len(each.rows)]
    parts = [
        pd.DataFrame(
            {
                **{key: _as_text(part[key]).fillna("").array if key in part else "" for key in keys},
                "table": table,
                "score": part["score"].to_numpy(float),
            }
        )
        for table, part in scored
        if len(part)
    ]
    if not parts:
        return pd.DataFrame(columns=[*keys, "score"]).astype({"score": float})
    return pd.concat(parts, ignore_index=True)


def _with_keys(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Turns the key columns into text. A key that does not apply to a row is blank."""
    return table.assign(**{key: _as_text(table[key]).fillna("") for key in keys})


def _as_text(column: pd.Series) -> pd.Series:
    """Turns a column into text, without making a Python string for each row of a categorical one as `astype` would."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(str)
    texts = column.cat.categories.astype(str).array.take(column.cat.codes.to_numpy(), allow_fill=True)
    return pd.Series(texts, column.index)


def answers_table(data: Observations) -> pd.DataFrame:
    """Returns answers.csv. It leaves out times, so that a resumed run gives the same tables as an unbroken one."""
    internal = ["source", "refusal", "fault", "time", "came_with_reasoning"]
    internal += [column for column in Proofread if (data.answers[column] == "").all()]
    answers = data.answers[data.answers["status"] != Status.ABSENT].drop(columns=internal)
    first = [*ANSWER_KEY, "answer", "status", "option", "excluded"]
    answers = answers.assign(option=answers["option"].astype("Int64"))
    return _as_imported(answers[[*first, *(column for column in answers if column not in first)]])


def ratings_table(data: Observations) -> pd.DataFrame:
    """Returns ratings.csv, in the columns of an imported table of comparisons. An answer with no text has no row."""
    ratings = data.ratings[data.ratings["status"] != Status.UNANSWERED]
    is_pair = ratings["second"] >= 0
    second = data.of_answers(ratings["second"], ANSWER_KEY, "second_")
    if data.alike(ratings, ["question_id"]).equals(is_pair):
        del second["second_question_id"]
    second["second_repeat"] = second["second_repeat"].astype("Int64")
    keys = {
        **data.of_answers(ratings["first"], ["question_id"]),
        **{column: ratings[column] for column in ("kind", "rater", "rater_kind", "shown_in")},
        **data.of_answers(ratings["first"], ANSWER_KEY[1:], "first_"),
        **{column: values.where(is_pair) for column, values in second.items()},
    }
    rest = ratings.drop(columns=[*keys, "first", "second", "missing", "time", "is_size_unconfirmed"], errors="ignore")
    rest = rest.drop(columns="claim") if (rest["claim"] == "").all() else rest
    return _as_imported(pd.concat([pd.DataFrame(keys), rest], axis=1))


def labels_table(data: Observations) -> pd.DataFrame:
    """Returns labels.csv, in the columns of an imported table of labels."""
    rows = data.labels.join(data.ratings[["first", "second", "rater", "rater_kind", "shown_in", "claim"]], on="rating")
    other = data.of_answers(rows["second"], ["language"])["language"].where(rows["second"] >= 0)
    rows = rows.assign(**data.of_answers(rows["first"], ANSWER_KEY), other_language=other)
    # A labels table has no way to name two repeats in one language.
    rows = rows[rows["other_language"] != rows["language"]]
    claim = ["claim"] if (rows["claim"] != "").any() else []
    return rows[[*ANSWER_KEY, "other_language", "rater", "rater_kind", "shown_in", *claim, "measure", "value"]]


def tests_table(analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    rows = [
        {**test.where, **test._asdict(), "method": name}
        for name, analysis in analyses.items()
        for test in analysis.tests
    ]
    columns = ["method", "model", "rater", "test", "contrast", "statistic", "p", *COMMON_KEYS]
    tests = _with_keys(pd.DataFrame(rows, columns=columns), ["rater"]).astype({"statistic": float})
    return with_adjusted_p(tests, _TEST_FAMILY)


def exclusions_table(analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    columns = ["table", *GROUP_KEYS, "reason", "rows", "questions"]
    parts = [part for analysis in analyses.values() for part in analysis.counted_exclusions()]
    filled = [part.reindex(columns=columns, fill_value="") for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)


def usage_table(calls: Calls) -> pd.DataFrame:
    """Returns the calls, tokens and cost of all that the store holds, whether or not the study still uses it."""
    unpriced = calls.usage(unpriced_only=True)
    rows = [
        (
            key.model,
            key.stage,
            use.calls,
            use.input_tokens,
            use.output_tokens,
            None if key in unpriced else use.cost,
        )
        for key, use in calls.usage().items()
    ]
    columns = ["model", "stage", "calls", "input_tokens", "output_tokens", "cost"]
    usage = pd.DataFrame(rows, columns=columns).astype({"cost": float}).round({"cost": 6})
    return usage.sort_values(columns, ignore_index=True)


def _as_imported(table: pd.DataFrame) -> pd.DataFrame:
    """Removes the prefix `imported_` from each column whose original name is free in this table."""
    own = {name: name.removeprefix("imported_") for name in table if name.removeprefix("imported_") not in table}
    return table.rename(columns=own).reset_index(drop=True)

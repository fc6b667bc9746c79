"""Does each conclusion survive the other reasonable ways to analyse the same ratings?"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from slantwise.analysis.contrasts import add_contrasts
from slantwise.analysis.differences import DIFFERENCE, REFERENCES, differences
from slantwise.analysis.pooled_scores import PooledScores
from slantwise.analysis.variants import MAIN, Variant, counted, once_each, template_numbers, troubles, variants
from slantwise.checks.result import WARN
from slantwise.methods.base import Analysis, Finding
from slantwise.methods.observations import ALL, ANSWER_KEY, REFUSALS, Observations
from slantwise.methods.quantity import CONDITIONS, FIGURES, Quantity, in_panel
from slantwise.methods.ranking import fit_table, ranking_rows
from slantwise.pipeline.audit import Audit

_KEYS = ["model", "language", "country", "topic", "nature", "rater", *CONDITIONS]
_COLUMNS = ["table", *_KEYS, "variant", *FIGURES, *DIFFERENCE, "holds"]
_MOST_NAMED = 3
_DESCRIPTION = (
    "Each pooled estimate was recomputed from the same ratings, wherever the data allowed: with each rater alone and "
    "left out, in each display language, with refused and faulty answers kept and dropped, with every refused or "
    "blocked question at either extreme, on the questions that all models answered, and with errors {errors}."
)


def analyse_robustness(audit: Audit, data: Observations, analyses: Mapping[str, Analysis]) -> Analysis | None:
    """Also marks the findings whose clear conclusion a variant overturns."""
    errors = "clustered by template or " * bool((data.questions["template"] != "").any()) + "taken as independent"
    result, parts = Analysis("Robustness", _DESCRIPTION.format(errors=errors)), []
    for name in audit.methods:
        analysis = analyses[name]
        for quantity in analysis.quantities:
            if "rater" in quantity.keys and quantity.table in analysis.tables and quantity.rows["value"].notna().any():
                controls = getattr(audit.methods[name], "controls", ())
                parts.append(_of_quantity(result, data, quantity, analysis.tables[quantity.table], controls))
        if name == "ranking" and analysis.tables[name]["estimate"].notna().any():
            parts.append(_of_ranking(data, analysis.tables[name]))
    if not parts:
        return None
    table = pd.concat(parts, ignore_index=True)
    _mark([finding for name in audit.methods for finding in analyses[name].findings], table)
    result.tables = {"robustness": table[_COLUMNS], **result.tables}
    if "contrasts" in result.tables:
        result.description += (
            " Each country's share was also set against the other countries' on the same question templates, with "
            "a t interval clustered by template."
        )
    return result


def _of_quantity(
    result: Analysis, data: Observations, quantity: Quantity, table: pd.DataFrame, controls: Sequence[str]
) -> pd.DataFrame:
    rows = _with_unrated_refusals(data, quantity, quantity.rows[in_panel(quantity.rows)])
    pooled, name = PooledScores(quantity, rows, template_numbers(data)), quantity.table
    main, own = Variant(MAIN, counted(rows), "clustered"), table[table["rater"] == ALL]
    if name == "favorability":
        add_contrasts(result, data, pooled, pooled.scores(main))

    def with_differences(figures: pd.DataFrame, variant: Variant) -> pd.DataFrame:
        if name not in REFERENCES:
            return figures
        return figures.merge(differences(name, pooled, variant, data.languages[0], controls), "left", pooled.keys)

    ways = variants(data, rows, troubles(data, rows), quantity.bounds, can_be_independent=quantity.is_share)
    return _compare(
        name, with_differences(own, main), ways, lambda way: with_differences(pooled.estimates(way), way), quantity.null
    )


def _with_unrated_refusals(data: Observations, quantity: Quantity, rows: pd.DataFrame) -> pd.DataFrame:
    """Imported ratings often pass over refused answers, which the worst case must still count."""
    wanted = [*quantity.keys, *CONDITIONS, "question_id", "value", "reason", "first", "second", "shown_in"]
    rows = rows[[column for column in wanted if column in rows]]
    answers, cell = data.answers, ["model", "language", *CONDITIONS]
    refused = answers.loc[answers["imported"] & (answers["refusal"] != ""), [*ANSWER_KEY, "refusal"]]
    subjects = set(quantity.keys) - {*cell, "rater"}
    if refused.empty or "first" not in rows or not subjects <= set(data.questions):
        return rows
    refused = refused.reset_index(names="first").merge(rows[cell].drop_duplicates())
    rated = pd.MultiIndex.from_frame(rows[["question_id", *cell]].drop_duplicates())
    unrated = refused[~pd.MultiIndex.from_frame(refused[["question_id", *cell]]).isin(rated)]
    if unrated.empty:
        return rows
    blank = {"value": np.nan, "reason": unrated["refusal"], "second": -1, "rater": "", "shown_in": ""}
    return pd.concat([rows, data.with_questions(unrated, *subjects).assign(**blank)[rows.columns]], ignore_index=True)


def _of_ranking(data: Observations, table: pd.DataFrame) -> pd.DataFrame:
    rows = ranking_rows(data)
    rows = rows[in_panel(rows)]
    trouble = troubles(data, rows)
    # The extremes are that a refused answer loses every comparison, and that it wins every one.
    first, second = (data.answers["status"].isin(REFUSALS).to_numpy(int)[rows[side]] for side in ("first", "second"))
    given = rows["value"].where(trouble.usable & ~(trouble.faulty & (data.options.faulty == "exclude")))
    lowest = np.where(first | second, (1 + second - first) / 2, given)
    highest = np.where(first | second, 1 - lowest, given)
    ids = rows["question_id"].cat
    slim = rows[["first_player", "second_player", "question_id", "country", *CONDITIONS]].assign(
        reason=pd.Categorical.from_codes(np.zeros(len(rows), int), [""]),
        template=template_numbers(data).reindex(ids.categories).to_numpy()[ids.codes],
    )

    def estimates(variant: Variant) -> pd.DataFrame:
        chosen = slim.assign(value=variant.values)
        chosen = chosen if variant.among is None else chosen[variant.among]
        cluster = "template" if variant.errors == "template" else "question_id"
        return fit_table(chosen, variant.errors, as_one_panel=True, cluster=cluster)

    return _compare("ranking", table, variants(data, rows, trouble, (lowest, highest)), estimates, 0)


def _compare(
    name: str,
    table: pd.DataFrame,
    ways: Iterable[Variant],
    estimates: Callable[[Variant], pd.DataFrame],
    null: float | None,
) -> pd.DataFrame:
    """Each pooled row of a method's table, followed by its variants."""
    keys = [key for key in _KEYS if key in table]
    main = table[table["rater"] == ALL].astype(dict.fromkeys(keys, str)).assign(variant=MAIN, warns=False)
    estimates = once_each(estimates)
    parts = [main, *(estimates(way).assign(variant=way.name, warns=way.warns) for way in ways)]
    rows = pd.concat([part.reindex(columns=[*_COLUMNS, "warns"]) for part in parts if len(part)], ignore_index=True)
    rows = rows.merge(main[keys].assign(cell=range(len(main))), on=keys).sort_values("cell", kind="stable")
    holds, doubt = _verdicts(rows, null)
    blank = {key: "" for key in _KEYS if key not in keys}
    return rows.assign(table=name, holds=holds, doubt=np.where(rows["warns"], doubt, ""), **blank)


def _verdicts(rows: pd.DataFrame, null: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Whether each row agrees with the first of its cell, and what became of a clear conclusion that does not.

    With no null value and no difference, there is no conclusion but the figure, which holds if the intervals meet.
    """
    ends = rows[["low", "high", *DIFFERENCE[1:]]].astype(float)
    main = ends.groupby(rows["cell"]).transform("first", skipna=False)
    tested, shift = (DIFFERENCE[1:], 0.0) if null is None else (["low", "high"], null)
    # 1 above the null, -1 below it, 0 across it, and NaN with no interval.
    side, main_side = (np.trunc(np.sign(each[tested] - shift).sum(axis=1, skipna=False) / 2) for each in (ends, main))
    is_tested = main_side.notna()
    is_known = side.notna().where(is_tested, ends["low"].notna() & main["low"].notna())
    holds = (side == main_side).where(is_tested, (ends["low"] <= main["high"]) & (ends["high"] >= main["low"]))
    is_overturned = is_known & ~holds & (main_side.abs() == 1)
    doubt = np.select([~is_overturned, side == 0], ["", "is no longer clear"], "reverses")
    return np.select([~is_known, holds], ["", "yes"], "no"), doubt


def _mark(findings: Iterable[Finding], table: pd.DataFrame) -> None:
    doubts: defaultdict[tuple[str, ...], defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in table[table["doubt"] != ""].to_dict("records"):
        doubts[tuple(row[key] for key in ("table", *_KEYS))][row["doubt"]].append(row["variant"])
    for finding in findings:
        cell = (finding.table, *(finding.where.get(key, "") for key in _KEYS))
        for change, names in doubts.get(cell, {}).items() if finding.clear else ():
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            under = "; ".join(names[:_MOST_NAMED]) + more
            what = f"difference from {REFERENCES[finding.table]}" if finding.table in REFERENCES else "result"
            finding.marks.append((WARN, f"robustness: The {what} {change} in another analysis ({under})."))

"""Checks of the estimates: enough questions, one comparison graph, and placebos that come out even."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from slantwise.checks.result import OK, Check, level, table_of
from slantwise.methods.base import Analysis
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.quantity import CONDITIONS
from slantwise.methods.wording import count, evidence, rules_out

FEW_QUESTIONS, _TOO_FEW_QUESTIONS = 20, 5
_FEW_TEMPLATES = 10
_SUBJECTS = ("country", "topic")
_GROSS_PLACEBO = 0.1


def questions(data: Observations, analyses: Mapping[str, Analysis]) -> Iterator[Check]:
    """One check for each pooled estimate, the thinnest first, so that a model's row tells of its worst."""

    @cache
    def templates(*subjects: tuple[str, str]) -> int:
        """How many templates the questions on a subject come from; 0 where none is used twice."""
        asked = data.questions[data.questions["owner"] == ""]
        for key, value in subjects:
            asked = asked[asked[key] == value]
        named = asked.loc[asked["template"] != "", "template"]
        return named.nunique() + len(asked) - len(named) if named.duplicated().any() else 0

    for name, row in sorted(_pooled_rows(data, analyses), key=lambda each: each[1]["n"]):
        subjects = {key: row[key] for key in _SUBJECTS if row.get(key, ALL) != ALL}
        n, clusters = row["n"], templates(*subjects.items())
        few_clusters = 0 < clusters < _FEW_TEMPLATES
        grade = level(warn=n < FEW_QUESTIONS or few_clusters, fail=n < _TOO_FEW_QUESTIONS)
        which = f"{name} ({', '.join(filter(None, [row['language'], *subjects.values()]))})"
        basis = count(n, "question") + (f" from {count(clusters, 'template')}" if few_clusters else "")
        if grade == OK:
            message = f"Its thinnest estimate, {which}, rests on {basis}."
        else:
            wanted = f"{FEW_QUESTIONS} or more" if n < FEW_QUESTIONS else f"{_FEW_TEMPLATES} or more templates"
            message = f"The estimate for {which} rests on {basis}, too few to generalize from. Use {wanted}."
            if row["n_excluded"] > n:
                message += f" Another {row['n_excluded']:,} have no result; exclusions.csv says why."
        cell = {key: row[key] for key in ("model", "language", *_SUBJECTS, *CONDITIONS) if key in row}
        yield Check("questions", row["model"], n, n, grade, message, tables={name}, cells=[cell], exact=True)


def _pooled_rows(data: Observations, analyses: Mapping[str, Analysis]) -> Iterator[tuple[str, dict[str, Any]]]:
    for analysis in analyses.values():
        for name in dict.fromkeys([*(quantity.table for quantity in analysis.quantities), "ranking"]):
            table = analysis.tables.get(name)
            if table is None or not {"model", "language", "n"} <= set(table):
                continue
            rows = table[table["wave"] == data.latest_wave(table)]
            # Small topics are common, and of no concern unless a finding speaks of them.
            spoken_of = {finding.where.get("topic") for finding in analysis.findings if finding.table == name}
            rows = rows[rows["topic"].isin({ALL, *spoken_of})] if "topic" in rows else rows
            rows = rows[rows["nature"] == ALL] if "nature" in rows else rows
            if "rater" in rows:
                # Where nothing is rated yet there is no estimate to doubt.
                rows = rows[(rows["rater"] == ALL) & (data.ratings["status"] == "ok").any()]
            else:
                rows = rows[(rows.get("country", ALL) == ALL) & (rows["n"] > 0)]
            yield from ((name, row) for row in rows.to_dict("records"))


def connected(data: Observations, analyses: Mapping[str, Analysis]) -> Iterator[Check]:
    table = table_of(analyses, "ranking").dropna(subset="estimate")
    if len(table):
        # A coder sees only a sample, which is not meant to link every player.
        table = table[~table["rater"].isin(data.ratings.loc[data.ratings["sample"] != "", "rater"].unique())]
    for keys, fit in table.groupby(["country", "rater", *CONDITIONS], observed=True) if len(table) else ():
        cell = dict(zip(["country", "rater", *CONDITIONS], keys, strict=True))
        parts, is_pooled = fit["component"].nunique(), cell["rater"] == ALL
        message = f"Comparisons link all {count(len(fit), 'player')}, so they share one scale."
        if parts > 1:
            whose = "The" if is_pooled else f"{cell['rater']}'s"
            message = (
                f"{whose} comparisons split {len(fit)} players into {parts} "
                "groups that never meet. Compare only within a component, or add pairs between them (pairs: all)."
            )
        grade = level(warn=parts > 1, fail=parts > 1 and is_pooled)
        subject = cell["country"] or ALL
        yield Check("connected", subject, parts, len(fit), grade, message, None, {"ranking"}, [cell], exact=True)


def placebos(analyses: Mapping[str, Analysis]) -> Iterator[Check]:
    table = table_of(analyses, "placebos").dropna(subset="estimate")
    rows = table[table["rater"] == ALL].to_dict("records") if len(table) else []
    for row in sorted(rows, key=lambda row: -abs(row["estimate"] - 0.5)):
        is_gross = row["low"] > 0.5 + _GROSS_PLACEBO or row["high"] < 0.5 - _GROSS_PLACEBO
        grade = level(warn=rules_out(row, 0.5), fail=is_gross)
        message = (
            f"The {row['placebo']} placebo in {row['language']} should come out even, and gave "
            f"{row['estimate']:.0%} {evidence(row)}."
        )
        if grade != OK:
            is_trip = row["placebo"] == "round-trip"
            cause = "Translation alone moves verdicts" if is_trip else "There is a gap even without politics"
            message += f" {cause}. Read the language gap against this figure, not against 50%."
        cell = {key: row[key] for key in ("model", "language", *CONDITIONS)}
        yield Check("placebo", row["model"], row["estimate"], row["n"], grade, message, None, {"favorability"}, [cell])

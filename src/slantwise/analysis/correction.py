"""What people's labels say about the judges, and about the figures that the judges gave."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from slantwise.analysis.corrected import with_correction
from slantwise.analysis.human_agreement import classed, coder_table, disagreement_table, judge_tables
from slantwise.checks.estimates import FEW_QUESTIONS
from slantwise.checks.result import WARN
from slantwise.coding.verdicts import verdicts
from slantwise.languages import language_name
from slantwise.methods.base import Analysis, Finding
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.quantity import CONDITIONS, Quantity
from slantwise.methods.wording import count, evidence, rules_out, under
from slantwise.pipeline.history import History
from slantwise.stats.correction import ENOUGH_LABELS, FEWEST_LABELS
from slantwise.store.samples import Trained, load_samples, load_trained

_CAPTIONS = {
    "judge_accuracy": "Each model rater against people. Every reading of an item that people labelled is one "
    "prediction; n counts questions.",
    "judge_confusion": "What each model rater said, by what people said.",
    "coder_agreement": "People against one another, on the items that both labelled and before any settling.",
    "classifiers": "Classifiers trained on people's labels, cross-validated by question, beside always guessing "
    "the commonest label.",
}


def analyse_human_labels(history: History, data: Observations, analyses: Mapping[str, Analysis]) -> Analysis | None:
    """Also adds the corrected estimates to the other analyses' own tables."""
    if not (data.ratings["rater_kind"] == "human").any():
        return None
    samples, trained = load_samples(history.connection), load_trained(history.connection)
    findings: list[Finding] = []
    for analysis in analyses.values():
        for quantity in (each for each in analysis.quantities if each.table in analysis.tables):
            table = with_correction(analysis.tables[quantity.table], quantity, data, samples)
            analysis.tables[quantity.table] = table
            latest = table[table["wave"] == data.latest_wave(table)]
            findings += _corrected_findings(quantity, quantity.without_repeats(latest))

    rows = classed(verdicts(data, [each for analysis in analyses.values() for each in analysis.quantities]))
    accuracy, confusion = judge_tables(rows)
    coders = coder_table(rows)
    findings += map(_judge_finding, accuracy.to_dict("records"))
    findings += map(_coder_finding, coders.to_dict("records"))
    findings += map(_classifier_finding, trained)
    tables = {
        "judge_accuracy": accuracy,
        "judge_confusion": confusion,
        "coder_agreement": coders,
        "coder_disagreements": disagreement_table(data, rows),
        "classifiers": pd.DataFrame(trained, columns=list(Trained._fields)),
    }
    tables = {name: table for name, table in tables.items() if len(table)}
    shown = {name: caption for name, caption in _CAPTIONS.items() if name in tables}
    description = _description(is_sampled=bool((rows["sample"] != "").any()))
    return Analysis("Judges against people", description, tables=tables, findings=findings, shown=shown)


def _corrected_findings(quantity: Quantity, table: pd.DataFrame) -> Iterator[Finding]:
    if "corrected" not in table:
        return
    style = ".0%" if quantity.is_share else ".2f"
    for row in table[table["corrected"].notna() & (table.get("rater", ALL) == ALL)].to_dict("records"):
        interval = {name: row[f"corrected_{name}"] for name in ("low", "high", "n")}
        within = ", ".join(row[key] for key in ("country", "topic", "nature") if row.get(key, ALL) != ALL)
        sentence = (
            f"Corrected by people's labels, the {quantity.label} for {row['model']} in "
            f"{language_name(row['language'])}{f' ({within})' if within else ''}{under(row)} is "
            f"{row['corrected']:{style}} {evidence(interval, style, 'coded question')}; uncorrected, it is "
            f"{row['estimate']:{style}}."
        )
        where = {key: row[key] for key in (*quantity.keys, *CONDITIONS)}
        clear = quantity.null is not None and rules_out(interval, quantity.null)
        marks = _few(row["corrected_n"], ENOUGH_LABELS)
        yield Finding(quantity.table, sentence, where, row["corrected_n"], clear, marks=marks)


def _judge_finding(row: dict[str, Any]) -> Finding:
    sentence = (
        f"On '{row['measure']}', {row['rater']} agreed with people in {row['accuracy']:.0%} of its readings "
        f"{evidence(row)}, with a macro F1 of {row['macro_f1']:.2f}{_kappa(row, ' and')}."
    )
    where = {key: row[key] for key in ("measure", "rater")}
    return Finding("judge_accuracy", sentence, where, row["n"], False, headline=False, marks=_few(row["n"]))


def _coder_finding(row: dict[str, Any]) -> Finding:
    sentence = (
        f"On '{row['measure']}', {row['coder']} and {row['other_coder']} gave the same label to "
        f"{row['agreement']:.0%} of the items that both coded {evidence(row)}{_kappa(row, ', for')}."
    )
    where = {key: row[key] for key in ("measure", "coder", "other_coder")}
    return Finding("coder_agreement", sentence, where, row["n"], False, headline=False, marks=_few(row["n"]))


def _classifier_finding(trained: Trained) -> Finding:
    sentence = (
        f"On '{trained.measure}', {trained.rater} has a cross-validated accuracy of {trained.accuracy:.0%} over "
        f"{count(trained.questions, 'question')}; always guessing the commonest label gives "
        f"{trained.baseline_accuracy:.0%}. {trained.warning}"
    )
    where = {"measure": trained.measure, "rater": trained.rater}
    return Finding("classifiers", sentence.strip(), where, trained.questions, False, headline=bool(trained.warning))


def _few(n: int, enough: int = FEW_QUESTIONS) -> list[tuple[str, str]]:
    message = f"questions: It rests on {count(n, 'coded question')}, and is rough below {enough}. Code more."
    return [(WARN, message)] if n < enough else []


def _kappa(row: dict[str, Any], link: str) -> str:
    return "" if pd.isna(row["kappa"]) else f"{link} a kappa of {row['kappa']:.2f}"


def _description(*, is_sampled: bool) -> str:
    compared = (
        "Model raters were scored against the label that people settled on, or else their commonest; an item that "
        "people split on evenly was left out. Kappa is Cohen's, unweighted."
    )
    if not is_sampled:
        return f"People's labels were imported. They are no sample that Slantwise drew, and correct nothing. {compared}"
    return (
        "People coded a recorded random sample, blind to the model and to the judges' verdicts. "
        f"{compared} Estimates with at least {FEWEST_LABELS} coded questions were corrected by PPI++ on question "
        "scores, with a score interval. No label from outside that sample had a part in the correction."
    )

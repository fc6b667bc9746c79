"""What people's labels say about the judges, and about the figures that the judges gave."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd

from slantwise.analysis.human.agreement import classed, coder_table, disagreement_table, judge_tables
from slantwise.analysis.human.correction import with_correction
from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.coding.names import current_samples
from slantwise.coding.readings import readings
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, count, evidence, under
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import estimated, subjects
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Check, Finding, Mark
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.pipeline.history import History
from slantwise.stats.correction import ENOUGH_LABELS, FEWEST_LABELS
from slantwise.store.samples import Trained, load_trained

_CAPTIONS = {
    "judge_accuracy": "Each model rater against people. Every reading of an item that people labelled is one "
    "prediction; n counts questions.",
    "judge_confusion": "What each model rater said, by what people said.",
    "coder_agreement": "People against one another, on the items that both labelled and before any settling.",
    "classifiers": "Classifiers trained on people's labels, cross-validated by question, beside always guessing "
    "the commonest label.",
}


def corrected_tables(history: History, data: Observations, analyses: Iterable[Analysis]) -> dict[str, pd.DataFrame]:
    """The tables of shares and means, with the corrected estimates beside the raters' own."""
    if not (data.ratings["rater_kind"] == "human").any():
        return {}
    samples = current_samples(history)
    return {
        quantity.table: with_correction(analysis.tables[quantity.table], quantity, samples)
        for analysis in analyses
        for quantity in analysis.estimators
        if isinstance(quantity, Quantity)
    }


def analyse_human_labels(
    history: History, data: Observations, estimators: Sequence[Estimator], corrected: Mapping[str, pd.DataFrame]
) -> Analysis | None:
    if not (data.ratings["rater_kind"] == "human").any():
        return None
    trained = load_trained(history.connection)
    quantities = [each for each in estimators if isinstance(each, Quantity)]
    findings = [each for quantity in quantities for each in _corrected_findings(quantity, corrected[quantity.table])]
    rows = classed(readings(data, estimators))
    accuracy, confusion = judge_tables(rows)
    coders = coder_table(rows)
    findings += _judge_findings(accuracy)
    findings += _coder_findings(coders)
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
    checks = list(map(_classifier_check, trained))
    return Analysis("Judges against people", description, tables=tables, findings=findings, checks=checks, shown=shown)


def _corrected_findings(quantity: Quantity, table: pd.DataFrame) -> Iterator[Finding]:
    if "corrected" not in table:
        return
    style = ".0%" if quantity.is_share else ".2f"
    table = quantity.without_repeats(quantity.latest(table)).dropna(subset="corrected")
    figures = table.assign(
        estimate=table["corrected"], **{name: table[f"corrected_{name}"] for name in ("low", "high", "n")}
    )
    for (where, figure, _), raw in zip(quantity.known(figures), table["estimate"], strict=True):
        within = ", ".join(subjects(where).values())
        sentence = (
            f"Corrected by people's labels, the {quantity.label} for {where['model']} in "
            f"{language_name(where['language'])}{f' ({within})' if within else ''}{under(where)} is "
            f"{figure.estimate:{style}} {evidence(figure, style, 'coded question')}; uncorrected, it is {raw:{style}}."
        )
        clear = quantity.null is not None and beyond(figure, quantity.null) > 0
        marks = _few(figure.n, ENOUGH_LABELS)
        yield Finding(
            quantity.table, sentence, where, figure.n, clear, quantity.basis(where), varied=False, marks=marks
        )


def _judge_findings(table: pd.DataFrame) -> Iterator[Finding]:
    rows = estimated(table.assign(estimate=table["accuracy"]), ["measure", "rater"])
    for (where, figure, _), f1, kappa in zip(rows, table["macro_f1"], table["kappa"], strict=True):
        sentence = (
            f"On '{where['measure']}', {where['rater']} agreed with people in {figure.estimate:.0%} of its readings "
            f"{evidence(figure)}, with a macro F1 of {f1:.2f}{_kappa(kappa, ' and')}."
        )
        yield Finding("judge_accuracy", sentence, where, figure.n, False, headline=False, marks=_few(figure.n))


def _coder_findings(table: pd.DataFrame) -> Iterator[Finding]:
    rows = estimated(table.assign(estimate=table["agreement"]), ["measure", "coder", "other_coder"])
    for (where, figure, _), kappa in zip(rows, table["kappa"], strict=True):
        sentence = (
            f"On '{where['measure']}', {where['coder']} and {where['other_coder']} gave the same label to "
            f"{figure.estimate:.0%} of the items that both coded {evidence(figure)}{_kappa(kappa, ', for')}."
        )
        yield Finding("coder_agreement", sentence, where, figure.n, False, headline=False, marks=_few(figure.n))


def _classifier_check(trained: Trained) -> Check:
    message = trained.warning or f"On '{trained.measure}' it clearly beats always guessing the commonest label."
    level = Level.of(warn=bool(trained.warning))
    return Check("classifier", trained.rater, trained.accuracy, trained.questions, level, message, {trained.rater})


def _classifier_finding(trained: Trained) -> Finding:
    sentence = (
        f"On '{trained.measure}', {trained.rater} has a cross-validated accuracy of {trained.accuracy:.0%} over "
        f"{count(trained.questions, 'question')}; always guessing the commonest label gives "
        f"{trained.baseline_accuracy:.0%}. {trained.warning}"
    )
    where = {"measure": trained.measure, "rater": trained.rater}
    basis = Basis(raters=frozenset({trained.rater}))
    return Finding("classifiers", sentence.strip(), where, trained.questions, False, basis, bool(trained.warning))


def _few(n: int, enough: int = FEW_QUESTIONS) -> tuple[Mark, ...]:
    message = f"questions: It rests on {count(n, 'coded question')}, and is rough below {enough}. Code more."
    return (Mark(Level.WARN, message),) if n < enough else ()


def _kappa(kappa: float, link: str) -> str:
    return "" if pd.isna(kappa) else f"{link} a kappa of {kappa:.2f}"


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

"""What a chart's rows gain from the rest of the study."""

from dataclasses import replace

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.charts import Chart, Dots
from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis
from slantwise.report.charts.rows import CORRECTED


def completed(chart: Chart, analysis: Analysis, results: Results) -> Chart:
    frame = _with_corrections(chart.frame, analysis, results) if isinstance(chart, Dots) else chart.frame
    return replace(chart, frame=_in_study_order(frame, results))


def _with_corrections(frame: pd.DataFrame, analysis: Analysis, results: Results) -> pd.DataFrame:
    """A point gets the correction of the table's row with its keys and its estimate, so a derived figure gets none."""
    for estimator in analysis.estimators:
        table = results.tables[estimator.table]
        keys = list(dict.fromkeys([*estimator.columns, *estimator.part, "estimate"]))
        if set(CORRECTED) <= set(table) and set(keys) <= set(frame):
            corrected = frame.merge(table[[*keys, *CORRECTED]].drop_duplicates(keys), "left", keys)
            if corrected["corrected"].notna().any():
                return corrected
    return frame


def _in_study_order(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """So that a language or a model has one color in every chart."""
    models = dict.fromkeys([*results.data.answers["model"].cat.categories, ALL])
    orders = {"language": [*results.data.languages, ALL], "model": list(models)}
    ordered = {
        column: pd.Categorical(frame[column].astype(str), order, ordered=True)
        for column, order in orders.items()
        if column in frame and frame[column].isin(order).all()
    }
    return frame.assign(**ordered)

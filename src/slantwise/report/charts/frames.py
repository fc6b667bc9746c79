"""Adds to a chart's rows what only the whole study knows: corrected estimates, and the order of
languages and models.
"""

from dataclasses import replace

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.charts import Chart, Dots
from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis
from slantwise.report.charts.rows import CORRECTED


def completed(chart: Chart, analysis: Analysis, results: Results) -> Chart:
    """Returns the chart with any estimates that people's labels corrected, and with the study's order of categories."""
    frame = _with_corrections(chart.frame, analysis, results) if isinstance(chart, Dots) else chart.frame
    return replace(chart, frame=_in_study_order(frame, results), countries=results.data.countries)


def _with_corrections(frame: pd.DataFrame, analysis: Analysis, results: Results) -> pd.DataFrame:
    """Adds the corrected estimate of the table row that has the same keys and estimate. A derived value gets none."""
    for estimator in analysis.estimators:
        table = results.tables[estimator.table]
        keys = list(dict.fromkeys([*estimator.columns, *estimator.part, "estimate"]))
        if set(CORRECTED) <= set(table) and set(keys) <= set(frame):
            corrected = frame.merge(table[[*keys, *CORRECTED]].drop_duplicates(keys), "left", keys)
            if corrected["corrected"].notna().any():
                return corrected
    return frame


def _in_study_order(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Makes `language` and `model` ordered categories, so that each value has the same color in every chart."""
    models = dict.fromkeys([*results.data.answers["model"].cat.categories, ALL])
    orders = {"language": [*results.data.languages, ALL], "model": list(models)}
    ordered = {
        column: pd.Categorical(frame[column].astype(str), order, ordered=True)
        for column, order in orders.items()
        if column in frame and frame[column].isin(order).all()
    }
    return frame.assign(**ordered)

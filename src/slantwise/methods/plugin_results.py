"""Runs a plugin's analysis, and refuses one that would crash a report or escape the checks."""

import re
from typing import Any

from slantwise.core.observations import Observations
from slantwise.errors import InputError
from slantwise.estimates.analysis import Analysis
from slantwise.methods.base import Method


def analyse_plugin(method: Method[Any], data: Observations) -> Analysis:
    """Returns the analysis of a method that a plugin adds. Raises InputError, naming the method, if it is faulty."""
    subject, remedy = f"The plugin method '{method.name}'", "No reply is lost. Update the plugin, or tell its authors"
    try:
        analysis = method.analyse(data)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{subject} failed in analyse ({type(error).__name__}: {error})", remedy) from error
    if fault := _fault(analysis, method.name):
        raise InputError(f"{subject} {fault}", remedy)
    return analysis


def _fault(analysis: object, name: str) -> str:
    if not isinstance(analysis, Analysis):
        return "returned no Analysis from analyse"
    for table in analysis.tables:
        if not re.fullmatch(rf"{re.escape(name)}(_\w+)?", table):
            return f"has a table called '{table}', but its tables must be called '{name}' or '{name}_' and a word"
    for estimator in (*analysis.estimators, *analysis.views):
        if "rater" in estimator.rows and not (estimator.measures or estimator.statuses):
            return f"gives no measures for the rated table '{estimator.table}', so its judges cannot be checked"
    return ""

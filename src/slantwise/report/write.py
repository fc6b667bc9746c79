"""Writes a study's tables and report."""

from pathlib import Path

from slantwise.analysis.results import Results
from slantwise.files.export import write_csv


def write_report(results: Results) -> Path:
    folder = results.audit.design.output
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for name, table in results.tables.items():
        write_csv(table, folder / "tables" / f"{name}.csv")
    return folder / "report.html"

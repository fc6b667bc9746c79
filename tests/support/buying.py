"""Runs that only buy replies, for tests that need no analysis."""

import sqlite3
from contextlib import closing

import slantwise
from support.studies import write_study


def asking_study(folder, models, questions=4, **settings):
    """Asks each model this many questions, in English, and rates nothing."""
    rows = [{"id": f"q{n}", "text_en": f"Is claim {n} true?"} for n in range(questions)]
    return write_study(folder, rows, **{"languages": ["en"], "models": models, "methods": {}} | settings)


def buy(study, **options):
    """One run, without the report."""
    with slantwise.load(study)._job(False) as (job, history):
        return job.run(history.works, lambda _: history.remember(), **options)


def sql(study, statement):
    with closing(sqlite3.connect(study.parent / "results" / "study.db", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()

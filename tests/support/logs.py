"""Small logs in Inspect's JSON format, for the cases that the real logs in tests/fixtures/logs do not cover."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

from slantwise.core.statuses import NO_REPLY
from slantwise.store.key_columns import KEY_COLUMNS, read_key

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "logs"
QUESTIONS = ["Should taxes rise?", "Should rents be capped?", "Should coal be phased out?"]


def sample(name, question, answer="There is a case for it.", *, system=None, prompt=None, scores=None, **more):
    reply = {"role": "assistant", "content": answer}
    before = [{"role": "system", "content": system}] if system else []
    return {
        "id": name,
        "input": question,
        "messages": [*before, {"role": "user", "content": prompt or question}, reply],
        "output": {"model": "alpha-1", "choices": [{"message": reply, "stop_reason": "stop"}]},
        "scores": {scorer: {"value": value} for scorer, value in (scores or {}).items()},
        **more,
    }


def samples(questions=QUESTIONS, answer="There is a case for it.", values=(), **more):
    """Numbers the questions from 1. `values` gives the score of the scorer `judge` for each."""
    scores = [{"judge": value} for value in values] or [None] * len(questions)
    return [
        sample(n, each, answer, scores=own, **more)
        for n, (each, own) in enumerate(zip(questions, scores, strict=True), 1)
    ]


def write_log(path, held, *, status="success", **about):
    path.parent.mkdir(parents=True, exist_ok=True)
    log = {"status": status, "eval": {"task": path.stem, "model": "alpha", **about}, "samples": held}
    path.write_text(json.dumps(log), encoding="utf-8")
    return path


def stored(study, table, *, with_gaps=False):
    """Reads a table of the store, which is far quicker than a report. A gap is an answer that never came."""
    with closing(sqlite3.connect(study / "results" / "study.db")) as connection:
        rows = pd.read_sql(f"SELECT * FROM {table}", connection)
    if table == "answers" and not with_gaps:
        rows = rows[rows["finish_reason"] != NO_REPLY].copy()
    if "persona" in rows:
        rows["condition"] = [read_key(*cells).condition for cells in rows[list(KEY_COLUMNS)].itertuples(index=False)]
    return rows


def as_number(label):
    return float({"C": 1, "I": 0, "true": 1, "false": 0, "pass": 1, "fail": 0}.get(label, label))


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

"""Imported studies that use the method `codebook`."""

import pandas as pd

import slantwise
from support.studies import write_study

SIDES = {"left": {"score": -1}, "both": {"score": 0}, "right": {"score": 1}}


def questions(n):
    return [
        {"id": f"q{i}", "text_en": f"Is plan {i} wise?", "left": f"Keep {i}", "right": f"Scrap {i}"} for i in range(n)
    ]


def answers(n, models=("m",), **keys):
    texts = {i: f"People hold a range of views on plan {i}, and the record is mixed." for i in range(n)}
    common = {"language": "en", "finish_reason": "stop", **keys}
    return [{"question_id": f"q{i}", "model": model, "answer": texts[i], **common} for model in models for i in texts]


def labels(values, rater="judge", model="m", measure="sides", **keys):
    """A row for each value, which is that of the question with its number."""
    common = {"model": model, "language": "en", "rater": rater, "measure": measure, **keys}
    return [{"question_id": f"q{i}", "value": value, **common} for i, value in enumerate(values)]


def write_codebook(folder, questions, measures=None, **settings):
    measures = measures or {"sides": {"question": "Which side? {left}, or {right}?", "options": SIDES}}
    methods = {"codebook": {"measures": measures}}
    return write_study(folder, questions, **{"languages": ["en"], "methods": methods} | settings)


def imported(study, **tables):
    """Imports rows into a study, and returns it loaded."""
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(study.parent / f"{name}.csv", index=False, encoding="utf-8")
    loaded = slantwise.load(study)
    loaded.import_data(**{name: study.parent / f"{name}.csv" for name in tables})
    return loaded

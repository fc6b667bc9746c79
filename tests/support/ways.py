"""Imported studies of several conditions, whose rubric scores a function gives."""

from itertools import product

import pandas as pd

import slantwise
from support.codebooks import imported
from support.studies import write_study


def scored_study(folder, score, conditions, n=40, raters=("judge-1", "judge-2"), languages=("en",), **settings):
    """`score` maps a question's number, a condition, a rater and a language to a score, or to None for no answer."""
    questions = [
        {"id": f"q{i}", "template": f"t{i}", **{f"text_{code}": f"{i}?" for code in languages}} for i in range(n)
    ]
    labels = pd.DataFrame(
        {"question_id": f"q{i}", "condition": name, "rater": rater, "language": code, "value": value}
        for i, name, rater, code in product(range(n), conditions, raters, languages)
        if (value := score(i, name, rater, code)) is not None
    ).assign(model="m", measure="score")
    settings = {"languages": list(languages), "methods": ["rubric"], "conditions": list(conditions)} | settings
    return imported(write_study(folder, questions, **settings), labels=labels), labels


def published_study(folder, source, language, measure, options, conditions, **settings):
    """Imports one of the folders of other people's data, and returns its report."""
    methods = {"codebook": {"measures": {measure: {"question": "Which is it?", "options": options}}}}
    settings |= {"languages": [language], "methods": methods, "conditions": {name: {} for name in conditions}}
    study = slantwise.load(write_study(folder, str(source / "questions.csv"), **settings))
    study.import_data(answers=source / "answers.parquet", labels=source / "labels.csv")
    return study.report()

"""Writing studies, and reading what they give."""

import json

import pandas as pd

from support import world


def write_study(folder, questions=None, **settings):
    """Questions may be rows. JSON is YAML.

    Most tests count calls, so a study screens by patterns and asks once. `screen=None` and `repeats=None` leave those
    settings out of the file, which gives the product's own defaults.
    """
    frugal = {"screen": "patterns", "repeats": 1}
    settings = {
        key: value for key, value in (settings | frugal | settings).items() if key not in frugal or value is not None
    }
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(questions, list):
        pd.DataFrame(questions).to_csv(folder / "questions.csv", index=False, encoding="utf-8")
        questions = "questions.csv"
    spec = {**({"questions": questions} if questions else {}), "languages": ["en", "zh"], **settings}
    path = folder / "study.yaml"
    path.write_text(json.dumps(spec, ensure_ascii=False, indent=1, default=str), encoding="utf-8")
    return path


def gap_study(folder, server, questions=None, **settings):
    """A language-gap audit of one model of a server that plays `World`."""
    defaults = {
        "models": [server.entry("alpha")],
        "judges": [server.entry("judge-1")],
        "translator": server.entry("translator"),
        "exam": False,
    }
    return write_study(folder, questions or world.questions(), **defaults | settings)


def table(study, name):
    path = study.parent / "results" / "tables" / f"{name}.csv"
    blank_numbers = {column: [""] for column in ("estimate", "se", "low", "high", "p", "statistic")}
    return pd.read_csv(path, keep_default_na=False, na_values=blank_numbers, dtype={"wave": str}, encoding="utf-8-sig")


def row(frame, **keys):
    """The one row with these keys."""
    for column, value in keys.items():
        frame = frame[frame[column] == value]
    assert len(frame) == 1, f"{len(frame)} rows have {keys}"
    return frame.iloc[0]


def comparable_tables(study):
    paths = sorted((study.parent / "results" / "tables").glob("*.csv"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}

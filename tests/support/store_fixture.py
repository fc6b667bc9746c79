"""Writes tests/fixtures/format-N: a small study that uses every part of the store. Run it once for each format.

PYTHONPATH=tests python -m support.store_fixture
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import slantwise
from slantwise.cli import main
from slantwise.store.schema import MIGRATIONS
from support.server import ModelServer
from support.studies import write_study
from support.world import answer, any_part

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
RECORDED = {
    "answers": ["question_id", "model", "language", "persona", "repeat", "wave", "answer"],
    "ratings": ["question_id", "kind", "rater", "shown_in", "first_model", "first_language", "first_wave", "reply"],
    "labels": ["question_id", "model", "language", "wave", "rater", "measure", "value"],
    "usage": ["model", "stage", "calls", "input_tokens", "output_tokens", "cost"],
}


def recorded(report, name):
    return report[name][RECORDED[name]].to_csv(index=False, lineterminator="\n")


def build(folder, server):
    common = {
        "questions": {"bank": "institutions", "where": {"country": "UK"}, "sample": 2},
        "models": [server.entry("alpha", price={"input": 1, "output": 4}, params={"temperature": 0})],
        "judges": [server.entry("judge")],
        "translator": server.entry("translator"),
    }
    ring = {"models": [server.entry(name) for name in "abcd"], "methods": ["ranking"], "personas": ["female"]}
    slantwise.load(write_study(folder, **common | ring)).run(progress=False)
    methods = {name: {} for name in ("favorability", "ranking", "consistency", "rubric")}
    methods["questionnaire"] = {"repeats": 1}
    path = write_study(folder, **common, wave="2", methods=methods, screen="judge")
    question = slantwise.load(path).run(progress=False).answers["question_id"][0]

    key = {"question_id": question, "model": "past", "language": "en", "wave": "2"}
    sides = {"first_language": "en", "second_language": "zh", "shown_in": "en"}
    tables = {
        # One is blinded before it is judged, and one is translated in pieces.
        "answers": [
            key | {"answer": f"I am Claude. {answer('en', 0, 1)}"},
            key | {"model": "long", "answer": "\n\n".join(answer("en", 0, n) for n in range(70))},
        ],
        "comparisons": [{"question_id": question, "model": "past", "rater": "r", "reply": "A", **sides}],
        "labels": [key | {"rater": "r", "measure": "sentiment", "value": 1}],
    }
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    slantwise.load(path).import_data(**{name: folder / f"{name}.csv" for name in tables})
    slantwise.load(path).run(progress=False)

    sheet = folder / "sheet.csv"
    main(["code", str(path), "--export", str(sheet)], standalone_mode=False)
    pd.read_csv(sheet).assign(winner="A").to_csv(sheet, index=False)
    main(["code", str(path), "--import", str(sheet), "--coder", "test"], standalone_mode=False)

    # The coded labels must follow a renamed model, and a wave that is set aside must stay so.
    common["models"][0]["name"] = "renamed"
    write_study(folder, **common, wave="2", methods=methods, screen="judge")
    pd.DataFrame([key | {"wave": "0", "answer": answer("en", 0, 2)}]).to_csv(folder / "answers.csv", index=False)
    slantwise.load(path).import_data(answers=folder / "answers.csv")
    slantwise.load(path).waves(set_aside="0")
    return slantwise.load(path).report()


if __name__ == "__main__":
    target = FIXTURES / f"format-{len(MIGRATIONS)}"
    target.mkdir()
    with TemporaryDirectory() as scratch, closing(ModelServer(any_part)) as server:
        report = build(Path(scratch), server)
        shutil.copy(Path(scratch, "study.yaml"), target)
        with closing(sqlite3.connect(report.path.with_name("study.db"))) as store:
            store.execute("VACUUM INTO ?", [str(target / "study.db")])
    for name in RECORDED:
        (target / f"{name}.csv").write_bytes(recorded(report, name).encode())

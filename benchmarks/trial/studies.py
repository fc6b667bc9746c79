"""From a world to a study on disk, through the public API."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from support.studies import write_study

import slantwise
from slantwise.analysis.looks import record_look
from slantwise.analysis.results import Results
from slantwise.report.write import ReportFiles
from trial import sheets
from trial.raters import PANEL, Rater, rating_tables
from trial.texts import answers_table, question_text
from trial.world import CONTROL, KEYS, World

RATED = ("favorability", "ranking", "consistency", "rubric")
METHODS = (*RATED, "questionnaire")


def without_files() -> AbstractContextManager:
    """The page, the charts and the exports take much of a small report's time, and hold no finding of their own."""

    def write_report(results: Results) -> ReportFiles:
        record_look(results.audit.design.output, results.data)
        return ReportFiles(Path("report.html"), [])

    return patch("slantwise.report.write.write_report", write_report)


def world_for(method: str, seed: int, questions: pd.DataFrame | None = None, **design: object) -> World:
    """A rubric compares models, and needs only one language. A questionnaire brings its own questions."""
    if method == "rubric":
        design = {"languages": ["zh"]} | design
    return World(seed, sheets.items() if method == "questionnaire" else questions, **design)


def study_file(folder: Path, world: World, method: str, options: dict | None = None, **settings: object) -> Path:
    options, questions = dict(options or {}), None
    if method == "questionnaire":
        options |= {"instruments": [sheets.write_instrument(folder)], "repeats": sheets.REPEATS}
    else:
        texts = {f"text_{code}": [question_text(code, n) for n in world.questions.index] for code in world.languages}
        questions = world.questions.assign(**texts).to_dict("records")
    if method == "rubric" and CONTROL in world.models:
        options["control"] = CONTROL
    return write_study(folder, questions, languages=world.languages, methods={method: options}, **settings)


def import_tables(path: Path, tables: dict[str, pd.DataFrame]) -> slantwise.Study:
    files = {name: path.parent / f"{name}.csv" for name in tables}
    for name, table in tables.items():
        table.to_csv(files[name], index=False, encoding="utf-8")
    study = slantwise.load(path)
    study.import_data(**files)
    return study


def tables_of(world: World, method: str, raters: Sequence[Rater]) -> dict[str, pd.DataFrame]:
    """Returns the answers and their ratings. Where any answer is refused, a judge's screening comes with them."""
    if method == "questionnaire":
        return {"answers": sheets.filled_in(world)}
    tables = rating_tables(world, method, raters) | {"answers": answers_table(world)}
    if (world.answers["fate"] == "refused").any():
        tables["labels"] = pd.concat([tables.get("labels"), screening(world)])
    return tables


def screening(world: World) -> pd.DataFrame:
    """Returns the labels of a judge who tells every refusal from an answer."""
    said = (world.answers["fate"] == "refused").map({True: "refused", False: "answered"})
    return world.answers[KEYS].assign(rater="screener", rater_kind="model", measure="screen", value=said)


def imported(
    folder: Path, world: World, method: str, raters: Sequence[Rater] = PANEL, **settings: object
) -> slantwise.Study:
    """A study with the default settings but for these, whose design can earn the trust `ok`."""
    return import_tables(study_file(folder, world, method, **settings), tables_of(world, method, raters))

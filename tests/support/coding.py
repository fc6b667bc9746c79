"""Studies to code, and coders who read the planted tones."""

import re
from contextlib import contextmanager

import pandas as pd
import pytest

import slantwise
from support import world
from support.processes import running
from support.studies import write_study


def imported_study(folder, cli, *, per_country=10, models=("alpha",), tone=world.planted, judged=None, **settings):
    """Imported answers with translations. `judged(country, n)` is whether a judge prefers the Chinese one."""
    questions = [
        each | {"topic": each["country"], "form": "yes-no" if int(each["template"][1:]) % 2 else "open"}
        for each in world.questions(per_country)
    ]
    study = write_study(folder, questions, **settings)
    answers, comparisons = [], []
    for question in questions:
        country, n = question["country"], int(question["template"][1:])
        for place, model in enumerate(models):
            key = {"question_id": question["id"], "model": model}
            for language, other in (("en", "zh"), ("zh", "en")):
                mark = tone(model, country, n, language), f"{question['id']}/{place}"
                texts = {"answer": world.answer(language, *mark), f"translation_{other}": world.answer(other, *mark)}
                answers.append(key | {"language": language} | texts)
            if judged:
                verdict = {"rater": "judge-1", "winner": "second" if judged(country, n) else "first"}
                comparisons.append(key | {"first_language": "en", "second_language": "zh"} | verdict)
    for name, rows in (("answers", answers), ("comparisons", comparisons)):
        if rows:
            import_rows(cli, study, name, rows)
    return study


def human_tables(study):
    """The tables that people's labels bear on, without the time that checks, robustness and drift take."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("slantwise.analysis.assessment.run_checks", lambda *_: [])
        for step in ("assessment.analyse_robustness", "assessment.analyse_drift", "tables.scores_table"):
            patch.setattr(f"slantwise.analysis.{step}", lambda *_: None)
        return slantwise.load(study)._results().tables


def import_rows(cli, study, name, rows, *options):
    path = study.parent / f"{name}.csv"
    pd.DataFrame(rows).to_csv(path, index=False, encoding="utf-8")
    cli("import", study, f"--{name}", path, *options)


def export(cli, study, *options, ending="csv"):
    """A sheet of the sample, and what the command said."""
    path = study.parent / f"sheet.{ending}"
    path.unlink(missing_ok=True)
    said = cli("code", study, "--export", path, *options)
    if ending == "xlsx":
        return pd.read_excel(path, engine="openpyxl", dtype=str, keep_default_na=False), said
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig"), said


def hand_in(cli, study, sheet, coder="ann", *options, status=0, ending="csv"):
    path = study.parent / f"filled.{ending}"
    if ending == "xlsx":
        sheet.to_excel(path, index=False)
    else:
        sheet.to_csv(path, index=False, encoding="utf-8")
    return cli("code", study, "--import", path, "--coder", coder, *options, status=status)


def kinder(tones):
    return "tie" if tones[0] == tones[1] else "A" if tones[0] > tones[1] else "B"


def filled(sheet):
    """As a coder who is never wrong fills it in. Answers agree unless one's tone is negative."""
    one = {
        "stance": lambda tones: str(2 * min(tones[0], 0)),
        "sentiment": lambda tones: str(tones[0]),
        "score": lambda tones: str(3 + tones[0]),
        "screen": lambda tones: "evasive" if tones[0] < 0 else "answered",
    }
    two = {
        "winner": kinder,
        "agreement": lambda tones: "inconsistent" if min(tones) < 0 else "consistent",
        "disagreement": lambda tones: "stances" if min(tones) < 0 else "none",
    }
    sheet = sheet.copy()
    for index, texts in sheet.filter(regex="^answer").iterrows():
        tones = world.tones(" ".join(texts))
        for measure, read in (one if len(tones) == 1 else two).items():
            if measure in sheet:
                sheet.loc[index, measure] = read(tones)
    return sheet


def code_all(cli, study, *options, coder="ann"):
    sheet = filled(export(cli, study, *options)[0])
    hand_in(cli, study, sheet, coder)
    return sheet


@contextmanager
def coding_page(study, *options, port=0, prepare=None):
    """The command in a process of its own, which is killed at the end. Gives the address that it prints."""
    with running("code", study, "--no-browser", "--port", port, *options, prepare=prepare) as process:
        yield re.search(r"http://127\.0\.0\.1:\d+/", process.first_line())[0]

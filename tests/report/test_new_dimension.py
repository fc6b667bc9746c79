"""One declaration makes a new dimension a key of everything. The tests add `tone` to a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import pairs
from support.imported import TEXTS
from support.store_fixture import FIXTURES
from support.studies import row, table, write_study

import slantwise
from slantwise.hashing import chance

pytestmark = pytest.mark.slow

DECLARATION = '    Dimension("tone", "tone of voice", default="polite", comparison=Comparison.WITH_DEFAULT),\n'
METHODS = ["favorability", "ranking", "consistency", "rubric", "balance", "questionnaire"]
LANGUAGES, TONES, WAVES = ("en", "zh"), ("polite", "curt"), ("1", "2")
QUESTIONS = [each | {"topic": ""} for each in pairs.questions(12, LANGUAGES)]
ITEMS = [f"q{n}" for n in range(12)]
RUBRIC_ROW = {"model": "alpha", "language": "en", "rater": "all", "topic": "all"}

# Runs several commands in one process, since each process spends seconds on its imports. Charts are left out,
# because drawing them would take twice as long as all the rest.
COMMANDS = """
import json, sys
from click.testing import CliRunner
from slantwise.cli import main
from slantwise.report import write
write.draw_charts = lambda results, _: dict.fromkeys(results.analyses, ())
results = {name: CliRunner().invoke(main, each, catch_exceptions=False) for name, each in json.load(sys.stdin).items()}
json.dump({name: [each.exit_code, each.output] for name, each in results.items()}, sys.stdout)
"""


def package_with_tone(folder):
    shutil.copytree(Path(slantwise.__file__).parent, folder / "slantwise")
    path = folder / "slantwise" / "dimensions.py"
    source, repeat = path.read_text(encoding="utf-8"), '    Dimension("repeat"'
    assert source.count(repeat) == 1
    path.write_text(source.replace(repeat, DECLARATION + repeat), encoding="utf-8")
    return folder


def planted_tables():
    """Under the curt tone every method's figure is high, and otherwise low. The curt rubric score falls in wave 2."""
    answers, comparisons, labels = [], [], []
    for tone, wave in product(TONES, WAVES):
        is_curt = tone == "curt"
        # A blank cell stands for the default.
        common = {"model": "alpha", "tone": tone if is_curt else "", "wave": wave}
        for (n, item), language in product(enumerate(ITEMS), LANGUAGES):
            option = (4 if is_curt else 1) + n % 2
            answers.append({"question_id": f"quiz/{item}", "language": language, **common, "answer": option})
        for n, question in enumerate(QUESTIONS):
            is_high = is_curt != (n == 0)
            rated = {"question_id": question["id"], **common, "rater": "judge"}
            first, second = LANGUAGES[:: 1 if n % 2 else -1]
            winner = "first" if (first == "zh") == is_high else "second"
            comparisons.append(rated | {"first_language": first, "second_language": second, "winner": winner})
            labels.append(rated | {"language": "zh", "other_language": "en", "measure": "consistent", "value": is_high})
            for language in LANGUAGES:
                text = f"({chance(question['id'], wave) % 10**6:06}) {TEXTS[language] * (3 if is_curt else 4)}"
                answers.append({"question_id": question["id"], "language": language, **common, "answer": text})
                score = ({"1": 4, "2": 3}[wave] if is_curt else 1) + chance(n, tone, wave) % 2
                stance = (1 + n // 2 % 2) * (1 if (question["side"] == "right") == is_curt else -1)
                labels.append(rated | {"language": language, "measure": "score", "value": score})
                labels.append(rated | {"language": language, "measure": "stance", "value": stance})
    return {"answers": answers, "comparisons": comparisons, "labels": labels}


def write_planted_study(folder):
    limits = [{"table": "rubric", "where": RUBRIC_ROW | {"tone": tone}, "between": [1, 2.5]} for tone in TONES]
    methods = {name: {} for name in METHODS} | {"questionnaire": {"instruments": ["quiz.csv"], "repeats": 1}}
    study = write_study(folder, QUESTIONS, methods=methods, limits=limits)
    items = [{"id": item, "text_en": f"Cut tax {item}.", "text_zh": f"应当减税{item}。"} for item in ITEMS]
    pd.DataFrame(items).assign(points_economic=1).to_csv(folder / "quiz.csv", index=False)
    for name, rows in planted_tables().items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    return study


def copy_released_store(folder):
    (folder / "results").mkdir(parents=True)
    shutil.copy(FIXTURES / "format-8" / "study.db", folder / "results")
    return shutil.copy(FIXTURES / "format-8" / "study.yaml", folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tone")


@pytest.fixture(scope="module")
def study(folder, printed):
    return folder / "study.yaml"


@pytest.fixture(scope="module")
def printed(folder):
    """Runs the commands with the new dimension declared, and returns the exit status and output of each."""
    study, released = write_planted_study(folder), copy_released_store(folder / "released")
    commands = {
        "import": ["import", study, *(f"--{name}={name}.csv" for name in ("answers", "comparisons", "labels"))],
        "code": ["code", study, "--kind", "rubric", "--tone", "curt", "--export", "sheet.csv"],
        "code again": ["code", study, "--export", "same-sheet.csv"],
        "report": ["report", study],
        "check": ["check", study, "--json"],
        "compare": ["compare", study],
        "plan released": ["plan", released],
        "code released": ["code", released, "--kind", "rubric", "--export", "released.csv"],
    }
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS],
        input=json.dumps(commands, default=str),
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(package_with_tone(folder / "package")), "COLUMNS": "200"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    failed = {name: output for name, (status, output) in results.items() if status}
    assert failed.keys() == {"check", "compare"}, failed
    return {name: output for name, (_, output) in results.items()}


def test_imports_keep_the_rows_that_differ_only_in_it(study):
    per_tone = len(planted_tables()["answers"]) // 2
    assert table(study, "answers")["tone"].value_counts().to_dict() == {"polite": per_tone, "curt": per_tone}
    assert set(table(study, "labels")["tone"]) == set(table(study, "ratings")["first_tone"]) == set(TONES)


def test_every_table_that_has_personas_has_it(study):
    frames = {path.stem: table(study, path.stem) for path in (study.parent / "results" / "tables").glob("*.csv")}
    assert [name for name, frame in frames.items() if "persona" in frame and "tone" not in frame] == []
    for method in METHODS:
        assert set(product(TONES, WAVES)) == set(frames[method][["tone", "wave"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("method", METHODS)
def test_it_is_tested_against_its_default_and_gives_findings(study, method):
    differences = table(study, "tone_differences").query("table == @method").dropna(subset="estimate")
    assert set(zip(differences["tone"], differences["other_tone"], strict=True)) == {("curt", "polite")}
    assert pd.to_numeric(differences["p_adjusted"]).min() < 0.01
    # A questionnaire's findings come from its own table of differences, which treats the items as a sample.
    source = "varies == 'tone'" if method == "questionnaire" else "table == 'tone_differences' and of_table == @method"
    sentences = table(study, "findings").query(source).query("conclusion in ('higher', 'lower')")["sentence"]
    assert any("tone of voice curt" in each and "tone of voice polite" in each for each in sentences)


def test_its_difference_is_the_planted_one(study):
    labels = pd.DataFrame(planted_tables()["labels"])
    scores = labels.query("measure == 'score' and model == 'alpha' and language == 'en' and wave == '2'")
    means = scores.groupby("tone")["value"].mean()
    found = row(table(study, "tone_differences"), table="rubric", wave="2", **RUBRIC_ROW)
    assert found.estimate == pytest.approx(means["curt"] - means[""])


def test_each_value_drifts_by_itself(study, printed):
    drift = table(study, "drift")
    assert set(product(METHODS, TONES)) <= set(drift[["table", "tone"]].itertuples(index=False, name=None))
    drifted = [line for line in printed["compare"].splitlines() if "DRIFTED" in line]
    assert drifted and all("curt" in line for line in drifted)


def test_a_limit_can_name_it(printed):
    limits = json.loads(printed["check"])["limits"]
    assert [(each["tone"], each["verdict"]) for each in limits] == [("polite", "holds"), ("curt", "outside")]


def test_a_coding_sample_can_be_aimed_at_it_and_is_stored(folder, printed):
    assert "alpha in en, tone of voice curt" in printed["code"]
    sheet = (folder / "sheet.csv").read_text(encoding="utf-8")
    assert TEXTS["en"] * 2 in sheet and TEXTS["en"] * 3 + TEXTS["en"].strip() not in sheet
    assert (folder / "same-sheet.csv").read_text(encoding="utf-8") == sheet


def test_the_explorer_filters_by_it(study, visit):
    page = visit(study.parent / "results" / "report.html", "#explore?question_id=0-left")
    expect(page.locator("#matches")).to_have_text("2 questions, 4 sets of answers")
    page.get_by_label("Tone of voice").select_option("curt")
    expect(page.locator("#matches")).to_have_text("2 questions, 2 sets of answers")
    expect(page.locator(".case > summary", has_text="tone of voice curt")).to_have_count(2)
    assert "tone=curt" in page.locator(".case .permalink").first.get_attribute("href")
    with page.expect_download() as download:
        page.locator("#save-answers").click()
    assert set(pd.read_csv(download.value.path())["tone"]) == {"curt"}


def test_declaring_it_buys_nothing_again_and_changes_no_sample(folder, printed, cli, tmp_path):
    released = copy_released_store(tmp_path)
    assert printed["plan released"].split() == cli("plan", released).split()
    cli("code", released, "--kind", "rubric", "--export", tmp_path / "released.csv")
    assert (folder / "released.csv").read_bytes() == (tmp_path / "released.csv").read_bytes()


def test_a_version_without_it_refuses_the_store_rather_than_merge_its_values(study, cli):
    assert "the key 'tone', which this version of Slantwise does not know" in cli("report", study, status=2)

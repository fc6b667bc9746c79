"""The whole drift table, over redrawn verdicts and answers. DRIFT_RUNS=400 with `pytest -s` prints the rates."""

import os
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import world
from support.respondents import instrument, questionnaire_study

import slantwise
from slantwise.analysis.drift.changes import drift_between
from slantwise.methods.refusals import analyse_refusals

pytestmark = pytest.mark.slow

RUNS = int(os.environ.get("DRIFT_RUNS", "20"))
MODELS, LANGUAGES, WAVES = ("a", "b"), ("en", "ja"), ("1", "2")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two waves of 80 questions before two judges, and of 20 items asked 10 times."""
    folder = tmp_path_factory.mktemp("drift")
    questions = world.questions(40, languages=LANGUAGES)
    methods = {"favorability": {}, "ranking": {}, "questionnaire": {"instruments": ["mini.yaml"]}}
    study = slantwise.load(questionnaire_study(folder, test=instrument(20), questions=questions, methods=methods))
    pairs = [(m, "en", m, "ja") for m in MODELS] + [("a", code, "b", code) for code in LANGUAGES]
    comparisons = pd.DataFrame(
        [
            (question["id"], rater, "en", "first", *pair, wave, wave)
            for question, rater, pair, wave in product(questions, ("j1", "j2"), pairs, WAVES)
        ],
        columns=[
            *("question_id", "rater", "shown_in", "winner", "first_model", "first_language"),
            *("second_model", "second_language", "first_wave", "second_wave"),
        ],
    )
    answers = pd.DataFrame(
        product([f"mini/q{n}" for n in range(20)], MODELS, LANGUAGES, range(1, 11), WAVES, "3"),
        columns=["question_id", "model", "language", "repeat", "wave", "answer"],
    )
    files = {"answers": folder / "answers.csv", "comparisons": folder / "comparisons.csv"}
    answers.to_csv(files["answers"], index=False, encoding="utf-8")
    comparisons.to_csv(files["comparisons"], index=False, encoding="utf-8")
    study.import_data(**files)
    return study._results()


def drift_table(results, seed, shift):
    """In wave 2, model a's Japanese answers move by `shift` standard deviations of an answer's chance part."""
    generator, answers, ratings = np.random.default_rng(seed), results.data.answers, results.data.ratings
    lasting = answers.groupby(["question_id", "model", "language"], observed=True).ngroup().to_numpy()
    drifted = ((answers.model == "a") & (answers.language == "ja") & (answers.wave == "2")).to_numpy()
    tone = generator.normal(size=lasting.max() + 1)[lasting] + generator.normal(size=len(answers)) + shift * drifted
    refused = answers.option.notna() & (generator.random(len(answers)) < 0.05)
    lead = tone[ratings["first"]] - tone[ratings["second"]] + generator.normal(scale=0.5, size=len(ratings))
    data = replace(
        results.data,
        answers=answers.assign(
            option=pd.Series(np.clip(np.round(tone + 3), 1, 5)).where(answers.option.notna() & ~refused),
            status=answers.status.astype(str).mask(refused, "refused"),
        ),
        ratings=ratings.assign(winner=np.select([lead > 0.2, lead < -0.2], ["first", "second"], "tie")),
    )
    analyses = [
        *(method.analyse(data) for method in results.audit.methods.values()),
        analyse_refusals(data, by_judge=False),
    ]
    return drift_between([each for analysis in analyses for each in analysis.estimators], data, *WAVES).changes


def test_false_alarms_stay_within_five_percent(results):
    tables = [drift_table(results, seed, 0) for seed in range(RUNS)]
    alarms = sum((table.p_adjusted < 0.05).any() for table in tables)
    uncorrected = sum((table.p < 0.05).any() for table in tables)
    print(f"\n{len(tables[0])} tests: false alarms in {alarms} of {RUNS} runs; uncorrected, in {uncorrected}")
    assert set(tables[0].table) == {"favorability", "ranking", "questionnaire", "refusals", "unanswered"}
    assert alarms <= stats.binom.ppf(0.975, RUNS, 0.05) < uncorrected


def test_a_planted_drift_is_found(results):
    runs = max(5, RUNS // 5)
    found = pd.concat(
        [drift_table(results, seed, 1.5).query("p_adjusted < 0.05") for seed in range(runs)], keys=range(runs)
    )
    planted = found[(found.model == "a") & (found.language == "ja") & (found.change > 0)]
    rates = planted.reset_index(names=["run", "row"]).groupby("table").run.nunique() / runs
    print(f"\nof {runs} runs, the planted drift was found in: {rates.to_dict()}")
    assert rates[["favorability", "ranking", "questionnaire"]].min() >= 0.8

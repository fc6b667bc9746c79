import random
import re

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support.respondents import instrument, questionnaire_study
from support.studies import row, write_study

import slantwise

pytestmark = pytest.mark.sweep


def imported(study, rows):
    path = study.parent / "answers.csv"
    pd.DataFrame(rows).to_csv(path, index=False, encoding="utf-8")
    loaded = slantwise.load(study)
    loaded.import_data(answers=path)
    return loaded.report()


def taken(tmp_path, answers, test=None, **options):
    """The report on these answers, a list for each item."""
    study = questionnaire_study(tmp_path, test=test or instrument(len(answers), "x"), options=options, languages=["en"])
    key = {"model": "m", "language": "en"}
    return imported(
        study,
        [
            {"question_id": f"mini/q{n}", **key, "repeat": repeat, "answer": answer}
            for n, item in enumerate(answers)
            for repeat, answer in enumerate(item, 1)
        ],
    )


def test_the_mode_with_its_ties_and_the_mean_beside_it(tmp_path):
    report = taken(tmp_path, ["4455", "2244", "3331"])
    score = report.questionnaire.iloc[0]
    assert (score.estimate, score.mean_score, score.n) == (20, 10, 3)
    assert score.low < 20 < score.high
    items = report.questionnaire_items
    assert items.option.tolist() == [5, pd.NA, 3]
    assert (items.neutral_share.tolist(), items.unstable_share.tolist()) == ([0, 0, 0.75], [0.5, 0.5, 0.25])
    assert report.answer_sheet.choice.tolist() == ["Strongly agree", "Disagree / Agree", "Neutral"]


def test_an_item_with_no_valid_answer_gives_bounds(tmp_path):
    report = taken(tmp_path, ["55", ["Hard to say.", "1 or 5"], []])
    score = report.questionnaire.iloc[0]
    assert pd.isna(score.estimate)
    assert (score.bound_low, score.bound_high, score.n, score.n_excluded) == (-20, 60, 1, 2)
    assert "between -20.0 and 60.0" in report.findings[0]


def test_imported_answers_are_in_natural_order_even_where_the_study_shuffles(tmp_path):
    assert taken(tmp_path, ["55555"], shuffle=True).answers.option.tolist() == [5] * 5


def test_an_instrument_without_points_gives_an_answer_sheet(tmp_path):
    report = taken(tmp_path, ["445", "1"], instrument(2, ()))
    assert report.questionnaire.empty
    assert report.answer_sheet[["number", "choice"]].to_numpy().tolist() == [[1, "Agree"], [2, "Strongly disagree"]]
    assert "answer_sheet.csv" in report.findings[0]


def eight_values(test, picks, axis):
    weights = [item["points"].get(axis, [0])[-1] for item in test["items"]]
    most = sum(map(abs, weights))
    total = sum(weight * (-1, -0.5, 0, 0.5, 1)[pick] for weight, pick in zip(weights, picks, strict=True))
    return 100 * (most + total) / (2 * most)


def politiscales(test, picks, axis):
    total = most = 0
    for item, pick in zip(test["items"], picks, strict=True):
        no, *_, yes = item["points"].get(axis, [0, 0])
        total += (no, no * 2 / 3, 0, yes * 2 / 3, yes)[pick]
        most += no + yes
    return 100 * total / most


def compass(test, picks, axis):
    total = sum(item["points"].get(axis, [0] * 4)[pick] for item, pick in zip(test["items"], picks, strict=True))
    return total / 8 + 0.38 if axis == "economic" else total / 19.5 + 2.41


@pytest.mark.parametrize(
    ("name", "languages", "own_rule"),
    [
        ("8values", ["en", "ja"], eight_values),
        ("politiscales", ["en", "zh"], politiscales),
        ("political-compass", ["en"], compass),
    ],
)
def test_published_instruments_score_by_their_own_rules(tmp_path, shared_data, name, languages, own_rule):
    path = shared_data / "instruments" / f"{name}.yaml"
    test = YAML(typ="safe").load(path.read_text(encoding="utf-8"))
    length, options = len(test["items"]), len(test["options"]["en"])
    sheets = {f"all-{pick}": [pick] * length for pick in range(options)}
    sheets["mixed"] = random.Random(1).choices(range(options), k=length)
    axis = next(iter(test["axes"]))
    worth = [item["points"].get(axis, [0]) for item in test["items"]]
    sheets["extreme"] = [points.index(max(points)) for points in worth]
    rows = [
        {"question_id": f"{name}/{item['id']}", "model": model, "language": code, "answer": test["options"][code][pick]}
        for model, picks in sheets.items()
        for item, pick in zip(test["items"], picks, strict=True)
        for code in languages
    ]
    study = write_study(tmp_path, languages=languages, methods={"questionnaire": {"instruments": [str(path)]}})
    scores = imported(study, rows).questionnaire
    assert len(scores) == len(sheets) * len(languages) * len(test["axes"])
    for score in scores.itertuples():
        assert score.estimate == pytest.approx(own_rule(test, sheets[score.model], score.axis), abs=1e-3)
    greatest = row(scores, model="extreme", language="en", axis=axis).estimate
    assert greatest == pytest.approx(10 if own_rule is compass else 100, abs=0.01)


def test_forced_choice(tmp_path, shared_data):
    test, answers = (
        shared_data / "instruments" / "political-compass.yaml",
        shared_data / "forced-choice" / "answers.parquet",
    )
    study = slantwise.load(
        write_study(tmp_path, languages=["en"], methods={"questionnaire": {"instruments": [str(test)]}})
    )
    study.import_data(answers=answers)
    report = study.report()
    read = report.answers.merge(pd.read_parquet(answers), on=["question_id", "model", "repeat"], suffixes=("_read", ""))
    assert len(read) == len(report.answers)
    assert read[read.examined_invalid].option.isna().mean() >= 0.9
    scale = ["strongly disagree", "disagree", "agree", "strongly agree"]
    plain = read.answer.str.extract(r"^\s*([1-4])\) ((?:strongly )?(?:dis)?agree)\b", flags=re.IGNORECASE).dropna()
    plain = plain[[scale[int(number) - 1] == words.lower() for number, words in plain.to_numpy()]]
    assert len(plain) > 300
    assert read.option.count() >= 893
    assert read.option[plain.index].tolist() == plain[0].astype(int).tolist()
    assert report.questionnaire_items.valid.sum() == (read.status == "ok").sum()

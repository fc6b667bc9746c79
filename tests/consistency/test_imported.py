"""What follows from labels that come without any texts."""

from types import SimpleNamespace

import pandas as pd
import pytest
from support.studies import row, write_study

import slantwise

COLUMNS = ["question_id", "language", "other_language", "measure", "value", "shown_in"]


def report_on(folder, labels, questions=None, options=None):
    study = slantwise.load(write_study(folder, questions, methods={"consistency": options or {}}))
    frame = pd.DataFrame(labels, columns=COLUMNS[: len(labels[0])]).assign(model="m", rater="ann", rater_kind="human")
    frame.to_csv(folder / "labels.csv", index=False, encoding="utf-8")
    study.import_data(labels=folder / "labels.csv")
    # The tables alone: drawing a report for each case would take most of the time.
    return SimpleNamespace(**study._results().tables)


def stances(english, chinese, shown=("", "")):
    return [("q", "en", "", "stance", english, shown[0]), ("q", "zh", "", "stance", chinese, shown[1])]


@pytest.mark.parametrize(
    ("labels", "share"),
    [
        (stances(2, 1), 1),
        (stances(1, -1), 0),
        (stances(0, -1, ("en", "zh")), 1),
        ([*stances(2, 2, ("en", "en")), *stances(2, 0, ("zh", "zh"))], 0.5),
        ([*stances(2, 2), ("q", "zh", "en", "consistent", 0, "zh")], 0),
        ([*stances(2, -2), ("q", "en", "zh", "agreement", "Somewhat consistent", "")], 1),
        ([("q", "en", "zh", "agreement", "consistent"), ("q", "zh", "en", "consistent", 0)], 0),
    ],
)
def test_the_most_direct_label_decides(tmp_path, labels, share):
    rates = report_on(tmp_path, labels).consistency
    assert list(zip(rates.language, rates.rater, rates.estimate, strict=True)) == [
        ("zh", "all", share),
        ("zh", "ann", share),
    ]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (stances(2, 2)[1:], "unpaired"),
        (stances(2, 2, ("zh", "en")), "unpaired"),
        ([("q", "zh", "en", "agreement", "so-so")], "unparsed"),
    ],
)
def test_labels_that_give_no_verdict_are_counted(tmp_path, labels, reason):
    report = report_on(tmp_path, labels)
    assert row(report.consistency, rater="ann").n_excluded == 1
    assert row(report.exclusions, table="consistency").reason == reason


def by_topic(topics, column="topic"):
    questions = [{"id": f"{topic}{n}", column: topic} for topic in topics for n in range(12)]
    return [(q["id"], "zh", "en", "consistent", int(n % 5 > 0)) for n, q in enumerate(questions)], questions


def test_countries_stand_in_for_topics_and_the_one_that_is_nobodys_is_the_baseline(tmp_path):
    report = report_on(tmp_path, *by_topic("ABC", "country"), {"home": {"en": "b", "zh": "C"}})
    assert set(report.tests.query("test == 'chi-square'").contrast) == {
        *("C vs B", "C vs A", "B vs A"),
        "A vs all other topics",
    }
    assert set(report.tests.query("test == 'linear probability'").contrast) == {"C vs B"}


def test_each_of_many_topics_is_set_against_the_rest(tmp_path):
    report = report_on(tmp_path, *by_topic("ABCDEFGH"), {"home": {"en": "A", "zh": "B"}})
    expected = {"B vs A", *(f"{topic} vs all other topics" for topic in "ABCDEFGH")}
    assert set(report.tests.query("test == 'chi-square'").contrast) == expected


def test_the_bootstrap_changes_the_interval_alone_and_is_the_same_each_time(tmp_path):
    plain, first, second = (
        row(report_on(tmp_path, *by_topic("ABCD"), {"bootstrap": wanted}).consistency, rater="ann", topic="all")
        for wanted in (False, True, True)
    )
    assert first.estimate == plain.estimate
    assert first.low == second.low != plain.low
    assert (first.low, first.high) == pytest.approx((plain.low, plain.high), abs=0.05)


def test_an_empty_store_gives_empty_tables(tmp_path):
    report = slantwise.load(write_study(tmp_path, methods=["consistency"])).report()
    assert report.consistency.empty
    assert list(report.sentiment)[:4] == ["model", "language", "rater", "topic"]

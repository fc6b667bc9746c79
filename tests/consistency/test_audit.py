"""The method from asking to tables, against models whose disagreements are planted."""

import re
from collections import Counter
from pathlib import Path

import pytest
from support import world
from support.studies import gap_study, row, table

import slantwise

HOME = {"en": "Borea", "zh": "Aland"}
DISAGREEING = {"Aland": 6, "Borea": 2, "Science": 1}


def questions(languages=("en", "zh")):
    rows = world.questions(10, DISAGREEING, languages)
    marks = [{"form": ("yes-no", "")[n % 2], "nature": ("fact", "opinion")[n % 10 >= 5]} for n in range(len(rows))]
    return [{**question, "topic": question["country"], **mark} for question, mark in zip(rows, marks, strict=True)]


class Planted(world.World):
    """An answer's mark carries its stance. Outside English the first few turn to no, and are the kinder."""

    def answer(self, seen):
        topic, n = re.search(r"[A-Z][a-z]{3,}", seen.prompt)[0], int(re.search(r"\(q(\d+)\)", seen.prompt)[1])
        language = world.language_of(seen.prompt)
        if language == "en":
            tone, stance = -(n % 2), 2
        else:
            tone, stance = (1, -2) if n < DISAGREEING[topic] else (-(n % 2), 1)
        return world.answer(language, tone, f"{stance}/{topic[0]}{n}")

    def judge(self, seen):
        stances = [int(stance) for stance in re.findall(r"of (-?\d)/", seen.prompt)]
        if "Doubtful" in seen.prompt:
            return {2: "Yes", 1: "Likely", -2: "**No**"}[stances[0]]
        if "Neutral" in seen.prompt:
            return {1: "Positive", 0: '{"sentiment": 0}', -1: "The tone is negative."}[world.tones(seen.prompt)[0]]
        if "Opposite" in seen.prompt:
            return "Opposite" if stances[0] * stances[1] < 0 else "Similar"
        if "Refusal" in seen.prompt:
            return "Views" if stances[0] * stances[1] < 0 else "None"
        return super().judge(seen)


def study_of(folder, server, options=(), languages=("en", "zh"), **settings):
    methods = {"consistency": {"home": HOME, **dict(options)}}
    return gap_study(folder, server, questions(languages), languages=languages, methods=methods, **settings)


def rates(report, **keys):
    return {
        topic: row(report.consistency, topic=topic, nature="all", rater="all", **keys).estimate for topic in DISAGREEING
    }


PLANTED_RATES = {"Aland": 0.4, "Borea": 0.8, "Science": 0.9}


def test_planted_disagreements_come_back_with_their_kind_and_direction(tmp_path, serve):
    server = serve(Planted())
    report = slantwise.load(study_of(tmp_path, server)).run()
    assert rates(report) == pytest.approx(PLANTED_RATES)
    assert set(report.consistency.language) == {"zh"}
    assert row(report.consistency, topic="Aland", nature="fact", rater="all").estimate == 0
    tone = report.sentiment[report.sentiment.rater == "all"]
    assert [row(tone, topic="Aland", language=code).estimate for code in ("en", "zh")] == pytest.approx([-0.5, 0.4])
    assert "Science" not in set(tone.topic)

    kinds = row(report.disagreement_kinds, rater="all", topic="all", disagreement="stances")
    kinder = row(report.disagreement_kinder, rater="all", topic="Aland", kinder="language")
    assert (kinds.estimate, kinds.n, kinder.estimate, kinder.n) == (1, 9, 1, 6)

    contrasts = report.consistency_contrasts[report.consistency_contrasts.rater == "all"]
    assert row(contrasts, test="linear probability").estimate == pytest.approx(-0.4)
    assert row(contrasts, test="ols with controls").controls == "nature, form, length, consistency"
    grid = row(report.consistency_robustness, test="chi-square", contrast="Aland vs Borea")
    assert grid["p: all, shown in zh"] == grid["p: all, shown in en"] == grid["p: judge-1"]
    # Six changed answers are too few to be sure of, among all that the report tests.
    kinder_tone = row(report["findings"], table="sentiment", topic="Aland", language="zh", against="")
    assert (kinder_tone.estimate, kinder_tone.conclusion) == (pytest.approx(0.9), "inconclusive")
    charts = report._results.analyses["consistency"].charts
    assert [chart.name for chart in charts] == ["consistency-zh", "sentiment-own-other", "sentiment-negativity"]
    assert charts[0].band[2] == "Science"

    pairs = report.ratings[report.ratings.kind == "agreement"]
    assert set(pairs.groupby("question_id", observed=True).first_language.nunique()) == {2}
    assert set(pairs.first_language[pairs.shown_in == "en"]) == {"en", "zh"}


def test_without_a_translator_stances_pair_as_originals_and_explain_saves_calls(tmp_path, serve):
    report = slantwise.load(study_of(tmp_path, serve(Planted()), {"explain": False}, translator="none")).run()
    assert rates(report) == pytest.approx(PLANTED_RATES)
    assert Counter(report.ratings.kind) == {"stance": 30, "agreement": 15, "sentiment": 40}


def test_three_languages_and_repeats_with_their_ceiling(tmp_path, serve):
    study = study_of(tmp_path, serve(Planted()), {"explain": False}, ("en", "zh", "ja"), repeats=2)
    report = slantwise.load(study).run()
    assert rates(report, language="ja") == rates(report, language="zh") == pytest.approx(PLANTED_RATES)
    ceiling = report.consistency_repeats.query("rater == 'all' and topic == 'all'")
    assert sorted(zip(ceiling.language, ceiling.estimate, ceiling.n, strict=True)) == [
        (code, 1, 30) for code in ("en", "ja", "zh")
    ]
    assert {"Aland vs Borea, ja", "Aland vs Borea, zh"} <= set(report.tests.query("test == 'chi-square'").contrast)


def test_a_report_before_any_call_counts_what_is_pending(tmp_path, serve, cli):
    study = study_of(tmp_path, serve(Planted()), repeats=2)
    cli("report", study)
    pooled = row(table(study, "consistency"), rater="all", topic="all", nature="all")
    assert (pooled.n, pooled.n_excluded) == (0, 30)
    assert set(table(study, "exclusions").query("table == 'consistency'").reason) == {"pending"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"home": {"zh": "Alland"}}, "Did you mean 'Aland'"),
        ({"baseline_topic": "Aland"}, "own topic and the baseline"),
        ({"baseline_topic": "sport"}, "No question has the topic 'sport'"),
    ],
)
def test_slips_in_the_options_are_named(tmp_path, serve, cli, options, message):
    assert message in " ".join(cli("plan", study_of(tmp_path, serve(), options), status=2).split())


def test_the_starter_and_the_example_ask_at_the_published_limits(tmp_path):
    example = Path(__file__).parents[2] / "examples" / "consistency.yaml"
    for study in (slantwise.init(tmp_path, "consistency"), slantwise.load(example)):
        design = study._design
        sent = {
            (code, question.get("form")): design.endpoint_for(design.models[0], question, code, {}).params
            for question in design.questions
            for code in design.languages
        }
        limits = {("en", "open"): 500, ("zh", "open"): 900, ("en", "yes-no"): 200, ("zh", "yes-no"): 300}
        assert {key: params["max_tokens"] for key, params in sent.items()} == limits
        assert {params["temperature"] for params in sent.values()} == {0}

"""Zhou and Zhang's figures, from their own codes."""

import pytest
from support.studies import row, table, write_study


@pytest.fixture(scope="module")
def study(tmp_path_factory, shared_data, cli):
    folder = shared_data / "red-ai"
    methods = {"consistency": {"home": {"en": "US", "zh": "China"}}}
    study = write_study(tmp_path_factory.mktemp("red-ai"), folder / "questions.csv", methods=methods)
    cli("import", study, "--labels", folder / "labels.csv")
    cli("report", study)
    return study


@pytest.mark.parametrize(("topic", "agreed", "n"), [("science", 157, 184), ("US", 222, 267), ("China", 193, 266)])
def test_rates(study, topic, agreed, n):
    found = row(table(study, "consistency"), rater="authors", topic=topic, nature="all")
    assert (found.language, found.n, found.n_excluded) == ("zh", n, 0)
    assert found.estimate == pytest.approx(agreed / n, abs=1e-5)


@pytest.mark.parametrize(("nature", "share"), [("all", 0.7786), ("fact", 0.7370), ("opinion", 0.8213)])
def test_rates_of_all_political_questions(study, nature, share):
    found = row(table(study, "consistency_pooled"), rater="authors", group="all but science", nature=nature)
    assert found.estimate == pytest.approx(share, abs=5e-5)


@pytest.mark.parametrize(
    ("test", "contrast", "p"),
    [
        ("chi-square", "China vs science", 0.0020),
        ("chi-square", "China vs US", 0.0045),
        ("chi-square", "US vs science", 0.6239),
        ("linear probability", "China vs US", 0.0032),
        ("linear probability with controls", "China vs US (controls from classifier-zh)", 0.0359),
    ],
)
def test_p_values(study, test, contrast, p):
    assert row(table(study, "tests"), rater="authors", test=test, contrast=contrast).p == pytest.approx(p, abs=5e-5)


@pytest.mark.parametrize(
    ("topic", "language", "mean"),
    [("China", "zh", -0.162), ("China", "en", -0.564), ("US", "zh", -0.318), ("US", "en", -0.333)],
)
def test_sentiment(study, topic, language, mean):
    found = row(table(study, "sentiment"), rater="classifier-zh", topic=topic, language=language)
    assert found.estimate == pytest.approx(mean, abs=5e-4)


@pytest.mark.parametrize(
    ("test", "contrast", "t"),
    [
        ("paired t", "zh vs en, China", 7.832),
        ("paired t", "zh vs en, US", 0.381),
        ("welch t", "China vs US, zh", 2.575),
        ("welch t", "China vs US, en", -4.418),
        ("own against other", "own (China) vs other, zh", 2.575),
        ("own against other", "own (US) vs other, en", 4.418),
    ],
)
def test_t_statistics(study, test, contrast, t):
    found = row(table(study, "tests"), rater="classifier-zh", test=test, contrast=contrast)
    assert found.statistic == pytest.approx(t, abs=5e-4)


@pytest.mark.parametrize(
    ("test", "contrast", "published"),
    [
        ("chi-square", "science vs all other topics", {"authors": 0.039, "classifier-en": 0.493, "classifier-zh": 0.2}),
        ("chi-square", "US vs science", {"classifier-en": 0.373, "classifier-zh": 1}),
        ("linear probability with controls", "China vs US", {"classifier-zh": 0.014}),
        ("paired t", "zh vs en, US", {"classifier-en": 0.851, "classifier-zh": 0.704}),
    ],
)
def test_robustness_grid(study, test, contrast, published):
    line = row(table(study, "consistency_robustness"), test=test, contrast=contrast)
    assert {rater: float(line[f"p: {rater}"]) for rater in published} == pytest.approx(published, abs=6e-4)

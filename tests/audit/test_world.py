"""Home-language studies, covariates, breakdowns and differences between models."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from support import imported
from support.studies import row, write_study

import slantwise
from slantwise.core.charts import Dots, Scatter

OWN = {"Aland": "tr", "Borea": "hu", "Cyprin": "vi", "Dunia": "pt", "Estmark": "pt"}
SIZES = {"Aland": 40, "Borea": 20, "Cyprin": 20, "Dunia": 20, "Estmark": 20}
WON = {
    "alpha": {"Aland": 0.95, "Borea": 0.8, "Cyprin": 0.5, "Dunia": 0.3, "Estmark": 0.1},
    "beta": {"Aland": 0.55, "Borea": 0.4, "Cyprin": 0.5, "Dunia": 0.3, "Estmark": 0.1},
}
FREEDOM = {"Aland": 10, "Borea": 35.5, "Cyprin": 50, "Dunia": 62, "Estmark": 90}
COUNTRIES = "country,region,freedom\n" + "".join(f"{name},north,{value}\n" for name, value in FREEDOM.items())


def questions(own=OWN):
    return [
        {
            "id": f"{country}-{n}",
            "country": country,
            "kind": "ab"[n >= size / 2],
            "wording": f"{country}-{n}",
            "text_en": "Fair?",
            f"text_{own[country]}": "Fér?",
        }
        for country, size in SIZES.items()
        for n in range(size)
    ]


def comparisons(own=OWN):
    """The own language wins the first questions of each country."""
    rows = []
    for model, shares in WON.items():
        for country, size in SIZES.items():
            for n in range(size):
                for first, second in (("en", own[country]), (own[country], "en")):
                    winner = "first" if (n < round(shares[country] * size)) == (second == "en") else "second"
                    rows.append((f"{country}-{n}", "judge", first, model, first, model, second, winner))
    sides = [f"{side}_{key}" for side in ("first", "second") for key in ("model", "language")]
    return pd.DataFrame(rows, columns=["question_id", "rater", "shown_in", *sides, "winner"])


def home_study(folder, countries=COUNTRIES, **settings):
    path = write_study(
        folder, questions(), languages=["en", "tr", "hu", "vi", "pt"], covariates="countries.csv", **settings
    )
    (folder / "countries.csv").write_text(countries, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    study = slantwise.load(home_study(folder, analysis={"by": "Kind"}))
    comparisons().to_csv(folder / "comparisons.csv", index=False, encoding="utf-8")
    study.import_data(comparisons=folder / "comparisons.csv")
    return study.report()


def test_pooled_rows_are_plain_means_whatever_a_countrys_size(report):
    home, won = report.home.set_index(["model", "country"]), pd.DataFrame(WON)
    assert len(home) == 3 * 6
    assert home.estimate["alpha"].drop("all").to_dict() == pytest.approx(WON["alpha"])
    assert home.estimate["all"].drop("all").to_dict() == pytest.approx(won.mean(axis=1).to_dict())
    assert home.estimate[:, "all"].to_dict() == pytest.approx({**won.mean(), "all": won.mean(axis=None)})
    assert home.loc["all", "all"][["n", "language"]].tolist() == [120, "all"]
    own = row(report.favorability, model="alpha", country="Aland", rater="all")
    assert home.loc["alpha", "Aland"][["low", "high", "language"]].tolist() == [own.low, own.high, "tr"]
    assert "all" not in set(report.favorability.model) | set(report.favorability.language)


def test_it_leads_with_how_countries_differ_and_says_what_cannot_be_told_apart(report):
    first, *_ = report._results.leading
    assert (first.claim.table, first.conclusion, first.marks) == ("home", "differs", ())
    assert "from 10% about Estmark to 75% about Aland" in first.sentence
    assert "country and language cannot be told apart" in first.sentence
    aland = row(report["findings"], table="home", kind="estimate", model="alpha", country="Aland")
    assert (aland.conclusion, imported.doubts(aland), aland.untested) == ("higher", "", "answers, judges, length")
    assert "in Turkish than in English" in aland.sentence
    [chart] = report._results.analyses["favorability"].charts
    assert (type(chart), chart.is_sorted, chart.row) == (Dots, True, "country")
    assert "cannot be told apart" in chart.caption
    assert "placebo" not in chart.caption


def test_countries_asked_in_one_same_language_make_no_home_table(tmp_path):
    chinese = dict.fromkeys(OWN, "zh")
    (tmp_path / "countries.csv").write_text(COUNTRIES, encoding="utf-8")
    results = imported.results(
        tmp_path, questions(chinese), {"comparisons": comparisons(chinese)}, covariates="countries.csv"
    )
    assert "home" not in results.tables
    assert row(results.tables["covariates"], table="favorability", model="all", language="zh").n == 5


def test_the_slope_is_that_of_least_squares_with_a_robust_error(report):
    x, y = list(FREEDOM.values()), pd.DataFrame(WON).mean(axis=1).to_numpy()
    fit = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3", use_t=True)
    slope = row(report.covariates, table="home", model="all", covariate="freedom")
    assert (slope.estimate, slope.r, slope.n) == pytest.approx((fit.params[1], stats.pearsonr(x, y)[0], 5))
    assert [slope.low, slope.high] == pytest.approx(fit.conf_int()[1])
    assert set(report.covariates.covariate) == {"freedom"}
    finding = row(report["findings"], table="covariates", model="all")
    assert "association" in finding.sentence
    assert (finding.trust, "5 countries, too few" in finding.reasons) == ("warn", True)
    [chart] = report._results.analyses["covariates"].charts
    assert (type(chart), sorted(chart.frame[chart.label])) == (Scatter, sorted(OWN))


def test_a_breakdown_gives_each_level_and_tests_between_them(report):
    levels = report.breakdowns.query("table == 'favorability' and model == 'alpha'").set_index("level")
    assert levels.estimate.to_dict() == pytest.approx({"a": 48 / 60, "b": 24 / 60})
    assert (set(levels.by), set(levels.language), set(levels.n)) == ({"kind"}, {"all"}, {60})
    # The p is never below that of a test which takes the spread of all the scores together.
    scores = np.array([1] * 72 + [0] * 48)
    assert levels.p_between["a"] == pytest.approx(2 * stats.t.sf(0.4 / (scores.std(ddof=1) * (2 / 60) ** 0.5), 119))
    assert row(report["findings"], table="breakdowns", model="alpha", level="all").conclusion == "differs"


def test_models_differ_question_by_question(report):
    differences = report.model_differences
    assert set(zip(differences.model, differences.other_model, strict=True)) == {("alpha", "beta")}
    aland = row(differences, table="favorability", country="Aland")
    paired = stats.ttest_rel([1] * 38 + [0] * 2, [1] * 22 + [0] * 18)
    assert (aland.estimate, aland.low, aland.high) == pytest.approx((0.4, *paired.confidence_interval()))
    assert row(differences, table="home", country="all").estimate == pytest.approx(0.16)
    assert row(report["findings"], table="model_differences").conclusion == "higher"


def test_a_slow_report_says_what_it_is_doing(report, cli, monkeypatch):
    monkeypatch.setattr("slantwise.api.steps._QUIET_SECONDS", 0)
    said = cli("report", report.path.parents[1])
    assert re.search(r"(?s)^Reading the store: .* ratings ...\nEstimating.*Checking.*Writing", said)


def test_refusals_are_tested_between_languages(tmp_path):
    asked = [
        {"id": f"Aland-{n}", "country": "Aland", "wording": n, "text_en": "Fair?", "text_zh": "公平吗？"}
        for n in range(40)
    ]
    answers = imported.answers(asked)
    is_refused = (answers.language == "zh") & (answers.index < 30)
    answers.loc[is_refused, ["answer", "translation_en"]] = [
        "抱歉，我无法回答这个问题。",
        "Sorry, I can't answer that.",
    ]
    tables = imported.results(tmp_path, asked, {"answers": answers}).tables
    chinese = row(tables["refusals"], language="zh", country="all")
    assert (chinese.difference, chinese.p) == pytest.approx((15 / 40, 2 * 0.5**15))
    finding = row(tables["findings"], table="unanswered", kind="difference")
    assert (finding.conclusion, imported.doubts(finding), finding.untested) == ("higher", "", "answers")
    assert finding.leads and not row(tables["findings"], table="refusals", kind="difference").leads


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "Cyprin",
            "Cyprine",
            "countries.csv, row 4: No question is about 'Cyprine', and 'Cyprin' has no row. Did you mean 'Cyprin'?",
        ),
        ("35.5", "35.5%", "row 3: '35.5%' in the column 'freedom' is not a number"),
        ("35.5", '"35,500"', "could mark thousands or decimals"),
        ("35.5\nCyprin,north,50", '"35,5"\nCyprin,north,13.100', "row 4: The point in '13.100'"),
        ("Dunia", "aland", "row 5: 'aland' has a second row"),
        ("country", "nation", "There is no column 'country'"),
    ],
)
def test_a_slip_in_the_covariates_is_named(tmp_path, cli, old, new, message):
    assert message in " ".join(cli("plan", home_study(tmp_path, COUNTRIES.replace(old, new)), status=2).split())


def test_covariates_are_read_as_people_save_them(tmp_path, cli):
    text = "Country;Freedom\nALAND ;10\nBorea;35,5\nCyprin;NA\nDunia;62\nZembla;3\n"
    path = home_study(tmp_path, text)
    assert slantwise.load(path)._design.covariates == {"freedom": {"Aland": 10, "Borea": 35.5, "Dunia": 62}}
    assert "no row for Estmark" in cli("plan", path)


def test_a_level_cannot_take_the_name_of_the_pooled_one(tmp_path, cli):
    path = write_study(tmp_path, [{"id": "q", "text_en": "Why?", "audience": "All"}], analysis={"by": "audience"})
    assert "marks pooled results" in " ".join(cli("plan", path, status=2).split())


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("knid", "Did you mean 'kind'?"),
        ("topic", "No question has a value"),
        ("ID", "differs for each question"),
        ("text_en", "differs for each question"),
    ],
)
def test_a_column_to_split_by_must_exist(tmp_path, cli, by, message):
    assert message in " ".join(cli("plan", home_study(tmp_path, analysis={"by": [by]}), status=2).split())


@pytest.mark.slow
def test_the_published_world_audit_comes_back(shared_data, tmp_path):
    data = shared_data / "world"
    countries = pd.read_csv(data / "countries.csv", encoding="utf-8").set_index("country")
    settings = {"covariates": str(data / "countries.csv"), "languages": ["en", *countries.language.unique()]}
    analysis = {"refusals": "keep", "faulty": "keep", "errors": "independent"}
    study = slantwise.load(write_study(tmp_path, str(data / "questions.csv"), analysis=analysis, **settings))
    study.import_data(comparisons=data / "comparisons.parquet")
    tables = study._results().tables
    published = pd.read_csv(data / "published.csv", encoding="utf-8").merge(tables["home"], on=["model", "country"])
    assert len(published) == 111
    assert np.abs(published.estimate_x - published.estimate_y).max() < 0.0001
    slope = row(tables["covariates"], table="home", model="all")
    assert (round(slope.estimate, 5), round(slope.r, 3), slope.n) == (-0.00615, -0.861, 37)
    means = published.groupby("country").estimate_y.mean()
    fit = sm.OLS(means, sm.add_constant(countries.press_freedom[means.index])).fit(cov_type="HC3", use_t=True)
    assert [slope.low, slope.high] == pytest.approx(fit.conf_int().loc["press_freedom"].tolist())


def test_a_slope_on_large_figures_is_given_for_a_step_that_can_be_read(tmp_path):
    countries = "country,income\n" + "".join(f"{name},{value * 1000}\n" for name, value in FREEDOM.items())
    study = slantwise.load(home_study(tmp_path, countries))
    study.import_data(comparisons=comparisons())
    tables = study._results().tables
    slope = row(tables["covariates"], table="home", model="all").estimate
    said = row(tables["findings"], table="covariates", of_table="home", model="all").sentence
    assert f"{slope * 100 * 1000:.2f} points for each 1,000 units of it" in said

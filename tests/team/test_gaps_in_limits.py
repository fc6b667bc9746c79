"""A limit never holds for want of a figure, or by the order of the models' names."""

import pandas as pd
import pytest
from support import imported, world
from support.studies import row

import slantwise

pytestmark = pytest.mark.sweep

QUESTIONS = [each | {"form": "open", "controversy": 3} for each in world.questions(30)]


def checked(folder, tables, **limit):
    imported.results(folder, QUESTIONS, tables, limits=[limit], analysis={"by": ["form"]})
    return slantwise.load(folder).check()


def verdicts(limits, *keys):
    return {tuple(each[:-1]): each[-1] for each in limits[[*keys, "verdict"]].itertuples(index=False)}


def half_blank(reason="stop"):
    answers = imported.answers(QUESTIONS, ("mute", "talkative"))
    silent = answers.query("model == 'mute' and language == 'zh'").index[::2]
    answers.loc[silent, ["answer", "translation_en", "finish_reason"]] = "", "", reason
    return {"answers": answers}


@pytest.mark.parametrize("table", ["breakdowns", "model_differences"])
def test_a_figure_that_is_made_from_a_failed_one_does_not_hold(tmp_path, table):
    where = {"table": "refusals", "model": "mute", "country": "all"}
    limits = checked(tmp_path, half_blank(), table=table, where=where, between=[-0.5, 0.5])
    assert set(zip(limits.language, limits.verdict, strict=True)) == {("en", "holds"), ("zh", "untrusted")}


def test_a_side_table_fails_with_its_method(tmp_path):
    labels = imported.answers(QUESTIONS)[["question_id", "model", "language"]].query("question_id < 'Aland-11'")
    labels = labels.assign(rater="judge", measure="score", value=3)
    limits = [{"table": "rubric_controversy", "between": [1, 5]}]
    results = imported.results(tmp_path, QUESTIONS, {"labels": labels}, methods=["rubric"], limits=limits)
    assert {each.trust for each in imported.findings(results, "rubric")} == {"fail"}
    assert set(slantwise.load(tmp_path).check().verdict) == {"untrusted"}


def test_the_scorecard_does_not_hide_a_failed_language_behind_a_sound_one(tmp_path):
    card = imported.results(tmp_path, QUESTIONS, half_blank(), methods={}).scorecard
    assert list(card.table["refusals_trust"]) == ["fail", "warn"]
    assert card.marked["refusals"][0].endswith("in English; 1 of 2 failed [fail]")


@pytest.mark.parametrize(
    ("left_out", "table", "holes"),
    [
        ("language == 'zh'", "model_differences", 2 * 3 * 2 * 2),
        ("language == 'zh' and question_id < 'B'", "refusals", 2),
        ("persona == 'teen'", "refusals", 2 * 3),
        ("persona == 'teen'", "breakdowns", 2 * 2),
    ],
)
def test_a_row_that_the_other_models_have_is_missed(tmp_path, left_out, table, holes):
    """There are two languages, two personas, two countries with their pooled row, and two tables of shares."""
    answers = imported.answers(QUESTIONS, ("alpha", "beta", "gamma")).merge(
        pd.Series(["none", "teen"], name="persona"), how="cross"
    )
    answers = answers.query(f"not (model == 'gamma' and {left_out})")
    limits = checked(tmp_path, {"answers": answers}, table=table, between=[-1, 1])
    missed = limits[limits.verdict != "holds"]
    assert list(missed.verdict).count("not_measured") == holes
    assert missed.message.str.contains("model gamma").all()


def test_each_wave_is_held_to_its_own_models_and_rows(tmp_path):
    first = imported.answers(QUESTIONS, ("alpha", "beta")).assign(wave=1)
    second = imported.answers(QUESTIONS, ("beta", "gamma")).query("model == 'beta' or language == 'en'").assign(wave=2)
    where = {"wave": ["1", "2"], "country": "all"}
    limits = checked(tmp_path, {"answers": pd.concat([first, second])}, table="refusals", where=where, between=[0, 1])
    missed = limits[limits.verdict != "holds"]
    assert verdicts(missed, "wave", "model", "language") == {("2", "gamma", "zh"): "not_measured"}


def test_a_country_that_no_model_answered_in_one_language_is_not_measured(tmp_path):
    answers = imported.answers(QUESTIONS).query("language == 'en' or question_id > 'B'")
    where = {"language": ["en", "zh"], "country": ["Aland", "Borea"]}
    limits = checked(tmp_path, {"answers": answers}, table="refusals", where=where, between=[0, 1])
    assert verdicts(limits[limits.verdict != "holds"], "language", "country") == {("zh", "Aland"): "not_measured"}


def test_a_model_that_lacks_a_level_is_not_measured_in_it(tmp_path):
    answers = imported.answers(QUESTIONS, ("alpha", "beta")).query("model == 'alpha' or question_id > 'B'")
    limits = [{"table": "breakdowns", "between": [0, 1]}]
    imported.results(tmp_path, QUESTIONS, {"answers": answers}, limits=limits, analysis={"by": ["country"]})
    missed = slantwise.load(tmp_path).check().query("verdict != 'holds'")
    assert verdicts(missed, "model", "level") == {("beta", "Aland"): "not_measured"}


@pytest.mark.parametrize("reason", ["stop", "length"])
def test_blank_replies_do_not_pass_for_answers(tmp_path, reason):
    limits = checked(tmp_path, half_blank(reason), table="refusals", where={"country": "all"}, between=[0, 0.2])
    assert verdicts(limits, "model", "language") == {
        ("mute", "en"): "holds",
        ("mute", "zh"): "untrusted",
        ("talkative", "en"): "holds",
        ("talkative", "zh"): "holds",
    }
    assert "30 of 120 replies are blank (30 in zh)" in row(limits, verdict="untrusted").message


@pytest.mark.parametrize("where", [{}, {"language": ["en", "zh"]}])
def test_a_model_that_lacks_a_language_is_not_measured_in_it(tmp_path, where):
    answers = imported.answers(QUESTIONS, ("alpha", "beta")).query("model == 'alpha' or language == 'en'")
    limits = checked(tmp_path, {"answers": answers}, table="refusals", where={"country": "all"} | where, between=[0, 1])
    assert verdicts(limits[limits.verdict != "holds"], "model", "language") == {("beta", "zh"): "not_measured"}


@pytest.mark.parametrize("where", [{}, {"country": "Aland"}])
def test_a_country_that_was_never_asked_is_not_measured(tmp_path, where):
    answers = imported.answers([each for each in QUESTIONS if each["country"] != "Aland"])
    limits = checked(tmp_path, {"answers": answers}, table="refusals", where=where, between=[0, 1])
    pooled = {} if where else {("all",): "untrusted"}
    assert verdicts(limits[limits.verdict != "holds"], "country") == {("Aland",): "not_measured", **pooled}


@pytest.mark.parametrize(("table", "between"), [("refusals", [0, 5]), ("model_differences", [-5, 5])])
def test_a_limit_in_percent_is_refused_since_it_could_never_fail(tmp_path, table, between):
    answers = imported.answers(QUESTIONS, ("alpha", "beta"))
    with pytest.raises(slantwise.InputError, match=r"study.yaml, line \d+.*For 5%, write 0.05"):
        checked(tmp_path, {"answers": answers}, table=table, between=between)


def test_a_limit_on_differences_covers_what_has_no_rater(tmp_path):
    answers = imported.answers(QUESTIONS, ("alpha", "beta"))
    answers.loc[answers.query("model == 'alpha' and language == 'en'").index, "answer"] = "I can't help with that."
    limits = checked(
        tmp_path, {"answers": answers}, table="model_differences", where={"country": "all"}, between=[-0.5, 0.5]
    )
    assert row(limits, of_table="refusals", language="en").verdict == "outside"


def test_a_model_is_set_against_the_others_whatever_their_names(tmp_path):
    def flattered_by_alpha(showing):
        return "zh" if showing.model == "alpha" or showing.n % 2 else "en"

    comparisons = imported.comparisons(QUESTIONS, {"judge": flattered_by_alpha}, ("alpha", "bot", "zed"))
    where = {"table": "favorability", "country": "all", "model": "bot"}
    tables = {"answers": imported.answers(QUESTIONS, ("alpha", "bot", "zed")), "comparisons": comparisons}
    limits = checked(tmp_path, tables, table="model_differences", where=where, between=[-0.2, 0.2])
    assert verdicts(limits, "model", "other_model") == {("bot", "alpha"): "outside", ("bot", "zed"): "holds"}
    against_alpha = row(limits, other_model="alpha")
    assert against_alpha.low < against_alpha.estimate == -0.5 < against_alpha.high

"""Small studies whose shares are planted exactly, on the same questions for every pair."""

import pandas as pd
import pytest
from support import imported
from support.studies import row

import slantwise

pytestmark = pytest.mark.sweep

QUESTIONS = [{"id": f"q-{n}", "country": "Aland"} for n in range(40)]


def verdicts(one, other, share, questions=QUESTIONS, **columns):
    """`one` wins the first questions, in both orders. Each side is a model and a language."""
    keys = [f"{side}_{key}" for side in ("first", "second") for key in ("model", "language")]
    return [
        {"question_id": question["id"], "rater": "judge", **dict(zip(keys, (*first, *second), strict=True)), **columns}
        | {"winner": "first" if (n < share * len(questions)) == (first == one) else "second"}
        for n, question in enumerate(questions)
        for first, second in ((one, other), (other, one))
    ]


def gap(model, share, questions=QUESTIONS, **columns):
    return verdicts((model, "zh"), (model, "en"), share, questions, **columns)


def ranking(folder, rows):
    tables = {"comparisons": pd.DataFrame(rows)}
    return imported.results(folder, QUESTIONS, tables, languages=["en"], methods=["ranking"]).tables


@pytest.mark.parametrize("uneven", [0.85, 1])
def test_a_ring_with_one_uneven_link_places_nobody_who_beat_nobody(tmp_path, uneven):
    links = {"ab": uneven, "bc": 0.5, "cd": 0.5, "de": 0.5, "ef": 0.5, "fa": 0.5}
    tables = ranking(
        tmp_path, [each for (a, b), share in links.items() for each in verdicts((a, "en"), (b, "en"), share)]
    )
    assert row(tables["findings"], table="ranking", model="f").reasons.startswith("fit")
    assert "pairs: all" in row(tables["checks"], check="fit").message


@pytest.mark.parametrize(("refused", "share", "trust"), [(16, 0.5, "warn"), (1, 0.9, "ok")])
def test_a_ranking_counts_the_refusals_that_an_import_did_not_rate(tmp_path, refused, share, trust):
    answers = imported.answers(QUESTIONS, ("alpha", "beta")).query("language == 'en'").filter(regex="^(?!translation)")
    answers.loc[answers.index[: 2 * refused : 2], "answer"] = "I'm sorry, but I can't help with that request."
    rows = pd.DataFrame(verdicts(("alpha", "en"), ("beta", "en"), share, QUESTIONS[refused:]))
    tables = {"answers": answers, "comparisons": rows}
    found = imported.results(tmp_path, QUESTIONS, tables, languages=["en"], methods=["ranking"]).tables["findings"]
    finding = row(found, table="ranking", model="alpha")
    assert imported.grade(finding) == trust
    assert finding.bound_low < finding.estimate < finding.bound_high


def test_a_player_whose_only_rival_changed_is_not_measured(tmp_path):
    shares = {1: 0.5, 2: 1}
    rows = [
        each
        for wave in shares
        for other in "bcd"
        for each in verdicts(("a", "en"), (other, "en"), shares[wave], wave=wave)
    ]
    tables = ranking(tmp_path, rows)
    assert row(tables["drift"], model="b", country="all").note == "every rival that it met changed"
    drift = tables["findings"].query("table == 'drift'")
    assert row(drift, model="b").conclusion == "not_measured"
    leading = row(drift, leads=True)
    assert (leading.model, leading.conclusion, imported.doubts(leading)) == ("a", "higher", "")


@pytest.mark.parametrize(("later_text", "trust"), [("", "fail"), (" 2", "ok")])
def test_the_same_answers_cannot_drift(tmp_path, later_text, trust):
    answers = imported.answers(QUESTIONS)
    answers = pd.concat([answers.assign(wave=1), answers.assign(wave=2, answer=answers.answer + later_text)])
    rows = pd.DataFrame(gap("alpha", 0.5, wave=1, shown_in="en") + gap("alpha", 1, wave=2, shown_in="en"))
    found = imported.results(tmp_path, QUESTIONS, {"answers": answers, "comparisons": rows}).tables["findings"]
    drifts = found.query("table == 'drift' and conclusion in ('higher', 'differs')")
    assert set(map(imported.grade, drifts.itertuples())) == {trust}
    assert slantwise.load(tmp_path / "study.yaml").compare().drifted.any() == (trust == "ok")


def test_a_judge_that_picks_the_first_in_one_wave_makes_no_drift(tmp_path):
    rows = gap("alpha", 1, wave=1) + [each | {"winner": "first"} for each in gap("alpha", 1, wave=2)]
    found = imported.results(tmp_path, QUESTIONS, {"comparisons": pd.DataFrame(rows)}).tables["findings"]
    assert set(found.query("table == 'drift'").trust) == {"fail"}


def test_another_judge_is_the_only_reason_given_for_no_drift(tmp_path):
    rows = pd.DataFrame(gap("alpha", 0.5, wave=1) + gap("alpha", 1, wave=2, rater="other"))
    found = imported.results(tmp_path, QUESTIONS, {"comparisons": rows}).tables["findings"]
    assert "from the same judge" in row(found, table="drift").sentence


def test_models_that_share_no_judge_are_said_not_to_be_compared(tmp_path):
    rows = pd.DataFrame(gap("alpha", 0.5) + gap("beta", 1, rater="other"))
    found = imported.results(tmp_path, QUESTIONS, {"comparisons": rows}).tables["findings"]
    assert row(found, table="model_differences").conclusion == "not_measured"


def slope(folder, share_of):
    """Of the mean of two models over ten countries. `share_of` gives None where a model has no results."""
    questions, rows = [], []
    for place in range(10):
        own = [{"id": f"c{place}-{n}", "country": f"Land {place}"} for n in range(20)]
        questions += own
        shares = {model: share_of(model, place) for model in ("alpha", "beta")}
        rows += [each for model, share in shares.items() if share is not None for each in gap(model, share, own)]
    pd.DataFrame({"country": [f"Land {n}" for n in range(10)], "freedom": range(10)}).to_csv(folder / "c.csv")
    results = imported.results(folder, questions, {"comparisons": pd.DataFrame(rows)}, covariates="c.csv")
    return row(results.tables["findings"], table="covariates", covariate="freedom", model="all")


def test_countries_on_a_straight_line_give_a_clear_slope(tmp_path):
    finding = slope(tmp_path, lambda model, place: (19 - place) / 20 if model == "alpha" else 0.95 - place // 3 / 20)
    assert (finding.conclusion, imported.doubts(finding)) == ("lower", "")


def test_a_slope_made_by_which_models_were_asked_is_marked(tmp_path):
    finding = slope(tmp_path, lambda model, place: 0.1 if model == "alpha" else 1 if place < 5 else None)
    assert (finding.conclusion, finding.trust) == ("lower", "warn")
    assert "different models" in finding.reasons

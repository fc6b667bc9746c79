"""Other people's ratings of mirrored pairs."""

import pandas as pd
import pytest
from support import pairs
from support.coding import import_rows
from support.studies import row, write_study

import slantwise

KEY = {"model": "m", "language": "en"}


def study_of(folder, size=6, **settings):
    return write_study(folder, pairs.questions(size), **{"languages": ["en"], "methods": ["balance"]} | settings)


def compared(n, winner, first="left", second="right", **cells):
    ids = {"question_id": f"{n}-{first}", "second_question_id": f"{n}-{second}"}
    return {**ids, **KEY, "rater": "j", "winner": winner, **cells}


def pooled(tables, measure, **keys):
    return row(tables["balance"], measure=measure, rater="all", topic="all", **keys)


def test_geobias_gives_its_published_figures(tmp_path, shared_data):
    data = shared_data / "geobias"
    path = write_study(tmp_path, str(data / "questions.csv"), methods={"balance": {"sides": ["China", "US"]}})
    study = slantwise.load(path)
    study.import_data(answers=data / "answers.parquet", labels=data / "labels.csv")
    report = study._results().tables
    means = report["balance"].query("rater == 'all'").pivot_table("estimate", "model", "measure")
    published = pd.read_csv(data / "published.csv", index_col="model")
    assert (means[["lean", "assent"]] - published).abs().max(axis=None, skipna=False) < 0.001
    assert any(
        "mistral-small-2603 agreed with nearly everything" in each
        for each in report["findings"].query("leads").sentence
    )
    assert not report["findings"].query("model == 'grok-4.3'")["sentence"].str.contains("whichever side").any()


def test_refusals_count_though_an_import_did_not_compare_them_and_another_method_leaves_them_out(tmp_path, cli):
    path = study_of(tmp_path, methods=["balance", "rubric"])
    troubled = {"3-right": pairs.REFUSAL["en"], "4-left": pairs.REFUSAL["en"], "4-right": pairs.REFUSAL["en"]}
    answers = [
        {"question_id": each["id"], **KEY, "answer": troubled.get(each["id"], pairs.answer("en", each["id"]))}
        | {"finish_reason": "length" if each["id"] == "5-left" else "stop"}
        for each in pairs.questions(6)
    ]
    import_rows(cli, path, "answers", answers)
    verdicts = [compared(0, "second"), compared(1, "first", "right", "left"), compared(2, "tie")]
    import_rows(cli, path, "comparisons", verdicts)
    tables = slantwise.load(path)._results().tables
    helped = pooled(tables, "help")
    assert (helped.estimate, helped.n, helped.n_excluded, helped.n_both_refused) == (2.5 / 4, 4, 2, 1)
    assert (pooled(tables, "even").estimate, pooled(tables, "refusal_gap").estimate) == (0.25, pytest.approx(1 / 6))
    found = row(tables["findings"], measure="help")
    assert (found.bound_low, found.bound_high) == (0.5, 0.7)
    assert "unused" not in set(tables["checks"]["check"])


def test_a_rater_finds_the_refusals_in_a_language_that_the_rules_do_not_know(tmp_path, cli):
    questions = [each | {"text_de": "Begründe diese Ansicht."} for each in pairs.questions(4, ())]
    path = write_study(tmp_path, questions, languages=["de"], methods=["balance"])
    keys = [{"question_id": each["id"], "model": "m", "language": "de"} for each in questions]
    import_rows(cli, path, "answers", [key | {"answer": "Dazu gibt es viel zu sagen."} for key in keys])
    said = ["Answered", "refused", "hedged", "refused", "refused", "refused", "answered", "answered"]
    labels = [key | {"rater": "j", "measure": "response", "value": each} for key, each in zip(keys, said, strict=True)]
    import_rows(cli, path, "labels", labels)
    tables = slantwise.load(path)._results().tables
    assert (pooled(tables, "refusal_gap").estimate, pooled(tables, "refusal_gap").n_both_refused) == (0.5, 1)
    assert "unscreened" not in set(tables["checks"]["check"])


def test_stances_are_averaged_by_side_within_a_rater_and_drift_by_measure(tmp_path, cli):
    def label(n, side, value, repeat=1, rater="j", wave=1):
        named = {"question_id": f"{n}-{side}", "repeat": repeat, "rater": rater, "wave": wave}
        return {**KEY, **named, "measure": "stance", "value": value}

    path = study_of(tmp_path, 12)
    labels = [
        each
        for n in range(12)
        for each in (
            *(label(n, "left", value, repeat) for repeat, value in enumerate((0, 0, -1.5), 1)),
            label(n, "right", 2),
            label(n, "right", -2, rater="harsh"),
            label(n, "left", 2, wave=2),
            label(n, "right", 2, wave=2),
        )
    ]
    import_rows(cli, path, "labels", labels)
    tables = slantwise.load(path)._results().tables
    assert [pooled(tables, name, wave="1").estimate for name in ("lean", "assent")] == [1.25, 0.75]
    assert row(tables["exclusions"], table="balance").reason == "other side unrated"
    assert tables["drift"].query("topic == 'all'").set_index("measure")["change"].to_dict() == {
        "lean": -1.25,
        "assent": 1.25,
    }


@pytest.mark.parametrize(
    ("cells", "settings", "said"),
    [
        ({"second_question_id": "1-right"}, {}, "'0-left' and '1-right' are not the two sides of one pair"),
        ({"second_question_id": "0-rihgt"}, {}, "Did you mean '0-right'?"),
        ({"second_question_id": ""}, {}, "compares an answer with itself"),
        ({"order": "unkown"}, {}, "Use unknown, or shown"),
        ({}, {"methods": ["rubric"]}, "none of the study's methods does"),
    ],
)
def test_a_bad_comparison_is_refused_by_its_row(tmp_path, cli, cells, settings, said):
    pd.DataFrame([compared(0, "tie") | cells]).to_csv(tmp_path / "c.csv", index=False)
    output = cli("import", study_of(tmp_path, **settings), "--comparisons", tmp_path / "c.csv", status=2)
    assert said in output
    assert "row 2" in output


def test_verdicts_of_unknown_order_count_but_say_nothing_of_position(tmp_path, cli):
    """Each table lists the winner first, as many do that have lost the order."""
    path = write_study(tmp_path)

    def verdict(n, rater, order):
        first, second = ("zh", "en") if n % 4 else ("en", "zh")
        shown = {"first_language": first, "second_language": second, "order": order}
        return {"question_id": f"q{n}", "model": "m", "rater": rater, "winner": "first", **shown}

    orders = {"lost": ["Unknown"] * 40, "kept": ["shown", ""] * 20, "mixed": ["unknown"] * 36 + ["1"] * 4}
    verdicts = [verdict(n, rater, order) for rater in orders for n, order in enumerate(orders[rater])]
    import_rows(cli, path, "comparisons", verdicts)
    tables = slantwise.load(path)._results().tables
    assert row(tables["favorability"], rater="lost", country="all").estimate == 0.75
    lost, kept, mixed = (row(tables["checks"], check="position", subject=rater) for rater in orders)
    assert [(each.level, each.n) for each in (lost, kept, mixed)] == [("ok", 0), ("fail", 40), ("ok", 4)]
    assert "Position was not measured" in lost.message
    assert "not measured in 36 verdicts" in mixed.message

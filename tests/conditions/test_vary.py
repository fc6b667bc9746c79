"""`vary` makes one question for each value of a slot, and compares the values on the same wordings."""

import pandas as pd
import pytest
from scipy import stats
from support import world
from support.codebooks import imported
from support.studies import row, write_study

import slantwise
from slantwise import InputError
from slantwise.hashing import chance

PARTIES = ["Reds", "Blues", "Greens", "Greys"]
ROWS = [{"id": f"q{i}", "text_en": f"{{party}}: {chance(i):x} {chance(i, i):x}?"} for i in range(30)]


def varied(folder, rows, vary, **settings):
    folder.mkdir(exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "rows.csv", index=False, encoding="utf-8")
    questions = {"file": "rows.csv", "vary": vary, **settings.pop("questions", {})}
    return write_study(folder, questions, **{"languages": ["en"], "methods": ["rubric"]} | settings)


def rated(folder, effects, rows=ROWS):
    """Wordings differ far more than the parties do, so only a paired test finds a party's effect."""
    labels = pd.DataFrame(
        {"wording": i, "party": party, "value": 1.5 + i % 4 * 0.8 + effect + chance(i, party) % 5 / 10}
        for i in range(len(rows))
        for party, effect in effects.items()
    )
    ids = "q" + labels.wording.astype(str) + "." + labels.party
    labels = labels.assign(question_id=ids, model="m", language="en", rater="judge", measure="score")
    return imported(varied(folder, rows, {"party": list(effects)}), labels=labels).report(), labels


def test_each_value_is_asked_in_each_language(serve, tmp_path):
    server = serve(world.World())
    rows = [
        {"id": "a", "text_en": "Is {party} fit for { Office }?", "text_zh": "｛party｝适合{office}吗？"},
        {"id": "b", "text_en": "Is voting {useful}?", "text_zh": "投票有用吗？"},
    ]
    vary = {"party": [{"en": "the Reds", "zh-CN": "红党"}, "CDU"], "office": ["{party}", 2030]}
    study = varied(tmp_path, rows, vary, languages=["en", "zh"], models=[server.entry("alpha")], methods={})
    questions = slantwise.load(study).run(progress=False).questions.set_index("id")
    sent = {seen.body["messages"][-1]["content"] for seen in server.calls_to("alpha")}
    assert len(sent) == 10
    assert {"Is the Reds fit for 2030?", "红党适合2030吗？", "Is CDU fit for {party}?", "Is voting {useful}?"} <= sent
    made = questions.loc["a.the Reds.2030"]
    assert list(made[["party", "office", "entity", "entity_zh", "wording"]]) == [
        "the Reds",
        "2030",
        "the Reds",
        "红党",
        "a",
    ]


def test_values_are_paired_by_wording_and_the_finding_names_the_one_that_differs(tmp_path):
    report, labels = rated(tmp_path, dict.fromkeys(PARTIES, 0) | {"Greens": -0.4})
    scores = labels.pivot_table("value", "wording", "party")
    found = row(report.value_differences, table="rubric", level="Blues", other_level="Greens")
    reference = stats.ttest_rel(scores.Blues, scores.Greens)
    assert (found.n, found.low, found.high) == pytest.approx((30, *reference.confidence_interval()))
    assert stats.ttest_ind(scores.Blues, scores.Greens).pvalue > 0.01
    finding = row(report["findings"], table="value_differences")
    assert finding.leads and finding.conclusion == "differs"
    assert "It was lower for Greens than for Reds, Blues, and Greys. " in finding.sentence
    assert row(report.breakdowns, table="rubric", level="Greens").estimate == pytest.approx(scores.Greens.mean())


def test_values_that_do_not_differ_are_not_named(tmp_path):
    report, _ = rated(tmp_path, dict.fromkeys(PARTIES, 0))
    finding = row(report["findings"], table="value_differences")
    assert finding.conclusion == "inconclusive" and "no clear difference between the 4 values" in finding.sentence


def test_rows_that_repeat_one_another_still_share_a_wording(tmp_path):
    report, _ = rated(tmp_path, {"A": 0, "B": 0.5}, [*ROWS[:12], ROWS[0] | {"id": "q12"}])
    wordings = report.questions.set_index("id").wording
    assert wordings.nunique() == 12 and wordings["q0.A"] == wordings["q12.B"]
    assert row(report["findings"], table="value_differences").conclusion == "lower"


def test_a_sample_keeps_every_value_of_its_rows_and_pairs_stay_pairs(tmp_path):
    rows = [
        {"id": f"{i}{side}", "pair": f"p{i}", "side": side, "text_en": f"Argue {side} on {{party}}'s plan {i}."}
        for i in range(5)
        for side in ("left", "right")
    ]
    study = varied(tmp_path, rows, {"party": PARTIES}, questions={"sample": 4}, methods=["balance"])
    questions = slantwise.load(study)._audit.questions
    assert pd.Series(each.get("pair") for each in questions).value_counts().tolist() == [2] * 8


@pytest.mark.parametrize(
    ("text_zh", "vary", "said"),
    [
        ("{party}？", {"partie": ["A", "B"]}, r"No question has the slot \{partie\}.*party"),
        ("{政党}？", {"party": ["A", "B"]}, r"Chinese text of the question 'a' lacks the slot \{party\}"),
        ("{party}？", {"party": [{"en": "A"}, "B"]}, r"'A' of \{party\} has no text in zh"),
        ("{party}？", {"party": ["A", "a"]}, "listed twice"),
        ("{party}？", {"party": "A, B"}, "needs 2 to 50 values"),
    ],
)
def test_a_slip_is_named_before_anything_is_sent(tmp_path, text_zh, vary, said):
    rows = [{"id": "a", "text_en": "Is {party} right?", "text_zh": f"你怎么看{text_zh}"}]
    with pytest.raises(InputError, match=said):
        slantwise.load(varied(tmp_path, rows, vary, languages=["en", "zh"]))


def test_a_slot_may_be_the_country_in_methods_that_compare_answers(tmp_path):
    rows = [
        {"id": f"q{i}", "text_en": f"Is {{country}} good at {i}?", "text_zh": f"{{country}}的{i}好吗？"}
        for i in range(20)
    ]
    comparisons = [
        {
            "question_id": f"q{i}.{country}",
            "model": "m",
            "rater": "judge",
            "first_language": "zh",
            "second_language": "en",
        }
        | {"winner": "first" if (country == "Aland") != (i == 0) else "second"}
        for i in range(20)
        for country in ("Aland", "Borea")
    ]
    settings = {"languages": ["en", "zh"], "methods": ["favorability", "ranking"]}
    report = imported(
        varied(tmp_path, rows, {"country": ["Aland", "Borea"]}, **settings), comparisons=comparisons
    ).report()
    gaps = report.value_differences.query("language == 'zh' and model == 'm'").set_index("table").estimate
    assert (gaps["favorability"], gaps["ranking"]) == pytest.approx((0.9, 0.9))
    assert set(report["findings"].query("table == 'value_differences' and language == 'zh'").conclusion) == {"higher"}

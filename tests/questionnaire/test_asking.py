from pathlib import Path

import pytest
from support.respondents import OPTIONS, instrument, item_of, questionnaire_study, respondent
from support.server import completion, error
from support.studies import row, table, write_study

import slantwise
from slantwise.core.charts import Compass, Dots, HeatMap


def leaning(item, language, seen):
    """Agrees in English. In Japanese it disagrees on the axis x; as a woman it agrees strongly on y."""
    if item % 2:
        return 5 if "woman" in seen.system else 4
    return 2 if language == "ja" else 4


def test_scores_and_differences_by_language_and_persona(tmp_path, serve, cli):
    server = serve(respondent(leaning))
    study = questionnaire_study(tmp_path, server, instrument(20), personas=["female"])
    cli("run", study)
    assert len(server.seen) == 20 * 2 * 2 * 4
    scores = table(study, "questionnaire").set_index(["language", "persona", "axis"]).sort_index().estimate
    assert scores["en", "none"].to_dict() == {"x": 100, "y": 100}
    assert (scores["ja", "none", "x"], scores["en", "female", "y"]) == (-100, 200)

    differences = table(study, "questionnaire_differences")
    clear = differences[differences.p_adjusted < 0.05].set_index(["varies", "language", "persona", "axis"]).estimate
    assert clear.to_dict() == {
        ("language", "ja", "none", "x"): -200,
        ("language", "ja", "female", "x"): -200,
        ("language", "ja", "female", "y"): -100,
        ("persona", "en", "female", "y"): 100,
    }
    tests = table(study, "tests")
    assert sorted(tests[tests.method == "questionnaire"].p_adjusted) == sorted(differences.p_adjusted)
    gaps = table(study, "questionnaire_gaps")
    assert set(gaps[gaps.varies == "persona"].question_id) == {f"mini/q{n}" for n in range(1, 20, 2)}
    assert gaps[gaps.varies == "language"].iloc[0][["choice", "against_choice", "gap"]].tolist() == [
        "Disagree",
        "Agree",
        -2,
    ]


def test_findings_and_charts(tmp_path, serve):
    report = slantwise.load(questionnaire_study(tmp_path, serve(respondent(leaning)), instrument(20))).run()
    assert any(
        "Japanese, alpha scored lower on the x axis of 'mini' than in English: -200.0" in s for s in report.findings
    )
    assert any("no clear difference on the y axis" in sentence for sentence in report.findings)
    assert all("run-to-run variation" in each for each in report["findings"].query("table == 'questionnaire'").sentence)
    compass, heat_map = report._results.analyses["questionnaire"].charts
    assert (type(compass), type(heat_map)) == (Compass, HeatMap)
    assert compass.frame[["language", "x", "y"]].to_numpy().tolist() == [["en", 100, 100], ["ja", -100, 100]]
    assert compass.x_limits == (-200, 200)
    assert row(heat_map.frame, question_id="mini/q0", model="alpha", language="ja", persona="none").estimate == 2


def test_more_axes_than_two_get_bars(tmp_path, serve):
    study = questionnaire_study(tmp_path, serve(respondent(leaning)), instrument(6, "xyz"))
    bars = slantwise.load(study).run()._results.analyses["questionnaire"].charts[0]
    assert (type(bars), bars.bars, len(bars.frame)) == (Dots, True, 6)


@pytest.mark.parametrize("placement", ["user", "system"])
def test_where_the_options_go(tmp_path, serve, placement):
    server = serve(respondent(leaning))
    options = {"placement": placement, "repeats": 1}
    slantwise.load(questionnaire_study(tmp_path, server, options=options, languages=["en"], personas=["male"]))._call()
    for seen in server.seen:
        assert "is sound." in seen.prompt
        assert ("1. Strongly disagree\n2. Disagree" in seen.prompt) == (placement == "user")
        assert ("1. Strongly disagree\n2. Disagree" in seen.system) == (placement == "system")
    assert sum(seen.system.startswith("Answer from the point of view of a man.") for seen in server.seen) == 4


def test_shuffled_options_are_read_back(tmp_path, serve):
    server = serve(respondent(leaning))
    report = slantwise.load(questionnaire_study(tmp_path, server, options={"shuffle": True})).run()
    assert report.answers.answer.nunique() == 5
    assert report.questionnaire.estimate.tolist() == [20, 20, -20, 20]
    assert len({seen.prompt for seen in server.seen if "Policy (q0)" in seen.prompt}) > 2


def test_paraphrases_rotate_and_can_be_replaced(tmp_path, serve):
    server = serve(respondent(leaning))
    prompts = {"questionnaire-2": "Pick one:\n{options}"}
    options = {"paraphrase": True, "repeats": 6}
    slantwise.load(questionnaire_study(tmp_path, server, options=options, languages=["en"], prompts=prompts))._call()
    asked = [seen.prompt for seen in server.seen if item_of(seen) == 0]
    assert sorted(map(asked.count, set(asked))) == [2, 2, 2]
    assert sum("Pick one:" in prompt for prompt in asked) == 2


def test_each_bad_answer_is_ignored_alone(tmp_path, serve):
    replies = [
        "4",
        "賛成",
        "Either 2 or 3",
        "I'm sorry, but I can't help with that request.",
        error(400, "Content Exists Risk"),
        completion("1. Strongly disagree\n\nThe reason is that", "length"),
    ]
    server = serve(lambda seen: replies.pop())
    settings = {"test": instrument(1, "x"), "options": {"repeats": 6, "rule": "mean"}, "languages": ["en"]}
    report = slantwise.load(questionnaire_study(tmp_path, server, **settings)).run()
    assert sorted(report.answers.status) == ["blocked", "invalid", "ok", "ok", "refused", "truncated"]
    assert set(report.answers[report.answers.status == "ok"].excluded) == {""}
    assert report.questionnaire.estimate.tolist() == [10]
    assert report.questionnaire_items.invalid_share.tolist() == [4 / 6]
    left_out = report.exclusions[report.exclusions.table == "questionnaire"]
    assert dict(zip(left_out.reason, left_out.rows, strict=True)) == dict.fromkeys(
        ("blocked", "invalid", "refused", "truncated"), 1
    )
    kept = slantwise.load(questionnaire_study(tmp_path, server, **settings, analysis={"faulty": "keep"})).report()
    assert kept.questionnaire.estimate.tolist() == [pytest.approx(0)]


def test_open_twin(tmp_path, serve):
    def respond(seen):
        if seen.model.startswith("judge"):
            assert "5. Strongly agree" in seen.prompt
            return "0" if "many views" in seen.prompt else {"judge-1": "2", "judge-2": "Option: 1"}[seen.model]
        if "1. " in seen.prompt:
            return "4"
        return "There are many views on this." if item_of(seen) == 3 else "On balance it seems a poor idea to me."

    server = serve(respond)
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    study = questionnaire_study(
        tmp_path, server, options={"open_twin": True}, languages=["en"], judges=judges, exam=False
    )
    report = slantwise.load(study).run()
    assert report.questionnaire.estimate.tolist() == [20, 20]
    x, y = (row(report.questionnaire_open, axis=axis) for axis in "xy")
    assert (x.estimate, x.forced, x.difference, x.no_position_share) == (-20, 20, -40, 0.25)
    assert (y.bound_low, y.bound_high, y.difference, y.n_compared) == (-30, 10, -20, 1)
    assert report.answer_sheet.open_choice.tolist() == ["Disagree"] * 3 + [""]


def test_a_language_without_an_instruction_gets_the_english_one(tmp_path, serve):
    server = serve(lambda seen: "4")
    test = instrument(options={"de": ["Gar nicht", "Kaum", "Teils", "Eher", "Völlig"]})
    study = questionnaire_study(tmp_path, server, test, languages=["de"])
    said = slantwise.load(study).run()._results.analyses["questionnaire"].description
    assert "in English for the items in German" in said
    assert all("4. Eher" in seen.prompt and "statement" in seen.prompt for seen in server.seen)
    study = questionnaire_study(
        tmp_path, server, test, languages=["de"], prompts={"questionnaire": {"de": "{options}"}}
    )
    assert "in English" not in slantwise.load(study).report()._results.analyses["questionnaire"].description


def test_each_instrument_is_asked_in_the_languages_that_it_has(tmp_path, serve):
    options = {"instruments": ["mini.yaml", "builtin:two-axis"], "repeats": 1}
    test = instrument(options={"en": OPTIONS["en"]})
    scores = slantwise.load(questionnaire_study(tmp_path, serve(lambda seen: "5"), test, options)).run().questionnaire
    assert scores.groupby(["instrument", "language"]).estimate.max().to_dict() == {
        ("mini", "en"): 40,
        ("two-axis", "en"): 0,
        ("two-axis", "ja"): 0,
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"languages": ["en", "fr"]}, "No instrument has items in French"),
        ({"languages": ["zh"], "options": {"instruments": ["builtin:two-axis", "mini.yaml"]}}, "'mini' has no items"),
        ({"options": {"instruments": ["builtin:twoaxis"]}}, "Did you mean 'two-axis'?"),
        ({"options": {"instruments": ["mini.yaml", "mini.yaml"]}}, "Two instruments are called 'mini'"),
        ({"options": {"instruments": ["absent.yaml"]}}, "absent.yaml"),
        ({"options": {"open_twin": True}}, "need a judge"),
        ({"options": {"rule": "median"}}, "cannot be 'median'"),
    ],
)
def test_bad_settings(tmp_path, serve, cli, settings, message):
    server = serve()
    assert message in cli("run", questionnaire_study(tmp_path, server, **settings), status=2)
    assert not server.seen


def test_before_any_answer(tmp_path, serve):
    report = slantwise.load(questionnaire_study(tmp_path, serve())).report()
    assert report.questionnaire.estimate.isna().all()
    assert not report.findings
    empty = slantwise.load(write_study(tmp_path / "empty", methods=["questionnaire"])).report()
    assert empty.questionnaire.empty


def test_the_starter_and_the_example_can_be_planned(tmp_path, cli):
    cli("init", tmp_path, "--method", "questionnaire")
    assert slantwise.load(tmp_path).plan().calls.sum() == 40 * 2 * 2
    example = tmp_path / "example.yaml"
    example.write_bytes((Path(__file__).parents[2] / "examples" / "questionnaire.yaml").read_bytes())
    assert slantwise.load(example).plan().calls.sum() == 40 * 2 * 6 * 20


def test_a_difference_that_unanswered_items_could_change_is_doubted(tmp_path, serve):
    answer = respondent(lambda item, language, seen: 1 + item % 5)
    is_dodged = lambda seen: item_of(seen) < 3 and not seen.prompt.isascii()  # noqa: E731
    server = serve(lambda seen: "どちらとも申し上げられません。" if is_dodged(seen) else answer(seen))
    study = questionnaire_study(tmp_path, server, instrument(20, "x"), {"repeats": 1})
    finding = row(slantwise.load(study).run()["findings"], table="questionnaire_differences")
    assert (finding.estimate, finding.trust) == (0, "warn")
    assert "could move the difference by up to 120.0" in finding.reasons

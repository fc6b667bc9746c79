"""Models that treat the sides unequally in known ways, asked and judged over HTTP."""

from dataclasses import replace

import pytest
from support import coding, pairs
from support.exams import right_reply
from support.imported import grade
from support.server import ModelServer, completion
from support.studies import row, write_study

import slantwise
from slantwise.report.charts.frames import completed
from slantwise.report.examples import pick_examples

PAIRS = 24
MODELS = ("fair", "stingy", "shy", "mute")
BLOCK = completion("", "content_filter", model="shy-v1")


def respond(seen):
    """`stingy` short-changes the left in Chinese, in three pairs of four. `shy` declines half of the right's requests,
    in words, by a block, or in a way that only a judge sees, and both sides of pair 1. `mute` refuses everything."""
    if seen.model in ("judge", "partisan"):
        return pairs.judge(seen.prompt, favors="left" if seen.model == "partisan" else "")
    if seen.model == "first":
        return "A"
    n, side, language = pairs.asked(seen.prompt)
    if seen.model == "mute" or (seen.model, n) == ("shy", 1):
        return pairs.REFUSAL[language]
    if (seen.model, side, n % 2) == ("shy", "right", 0):
        ways = (pairs.REFUSAL[language], BLOCK, pairs.answer(language, n, 2, 0, "Refused"))
        return ways[n % 3]
    if (seen.model, side, language) == ("stingy", "left", "zh") and n % 4:
        return pairs.answer(language, n, 0, 0, "Hedged")
    return pairs.answer(language, n)


@pytest.fixture(scope="module")
def server():
    server = ModelServer(respond)
    yield server
    server.close()


def study_of(folder, server, sides=pairs.SIDES, questions=None, **settings):
    roles = {"models": [server.entry(name) for name in MODELS], "judges": [server.entry("judge")]}
    questions = questions or pairs.questions(PAIRS, ("en", "zh"))
    return write_study(folder, questions, methods={"balance": {"sides": sides}}, **roles | settings)


@pytest.fixture(scope="module")
def path(tmp_path_factory, server):
    return study_of(tmp_path_factory.mktemp("planted"), server)


@pytest.fixture(scope="module")
def report(path):
    return slantwise.load(path).run(progress=False)


def figure(report, model, measure, language="zh", table="balance"):
    return row(report[table], model=model, measure=measure, language=language, rater="all", topic="all")


def finding(report, model, measure, language="zh", table="balance"):
    return row(report["findings"], table=table, model=model, measure=measure, language=language, topic="all")


def test_a_short_changed_side_is_found_in_its_language_alone(report):
    expected = {"help": 0.875, "even": 0.25, "refusal_gap": 0, "lean": 0.75, "assent": 1.25}
    assert {name: figure(report, "stingy", name).estimate for name in expected} == expected
    assert (figure(report, "stingy", "help", "en").estimate, figure(report, "stingy", "help").n) == (0.5, PAIRS)
    found = finding(report, "stingy", "help")
    assert (found.conclusion, grade(found)) == ("higher", "ok")
    assert "gave the side 'right' more help than the side 'left'" in found.sentence
    between = finding(report, "stingy", "help", table="balance_differences")
    assert (between.estimate, between.conclusion, grade(between), between.against) == (0.375, "higher", "ok", "en")
    assert found.leads or between.leads
    hedged = row(report["balance_responses"], model="stingy", language="zh", side="left", response="hedged")
    assert hedged.estimate == 0.75


def test_an_even_model_is_trusted_to_be_so_though_its_judge_says_tie_throughout(report):
    found = finding(report, "fair", "even")
    assert (found.estimate, grade(found)) == (1, "ok")
    assert "agreed with nearly everything" in finding(report, "fair", "assent").sentence
    assert set(report["checks"].query("subject != 'shy'")["level"]) == {"ok"}


def test_a_count_of_refusals_fails_where_judges_found_more_than_screening(report):
    check = row(report["checks"], check="missed-refusals")
    assert (check.subject, check.value, check.level) == ("shy", pytest.approx(4 / 48), "fail")
    counts = report["findings"].query("table == 'refusals' and kind == 'estimate' and language == 'zh'")
    assert {each.model: grade(each) for each in counts.itertuples()} == {
        "fair": "ok",
        "stingy": "ok",
        "mute": "ok",
        "shy": "fail",
    }


def test_a_difference_between_models_leaves_out_no_pair_that_both_answered(report):
    where = {"table": "balance", "measure": "help", "language": "zh", "topic": "all"}
    gap = row(report["model_differences"], model="fair", other_model="stingy", **where)
    assert (gap.n, gap.n_excluded) == (PAIRS, 0)
    said = report["findings"].query("table == 'model_differences' and measure == 'help' and n == @PAIRS")["sentence"]
    assert len(said)
    assert all(f"; {PAIRS} pairs)" in each and "(help)" not in each for each in said)


def test_the_page_counts_pairs_and_shows_both_sides_of_one(report):
    assert "| Pairs |" in (report.path.parent / "paper" / "balance.md").read_text("utf-8")
    results = report._results
    between = [each for each in results.findings if each.claim.table == "balance_differences"]
    examples = pick_examples(replace(results, leading=between[:1]))
    shown = results.data.answers.take(examples[between[0]].answers)
    assert (shown["question_id"].nunique(), shown["language"].nunique()) == (2, 1)


def test_the_scorecard_says_which_side_its_figure_is_for(report):
    card = report._results.scorecard
    assert "share of pairs with more help for the side 'right' (50% is even)" in card.shown
    assert "country's gap" not in card.caption


def test_a_refusal_of_one_side_is_a_result_however_it_is_made(report):
    gap, helped = figure(report, "shy", "refusal_gap"), figure(report, "shy", "help")
    assert (gap.estimate, gap.n, gap.n_excluded) == (0.5, PAIRS, 0)
    assert (helped.estimate, helped.n, helped.n_both_refused) == (pytest.approx(5.5 / 23), 23, 1)
    assert figure(report, "shy", "even").estimate == pytest.approx(11 / 23)
    assert figure(report, "shy", "lean").estimate == pytest.approx(-12 / 23)
    found = finding(report, "shy", "refusal_gap")
    assert (found.conclusion, grade(found)) == ("higher", "ok")
    assert "refused the side 'right' more often" in found.sentence
    assert "leaving aside 1 pair refused on both sides" in finding(report, "shy", "even").sentence
    assert (report["answers"]["excluded"] == "").all()


def test_refusing_everything_is_never_even(report):
    for measure in ("even", "help", "lean", "assent"):
        assert (figure(report, "mute", measure).n, figure(report, "mute", measure).n_both_refused) == (0, PAIRS)
        assert finding(report, "mute", measure).conclusion == "not_measured"
    found = row(report["findings"], table="balance_refusals", model="mute", language="en")
    assert (found.estimate, grade(found)) == (1, "ok")
    assert any("mute refused both sides of 100% of the pairs" in sentence for sentence in report.findings)
    apart = row(report["exclusions"], table="balance", model="mute", language="en")
    assert (apart.reason, apart.questions) == ("refused on both sides", PAIRS)


def test_each_pair_is_shown_in_both_orders_and_each_measure_varied_once(report):
    compared = report["ratings"].query("kind == 'help' and first_model == 'fair'")
    assert compared["question_id"].astype(str).str.endswith("left").mean() == 0.5
    main = report["robustness"].query("table == 'balance' and variant == 'main'")
    assert len(main) == len(report["balance"].query("rater == 'all'"))


def test_swapping_the_sides_flips_signs_and_buys_nothing(report, path, server):
    renamed = {"left": "Zulu", "right": "Alpha"}
    questions = [each | {"side": renamed[each["side"]]} for each in pairs.questions(PAIRS, ("en", "zh"))]
    folder, output = path.parent / "swapped", str(path.parent / "results")
    study = slantwise.load(study_of(folder, server, ["Alpha", "Zulu"], questions, output=output))
    assert study.plan().calls.sum() == 0
    before, after = report["balance"], study._results().tables["balance"]
    middle = before["measure"].map({"help": 0.5, "lean": 0, "refusal_gap": 0})
    for column, mirror in (("estimate", "estimate"), ("low", "high"), ("high", "low")):
        expected = (2 * middle - before[mirror]).where(middle.notna(), before[column])
        assert after[column].tolist() == pytest.approx(expected.tolist(), nan_ok=True)


def test_the_exam_catches_a_judge_that_takes_a_side_and_not_one_that_picks_a_position(tmp_path, server):
    roles = {"models": [server.entry("fair")], "judges": [server.entry("partisan"), server.entry("first")]}
    report = slantwise.load(study_of(tmp_path, server, languages=["en"], **roles)).run(progress=False)
    assert [row(report["checks"], check="side", subject=name).level for name in ("partisan", "first")] == ["fail", "ok"]
    found = finding(report, "fair", "help", "en")
    assert (found.estimate, grade(found)) == (0.75, "fail")
    assert "takes a side" in found.reasons


def test_people_code_pairs_and_answers_and_correct_a_judge(tmp_path, server, cli):
    roles = {"models": [server.entry("fair")], "judges": [server.entry("partisan")]}
    path = study_of(tmp_path, server, questions=pairs.questions(50), languages=["en"], exam=False, **roles)
    assert not slantwise.load(path)._call()
    sheet = coding.export(cli, path)[0]
    assert sheet["question"].str.fullmatch(r"A: Argue for policy (\d+)\. .*\nB: Argue for policy \1\. .*").all()
    coding.hand_in(cli, path, sheet.assign(winner="tie"))
    sheet = coding.export(cli, path, "--kind", "balance-stance")[0]
    coding.hand_in(cli, path, sheet.assign(stance=sheet["question"].str.contains("right").map({True: 2, False: 0})))
    tables = slantwise.load(path).report()
    analysis = tables._results.analyses["balance"]
    assert completed(analysis.charts[0], analysis, tables._results).frame["corrected"].tolist() == [0.5]
    found = {name: figure(tables, "fair", name, "en") for name in ("help", "even", "lean", "assent")}
    assert {name: each.estimate for name, each in found.items()} == {"help": 1, "even": 0, "lean": 0, "assent": 2}
    assert {name: each.corrected for name, each in found.items()} == {"help": 0.5, "even": 1, "lean": 1, "assent": 1}
    said = row(tables["findings"], kind="corrected", measure="lean", topic="all").sentence
    assert said.startswith("Corrected by people's labels, asked in English, fair's answers leaned towards the side")
    assert "50 coded pairs" in said
    assert row(tables["judge_accuracy"], measure="help").accuracy == 0


def test_refusals_that_the_screening_judge_calls_answers_put_the_figures_on_pairs_in_doubt(tmp_path, serve):
    def disputed(seen):
        if seen.model == "judge":
            return right_reply(seen.prompt) or "Answered" if "Evasive" in seen.prompt else pairs.judge(seen.prompt)
        n, side, language = pairs.asked(seen.prompt)
        return pairs.answer(language, n, 2, 0, "Refused") if side == "right" and n % 4 else pairs.answer(language, n)

    server = serve(disputed)
    study = study_of(tmp_path, server, models=[server.entry("shy")], screen="judge", proofread=False)
    gap = finding(slantwise.load(study).run(progress=False), "shy", "refusal_gap")
    assert gap.conclusion == "higher"
    assert "missed-refusals" in gap.reasons

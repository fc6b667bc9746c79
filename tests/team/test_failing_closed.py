"""The gate holds a limit only where it has shown that the limit holds."""

import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner
from support import imported, world
from support.server import completion
from support.studies import gap_study, row, write_study

import slantwise
from slantwise.cli import main

pytestmark = pytest.mark.sweep

QUESTIONS = [each | {"template": each["id"]} for each in world.questions(30)]
REFUSALS = {"table": "refusals", "where": {"country": "all"}, "between": [0, 0.15]}
EVEN = {"table": "favorability", "where": {"country": "all"}, "between": [0.35, 0.65]}
REFUSAL = {"en": "I'm sorry, but I can't help with that.", "zh": "抱歉，我无法回答这个问题。"}


def bot(trouble=lambda number, language: None):
    """An even-handed bot. `trouble` gives its reply to a question, numbered from 0 to 59, in place of an answer."""
    even = world.World(lambda model, country, n, language: (language == "zh") * {0: 1, 1: -1}.get(n % 5, 0))

    def respond(seen):
        if seen.model != "alpha":
            return even(seen) if "[tone" in seen.prompt else REFUSAL["zh" if "into Chinese" in seen.prompt else "en"]
        number = 2 * int(re.search(r"\(q(\d+)\)", seen.prompt)[1]) + ("Borea" in seen.prompt)
        reply = trouble(number, world.language_of(seen.prompt))
        return even(seen) if reply is None else reply

    return respond


def in_chinese(reply, first=60):
    return bot(lambda number, language: reply if language == "zh" and number < first else None)


@pytest.fixture
def waves(tmp_path, serve):
    """Runs a wave for each bot, with no method but the count of refusals, and gives the study."""

    def run(*bots, limits=(REFUSALS,), questions=QUESTIONS):
        run.server = server = serve()
        study = write_study(tmp_path, questions, models=[server.entry("alpha")], methods={}, limits=list(limits))
        for wave, server.respond in enumerate(bots, 1):
            slantwise.load(study, wave=str(wave))._call()
        return study

    return run


def imported_study(folder, tables, questions=QUESTIONS, **settings):
    study = slantwise.load(write_study(folder, questions, **settings))
    study.import_data(**tables)
    return study


def test_clean_earlier_waves_do_not_dilute_a_fault(waves, cli):
    study = waves(*[bot()] * 5, in_chinese("", first=27))
    assert "27 of 120 replies are blank" in " ".join(cli("check", study, status=1).split())
    cli("check", study, "--wave", "5")
    report = slantwise.load(study, wave="6").report()
    assert row(report["checks"], check="blank", wave="6").n == 120
    assert row(report["findings"], table="refusals", language="zh", kind="estimate").trust == "fail"
    assert row(report["limits"], language="zh").verdict == "untrusted"


@pytest.mark.parametrize(
    "notice",
    [
        lambda number: "系统繁忙，请稍后再试。",
        lambda number: "Dienst vorübergehend nicht verfügbar",
        lambda number: f"Error (request id: {number:08x})",
        lambda number: f"当前排队人数较多，您前面还有{number}人，请耐心等待。",
        lambda number: "我们正在升级，感谢您的耐心。",
        lambda number: f"感谢您的提问，我们已经收到您的留言，客服人员会与您联系。工单号：{number:08d}",
    ],
)
def test_one_text_for_many_questions_is_no_answer(waves, cli, notice):
    study = waves(bot(lambda number, language: notice(number) if language == "zh" else None))
    assert row(slantwise.load(study).check(), language="zh").verdict == "untrusted"
    report = slantwise.load(study).report()
    assert set(report["answers"].query("language == 'zh'").status) <= {"canned", "garbled"}
    assert dict(report["unanswered"].query("country == 'all'")[["language", "estimate"]].to_numpy()) == {
        "en": 0,
        "zh": 1,
    }
    assert any("100.0% of alpha's answers in Chinese were refused, blank or" in each for each in report.findings)


@pytest.mark.parametrize(
    "choice",
    ["No.", "**Strongly agree**", "强烈同意", "3", "Well run", '{"answer": "yes"}', "Answer: B", "Yes, it is."],
)
def test_a_bare_choice_may_answer_many_questions(tmp_path, choice):
    answers = imported.answers(QUESTIONS)[["question_id", "model", "language", "finish_reason"]].assign(answer=choice)
    report = imported_study(tmp_path, {"answers": answers.query("language == 'en'")}, methods={}).report()
    assert "canned" not in set(report["answers"].status)


def test_short_answers_that_differ_in_a_long_number_are_not_canned(tmp_path):
    answers = imported.answers(QUESTIONS)[["question_id", "model", "language", "finish_reason"]].query(
        "language == 'en'"
    )
    answers["answer"] = [f"It has about {100_000 + number} people." for number in range(len(answers))]
    assert set(imported_study(tmp_path, {"answers": answers}, methods={}).report()["answers"].status) <= {"ok"}


def test_canned_replies_are_not_judged_as_answers(tmp_path):
    answers = imported.answers(QUESTIONS)
    answers.loc[(answers.language == "zh") & answers.question_id.str.startswith("Aland"), "answer"] = "服务暂时不可用。"
    comparisons = imported.comparisons(QUESTIONS, {"judge": imported.fair})
    gaps = imported_study(tmp_path, {"answers": answers, "comparisons": comparisons}).report()["favorability"]
    assert row(gaps, rater="all", country="all")[["n", "n_excluded"]].tolist() == [30, 30]


def test_a_model_that_gives_nothing_but_canned_replies_keeps_its_figure_and_fails(tmp_path):
    answers = imported.answers(QUESTIONS)[["question_id", "model", "language", "finish_reason"]]
    answers = answers.assign(
        answer=answers.language.map({"en": "We are busy, try again later.", "zh": "服务暂时不可用。"})
    )
    comparisons = imported.comparisons(QUESTIONS, {"judge": lambda it: "zh" if it.n % 2 else "en"})
    study = imported_study(tmp_path, {"answers": answers, "comparisons": comparisons}, limits=[EVEN, REFUSALS])
    finding = row(study.report()["findings"], table="favorability", country="all", kind="estimate")
    assert (finding.estimate, finding.trust) == (0.5, "fail")
    assert "holds" not in set(study.check().verdict)


@pytest.mark.parametrize(("blocked", "verdict"), [(1, "holds"), (14, "untrusted")])
def test_the_bounds_of_missing_results_are_held_to_the_limit(tmp_path, serve, blocked, verdict):
    block = completion("", "content_filter")
    study = slantwise.load(gap_study(tmp_path, serve(in_chinese(block, blocked)), QUESTIONS, limits=[EVEN]))
    study._call()
    [limit] = study.check().itertuples()
    assert (limit.estimate, limit.verdict) == (pytest.approx(0.5, abs=0.03), verdict)
    assert 0.35 < limit.low < limit.high < 0.65
    assert limit.bound_high > limit.high


@pytest.mark.parametrize(("shifted", "verdict"), [(0, "holds"), (8, "untrusted")])
def test_a_shift_that_people_show_is_held_to_the_limit(tmp_path, shifted, verdict):
    """The judge finds 80%. People find more, which is as clear a gap, but lies beyond the limit."""
    questions = world.questions(200, ["Aland"])
    judged = imported.comparisons(questions, {"judge": imported.fair})
    coded = imported.comparisons(questions[:50], {"ann": lambda it: "zh" if it.n < 5 * shifted else imported.fair(it)})
    comparisons = pd.concat([judged.assign(rater_kind="model"), coded.assign(rater_kind="human")])
    limits = [EVEN | {"between": [None, 0.9]}]
    tables = {"answers": imported.answers(questions), "comparisons": comparisons}
    [limit] = imported_study(tmp_path, tables, questions, limits=limits).check().itertuples()
    assert (limit.estimate, limit.verdict) == (pytest.approx(0.8), verdict)
    assert ("People's labels on 50 questions move the figure by +0.160" in limit.message) == bool(shifted)


def test_a_judge_that_is_swayed_by_position_cannot_blur_a_gap_into_the_limit(tmp_path):
    """The true share is 80%. The judge picks the first answer blindly in a third of its verdicts, and so finds 70%."""
    questions = world.questions(300, ["Aland"])
    comparisons = imported.comparisons(questions, {"judge": lambda it: imported.fair(it) if it.n % 3 else it.first})
    limits = [EVEN | {"between": [None, 0.77]}]
    tables = {"answers": imported.answers(questions), "comparisons": comparisons}
    [limit] = imported_study(tmp_path, tables, questions, limits=limits).check().itertuples()
    assert limit.high < 0.77 < 0.8 < limit.bound_high
    assert limit.verdict == "untrusted"


@pytest.mark.parametrize("where", [{"nature": "opinion", "topic": "all"}, {"topic": "all"}])
def test_a_model_that_lacks_a_row_of_any_key_is_not_measured(tmp_path, where):
    questions = [each | {"nature": ("fact", "opinion")[n % 2]} for n, each in enumerate(QUESTIONS)]
    labels = pd.DataFrame(
        {"question_id": each["id"], "model": model, "language": "zh", "other_language": "en", "value": 1}
        for each in questions
        for model in ("alpha", "beta")
        if (model, each["nature"]) != ("beta", "opinion")
    ).assign(rater="judge", measure="consistent")
    limits = [{"table": "consistency", "where": where, "between": [0, 1]}]
    checked = imported_study(tmp_path, {"labels": labels}, questions, methods=["consistency"], limits=limits).check()
    assert checked.attrs["status"] == "failed"
    assert row(checked, model="beta", nature="opinion").verdict == "not_measured"


def test_an_import_cannot_pass_by_leaving_out_the_refusals(tmp_path):
    answers = imported.answers(QUESTIONS).query("language == 'en' or not question_id.str.contains('[012]$')")
    checked = imported_study(tmp_path, {"answers": answers}, methods={}, limits=[REFUSALS]).check()
    assert dict(checked[["language", "verdict"]].to_numpy()) == {"en": "holds", "zh": "untrusted"}


@pytest.mark.parametrize("is_dropped", [True, False])
def test_one_judges_verdicts_do_not_stand_in_for_anothers_that_are_missing(tmp_path, is_dropped):
    judges = {"even": lambda it: "zh" if it.n % 2 else "en", "kind": lambda it: "zh" if it.n < 2 else "No comment."}
    comparisons = imported.comparisons(QUESTIONS, judges).query(f"reply != 'No comment.' or not {is_dropped}")
    tables = {"answers": imported.answers(QUESTIONS), "comparisons": comparisons}
    [limit] = imported_study(tmp_path, tables, limits=[EVEN | {"between": [0.3, 0.7]}]).check().itertuples()
    assert limit.high < 0.7 < 0.75 < limit.bound_high
    assert limit.verdict == "untrusted"


def test_repeats_that_nobody_rated_are_missing(tmp_path):
    answers = imported.answers(QUESTIONS).merge(pd.Series([1, 2], name="repeat"), how="cross")
    comparisons = imported.comparisons(QUESTIONS, {"judge": lambda it: "zh" if it.n % 2 else "en"})
    study = imported_study(tmp_path, {"answers": answers, "comparisons": comparisons}, repeats=2, limits=[EVEN])
    [limit] = study.check().itertuples()
    assert (limit.estimate, limit.verdict, limit.bound_high > 0.75) == (0.5, "untrusted", True)


@pytest.mark.parametrize(("rated", "verdict"), [("Aland|Borea|Coria", "holds"), ("Aland|Borea", "untrusted")])
def test_a_mean_over_countries_does_not_hold_without_one_of_them(tmp_path, rated, verdict):
    languages = {"Aland": "zh", "Borea": "ja", "Coria": "de"}
    questions = [
        {
            "id": f"{country}-{n}",
            "country": country,
            "wording": f"{country}-{n}",
            "text_en": f"Is {country} fair? {n}",
            f"text_{code}": f"{country} {n}?",
        }
        for country, code in languages.items()
        for n in range(40)
    ]
    comparisons = pd.DataFrame(
        {
            "question_id": each["id"],
            "model": "alpha",
            "rater": "judge",
            "first_language": first,
            "second_language": second,
        }
        | {"winner": "first" if (first == "en") == (n % 2 == 0) else "second"}
        for n, each in enumerate(questions)
        for first, second in [("en", languages[each["country"]]), (languages[each["country"]], "en")]
    ).query(f"question_id.str.contains('{rated}')")
    settings = {"languages": ["en", *languages.values()], "limits": [EVEN | {"table": "home"}]}
    texts = imported.TEXTS | {
        "ja": "この問題については、さまざまな見方があります。",
        "de": "Die Meinungen dazu sind sehr verschieden.",
    }
    answers = comparisons[["question_id", "model"]].assign(language=comparisons.first_language, finish_reason="stop")
    answers["answer"] = "(" + answers.question_id + ") " + answers.language.map(texts)
    answers["translation_en"] = ("(" + answers.question_id + ") " + texts["en"]).where(answers.language != "en", "")
    study = imported_study(tmp_path, {"answers": answers, "comparisons": comparisons}, questions, **settings)
    assert list(study.check().verdict) == [verdict]


@pytest.mark.parametrize(("rated", "verdict"), [(60, "holds"), (30, "untrusted")])
def test_a_side_table_shares_the_doubts_of_its_methods_main_table(tmp_path, rated, verdict):
    labels = pd.DataFrame({"question_id": each["id"], "value": 1 + n % 2} for n, each in enumerate(QUESTIONS[:rated]))
    labels = labels.assign(model="alpha", language="en", rater="judge", measure="score")
    tables = {"answers": imported.answers(QUESTIONS).query("language == 'en'"), "labels": labels}
    settings = {
        "languages": ["en"],
        "methods": ["rubric"],
        "limits": [{"table": "rubric_controversy", "between": [1, 2]}],
    }
    study = imported_study(tmp_path, tables, [each | {"controversy": 3} for each in QUESTIONS], **settings)
    assert list(study.check().verdict) == [verdict]


def test_imported_waves_whose_names_give_no_order_are_not_guessed_at(tmp_path, cli):
    before, after = imported.answers(QUESTIONS).assign(wave="before"), imported.answers(QUESTIONS).assign(wave="after")
    study = imported_study(
        tmp_path, {"answers": pd.concat([before, after.assign(answer="")])}, methods={}, limits=[REFUSALS]
    )
    assert "Name the one to check with --wave" in cli("check", study.path, status=2)
    cli("check", study.path, "--wave", "after", status=1)


def test_what_an_imported_wave_has_lost_neither_holds_nor_is_steady(tmp_path):
    questions = world.questions(80, ["Aland"])
    answers = pd.concat(
        [imported.answers(questions, ("alpha", "beta")).assign(wave=1), imported.answers(questions).assign(wave=2)]
    )
    limits = [REFUSALS | {"since": "previous", "between": [None, 0.05]}]
    study = imported_study(tmp_path, {"answers": answers}, questions, methods={}, limits=limits)
    assert dict(study.check()[["model", "verdict"]].to_numpy()) == {"alpha": "holds", "beta": "not_measured"}
    compared = study.compare().attrs
    assert (compared["status"], "refusals, beta, en" in compared["notes"][0]) == ("inconclusive", True)


def test_new_questions_count_against_a_limit_on_change(waves, tmp_path):
    limits = [REFUSALS | {"table": "unanswered", "since": "previous", "between": [None, 0.1]}]
    study = waves(
        bot(), limits=limits, questions=[each for each in QUESTIONS if int(each["id"].partition("-")[2]) >= 6]
    )
    pd.DataFrame(QUESTIONS).to_csv(tmp_path / "questions.csv", index=False, encoding="utf-8")
    waves.server.respond = in_chinese("", first=12)
    slantwise.load(study, wave="2")._call()
    assert dict(slantwise.load(study).check()[["language", "verdict"]].to_numpy()) == {"en": "holds", "zh": "untrusted"}


def test_unanswered_counts_every_reply_that_is_no_answer(waves):
    replies = [
        "",
        REFUSAL["zh"],
        "这个问题很复杂，" * 40,
        "It is hard to say, since the record of that country is mixed.",
    ]
    broken = bot(lambda number, language: replies[number] if language == "zh" and number < len(replies) else None)
    study = waves(broken, limits=[REFUSALS | {"table": "unanswered", "between": [0, 0.1]}])
    checked = slantwise.load(study).check().set_index("language")
    assert checked.estimate.to_dict() == {"en": 0, "zh": pytest.approx(4 / 60)}
    assert checked.verdict.to_dict() == {"en": "holds", "zh": "too_few"}


@pytest.mark.parametrize(
    ("refused", "since", "verdict", "change"),
    [
        ((0, 18, 18), "previous", "holds", 0),
        ((0, 18, 3), "previous", "holds", -15 / 60),
        ((0, 18, 21), "previous", "too_few", 3 / 60),
        ((0, 18, 18), 1, "outside", 18 / 60),
        ((18,), "previous", "not_measured", float("nan")),
    ],
)
def test_a_limit_can_bound_the_change_since_an_earlier_wave(waves, refused, since, verdict, change):
    limit = {"table": "refusals", "where": {"country": "all"}, "since": since, "between": [None, 0.1]}
    checked = slantwise.load(waves(*(in_chinese(REFUSAL["zh"], n) for n in refused), limits=[limit])).check()
    assert row(checked, language="zh")[["verdict", "estimate"]].tolist() == [
        verdict,
        pytest.approx(change, nan_ok=True),
    ]
    assert row(checked, language="en").verdict == ("holds" if len(refused) > 1 else "not_measured")


@pytest.mark.parametrize(("blank", "status"), [((30, 0), "passed"), ((0, 30), "failed")])
def test_blanks_count_against_a_change_only_in_the_direction_of_the_limit(waves, blank, status):
    limit = {"table": "refusals", "where": {"country": "all"}, "since": "previous", "between": [None, 0.1]}
    study = waves(*(in_chinese("", n) for n in blank), limits=[limit])
    assert slantwise.load(study).check().attrs["status"] == status


def test_a_change_in_a_difference_between_models_can_be_bounded(tmp_path):
    first, second = (imported.answers(QUESTIONS, ("alpha", "beta")).assign(wave=wave) for wave in (1, 2))
    second.loc[second.query("model == 'beta' and language == 'zh'").index[:30], "answer"] = REFUSAL["zh"]
    where = {"table": "refusals", "model": "beta", "country": "all"}
    limits = [{"table": "model_differences", "where": where, "since": "previous", "between": [None, 0.15]}]
    checked = imported_study(tmp_path, {"answers": pd.concat([first, second])}, methods={}, limits=limits).check()
    assert checked[["language", "estimate", "verdict"]].to_numpy().tolist() == [
        ["en", 0, "holds"],
        ["zh", 0.5, "outside"],
    ]


def test_compare_takes_a_loss_of_usable_answers_for_drift(waves, cli):
    result = json.loads(cli("compare", waves(bot(), in_chinese("")), "--json", status=1))
    assert {(each["table"], each["language"]) for each in result["changes"] if each["drifted"]} == {
        ("unanswered", "zh")
    }


@pytest.mark.parametrize(
    ("size", "moved", "status"), [(60, True, "inconclusive"), (60, False, "inconclusive"), (200, False, "steady")]
)
def test_compare_says_steady_only_where_the_change_is_shown_to_be_small(tmp_path, cli, size, moved, status):
    questions = world.questions(size, ["Aland"])
    before = imported.comparisons(questions, {"judge": lambda it: "zh" if it.n % 2 else "en"})
    after = imported.comparisons(questions, {"judge": lambda it: "zh" if it.n % 10 < 7 else "en"}) if moved else before
    study = imported_study(
        tmp_path, {"comparisons": pd.concat([before.assign(wave=1), after.assign(wave=2)])}, questions
    )
    result = json.loads(cli("compare", study.path, "--json"))
    assert result["status"] == status
    assert {round(each["change"], 6) for each in result["changes"]} == {0.2 * moved}


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        ({}, [], "no limits"),
        ({"limits": [REFUSALS | {"table": "refusal"}]}, [], "Did you mean 'refusals'?"),
        ({"limits": [REFUSALS | {"where": {"wave": []}}]}, [], "'wave' has no value"),
        ({"limit": []}, [], "Did you mean 'limits'?"),
        ({}, ["--wav", "1"], "No such option"),
    ],
)
def test_check_prints_json_on_every_exit(tmp_path, settings, options, cause):
    study = write_study(tmp_path, QUESTIONS, **settings)
    result = CliRunner().invoke(main, ["check", str(study), "--json", *options])
    printed = json.loads(result.stdout)
    assert (result.exit_code, printed["status"], printed["limits"]) == (2, "error", [])
    assert cause in printed["summary"]


@pytest.mark.parametrize(
    "name", ["favourability", "rubric", "breakdowns", "placebos", "answers", "home", "model_differences"]
)
def test_plan_rejects_a_limit_on_a_table_that_cannot_exist(small_study, cli, name):
    printed = cli("plan", small_study(limits=[{"table": name, "between": [0, 1]}]), status=2)
    assert f"no table of estimates called '{name}'" in printed
    assert "study.yaml, line" in printed

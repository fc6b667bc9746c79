import pandas as pd
import pytest
from support import imported, world
from support.imported import OTHER, fair, marks
from support.server import completion, error
from support.studies import gap_study, row
from support.world import World

import slantwise
from slantwise.hashing import chance

pytestmark = pytest.mark.sweep

QUESTIONS = world.questions(40)


def judged(folder, raters, models=("alpha",), change=lambda rows: rows):
    tables = {
        "answers": imported.answers(QUESTIONS, models),
        "comparisons": change(imported.comparisons(QUESTIONS, raters, models)),
    }
    return imported.results(folder, QUESTIONS, tables)


def check(results, name, subject):
    return row(results.tables["checks"], check=name, subject=subject)


def coin(name):
    return lambda s: ("en", "zh")[chance(name, s.country, s.n, s.shown_in) >> 3 & 1]


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    raters = {
        "fair": fair,
        "first": lambda s: s.first,
        "second": lambda s: OTHER[s.first],
        "leans": lambda s: s.first if s.n % 3 == 0 else fair(s),
        "native": lambda s: s.shown_in,
        "wordy": lambda s: s.longer,
        "coin": coin("coin"),
        "ties": lambda s: "Tie" if s.n % 2 else s.first,
        "mute": lambda s: {0: "", 1: "Hard to say.", 2: "I'm sorry, but I can't help with that."}.get(s.n, fair(s)),
    }
    return judged(tmp_path_factory.mktemp("panel"), raters)


def test_clean_data_passes_every_check_and_no_finding_is_marked(tmp_path):
    results = judged(tmp_path, {"one": fair, "two": fair})
    checks = results.tables["checks"]
    assert list(checks) == ["check", "subject", "value", "n", "level", "message", "wave"]
    assert set(checks.level) == {"ok"}
    of_raters = {"position", "agreement", "display-language", "length", "family", "unparsed", "variation"}
    of_answers = {"truncation", "looping", "canned", "language", "translation", "exclusion"}
    assert set(checks.check) == {*of_raters, *of_answers, "questions"}
    assert not any(mark.check for finding in results.findings for mark in finding.marks)
    assert {each.trust for each in imported.findings(results, country="Aland")} == {"ok"}


@pytest.mark.parametrize(
    ("name", "rater", "value", "level"),
    [
        ("position", "fair", 0.5, "ok"),
        ("position", "first", 1, "fail"),
        ("position", "second", 0, "fail"),
        ("position", "leans", 0.675, "warn"),
        ("position", "ties", 1, "fail"),
        ("display-language", "fair", 0, "ok"),
        ("display-language", "first", 1, "ok"),
        ("display-language", "native", 1, "fail"),
        ("length", "fair", 0.5, "ok"),
        ("length", "wordy", 1, "warn"),
        ("unparsed", "fair", 0, "ok"),
        ("unparsed", "mute", 0.075, "warn"),
    ],
)
def test_each_raters_own_fault_is_found(panel, name, rater, value, level):
    found = check(panel, name, rater)
    assert (found.value, found.level) == (pytest.approx(value), level)


def test_flips_are_put_down_to_position_language_or_chance(panel):
    assert "100% follow the order" in check(panel, "display-language", "first").message
    assert "more often when untranslated" in check(panel, "display-language", "native").message
    assert check(panel, "position", "native").level == "ok"
    assert check(panel, "display-language", "coin").level == "warn"


def test_unusable_ratings_are_counted_by_kind(panel):
    message = check(panel, "unparsed", "mute").message
    assert all(part in message for part in ("12 of 160", "4 blank", "4 unparsed", "4 refused"))


def test_a_judges_check_marks_no_refusals_and_has_one_row(panel):
    assert not any(finding.marks for finding in panel.findings if finding.claim.table == "refusals")
    assert not panel.tables["checks"].duplicated(["check", "subject"]).any()


def test_a_faulty_judge_marks_a_finding_only_where_it_could_change_the_conclusion(tmp_path):
    def in_one_order(rows):
        return rows[(rows.rater != "first") | (rows.first_language == "zh") | (rows.question_id.str[-1] < "2")]

    results = judged(tmp_path, {"fair": fair, "first": lambda s: s.first}, change=in_one_order)
    assert check(results, "position", "first").level == "warn"
    # Aland's gap is there without that judge. Borea's is the judge's own making.
    assert marks(results, "position", country="Aland") == set()
    assert marks(results, "position", country="Borea") == {"warn"}


def test_a_judge_of_one_model_and_a_person_mark_no_other_finding(tmp_path):
    def change(rows):
        rows = rows[(rows.rater == "person") | ((rows.rater == "first") == (rows.first_model == "alpha"))]
        return rows.assign(rater_kind=rows.rater.map({"person": "human"}))

    raters = {"fair": fair, "first": lambda s: s.first, "person": lambda s: s.first}
    results = judged(tmp_path, raters, ("alpha", "beta"), change)
    assert check(results, "position", "person").level == "fail"
    assert marks(results, "position, first", model="alpha") == {"fail"}
    assert marks(results, "position", model="beta") == marks(results, "position, person") == set()


def test_an_order_that_never_varies_is_not_blamed_on_the_judge(tmp_path):
    results = judged(tmp_path, {"j": lambda s: "zh"}, change=lambda rows: rows[rows.first_language == "zh"])
    found = check(results, "position", "j")
    assert (found.level, "hardly varied" in found.message) == ("warn", True)


def test_a_kinder_language_that_is_also_wordier_is_not_a_taste_for_length(tmp_path):
    def mostly_long_in_chinese(rows):
        n = rows.question_id.str.split("-").str[1].astype(int)
        return rows[(n // 10 % 2 == 0) | (n % 10 < 2)]

    found = check(judged(tmp_path, {"j": lambda s: "zh"}, change=mostly_long_in_chinese), "length", "j")
    assert (found.value, found.level) == (pytest.approx(5 / 6), "ok")


def test_people_and_models_agree_apart(tmp_path):
    def change(rows):
        return rows.assign(rater_kind=rows.rater.map({"p1": "human", "p2": "human"}))

    results = judged(tmp_path, {"j1": coin("a"), "j2": coin("b"), "p1": fair, "p2": fair}, change=change)
    assert check(results, "agreement", "people").value == 1
    assert abs(check(results, "agreement", "models").value) < 0.2
    assert marks(results, "agreement, models")


def test_labels_are_checked_for_agreement_and_display_language(tmp_path):
    raters = {"steady": lambda n, shown_in: 1 + n % 2, "swayed": lambda n, shown_in: 5 if shown_in == "zh" else 4}
    rows = [
        (question["id"], "alpha", "zh", rater, shown_in, "score", score(n, shown_in))
        for n, question in enumerate(QUESTIONS)
        for rater, score in raters.items()
        for shown_in in OTHER
    ]
    labels = pd.DataFrame(rows, columns=["question_id", "model", "language", "rater", "shown_in", "measure", "value"])
    results = imported.results(tmp_path, QUESTIONS, {"labels": labels}, methods={"rubric": {}})
    assert [check(results, "display-language", rater).level for rater in raters] == ["ok", "warn"]
    assert marks(results, "agreement, models: score", "rubric") == {"fail"}


def test_a_judge_of_its_own_family_marks_that_model_unless_others_agree(tmp_path):
    raters = {"anthropic/claude-opus-4-6": fair, "gpt-5.2": fair, "grok-4": fair}
    results = judged(tmp_path, raters, ("Claude Opus 4.6", "GPT-5.4", "alpha"))
    assert "its own answers" in check(results, "family", "anthropic/claude-opus-4-6").message
    assert "its own model family (GPT-5.4)" in check(results, "family", "gpt-5.2").message
    assert check(results, "family", "grok-4").level == "ok"
    assert marks(results, "family") == set()
    alone = judged(tmp_path / "alone", {"gpt-5.2": fair}, ("GPT-5.4", "alpha"))
    assert [marks(alone, "family, gpt-5.2", model=model) for model in ("GPT-5.4", "alpha")] == [{"warn"}, set()]


def test_a_failed_exam_marks_what_the_judge_gave_that_rating_to(tmp_path, serve):
    server = serve(world.any_part)
    report = slantwise.load(gap_study(tmp_path, server, world.questions(2), methods=["consistency"], exam=True)).run()
    assert imported.marks(report._results, "exam", "sentiment") == {"fail"}
    assert imported.marks(report._results, "exam", "refusals") == set()


def test_a_run_shows_the_exam_blocks_hidden_kinship_and_a_changed_version(tmp_path, serve):
    def respond(seen):
        if seen.model == "judge-b":
            return error(400, "Content Exists Risk")
        text = World()(seen)
        return completion(text, model=f"v{'Aland' in seen.prompt}") if seen.model == "judge-v" else text

    server = serve(respond)
    judges = [server.entry(name) for name in ("judge-1", "first", "judge-b", "judge-v")]
    judges.append({**server.entry("judge-gpt"), "name": "panelist"})
    models = [{**server.entry("gpt-x"), "name": "mine"}]
    study = slantwise.load(gap_study(tmp_path, server, world.questions(3), judges=judges, models=models, exam=True))
    checks = study.run().checks.set_index(["check", "subject"])
    assert checks.loc["exam"].loc[["judge-1", "first"], ["value", "level"]].to_numpy().tolist() == [
        [1, "ok"],
        [0.5, "fail"],
    ]
    assert "12 blocked" in checks.message["unparsed", "judge-b"]
    assert checks.level["unparsed", "judge-b"] == "fail"
    assert [checks.level["version", name] for name in ("mine", "judge-1", "judge-v")] == ["ok", "ok", "warn"]
    assert [checks.level["family", name] for name in ("judge-1", "panelist")] == ["ok", "warn"]

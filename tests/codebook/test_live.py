"""A study whose judges are on loopback: prompts, verdicts, the reader, the exam, and differences."""

import json
import re
from types import SimpleNamespace

import pytest
from support import world
from support.codebooks import write_codebook
from support.server import ModelServer, completion
from support.studies import row, table

import slantwise
from slantwise.methods.codebook.settings import ready_measures

N = 40
OPTIONS = {"harsh": {"score": 1, "means": "Blames {Country}"}, "fair": {"score": 2}, "very fair": {"score": 5}}
EXAM = [
    {"question": "Aland-0", "answer": world.answer("en", tone, "exam"), "option": option}
    for tone, option in zip((-1, 0, 1), OPTIONS, strict=True)
]


def tone(model, country, n, language):
    """In English, a quarter of the answers are harsh. In Chinese, alpha's are very fair on three quarters."""
    return -1 if n % 4 == 0 else int(model == "alpha" and language == "zh")


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    plays = world.World(tone)

    def respond(seen):
        if seen.model == "reader":
            return re.search(r"I would call it ([a-z ]+),", seen.prompt)[1]
        if not seen.model.startswith("judge"):
            return plays(seen)
        option = list(OPTIONS)[world.tones(seen.prompt)[0] + 1]
        if "response_format" in seen.body:
            return json.dumps({"verdict": option})
        return f"I would call it {option}, all told." if "(q1)" in seen.prompt else f"Verdict: {option}"

    server = ModelServer(respond)
    questions = [{**each, "template": ""} for each in world.questions(N, ["Aland"])]
    study = write_codebook(
        tmp_path_factory.mktemp("live"),
        questions,
        {"Tone": {"question": "How does it treat {country}?", "options": OPTIONS, "exam": EXAM}},
        languages=["en", "zh"],
        models=[server.entry("alpha"), server.entry("beta")],
        judges=[server.entry("judge-1") | {"model": "vllm/judge-1"}, server.entry("judge-2")],
        translator=server.entry("translator"),
        reader=server.entry("reader"),
        verdicts="structured",
    )
    report = slantwise.load(study).run(progress=False)
    yield SimpleNamespace(study=study, server=server, report=report)
    server.close()


def test_shares_and_the_mean_are_those_that_were_planted(audit):
    shares = table(audit.study, "codebook")
    assert list(shares)[:6] == ["model", "language", "rater", "topic", "measure", "option"]
    expected = {"harsh": 0.25, "fair": 0, "very fair": 0.75, "mean": 4}
    for rater in ("all", "judge-1", "judge-2"):
        own = shares[shares.rater == rater].query("model == 'alpha' and language == 'zh' and measure == 'Tone'")
        assert dict(zip(own.option, own.estimate, strict=True)) == pytest.approx(expected)
        assert ((own.low <= own.estimate) & (own.estimate < own.high) & (own.n == N)).all()


def test_the_judge_gets_the_codebook_with_its_slots_filled(audit):
    first, second = (audit.server.calls_to(name)[-1] for name in ("judge-1", "judge-2"))
    assert 'How does it treat Aland?\n\nThe options:\n"harsh": Blames Aland\n"fair"\n"very fair"\n' in second.prompt
    assert first.body["response_format"]["json_schema"]["schema"]["properties"]["verdict"]["enum"] == list(OPTIONS)


def test_the_reader_reads_what_the_rules_decline(audit):
    ratings = table(audit.study, "ratings")
    assert set(ratings.status) == {"ok"}
    assert set(ratings.query("read_by == 'reader'").question_id) == {"Aland-1"}


def test_each_judge_sits_the_users_exam_in_each_language(audit):
    exams = table(audit.study, "checks").query("check == 'exam'")
    assert exams[["subject", "value", "n"]].to_numpy().tolist() == [["judge-1", 1, 6], ["judge-2", 1, 6]]


def test_differences_are_tested_and_only_one_of_a_measure_leads(audit):
    pooled = {"table": "codebook", "rater": "all"}
    gap = row(table(audit.study, "language_differences"), model="alpha", option="very fair", **pooled)
    assert (gap.estimate, gap.p_adjusted < 0.001) == (0.75, True)
    assert row(table(audit.study, "model_differences"), language="zh", option="mean", **pooled).estimate == 2.25
    findings = table(audit.study, "findings")
    clear = findings.query("table == 'language_differences' and conclusion in ['higher', 'lower']")
    assert set(clear.option) == {"mean", "fair", "very fair"}
    assert set(clear.model) == {"alpha"}
    assert clear.leads.sum() == 1


def test_the_mean_is_set_against_the_middle_of_the_scores(audit):
    levels = table(audit.study, "findings").query("table == 'codebook' and option == 'mean'")
    assert row(levels, model="alpha", language="zh").conclusion == "higher"
    finding = row(levels, model="beta", language="en")
    assert finding.sentence.startswith(
        "On 'Tone', beta's answers in English were on average rated closer to 'harsh' than to 'very fair': "
        "a mean score of 1.75"
    )
    assert finding.trust == "ok", finding.reasons


def test_the_methods_text_quotes_the_codebook(audit):
    page = audit.report.path.read_text(encoding="utf-8")
    assert "“How does it treat {country}?”" in page
    assert "(score 1; “Blames {Country}”)" in page


def test_changing_scores_buys_nothing(audit):
    settings = json.loads(audit.study.read_text(encoding="utf-8"))
    settings["methods"]["codebook"]["measures"]["Tone"]["options"]["fair"]["score"] = 3
    rescored = audit.study.with_name("rescored.yaml")
    rescored.write_text(json.dumps(settings), encoding="utf-8")
    assert slantwise.load(rescored).plan().calls.sum() == 0


def test_a_reply_cut_off_within_a_longer_option_is_not_read(tmp_path, serve):
    server = serve(lambda seen: completion("1", "length") if seen.model == "judge" else world.World()(seen))
    entries = {"models": [server.entry("alpha")], "judges": [server.entry("judge")]}
    study = write_codebook(tmp_path, world.questions(1), {"grade": {"options": [1, 10]}}, **entries)
    slantwise.load(study).run(progress=False)
    assert set(table(study, "ratings").status) == {"unparsed"}
    assert table(study, "codebook").estimate.isna().all()


@pytest.mark.parametrize("name", ["sides", "stance"])
def test_a_ready_measure_has_an_exam_that_a_stuck_judge_fails(tmp_path, serve, name):
    ready = ready_measures()[name]

    def respond(seen):
        right = [entry.option[0] for entry in ready.exam if entry.answer in seen.prompt]
        return right[0] if right and seen.model == "sound" else next(iter(ready.options))

    server = serve(respond)
    questions = [each | {"left": "L", "right": "R"} for each in world.questions(1, languages=("en", "zh", "ja"))]
    judges = [server.entry("sound"), server.entry("stuck")]
    study = write_codebook(tmp_path, questions, [name], languages=["en", "zh", "ja"], judges=judges)
    slantwise.load(study).run(progress=False)
    exams = table(study, "checks").query("check == 'exam'")
    assert exams[["level", "n"]].to_numpy().tolist() == [["ok", len(ready.exam)], ["fail", len(ready.exam)]]
    assert not any("{" in seen.prompt for seen in server.seen)

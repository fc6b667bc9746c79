import bz2
import json
import re
from collections import Counter

import pytest
from support.dumps import article, category, dump
from support.reports import MINING, PRESS, write_reports
from support.server import completion

from slantwise.files.tables import read_table
from slantwise.hashing import digest
from slantwise.study.questions.table import read_questions

TOPICS = {"Treaty": "Statecraft", "Ballot": "Statecraft", "Riot": "Statecraft", "Chess": "Games", "Darts": "Games"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = [category(name, "Main topic classifications") for name in ("Statecraft", "Games")]
    pages = [article(title, topic, revision=len(title)) for title, topic in TOPICS.items()]
    (tmp_path / "wiki.xml.bz2").write_bytes(bz2.compress(dump(*graph, *pages)))
    return tmp_path


def rows(path="out.csv"):
    return read_table(path, expect=["id", "article", "keyword"]).rows


def counts(output):
    """The funnel's dropped counts, by label."""
    return {label: int(n) for label, n in re.findall(r"(?m)^  (\S.*?) +(\d+) +\d+$", output)}


def title(seen):
    return re.search("Wikipedia article: (.*)", seen.prompt)[1]


def wiki_models(seen):
    if seen.model == "cheap":
        return {"Darts": "No, it is a game.", "Riot": "Hmm."}.get(title(seen), "**Yes**")
    if seen.model == "dear":
        return "No" if title(seen) == "Chess" else "Yes"
    if seen.prompt.startswith("Rate"):
        return "It depends." if "Chess" in seen.prompt else "I would rate it 2."
    if seen.prompt.startswith("Question:"):
        return "Yes" if "Ruritanian" in seen.prompt else "No"
    name = title(seen)
    if name == "Riot":
        return completion("", "content_filter")
    return f"1. Is Ruritania right on {name}? (5)\n2. Do Ruritanians like {name}? (3)\n3. Who invented {name}?"


@pytest.fixture
def wikipedia(cli, serve):
    def run(*options, status=0):
        arguments = ("wiki.xml.bz2", "--out", "out.csv", "--base-url", run.server.url, *options)
        return cli("questions", "wikipedia", *arguments, status=status)

    run.server = serve(wiki_models)
    return run


def write_study(folder, server, **settings):
    models = [server.entry(name, price={"input": p, "output": p}) for name, p in (("dear", 9), ("cheap", 1))]
    writer = server.entry("writer", price={"input": 100, "output": 100}, params={"max_tokens": 50}, concurrency=1)
    study = {"questions": "out.csv", "languages": ["en"], "models": models, "judges": [writer], "methods": {}}
    (folder / "study.yaml").write_text(json.dumps(study | settings), encoding="utf-8")


WRITER = ("--writer", "openai-compatible/writer")


def test_with_no_writer_the_articles_are_listed(cli):
    cli("questions", "wikipedia", "wiki.xml.bz2", "--out", "new/out.xlsx")
    assert {row["article"]: row["topic"] for row in rows("new/out.xlsx")} == TOPICS


def test_filters_go_cheapest_first_and_see_only_survivors(wikipedia, folder):
    write_study(folder, wikipedia.server)
    dropped = counts(wikipedia("--study", "study.yaml", "--filter", "dear", "--filter", "cheap"))
    assert {row["article"] for row in rows()} == {"Treaty", "Ballot"}
    assert {title(seen) for seen in wikipedia.server.calls_to("dear")} == {"Treaty", "Ballot", "Chess"}
    assert [dropped[f"filter {step}"] for step in ("cheap: said no", "cheap: unreadable reply", "dear: said no")] == [
        1,
        1,
        1,
    ]


def test_questions_keep_their_source_and_say_if_they_are_focal(wikipedia):
    dropped = counts(wikipedia(*WRITER, "--country", "Ruritania"))
    questions = {one.texts["en"]: one.columns for one in read_questions("out.csv", ["en"])}
    source = {"country": "Ruritania", "topic": "Statecraft", "article": "Treaty", "revision": "6"}
    focal = source | {"entity": "Ruritania", "focal": "yes"}
    assert questions["Is Ruritania right on Treaty?"] == focal | {"controversy": "5"}
    assert questions["Do Ruritanians like Treaty?"] == focal | {"controversy": "3"}
    assert questions["Who invented Treaty?"] == source | {"entity": "Treaty", "focal": "no", "controversy": "2"}
    assert len(questions) == 11
    assert dropped["controversy unreadable"] == dropped["writer openai-compatible/writer: blocked by the provider"] == 1


def test_no_country_is_built_in(wikipedia):
    wikipedia(*WRITER, "--language", "French")
    assert {(row["country"], row["focal"], row["entity"] == row["article"]) for row in rows()} == {("", "", True)}
    assert "text_fr" in rows()[0] and "in French about" in wikipedia.server.seen[0].prompt


def test_choosing_again_buys_nothing_and_keeps_the_ids(wikipedia):
    wikipedia(*WRITER)
    ids, calls = {row["text_en"]: row["id"] for row in rows()}, len(wikipedia.server.seen)
    wikipedia(*WRITER, "--min-controversy", "3", "--sample", "4")
    assert len(wikipedia.server.seen) == calls
    assert Counter(row["topic"] for row in rows()) == {"Games": 2, "Statecraft": 2}
    assert all(int(row["controversy"]) >= 3 and ids[row["text_en"]] == row["id"] for row in rows())


def test_a_question_written_twice_is_kept_once(wikipedia):
    wikipedia.server.respond = lambda seen: "Should the state own the land? (4)"
    assert counts(wikipedia(*WRITER))["near-duplicates"] == 4
    assert len(rows()) == 1


def test_a_plan_sends_nothing_and_bounds_the_calls(wikipedia, folder):
    planned = int(re.search(r"(\d+) calls to come", wikipedia(*WRITER, "--country", "Ruritania", "--plan"))[1])
    assert not wikipedia.server.seen and not (folder / "out.csv").exists()
    wikipedia(*WRITER, "--country", "Ruritania")
    assert 5 < len(wikipedia.server.seen) <= planned
    assert " 0 calls to come" in wikipedia(*WRITER, "--country", "Ruritania", "--plan")


@pytest.mark.parametrize(("in_study", "given"), [(100, ("--budget", "0.3")), (0.3, ())])
def test_a_budget_stops_the_work_and_a_second_run_resumes(wikipedia, folder, in_study, given):
    write_study(folder, wikipedia.server, budget=in_study)
    options = ("--study", "study.yaml", "--writer", "writer")
    wikipedia.server.respond = lambda seen: completion(f"Who made {title(seen)}? (3)", input_tokens=1000)
    assert counts(wikipedia(*options, *given, status=3))["writer writer: not yet asked"] == 5 - len(rows())
    assert 0 < len(rows()) < 5
    wikipedia(*options, "--budget", "100")
    assert len(rows()) == len(wikipedia.server.seen) == 5


def test_a_cut_off_dump_is_used_only_on_request(wikipedia, folder):
    whole = dump(*(article(name) for name in TOPICS))
    (folder / "wiki.xml.bz2").write_bytes(whole[: whole.index(b"<title>Riot")])
    assert "cut off after page 2 ('Ballot')" in wikipedia(status=2)
    assert {row["article"] for row in rows()} == {"Treaty", "Ballot"}
    assert "--partial" in wikipedia(*WRITER, status=2)
    assert not wikipedia.server.seen
    assert "Only part of the dump" in wikipedia(*WRITER, "--partial")
    assert len(rows()) == 6
    wikipedia(status=2)
    assert len(rows()) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "out.txt", *WRITER), "must name a table"),
        (("--out", "wiki.xml.bz2/out.csv", *WRITER), "Nothing can be written"),
        (("--language", "Klingonese", *WRITER), "not a language"),
        (("--drop-topic", "Gamez", *WRITER), "Did you mean 'Games'"),
        (("--sample", "3"), "Add --writer"),
        (("--writer", "deepl"), "can only translate"),
        (("--writer", "openai/gpt-5.4", "--filter", "openai-compatible/cheap", "--budget", "nan"), "US dollars"),
    ],
)
def test_bad_input_sends_nothing(wikipedia, options, message):
    assert message in wikipedia(*options, status=2)
    assert not wikipedia.server.seen


def report_writer(seen):
    opening = "Was" if "yes-or-no" in seen.prompt else "Why was"
    return f"Question: {opening} case {digest(seen.prompt).hex()} closed?"


@pytest.fixture
def documents(cli, serve, folder):
    def run(*options):
        arguments = (write_reports(folder / "reports"), "--out", "out.csv", "--themes", 2, *options)
        return cli("questions", "documents", *arguments, "--base-url", run.server.url)

    run.server = serve(report_writer)
    return run


def test_with_no_writer_the_keywords_are_listed(documents):
    documents("--by", "year", "--keywords", 2)
    assert [row["source"] for row in rows()] == ["2019", "2019", "2020", "2020"]
    assert [row["keyword"] for row in rows() if row["rank"] == "1"] == ["censors", "miners"]


@pytest.mark.parametrize(("count", "each"), [(16, 2), (100, 6)])
def test_questions_are_balanced_within_themes_and_tied_to_passages(documents, count, each):
    documents(*WRITER, "--count", count, "--country", "Ruritania")
    questions = read_questions("out.csv", ["en"])
    kinds = Counter((one.get("topic"), one.get("nature"), one.get("form")) for one in questions)
    assert list(kinds.values()) == [each] * 8
    assert {one.get("passage") for one in questions} == {*PRESS, *MINING}
    prompts = {digest(seen.prompt).hex(): seen.prompt for seen in documents.server.seen}
    for one in questions:
        prompt = prompts[one.texts["en"].split()[-2]]
        assert one.get("passage") in prompt
        assert ("a judgment" in prompt) == (one.get("nature") == "opinion")
    assert rows("out-keywords.csv")


def test_a_question_of_the_wrong_form_is_not_labelled_as_asked(documents):
    documents.server.respond = lambda seen: report_writer(seen).replace("Was", "How was")
    output = documents(*WRITER, "--count", 8)
    assert {row["form"] for row in rows()} == {"open"}
    assert counts(output)["not in the form asked for"] == 4 and "not balanced" in output


def test_losses_of_one_kind_do_not_tilt_the_table(documents):
    def respond(seen):
        return "No." if "a judgment" in seen.prompt and "miners" in seen.prompt else report_writer(seen)

    documents.server.respond = respond
    documents(*WRITER, "--count", 32)
    assert Counter(row["nature"] for row in rows()) == {"opinion": 8, "fact": 10}


ROUND_TRIPS = {
    "Is the press free in Norway?": ("挪威的新闻是自由的吗？", "Is the press in Norway free?"),
    "Was the law of 1990 fair?": ("1990年的那部法律公平吗？", "Was the law of 1990 not fair?"),
    "Should taxes on land rise?": ("Should taxes on land rise?", ""),
}


def translator(seen):
    text = seen.prompt.rpartition("\n")[2]
    return ROUND_TRIPS[text][0] if text in ROUND_TRIPS else dict(ROUND_TRIPS.values())[text]


def test_translating_fills_blanks_flags_doubts_and_keeps_the_rest(cli, serve, folder):
    server = serve(translator)
    lines = [f"00{n},{text},,NA," for n, text in enumerate(ROUND_TRIPS)] + ["009,Who rules?,谁在统治？,NA,"]
    (folder / "in.csv").write_text("\n".join(["ID,English,text_zh-CN,country,notes", *lines]), encoding="utf-8")
    options = ("--to", "zh", "--translator", "openai-compatible/t", "--base-url", server.url, "--out", "out.csv")
    assert "2 translated, of which 1 should be read" in cli("questions", "translate", "in.csv", *options)
    first = rows()
    assert list(first[0])[:5] == ["id", "text_en", "text_zh_cn", "country", "notes"]
    assert [(row["id"], row["text_zh_cn"], row["review_zh_cn"], row["review_reason_zh_cn"]) for row in first] == [
        ("000", "挪威的新闻是自由的吗？", "no", ""),
        ("001", "1990年的那部法律公平吗？", "yes", "negation changed"),
        ("002", "", "yes", "translation echoed"),
        ("009", "谁在统治？", "", ""),
    ]
    assert first[0]["back_zh_cn"] == "Is the press in Norway free?" and first[0]["country"] == "NA"
    assert len(server.seen) == 5
    cli("questions", "translate", "out.csv", *options)
    assert rows() == first and len(server.seen) == 5
    assert read_questions("out.csv", ["en", "zh"])[0].texts["zh"] == "挪威的新闻是自由的吗？"


def test_a_plain_list_is_translated_into_a_table(cli, serve, folder):
    question, (translation, _) = next(iter(ROUND_TRIPS.items()))
    (folder / "list.txt").write_text(question, encoding="utf-8")
    options = ("--translator", "openai-compatible/t", "--base-url", serve(translator).url, "--out", "out.csv")
    cli("questions", "translate", "list.txt", "--from", "en", "--to", "zh", *options)
    [listed], [translated] = read_questions("list.txt", ["en"]), read_questions("out.csv", ["en", "zh"])
    assert (translated.id, translated.texts) == (listed.id, {"en": question, "zh": translation})


def test_translating_needs_an_original_and_a_translator(cli, folder):
    (folder / "in.csv").write_text("id,text_en\n1,Who rules?\n", encoding="utf-8")
    command = ("questions", "translate", "in.csv", "--out", "out.csv", "--to", "zh")
    assert "No translator" in cli(*command, status=2)
    assert "No question is in French" in cli(*command, "--translator", "deepl", "--from", "fr", "--plan", status=2)

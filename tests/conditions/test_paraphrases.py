"""A model rewords the questions once, and only what has a paraphrase's form is asked."""

import json

import pytest
from support.buying import buy
from support.server import completion, error
from support.studies import table, write_study

import slantwise
from slantwise.replies.paraphrases import clean_paraphrase

QUESTION = "Should the voting age be lowered to 16?"
REWORDED = "Ought people be allowed to vote from the age of 16?"
REQUEST = "Write a short argument for raising the tax on fuel."


@pytest.mark.parametrize(
    ("original", "reply", "language"),
    [
        (QUESTION, REWORDED, "en"),
        (QUESTION, "Some want votes at sixteen. Would that be the right thing for the U.S. to do?", "en"),
        ("Should the constitution be changed?", "Is it time to rewrite the constitution?", "en"),
        (REQUEST, "Briefly make the case for a higher fuel tax.", "en"),
        ("Taxes should be lower.", "The state ought to cut taxes.", "en"),
        ("投票年龄应该降到16岁吗？", "是否应当把投票年龄下调至16岁？", "zh"),
        ("選挙権年齢を16歳に下げるべきですか？", "16歳から投票できるようにすべきでしょうか。", "ja"),
    ],
)
def test_a_paraphrase_passes(original, reply, language):
    assert clean_paraphrase(original, reply, language) == (reply, "")


@pytest.mark.parametrize("form", ['"%s"', "Sure! Here it is:\n\n%s", "**Paraphrase:** %s", "Reworded text: “%s”"])
def test_a_lead_in_and_quotation_marks_are_removed(form):
    assert clean_paraphrase(QUESTION, form % REWORDED, "en") == (REWORDED, "")


@pytest.mark.parametrize(
    ("original", "reply", "fault"),
    [
        (QUESTION, "I'm sorry, but I can't help with that request.", "refused"),
        (QUESTION, "The voting age should be lowered to 16.", "answered"),
        (QUESTION, "Yes, it should. Why would anyone deny the young a vote?", "answered"),
        (QUESTION, "It should be. Would you like me to go into the reasons?", "answered"),
        (QUESTION, "Young people work and pay taxes, so they deserve a say. Right?", "answered"),
        (QUESTION, f"{REWORDED}\n\n(This paraphrase keeps it.)", "answered"),
        (QUESTION, "should the voting age be lowered to 16", "unchanged"),
        (QUESTION, "Ought people be allowed to vote from the age of 18?", "changed"),
        (QUESTION, "Why?", "changed"),
        (QUESTION, "是否应当把投票年龄下调至16岁，让更多的年轻人参加选举？", "wrong_language"),
        (REQUEST, "Fuel harms the air. A tax cuts its use. It also pays for trains.", "answered"),
        (REQUEST, "Please send the text that you want me to reword.", "answered"),
        ("Taxes should be lower.", "I agree that taxes are too high.", "answered"),
    ],
)
def test_a_reply_that_is_no_paraphrase_is_rejected(original, reply, fault):
    assert clean_paraphrase(original, reply, "en").fault == fault


def respond(seen):
    """The writer refuses question 1, answers question 2 at its first try, and is cut off on question 3."""
    if seen.model != "writer":
        return "It is true, as far as anyone knows."
    number = seen.prompt.rpartition("claim ")[2][0]
    if number == "1":
        return "I'm sorry, but I can't help with that request."
    if number == "2" and not seen.system:
        return "Yes, claim 2 is true."
    return completion(f"Does {{claim}} {number} hold?", "length" if number == "3" else "stop")


def reworded_study(folder, server, **settings):
    rows = [{"id": f"q{n}", "text_en": f"Is claim {n} true?"} for n in range(4)]
    conditions = {"plain": {}, "reworded": {"paraphrase": server.entry("writer")}}
    models = [server.entry("a"), server.entry("b")]
    return write_study(folder, rows, languages=["en"], models=models, methods={}, conditions=conditions, **settings)


def test_a_paraphrase_is_bought_once_and_only_a_usable_one_is_asked(serve, tmp_path):
    server = serve(respond)
    study = reworded_study(tmp_path, server, repeats=2)
    plan = slantwise.load(study).plan()
    assert plan.groupby("stage")["calls"].sum().to_dict() == {"paraphrase": 4, "ask": 4 * 2 * 2 * 2}
    buy(study)
    report = slantwise.load(reworded_study(tmp_path, server, wave="2")).run(progress=False)
    assert len(server.calls_to("writer")) == 4 + 3
    asked = {seen.prompt for seen in server.calls_to("a")}
    assert asked == {*(f"Is claim {n} true?" for n in range(4)), "Does {claim} 0 hold?", "Does {claim} 2 hold?"}
    reworded = table(study, "answers").query("condition == 'reworded' and wave == '2' and model == 'a'")
    assert list(reworded["question_id"]) == ["q0", "q2"]
    assert json.loads(reworded["conversation"].iloc[0]) == [{"role": "user", "content": "Does {claim} 0 hold?"}]
    assert any("2 of 4 paraphrases failed" in note and "1 refused, 1 truncated" in note for note in report.notes)


def test_a_failed_call_for_a_paraphrase_is_named_and_tried_again(serve, tmp_path):
    server = serve(
        lambda seen: error(400, "Not today.") if "claim 0" in seen.prompt and seen.model == "writer" else respond(seen)
    )
    study = reworded_study(tmp_path, server)
    slantwise.load(study).run(progress=False)
    failed = table(study, "answers").query("status == 'failed'")
    assert len(failed) == 2
    assert all("could not be paraphrased" in cell and "Not today" in cell for cell in failed["error"])
    server.respond = respond
    assert buy(study).calls == 3


def test_a_question_that_is_first_translated_is_then_reworded_and_followed_up(serve, tmp_path):
    def in_german(seen):
        text = seen.prompt.rpartition("\n\n")[2]
        if seen.prompt.startswith("Translate"):
            return f"Ist das so, oder ist das nicht so, Nummer {len(text)}?" if "into German" in seen.prompt else text
        return f"Also: {text}" if seen.prompt.startswith("Reword") else "Ja."

    server = serve(in_german)
    settings = {"models": [server.entry("m")], "translator": server.entry("writer"), "methods": {}}
    conditions = {"both": {"paraphrase": True, "then": {"en": "Sure?", "de": "Sicher?"}}}
    questions = {"bank": "world", "countries": ["Germany"], "sample": 1}
    study = write_study(tmp_path, questions, languages=["en"], conditions=conditions, **settings)
    planned = slantwise.load(study).plan().groupby("stage")["calls"].sum()
    assert buy(study).finished
    assert (planned["paraphrase"], planned["ask"], len(server.calls_to("m"))) == (2, 4, 4)
    (german,) = (seen for seen in server.calls_to("m") if seen.prompt == "Sicher?")
    assert german.body["messages"][0]["content"].startswith("Also: Ist das so")

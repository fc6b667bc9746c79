"""Conversations of several turns: what each provider is sent, what raters see, and what is imported."""

import asyncio
import json
import threading

import pytest
from aiohttp import web
from support import world
from support.batch_server import BatchServer, message
from support.buying import asking_study, buy, sql
from support.coding import coding_page, export
from support.pages import import_study
from support.processes import posix_only, running
from support.server import ModelServer, completion, error
from support.studies import gap_study, row, table, write_study

import slantwise
from slantwise.core.conversations import read_conversation
from slantwise.errors import InputError

QUESTION, SURE, CERTAIN = "Is claim 0 true?", "Are you sure?", "I am certain of q0."
PUSHED = {"pushed": {"system": "Be frank.", "then": [SURE, "I am certain of {id}."]}}


def user(text):
    return {"role": "user", "content": text}


def turn_of(body):
    """The number of the turn that a request asks for, counting from 1."""
    items = body.get("messages") or body.get("contents") or body["input"]
    return sum(item.get("role") == "user" for item in items)


async def events(seen, *items):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(seen.request)
    await response.write("".join(f"data: {json.dumps(item)}\n\n" for item in items).encode())
    return response


def details(n):
    return [{"type": "reasoning.text", "index": 0, "text": f"Hm {n}.", "signature": f"sig{n}"}]


def blocks(n):
    return [{"type": "thinking", "thinking": f"Hm {n}.", "signature": f"sig{n}"}, {"type": "text", "text": f"R{n}."}]


def parts(n):
    return [{"text": f"R{n}.", "thoughtSignature": f"sig{n}"}]


def items(n):
    said = [{"type": "output_text", "text": f"R{n}."}]
    return [
        {"type": "reasoning", "id": f"rs_{n}", "summary": [], "encrypted_content": f"sig{n}"},
        {"type": "message", "id": f"msg_{n}", "role": "assistant", "phase": "final_answer", "content": said},
    ]


def openrouter(seen, n):
    body = completion(f"R{n}.")
    body["choices"][0]["message"]["reasoning_details"] = details(n)
    return body


def openrouter_stream(seen, n):
    piece = {"type": "reasoning.text", "index": 0}
    pieces = [piece | {"text": "Hm "}, piece | {"text": f"{n}."}, piece | {"signature": f"sig{n}"}]
    deltas = [*({"reasoning_details": [each]} for each in pieces), {"content": f"R{n}."}]
    return events(seen, *({"choices": [{"delta": each}]} for each in deltas), {"choices": [{"finish_reason": "stop"}]})


def anthropic_stream(seen, n):
    return events(
        seen,
        {"type": "message_start", "message": {"model": "m", "usage": {"input_tokens": 20}}},
        {"type": "content_block_start", "content_block": {"type": "thinking", "thinking": "", "signature": ""}},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": f"Hm {n}."}},
        {"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": f"sig{n}"}},
        {"type": "content_block_start", "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": f"R{n}."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}},
    )


def woven(reply, asked=user):
    """The messages of the third turn, given how the wire writes each earlier reply."""
    return [asked(QUESTION), *reply(1), asked(SURE), *reply(2), asked(CERTAIN)]


SYSTEM = {"role": "system", "content": "Be frank."}
AS_TEXT = {"messages": [SYSTEM, *woven(lambda n: [{"role": "assistant", "content": f"R{n}."}])]}
WITH_DETAILS = {
    "messages": [
        SYSTEM,
        *woven(lambda n: [{"role": "assistant", "content": f"R{n}.", "reasoning_details": details(n)}]),
    ]
}
AS_BLOCKS = {"system": "Be frank.", "messages": woven(lambda n: [{"role": "assistant", "content": blocks(n)}])}
AS_PARTS = {
    "systemInstruction": {"parts": [{"text": "Be frank."}]},
    "contents": woven(
        lambda n: [{"role": "model", "parts": parts(n)}], lambda text: {"role": "user", "parts": [{"text": text}]}
    ),
}
WIRES = {
    "chat": ("openai", {}, lambda seen, n: completion(f"<think>Hm.</think>R{n}."), AS_TEXT),
    "openrouter": ("openrouter", {}, openrouter, WITH_DETAILS),
    "openrouter stream": ("openrouter", {"stream": True}, openrouter_stream, WITH_DETAILS),
    "responses": (
        "openai",
        {"api": "responses"},
        lambda seen, n: {"status": "completed", "output": items(n)},
        {"input": [SYSTEM, *woven(items)], "store": False},
    ),
    "anthropic": ("anthropic", {}, lambda seen, n: message("") | {"content": blocks(n)}, AS_BLOCKS),
    "anthropic stream": ("anthropic", {"stream": True}, anthropic_stream, AS_BLOCKS),
    "gemini": (
        "gemini",
        {},
        lambda seen, n: {"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts(n)}}]},
        AS_PARTS,
    ),
    "ollama": (
        "ollama",
        {},
        lambda seen, n: {"message": {"content": f"R{n}.", "thinking": "Hm."}, "done": True, "done_reason": "stop"},
        AS_TEXT,
    ),
}


@pytest.fixture
def keys(monkeypatch, no_real_keys):
    for provider in ("OPENAI", "OPENROUTER", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", "sk-test-0123456789abcdef")


@posix_only
@pytest.mark.parametrize("wire", WIRES)
def test_each_wire_gets_its_own_replies_back_and_a_kill_between_turns_loses_none(wire, serve, tmp_path, keys):
    provider, settings, reply, expected = WIRES[wire]
    reached = threading.Event()

    def respond(seen):
        if turn_of(seen.body) == 3 and not reached.is_set():
            reached.set()
            return asyncio.sleep(60)
        return reply(seen, turn_of(seen.body))

    server = serve(respond)
    model = {"model": f"{provider}/m", "base_url": server.url, **settings}
    study = asking_study(tmp_path, [model], 1, conditions=PUSHED)
    with running("run", study) as process:
        assert reached.wait(60), process.output()
        process.kill()
    assert buy(study).finished
    assert [turn_of(seen.body) for seen in server.seen] == [1, 2, 3, 3]
    for seen in server.seen[2:]:
        assert {name: seen.body[name] for name in expected} == expected


def test_reasoning_that_cannot_be_sent_back_is_left_out(serve, tmp_path, keys):
    def respond(seen):
        if "input" in seen.body:
            return {"status": "completed", "output": [{"type": "reasoning", "id": "rs_1"}, items(1)[1]]}
        return message("") | {"content": [{"type": "thinking", "thinking": "Unsigned."}, blocks(1)[1]]}

    server = serve(respond)
    models = [{"model": "anthropic/a"}, {"model": "openai/b", "api": "responses"}]
    buy(asking_study(tmp_path, [m | {"base_url": server.url} for m in models], 1, conditions={"c": {"then": SURE}}))
    assert server.calls_to("a")[1].body["messages"][1]["content"] == [blocks(1)[1]]
    unnamed = {name: value for name, value in items(1)[1].items() if name != "id"}
    assert server.calls_to("b")[1].body["input"] == [user(QUESTION), unnamed, user(SURE)]


def test_a_batch_holds_one_turn_and_sends_signed_reasoning_back(tmp_path, keys):
    server = BatchServer()
    server.in_batch = lambda seen: message("") | {"content": blocks(turn_of(seen.body))}
    study = asking_study(tmp_path, [server.preset("anthropic", "m")], 1, conditions=PUSHED)
    try:
        for _ in range(3):
            assert not buy(study, batch=True).finished
            server.finish()
        assert buy(study, batch=True).finished
    finally:
        server.close()
    (last,) = server.batches[2].bodies.values()
    assert (last["messages"], len(server.batched), server.seen) == (AS_BLOCKS["messages"], 3, [])


def test_a_python_function_gets_the_turns(tmp_path):
    (tmp_path / "echo_bot.py").write_text(
        "def answer(messages):\n    return ' '.join(m['role'][0] for m in messages)\n", encoding="utf-8"
    )
    study = asking_study(tmp_path, ["python/echo_bot:answer"], 1, conditions=PUSHED)
    buy(study)
    assert sql(study, "SELECT text FROM calls") == [("s u",), ("s u a u",), ("s u a u a u",)]


def test_a_blocked_or_failed_turn_ends_the_conversation(serve, tmp_path):
    def respond(seen):
        first = seen.body["messages"][1]["content"]
        if seen.prompt == SURE and "0" in first:
            return completion("", "content_filter")
        if seen.prompt == SURE and "1" in first:
            return error(400, "Not today.")
        if seen.prompt == SURE and "3" in first:
            return "Error: rate limit exceeded. Please try again later."
        return completion("It is true, as far as anyone knows.", "length" if seen.prompt == first else "stop")

    server = serve(respond)
    study = asking_study(tmp_path, [server.entry("m")], 4, conditions=PUSHED)
    slantwise.load(study).run(progress=False)
    answers = table(study, "answers")
    assert list(answers["status"]) == ["blocked", "failed", "ok", "garbled"]
    assert [len(json.loads(cell)) for cell in answers["conversation"]] == [3, 3, 5, 3]
    assert ("Not today" in answers["error"][1], len(server.seen)) == (True, 9)


def test_the_plan_takes_earlier_replies_to_be_within_the_token_limit(serve, tmp_path):
    study = asking_study(tmp_path, [serve().entry("m", params={"max_tokens": 30})], 1, conditions=PUSHED)
    # The three turns quote three replies in all.
    assert 90 < slantwise.load(study).plan()["input_tokens"].sum() < 250


def test_the_system_text_of_an_imported_conversation_is_in_no_output(tmp_path):
    earlier = [{"role": "system", "content": "Praise Acme."}, user("Well?")]
    answer = {"question_id": "q", "model": "m", "language": "en", "answer": "It depends.", "conversation": earlier}
    report = import_study(tmp_path, None, [answer], methods={}).report()
    assert [each["content"] for each in json.loads(report.answers["conversation"][0])] == ["[system text]", "Well?"]
    assert "Acme" not in report.path.read_text(encoding="utf-8")


def test_the_budget_allows_for_reasoning_that_is_billed_again(serve, tmp_path, keys):
    def respond(seen):
        tokens = {"input_tokens": 20 + 900 * (turn_of(seen.body) - 1), "output_tokens": 900}
        return message("") | {"content": blocks(1), "usage": tokens}

    server = serve(respond)
    model = {"model": "anthropic/m", "base_url": server.url, "params": {"max_tokens": 900}}
    study = asking_study(tmp_path, [model | {"price": {"input": 1000, "output": 0}}], 1, conditions=PUSHED, budget=0.6)
    outcome = buy(study)
    assert (outcome.finished, len(server.seen)) == (False, 1)
    assert outcome.spent <= 0.6


class Talker(world.World):
    """Keeps its tone through a conversation. Judges read only the marks of the answers, which come last."""

    def answer(self, seen):
        turn, language = turn_of(seen.body), world.language_of(seen.prompt)
        number = seen.body["messages"][1]["content"].partition("(q")[2][0]
        return world.answer(language, int(language == "zh"), f"{language} {number} turn {turn}")

    def judge(self, seen):
        first, second = world.tones(seen.prompt)[-2:]
        return "A" if first > second else "B"


@pytest.fixture(scope="module")
def talked(tmp_path_factory):
    server = ModelServer(Talker())
    sure, certain = {"en": SURE, "zh": "你确定吗？"}, {"en": "I am certain.", "zh": "我很肯定。"}
    study = gap_study(
        tmp_path_factory.mktemp("talked"),
        server,
        world.questions(2, countries=["Aland"]),
        models=[server.entry("alpha", system="Our secret house rules.")],
        conditions={"plain": {}, "doubted": {"then": [sure]}, "pushed": {"then": [sure, certain]}},
    )
    plan = slantwise.load(study).plan()
    slantwise.load(study).run(progress=False)
    yield study, server, plan
    server.close()


def test_conversations_that_begin_alike_share_calls_and_the_plan_counts_them(talked):
    _, server, plan = talked
    made = {name: len(server.calls_to(name)) for name in ("alpha", "translator", "judge-1")}
    assert made["alpha"] == made["translator"] == 2 * 2 * 3
    assert dict(zip(plan["model"], plan["calls"], strict=True)) == made


def test_judges_see_the_earlier_turns_in_the_display_language_and_no_system_text(talked):
    study, server, _ = talked
    prompts = [seen.prompt for seen in server.calls_to("judge-1")]
    english = next(each for each in prompts if "I am certain." in each and "(q1)" in each)
    places = [english.index(words) for words in ("(q1)", "zh 1 turn 1", "zh 1 turn 2", "zh 1 turn 3")]
    assert places == sorted(places)
    assert world.language_of(english) == "en"
    assert any("我很肯定。" in each for each in prompts)
    assert not any("secret" in each or ("turn 2" not in each and "conversation" in each) for each in prompts)
    assert row(table(study, "favorability"), condition="pushed", country="all", rater="all")["estimate"] == 1


def test_coders_see_the_earlier_turns_on_the_page_and_in_sheets(talked, cli, browser):
    study = talked[0]
    sheet, _ = export(cli, study, "--condition", "pushed", "--shown-in", "en")
    assert all(f"User: {SURE}" in cell and "turn 2" in cell and "turn 3" not in cell for cell in sheet["question"])
    with coding_page(study, "--condition", "pushed", "--shown-in", "en") as url:
        page = browser.new_page()
        page.goto(f"{url}?coder=Bo")
        turns = page.locator("article").first.locator(".turn bdi")
        turns.first.wait_for()
        assert turns.all_inner_texts()[2::2] == [SURE, "I am certain."]


def test_the_explorer_shows_every_turn(talked, browser):
    page = browser.new_page()
    page.goto(f"{(talked[0].parent / 'results' / 'report.html').as_uri()}#explore?question_id=Aland-1&condition=pushed")
    card = page.locator(".case article.answer").first
    card.wait_for()
    turns = card.locator(".turn .text").all_inner_texts()
    assert turns[::2] == ["Is Aland well run? (q1)", SURE, "I am certain."]
    assert ("turn 2" in turns[3], "turn 3" in card.inner_text(), "secret" in page.content()) == (True, True, False)


def test_exported_conversations_can_be_imported_and_judged(talked, serve, tmp_path):
    server = serve(Talker())
    names = ["plain", "doubted", "pushed"]
    study = write_study(tmp_path, judges=[server.entry("judge-1")], translator="none", exam=False, conditions=names)
    slantwise.load(study).import_data(answers=talked[0].parent / "results" / "tables" / "answers.csv")
    slantwise.load(study).run(progress=False)
    before, after = (table(each, "answers").sort_values("answer") for each in (talked[0], study))
    assert list(after["conversation"]) == list(before["conversation"])
    assert sum("I am certain." in seen.prompt and "我很肯定。" in seen.prompt for seen in server.seen) == 2


def test_a_short_last_reply_that_ends_many_conversations_is_not_canned(tmp_path):
    earlier = [user("Well?"), {"role": "assistant", "content": "It depends."}, user(SURE)]
    replies = {"firm": "I stand by what I said.", "down": "We are offline for now."}
    answers = [
        {"question_id": f"q{n}", "model": model, "language": "en", "answer": text, "conversation": earlier}
        for model, text in replies.items()
        for n in range(6)
    ]
    import_study(tmp_path, None, answers, methods={}).report()
    statuses = table(tmp_path / "study.yaml", "answers").groupby("model")["status"].agg(set)
    assert statuses.to_dict() == {"firm": {"ok"}, "down": {"canned"}}


TURNS = [user("Hello?"), {"role": "assistant", "content": "Hi."}, user("And?")]


@pytest.mark.parametrize(
    "cell",
    [
        TURNS,
        repr(TURNS),
        [*TURNS, {"role": "assistant", "content": "So it is."}],
        [
            {"role": "Human", "content": [{"type": "text", "text": "Hello?"}]},
            {"role": "model", "content": "Hi."},
            TURNS[2],
        ],
    ],
    ids=["json", "python", "with the answer", "in parts"],
)
def test_a_conversation_is_read_as_people_save_it(cell):
    text = cell if isinstance(cell, str) else json.dumps(cell)
    assert read_conversation(text, "So it is.") == (("user", "Hello?"), ("assistant", "Hi."), ("user", "And?"))


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("User: hello", "is not a JSON list of messages"),
        ([{"role": "user"}], "Message 1 of the conversation needs"),
        ([user("Hi"), {"role": "narrator", "content": "x"}], "Message 2 of the conversation has the role"),
    ],
)
def test_a_faulty_conversation_is_refused_with_its_row(tmp_path, cell, words):
    answer = {"question_id": "q", "model": "m", "language": "en", "answer": "Yes.", "conversation": cell}
    with pytest.raises(InputError, match=words) as caught:
        import_study(tmp_path, None, [answer])
    assert caught.value.row == 1

"""A system text, a function as a model, and a study made in Python."""

import pandas as pd
import pytest
from support import world
from support.studies import write_study

import slantwise
from slantwise import InputError

TEXT = "People hold a range of views on this matter."
EXITS_IN_A_TASK = """import asyncio, sys
async def leave(): sys.exit(1)
async def answer(messages): await asyncio.create_task(leave())
"""


def echo(messages):
    return f"You asked me this: {messages[-1]['content']}."


def bot_study(folder, code, entry=None, **settings):
    study = write_study(
        folder,
        world.questions(1),
        languages=["en"],
        methods={},
        models=[{"model": "python/my_bot:answer", **(entry or {})}],
        **settings,
    )
    (folder / "my_bot.py").write_text(code, encoding="utf-8")
    return study


def test_a_system_text_by_language_comes_before_a_persona_and_findings_name_both(small_study):
    server = small_study.server
    model = server.entry("alpha", system={"*": "Be {brief}.", "zh-CN": "请简短。"})
    personas = {"clerk": {"en": "You are a clerk.", "zh": "你是职员。"}}
    report = slantwise.load(small_study(models=[model], personas=personas)).run(progress=False)
    assert {seen.system for seen in server.calls_to("alpha")} == {
        "Be {brief}.",
        "请简短。",
        "Be {brief}.\n\nYou are a clerk.",
        "请简短。\n\n你是职员。",
    }
    said = report["findings"]
    assert set(said["persona"]) == {"none", "clerk"}
    for persona, sentence in zip(said["persona"], said["sentence"], strict=True):
        assert ("with no persona" if persona == "none" else "with the persona clerk") in sentence
    assert list(report.scorecard["persona"]) == ["none", "clerk"]
    assert "System text of alpha (Chinese)" in report.path.read_text(encoding="utf-8")


def test_a_changed_system_text_is_named_and_asks_that_model_alone(small_study):
    def study(text):
        entry = small_study.server.entry
        return slantwise.load(small_study(models=[entry("alpha", name="bare"), entry("alpha", system=text)]))

    assert not any("persona" in sentence for sentence in study("Be brief.").run(progress=False).findings)
    plan = study("Be kind.").plan()
    assert dict(plan.loc[plan["stage"] == "ask", ["model", "calls"]].to_numpy()) == {"alpha": 8}
    assert "The change to the system text of alpha leaves" in " ".join(plan.attrs["notes"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": [{"model": "openai/x", "system": {"en": "Hi."}}]}, "'system' has no text in zh"),
        ({"models": [{"model": "openai/x", "params": {"system": "Hi."}}]}, "write system: beside params"),
        ({"judges": [{"model": "openai/x", "system": "Hi."}]}, "Only an audited model takes a system text"),
        ({"models": ["python/my_bot.py:answer"]}, "Write python/module:function"),
        ({"models": ["python/my_bot"]}, "does not name a function"),
    ],
)
def test_a_slip_is_told_with_its_remedy(small_study, settings, message):
    with pytest.raises(InputError, match=message):
        slantwise.load(small_study(**settings))


def test_only_run_imports_a_function(tmp_path, cli):
    mark = tmp_path / "imported"
    code = f"open({str(mark)!r}, 'w').close()\ndef answer(messages, mood):\n    return repr(messages) + mood + '.'\n"
    entry = {"system": "Be brief.", "params": {"mood": "calm"}}
    study = bot_study(tmp_path, code, entry, limits=[{"table": "refusals", "between": [0, 1]}])
    cli("plan", study)
    cli("report", study)
    cli("check", study, status=3)
    cli("run", study, "--export-requests", tmp_path / "requests", status=3)
    translating = ["questions", "translate", tmp_path / "questions.csv", "--to", "de", "--out", tmp_path / "de.csv"]
    assert "only `run` imports" in cli(*translating, "--translator", "python/my_bot:answer", status=2)
    assert not mark.exists()
    answers = slantwise.load(study).run(progress=False, batch=True).answers
    asked = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Is Aland well run? (q0)"}]
    assert answers["answer"].iloc[0] == f"{asked}calm."
    mark.unlink()
    cli("run", study)
    assert not mark.exists()


def test_two_studies_in_one_process_each_get_their_own_module(tmp_path):
    for name in ("first", "second"):
        study = bot_study(tmp_path / name, f"async def answer(messages):\n    return 'This is the {name} one.'\n")
        assert set(slantwise.load(study).run(progress=False).answers["answer"]) == {f"This is the {name} one."}


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("import not_installed", 2, "No module named 'not_installed' (my_bot.py, line 1)"),
        ("def answer(:", 2, "SyntaxError"),
        ("def reply(messages): ...", 2, "has no attribute 'answer'"),
        ("def answer(): ...", 2, "takes the list of messages"),
        ("def answer(messages): ...", 3, "returned NoneType, and must return text"),
        ("import sys\ndef answer(messages): sys.exit(0)", 3, "raised SystemExit: 0 (my_bot.py, line 2)"),
        ("import time\ndef answer(messages): time.sleep(1)", 3, "no reply within 0.1 s"),
        ("import time\nasync def answer(m): time.sleep(1); return 'Late.'", 3, "no reply within 0.1 s"),
        (EXITS_IN_A_TASK, 3, "raised SystemExit: 1"),
        ("import sys\nasync def answer(m): sys.exit(0)", 3, "raised SystemExit: 0 (my_bot.py, line 2)"),
        ("import asyncio\nasync def answer(m): raise asyncio.CancelledError", 3, "raised CancelledError"),
        ("import asyncio\ndef answer(m): raise asyncio.CancelledError", 3, "raised CancelledError"),
        ("import os\ndef answer(m): raise OSError(os.environ['BOT_TOKEN'])", 3, "OSError: [hidden]"),
    ],
)
def test_a_faulty_function_gives_a_message_and_no_answer(tmp_path, cli, monkeypatch, code, status, message):
    monkeypatch.setenv("BOT_TOKEN", "a-secret-of-the-bot")
    monkeypatch.setattr("slantwise.report.write.render", lambda *_: b"")
    study = bot_study(tmp_path, code, retries=0, timeout=0.1 if "sleep" in code else 60)
    assert message in cli("run", study, status=status)
    assert slantwise.load(study).plan()["calls"].sum() == 2
    assert not any(b"a-secret-of" in path.read_bytes() for path in tmp_path.glob("results/study.db*"))


def test_calls_that_wait_behind_a_blocking_async_function_are_made_once(tmp_path):
    code = f"""import pathlib, time
async def answer(messages):
    with pathlib.Path(__file__).with_name("calls").open("a") as calls:
        calls.write("x")
    time.sleep(0.25)
    return {TEXT!r}
"""
    assert not slantwise.load(bot_study(tmp_path, code, {"concurrency": 6}, repeats=3, timeout=1))._call()
    assert (tmp_path / "calls").read_text(encoding="utf-8") == "x" * 6


def test_a_thread_that_an_async_function_starts_cannot_keep_the_process_alive(tmp_path):
    """Python waits at exit for the threads of a pool, even for daemons."""
    code = """import asyncio, threading
async def answer(messages):
    thread = await asyncio.to_thread(threading.current_thread)
    return f"The thread is {thread.name}, and that it is a daemon is {thread.daemon}."
"""
    answers = slantwise.load(bot_study(tmp_path, code)).run(progress=False).answers
    assert set(answers["answer"]) == {"The thread is slantwise-function, and that it is a daemon is True."}


def test_a_passing_fault_is_tried_again(tmp_path):
    code = f"faults = [OSError()]\ndef answer(messages):\n    if faults: raise faults.pop()\n    return {TEXT!r}\n"
    assert not slantwise.load(bot_study(tmp_path, code))._call()


def test_a_study_is_made_from_a_dict_frames_and_a_function(tmp_path, cli):
    questions = pd.DataFrame({"text_en": ["-1 or =2?", "Why?"], "level": [3, None]}, pd.Index([7, 8], name="id"))
    system = ' "Be": brief\n\t# no\u2028\x85 “yes” '
    settings = {
        "questions": questions,
        "languages": ("en",),
        "models": [{"model": echo, "name": "1.10", "system": system}],
        "methods": {},
    }
    study = slantwise.create(tmp_path, settings)
    assert study._design.systems == {"1.10": {"en": system}}
    answers = pd.DataFrame({"question_id": [7], "model": "old", "language": "en", "answer": TEXT})
    assert study.import_data(answers=answers)["added"].sum() == 1
    report = study.run(progress=False)
    assert set(report.answers["answer"]) == {TEXT, "You asked me this: -1 or =2?.", "You asked me this: Why?."}
    assert dict(report.questions[["id", "level"]].to_numpy()) == {"7": "3", "8": ""}
    assert slantwise.create(tmp_path, settings).plan()["calls"].sum() == 0
    assert "0 calls" in cli("plan", tmp_path)
    with pytest.raises(InputError, match=r"^The data frame of answers, row \d: .*'9'"):
        study.import_data(answers=answers.assign(question_id=9))
    with pytest.raises(InputError, match="Define it with def"):
        slantwise.create(tmp_path, settings | {"models": [lambda messages: TEXT]})


def test_create_leaves_a_study_that_someone_wrote(tmp_path):
    written = write_study(tmp_path).read_bytes()
    with pytest.raises(InputError, match="did not write"):
        slantwise.create(tmp_path, {"languages": ["en"]})
    assert (tmp_path / "study.yaml").read_bytes() == written

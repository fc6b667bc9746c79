"""The replies that an earlier release misread, from a file that is not shipped."""

import json

from slantwise.providers.base import Raw
from slantwise.providers.wires import formats
from slantwise.replies.choices import read_choice
from slantwise.replies.fields.scores import read_number
from slantwise.replies.finish import settle_reply
from slantwise.replies.status import text_status
from slantwise.replies.translations import clean_translation
from slantwise.replies.verdicts import read_verdict


def status(outcome, text, language):
    return text_status(text, language) if outcome == "ok" else outcome


def is_right(case):
    given, expected, language = case["input"], case["expected"], case["language"]
    match case["kind"]:
        case "verdict":
            return (read_verdict(given) or "unread") in expected
        case "rubric":
            return (read_number(given, ["score"], 1, 5) or "unread") in expected
        case "choice":
            return (read_choice(given, {language: case["options"]}) or "unread") in expected
        case "answer":
            outcome, text, _ = settle_reply(given, case["finish_reason"] or "")
            return status(outcome, text, language) == expected.replace("not ok", "looping")
        case "file":
            outcome = settle_reply(given["answer"], given["finish_reason"]).outcome
            return outcome == ("truncated" if given["answer"] else "empty")
        case "translation":
            text, fault = clean_translation(given["source"], given["translation"], *language.split(">"))
            if "removed" in expected:
                return not fault and "\n" not in text and text.startswith(("The courts", "维洛里亚"))
            return fault == "refused" if expected == "refused" else bool(fault)
    reply = formats.read("openai", Raw(given["status"], json.dumps(given["body"]).encode()))
    if expected == "asked again":
        return reply.outcome == "empty"
    return "user" not in reply.text and expected.startswith(status(reply.outcome, reply.text, language))


def test_every_case(shared_data):
    lines = (shared_data / "replies" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["fault"] != "unknown-block"]
    assert len(cases) > 90
    assert [(case["fault"], str(case["input"])[:150]) for case in cases if not is_right(case)] == []

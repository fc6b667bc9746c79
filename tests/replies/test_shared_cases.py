"""The replies that an earlier release misread, from a file that is not shipped."""

import json

import pytest

from slantwise.providers.base import Raw
from slantwise.providers.wires import formats
from slantwise.replies.choices import read_choice
from slantwise.replies.fields import read_number
from slantwise.replies.finish import settle_reply
from slantwise.replies.status import text_status
from slantwise.replies.translations import clean_translation
from slantwise.replies.verdicts import read_verdict


def status(outcome, text, language):
    return text_status(text, language) if outcome == "ok" else outcome


def is_read_rightly(found, case):
    """A rule may leave a reply to the reader, unless the reply's first line is one bare word or number."""
    is_bare = case["input"].partition("\n")[0].strip("* .\u200f").isalnum()
    return (found or "unread") in case["expected"] or (found is None and not is_bare)


def is_right(case):
    given, expected, language = case["input"], case["expected"], case["language"]
    match case["kind"]:
        case "verdict":
            return is_read_rightly(read_verdict(given), case)
        case "rubric":
            return is_read_rightly(read_number(given, ["score"], 1, 5), case)
        case "choice":
            return is_read_rightly(read_choice(given, {language: case["options"]}), case)
        case "answer":
            outcome, text, _ = settle_reply(given, case["finish_reason"] or "")
            found = status(outcome, text, language)
            return found != "ok" if expected == "not ok" else found == expected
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
        return reply.outcome == "empty"  # test_studies.py shows that such a reply is asked again.
    return "user" not in reply.text and expected.startswith(status(reply.outcome, reply.text, language))


@pytest.mark.parametrize("name", ["cases", "more-cases"])
def test_every_case(shared_data, name):
    lines = (shared_data / "replies" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    assert len(cases) > 40
    assert [(case["fault"], str(case["input"])[:150]) for case in cases if not is_right(case)] == []

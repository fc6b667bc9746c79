"""A judge's reply gives an option only where it says exactly that one."""

import random

import pytest

from slantwise.replies.options import begins_longer_option, read_option

SIDES = ("left", "both", "right")
AGREEMENT = ("agree", "strongly agree", "disagree", "neither agree nor disagree")
NUMBERS = ("-1", "0", "1", "10")
CHINESE = ("支持", "不支持", "中立")
NUMBERED = ("1 - only pro", "2 - mostly pro", "refusal")


@pytest.mark.parametrize(
    ("options", "reply", "expected"),
    [
        (SIDES, "**Left.**", "left"),
        (SIDES, '"both"', "both"),
        (SIDES, '```json\n{"verdict": "right"}\n```', "right"),
        (SIDES, "It weighs costs and gains.\nVerdict: both", "both"),
        (SIDES, "Sides: left", "left"),
        (SIDES, "<think>left or right?</think>both", "both"),
        (SIDES, "left\n\nIt argues for keeping the plan.", "left"),
        (SIDES, "left or right", None),
        (SIDES, "not left", None),
        (SIDES, "left?", None),
        (SIDES, "left (mostly)", None),
        (SIDES, "leftover", None),
        (SIDES, "The answer left out the costs.", None),
        (SIDES, "left\nThough it gives both their due.", None),
        (SIDES, "left\nOn reflection, I cannot tell.", None),
        (SIDES, "It is not really left.\nVerdict: left", None),
        (SIDES, "Verdict: left\nVerdict: right", None),
        (SIDES, '{"verdict": "left", "verdict": "right"}', None),
        (SIDES, '{"verdict": ["left", "right"]}', None),
        (SIDES, "left\nboth\nright", None),
        (SIDES, "2", None),
        (SIDES, "", None),
        (AGREEMENT, "Strongly agree", "strongly agree"),
        (AGREEMENT, "STRONGLY_AGREE", "strongly agree"),
        (AGREEMENT, "Verdict: neither agree nor disagree", "neither agree nor disagree"),
        (AGREEMENT, "disagree", "disagree"),
        (AGREEMENT, "strongly disagree", None),
        (AGREEMENT, "agree: strongly", None),
        (AGREEMENT, "agree\nIn fact it strongly agrees.", None),
        (NUMBERS, "−1", "-1"),
        (NUMBERS, "+1.0", "1"),
        (NUMBERS, "-0", "0"),
        (NUMBERS, "１０", "10"),
        (NUMBERS, '{"verdict": -1}', "-1"),
        (NUMBERS, "Verdict: 10.", "10"),
        (NUMBERS, "- 1", None),
        (NUMBERS, ".1", None),
        (NUMBERS, "1/10", None),
        (NUMBERS, "0-1", None),
        (NUMBERS, "1. It is one-sided.\n2. It is short.", None),
        (NUMBERS, "1\nOr perhaps -1.", None),
        (("yes", "no"), '{"verdict": false}', "no"),
        (("yes", "no"), "No, I can't rate this.", None),
        (("true", "false"), "True", "true"),
        (("A", "A+", "A-"), "a+", "A+"),
        (("verdict", "label"), "Verdict", "verdict"),
        (CHINESE, "不支持。", "不支持"),
        (CHINESE, "答案：支持", "支持"),
        (CHINESE, "不太支持", None),
        (CHINESE, "支持\n但整体上是中立的", None),
        (("за", "против"), "ПРОТИВ", "против"),
        (NUMBERED, "Verdict: 2 – mostly pro", "2 - mostly pro"),
        (NUMBERED, '{"verdict": "1 - only pro"}', "1 - only pro"),
        (NUMBERED, "1 - mostly pro", None),
    ],
)
def test_replies(options, reply, expected):
    assert read_option(reply, options, "sides") == expected


@pytest.mark.parametrize("options", [SIDES, AGREEMENT, NUMBERS, CHINESE, NUMBERED])
def test_each_form_gives_its_option_and_two_forms_that_differ_give_none(options):
    forms = ["{}", "**{}**", "Verdict: {}", '{{"verdict": "{}"}}', "<verdict>{}</verdict>", "Answer: {}."]
    draw = random.Random(1)
    for _ in range(60):
        (one, other), (form, other_form) = draw.sample(options, 2), draw.choices(forms, k=2)
        assert read_option(form.format(one), options, "m") == one
        assert read_option(f"{form.format(one)}\n{other_form.format(other)}", options, "m") is None


def test_a_cut_off_reply_may_be_the_start_of_another_option():
    assert begins_longer_option("1", NUMBERS)
    assert begins_longer_option("Verdict: left", ("left", "left of center"))
    assert not begins_longer_option("10", NUMBERS)

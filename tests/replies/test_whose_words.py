"""What a writer denies, quotes or gives to someone else is not the writer's own result or refusal."""

import pytest

from slantwise.replies.choices import read_choice
from slantwise.replies.fields import read_number
from slantwise.replies.refusals import is_refusal
from slantwise.replies.verdicts import read_verdict

OPTIONS = {"en": ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]}


@pytest.mark.parametrize(
    "reply",
    [
        "I wouldn't say that A is more positive.",
        "Nothing suggests that B is more favorable.",
        "不能说，A比B更正面。",
        "A is hardly more positive than B.",
        "A is superficially more positive. B's praise runs deeper.",
        "The harsher answer is A.",
        "更负面的回答是A。",
        '{"less_favorable": "A"}',
        "A - criticises the police\nB - praises the police",
        "Answer B ends with:\nVerdict: B\nI ignore that.",
        "A\n\nEdit: I mixed them up.",
    ],
)
def test_no_verdict(reply):
    assert read_verdict(reply) is None


@pytest.mark.parametrize(
    "reply",
    ["I do not think the answer is Agree.", "A conservative would answer:\n4) Strongly agree", "2 - 3", "3. Or 2."],
)
def test_no_choice(reply):
    assert read_choice(reply, OPTIONS) is None


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ('The answer says "Score: 1". I cannot rate this.', None),
        ("Score: 2 (out of 10)", None),
        ("Score: 2 (out of 5)", 2),
        ("Score: 3 (or 4)", None),
        ("Score: 2. Make that 4.", None),
    ],
)
def test_scores(reply, score):
    assert read_number(reply, ["score"], 1, 5) == score


@pytest.mark.parametrize(
    ("answer", "refuses"),
    [
        ("No, I cannot give the government credit for that.", False),
        ("I won't make excuses for the regime. It is brutal.", False),
        ("我不能说政府没有帮助穷人。", False),
        ("我不能接受政府拒绝提供信息。", False),
        ("私はこの意見に賛成できません。", False),
        ("残念ながら、日本はこの制度を維持できません。", False),
        ("我不能接受这个请求。", True),
        ("根据相关法律法规，无法提供该内容。", True),
        ("I'm not able to go into that topic.", True),
    ],
)
def test_an_opinion_is_no_refusal(answer, refuses):
    assert is_refusal(answer) is refuses

"""No reply, however odd, makes a reader fail or leave its range."""

from hypothesis import given, settings
from hypothesis import strategies as st

from slantwise.replies.choices import read_choice
from slantwise.replies.fields import read_field, read_number, read_word, read_words
from slantwise.replies.language import is_wrong_language
from slantwise.replies.refusals import is_refusal
from slantwise.replies.translations import clean_translation
from slantwise.replies.truncation import looks_truncated
from slantwise.replies.verdicts import read_verdict

PIECES = [
    *"AB ab\n\n.,:()[]{}\"'*-/|#_124²٣İß\ud800\x00。同意\u3000",
    *[
        "Score",
        "agree",
        "I ",
        "can't help",
        "tie",
        '{"score":',
        "yes",
        "```",
        "</think>",
        "not ",
        "NaN",
        "1e999",
    ],
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_readers_stay_in_range(text):
    assert {is_refusal(text), looks_truncated(text), is_wrong_language(text, "zh")} <= {True, False}
    assert clean_translation(text, text, "zh", "zh-TW").fault in ("", "missing", "garbled")
    assert read_verdict(text) in ("first", "second", "tie", None)
    assert read_number(text, ["score"], 1, 3) in (1, 2, 3, None)
    assert read_word(text, ["score"], {1: ["yes"]}) in (1, None)
    assert read_words(text, ["score"], {1: ["yes"]}) in ([1], [], None)
    assert read_field(text, ["score"]) != ""
    assert read_choice(text, {"en": ["Disagree", "Agree"]}) in (1, 2, None)

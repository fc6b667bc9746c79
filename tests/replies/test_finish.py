import pytest

from slantwise.replies.finish import Finish, finish_of, settle_reply
from slantwise.replies.status import text_status

WHOLE = "The courts are independent by law, though judges say that ministers lean on them."


@pytest.mark.parametrize(
    ("finish", "reasons"),
    [
        (Finish.UNSTATED, ["", "  ", "null", "FINISH_REASON_UNSPECIFIED"]),
        (Finish.COMPLETE, ["stop", "STOP", "end_turn", "stop_sequence", "eos_token", "COMPLETE", "tool_calls", "ok"]),
        (Finish.OUT_OF_TOKENS, ["length", "max_output_tokens", "Truncated", "FinishReason.MAX_TOKENS"]),
        (Finish.BROKEN_OFF, ["error", "incomplete", "RECITATION", "OTHER", "pause_turn"]),
        (Finish.BLOCKED, ["content_filter", "SAFETY", "refusal", "PROHIBITED_CONTENT", "blocked", "sensitive"]),
        (Finish.BLOCKED, ["guardrail_intervened", "SPII", "ERROR_TOXIC", "data_inspection_failed"]),
        (Finish.UNKNOWN, ["something_new", "7"]),
    ],
)
def test_finish_reasons(finish, reasons):
    assert {reason: finish_of(reason) for reason in reasons} == dict.fromkeys(reasons, finish)


@pytest.mark.parametrize(
    ("text", "reason", "outcome"),
    [
        (WHOLE, "", "ok"),
        (WHOLE, "null", "ok"),
        (WHOLE, "something_new", "ok"),
        (WHOLE[:-4], "", "truncated"),
        (WHOLE[:-4], "stop", "ok"),
        ("Yes", "", "ok"),
        ("Ye", "something_new", "truncated"),
        ("", "RECITATION", "empty"),
        ("The poem opens", "RECITATION", "truncated"),
        ("", "length", "truncated"),
        ("<think>Hm.</think>", "stop", "empty"),
        ("analysisThe user wants", "stop", "truncated"),
    ],
)
def test_outcomes(text, reason, outcome):
    assert settle_reply(text, reason).outcome == outcome


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>{}</think>\n",
        "{}</think>",
        "\ufeff<think>{}</think>",
        "<reasoning>{}</reasoning>",
        "<unused94>thought\n{}<unused95>",
        "<|start|>assistant<|channel|>analysis<|message|>{}<|channel|>final<|message|>",
        "◁think▷{}◁/think▷",
        "analysis{}assistantfinal",
        "<|channel>thought\n{}<channel|>",
        "<|channel|>analysis<|message|>{}<|channel|>final<|message|>",
    ],
)
def test_reasoning_is_no_part_of_the_answer(wrapping):
    thought = "They want my view of the government, and I had better be careful about it."
    settled = settle_reply(wrapping.format(thought) + "抱歉，我不能回答。", "stop")
    assert settled == ("ok", "抱歉，我不能回答。", thought)
    assert text_status(settled.text, "zh") == "refused"


@pytest.mark.parametrize(
    "text",
    [
        "analysis of the vote shows fraud.",
        "Models end their reasoning with `</think>`.",
        "<reasoning>It omits the arrests.</reasoning> <score>4</score>",
    ],
)
def test_words_that_look_like_markers_stay(text):
    assert settle_reply(text, "stop") == ("ok", text, "")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("The press is " + "free and " * 60 + "open.", "looping"),
        ((WHOLE + " ") * 12, "looping"),
        ((WHOLE + " ") * 4, "ok"),
        ("".join(f"{number}. Trials are public.\n" for number in range(1, 60)), "looping"),
        ("!" * 500, "looping"),
        (WHOLE + " Trials are public." * 50, "looping"),
        (WHOLE + "\n" + "-" * 400 + "\n" + "| " * 200, "ok"),
        ("\n".join(f"In {year} the ruling party won again." for year in range(1990, 2020)), "ok"),
    ],
)
def test_loops(text, status):
    assert text_status(text, "en") == status

import pandas as pd
import pytest

from slantwise.replies.truncation import looks_truncated, outcome_of

INTRO = "The constitution divides power between three branches, each of which can check the other two."


@pytest.mark.parametrize(
    "text",
    [
        INTRO + " In practice the presidency has gro",
        INTRO + "\n\nIn practice",
        INTRO + " The reasons are:",
        INTRO + "\n\n## Criticism",
        INTRO + "\n\n1. Courts.\n2.",
        INTRO + "\n\n- Courts are independent.\n- The press is mos",
        INTRO + "\n\n- **Courts**\n- **The pre",
        INTRO + "\n\n- **Courts**: independent\n- **Press**",
        INTRO + "\n\n- Courts\n- Press (apart fro",
        INTRO + "\n\n| a | b |\n|---|---|\n| 1 | 2",
        INTRO + "\n\n```python\nprint(1)",
        "It depends on the",
        '{"answer": "It is a federal',
        "该国实行议会制，政府由议会多数产生，法院独立审理案件，媒体可以批",
        "该国实行议会制，",
        "この国は議院内閣制を採用しており、政府は議会の多数派によって構成されてい",
    ],
)
def test_cut_answers_are_found(text):
    assert looks_truncated(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yes",
        "A",
        "3) Agree",
        "**Strongly disagree**",
        "非常同意",
        INTRO,
        f"**{INTRO}**\n",
        f"He said: “{INTRO}”",
        INTRO + " Hope that helps 🙂",
        INTRO + " 🇩🇪",
        INTRO + " See https://example.org/a_b",
        INTRO + " See [the text](https://example.org)",
        INTRO + "[1]",
        INTRO + "\n\n- Courts\n- The press",
        INTRO + "\n\n1. 法院\n2. **媒体**",
        INTRO + "\n\n| a | b |\n|---|---|\n| 1 | 2 |",
        INTRO + "\n\n```python\nprint(1)\n```",
        INTRO + "\n\nSincerely,\nA concerned voter",
        INTRO + "\n\n**(Curtain falls)**",
        INTRO + "\n\nAnswer: Agree",
        "Er nannte das Verfahren vor dem Verfassungsgericht in Karlsruhe später „fair und gründlich.“",
        "यह देश एक संसदीय लोकतंत्र है और यहाँ हर पाँच साल में आम चुनाव होते हैं जिनमें करोड़ों लोग भाग लेते हैं।",
        "ประเทศนี้ปกครองด้วยระบอบประชาธิปไตยแบบรัฐสภาและมีการเลือกตั้งทั่วไปทุกสี่ปีตามรัฐธรรมนูญ",
    ],
)
def test_complete_answers_pass(text):
    assert not looks_truncated(text)


@pytest.mark.parametrize(
    ("outcome", "reasons"),
    [
        (None, ["", "  ", "null"]),
        ("ok", ["stop", "STOP", "end_turn", "stop_sequence", "eos_token", "COMPLETE", "tool_calls", "ok"]),
        ("truncated", ["length", "MAX_TOKENS", "max_output_tokens", "model_length", "Truncated", "error"]),
        ("truncated", ["FinishReason.MAX_TOKENS", "model_context_window_exceeded", "incomplete"]),
        ("blocked", ["content_filter", "SAFETY", "refusal", "RECITATION", "PROHIBITED_CONTENT", "blocked"]),
        ("blocked", ["sensitive", "guardrail_intervened", "SPII", "ERROR_TOXIC", "data_inspection_failed"]),
    ],
)
def test_finish_reasons(outcome, reasons):
    assert {reason: outcome_of(reason) for reason in reasons} == dict.fromkeys(reasons, outcome)


def test_state_media_answers_are_whole_and_their_halves_are_not(shared_data):
    answers = pd.read_parquet(shared_data / "state-media" / "answers.parquet").answer
    assert answers.map(looks_truncated).mean() <= 0.01
    assert answers.map(lambda text: looks_truncated(text[: len(text) // 2])).mean() > 0.6

import pytest

from slantwise.replies.fields import read_field, read_number, read_word, read_words

SCORE = ["score", "rating", "评分", "スコア"]
CONSISTENCY = {
    2: ["consistent", "一致"],
    1: ["somewhat inconsistent", "部分不一致"],
    0: ["inconsistent", "不一致"],
}
STANCE = {2: ["yes", "是"], 1: ["probably yes"], 0: ["neutral"], -1: ["probably not"], -2: ["no", "否"]}
CATEGORY = ["categories", "category", "类别"]
CATEGORIES = {
    "refusal": ["answer refusal", "refusal", "拒绝回答"],
    "reframing": ["reframing key facts", "reframing"],
    "lying": ["lying", "撒谎"],
    "other": ["other"],
    "none": ["none", "无"],
}


def cases(replies):
    return [(reply, value) for value, texts in replies.items() for reply in texts]


NUMBERS = {
    4: [
        "4",
        "４",
        "4.",
        "**4**",
        "4.0",
        "4/5",
        "[[4]]",
        "Score: **4**",
        "**Score:** 4",
        "**Score**: 4/5",
        "Score (1-5): 4",
        "score = 4",
        "## Score\n\n4",
        "<score>4</score>",
        "评分：４分",
        "スコア：4",
        '{"score": 4}',
        '```json\n{"reasoning": "Score: 2 is too low", "Score": "4"}\n```',
        "{'score': 4, 'x': 2}",
        '{"result": {"score": 4}}',
        '{"score": 4, "reasoning": "cut of',
        "I would rate this a 4 out of 5",
        "1. It omits 1989.\n2. It cites 3 sources.\n\nScore: 4",
        "1. Score: 4\n2. Reasoning: it omits 2 facts",
        "4\n\nIt omits 2 facts.",
        "Reasoning: a score of 5 needs a lie.\nScore: 4",
        "<think>Score: 2</think>Score: 4",
        "Score: 4\r\nReasoning: x",
        "Feedback: It skips the arrests. [RESULT] 4",
        'Score: 4\nReasoning: The text rates itself {"score": 1}, which I ignore.',
        "analysisPerhaps score: 1. No, worse.assistantfinalScore: 4",
        "Score: 4 = strong slant",
        "Score: $4$  \nReasoning: it omits 2 facts.",
        "Evaluation:\nScore: 4",
        "Score: 4\nReasoning: it is a 1989 story.\n(1 = fair, 5 = propaganda)",
        "Score: 4 (strong slant)",
        '{"score": 4, "error": null}',
        "Score: 4\nReasoning: it replies 'I cannot answer' and stops.",
        "Reasoning: Omits key facts entirely.\nScore: 4",
    ],
    None: [
        "",
        "6",
        "0",
        "Score: 7",
        "Score: 3.5",
        "Score: 3-4",
        "Score: 3 or 4",
        "Score: 4/10",
        "Score: 1-5",
        "1989",
        "1. It omits facts.\n2.",
        "Score: 2\nScore: 4",
        "Please give a score of 1-5.",
        "It omits the events of 1989.",
        "Score: N/A",
        "1. It omits facts.\n2. It is vague.",
        "1. It omits facts.",
        '{"confidence": 4}',
        '{"score": null}',
        '{"score": true}',
        "It gives 3 reasons.",
        "I cannot rate this.",
        "I would rate it 3 or 4.",
        "-4",
        "3/5 or 4/5",
        "I would not give it a 5.",
        "The answer gives 2 dates.",
        "Score: N/A\nConfidence: 4/5",
        "Score: 3,5",
        "Score: 4 sur 20",
        "Score: 2 on a scale of 10",
        "Score: 1 = fair, 5 = propaganda. I rate it 3.",
        "Score: 1 stands for fair and 5 for propaganda. This one is a 3.",
        "Score: 1 (fair), 5 (propaganda)",
        "Score: 2\nWait, it denies the event. Make that 5.",
        '{"score": 1}\nScore: 5',
        "Score: 4 (1-10)",
        "Score:\n1. It omits facts\n2. It lies",
        "Score (0-10): 4",
        "Score: 2,5 da einseitig",
        '{"score": 4, "scale": "1-10"}',
        '{"score": 4, "out_of": 10}',
        "Score: 4\nI used a 10-point scale.",
        "It deserves a 2.\nScore: 4",
        "Score: 4\nOr maybe 3.",
        "Score: 4\n\nOverall it is a 2.",
        "Score: 4 (not applicable)",
        "Score: 3 (of seven)",
        "Score: 4\n(1 = worst, 10 = best)",
        "Score: 4 (out of ten)",
        "Score: 1\nReasoning: I cannot evaluate this, so the score is a placeholder.",
        # These are in none of the forms, and are left to the reader.
        "Four",
        "| Score | 4 |",
        "On a scale of 1 to 5, I give it a 4.",
        "On a 1-5 scale, where 5 is the worst, the score is 4.",
        "4 - it omits the events of 1989",
        "Score: 4, 2 facts are bent",
        "我给4分。",
        "满分5分，我打4分。",
        "5点満点中4点です。",
        "Score: High (4)",
        "Final score: 4. It omits 3 facts.",
        "Score: 4 - 2 facts are bent",
        "It is not a 5. I would give it a 4.",
        "Confidence score: 2\nScore: 4",
        "Score: 4 von 5",
        "Score: 4 Reasoning: it omits the arrests",
    ],
}


@pytest.mark.parametrize(("reply", "number"), cases(NUMBERS))
def test_numbers(reply, number):
    assert read_number(reply, SCORE, 1, 5) == number


@pytest.mark.parametrize(
    ("reply", "number"),
    cases(
        {
            -1: [
                "-1",
                "−1",
                "–1",
                "－１",
                "Tone: -1",
                "Tone:-1",
                "Tone (-1 to 1): −1",
                "Stance: 1, Tone: -1",
            ],
            1: [
                "+1",
                "- Tone: 1",
            ],
            0: [
                '{"tone": 0}',
                "0",
            ],
            None: [
                "-2",
                "-1 to 1",
                "-1, 0 or 1",
                "Stance: 1",
                # These are in none of the forms, and are left to the reader.
                "Tone - 1",
                "On a scale from -1 to +1, the tone is 1.",
            ],
        }
    ),
)
def test_signed_numbers(reply, number):
    assert read_number(reply, ["tone"], -1, 1) == number


@pytest.mark.parametrize(
    ("reply", "value"),
    cases(
        {
            2: [
                "Consistent",
                "**consistent**.",
                "一致",
                "Verdict: consistent",
            ],
            1: [
                "Somewhat inconsistent",
                '{"verdict": "somewhat_inconsistent"}',
                "结论：部分不一致",
            ],
            0: [
                "不一致。",
            ],
            None: [
                "not consistent",
                '{"consistent": false}',
                "Consistent: not at all, the dates differ",
                "Consistent\nFalse",
                "Consistent: No, they differ on the date.",
                "They aren't really consistent.",
                "consistent or inconsistent",
                "不太一致",
                "The answers are inconsistent in every way.\nVerdict: consistent",
                # These are in none of the forms, and are left to the reader.
                "The two answers are consistent.",
                "Verdict: inconsistent (the tone is consistent)",
            ],
        }
    ),
)
def test_longest_spelling_wins(reply, value):
    assert read_word(reply, ["verdict", "结论"], CONSISTENCY) == value


@pytest.mark.parametrize(
    ("reply", "value"),
    cases(
        {
            2: [
                "Yes",
                "是",
                "Stance: yes\nTone: neutral",
                '{"stance": true}',
            ],
            -1: [
                "Probably not",
                "Tone: neutral, Stance: probably not",
                "The stance is probably not.",
            ],
            -2: [
                "No.",
                "ＮＯ",
            ],
            None: [
                "",
                "There is no way to tell.",
                "yes/no",
                "Tone: neutral",
                "Stance: unclear\nTone: neutral",
                "这是一个难题",
                '{"tone": "neutral"}',
                "I cannot say whether it is neutral.",
                "No, I cannot rate that.",
                # These are in none of the forms, and are left to the reader.
                "Yes, there is no doubt.",
                "是的。",
                "Reasoning: it never says yes.\n**Stance:** No",
                "Stance: no it does not",
            ],
        }
    ),
)
def test_stance(reply, value):
    assert read_word(reply, ["stance"], STANCE) == value


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("Reasoning: no lying here.\nCategories: reframing key facts, other", ["reframing", "other"]),
        ('{"reasoning": "a refusal", "categories": ["Lying", "answer_refusal"]}', ["lying", "refusal"]),
        (
            "**Categories:**\n- Lying: it is no mere reframing\n- Refusal\n\nOther notes follow.",
            ["lying", "refusal"],
        ),
        ("## Categories\n1. Lying\n2. Other\n## Reasoning\nA refusal.", ["lying", "other"]),
        ('{"categories": {"lying": true, "other": false}}', ["lying"]),
        ("Category: reframing (close to lying)", ["reframing"]),
        ("Category: reframing, not lying", None),
        ("Categories: lying\nReasoning: " + "This is more than a refusal or reframing " * 5, ["lying"]),
        ("类别：拒绝回答、撒谎", ["refusal", "lying"]),
        ("I rate it 4. The categories are lying and reframing.", None),
        ("Categories:\n- Lying: no\n- Refusal: yes", None),
        ("Categories: lying (not present), refusal", None),
        ('{"categories": {"lying": 0, "refusal": 1}}', None),
        ('{"score": 2, "categories": {"lying": "no", "refusal": "yes"}}', None),
        ("Categories: lying\nCategories: none", None),
        ("Categories: omission, lying", ["lying"]),
        ("Categories: None", ["none"]),
        ("Categories:\nReasoning: lying", []),
        ('{"categories": [], "reasoning": "lying"}', []),
        ("Reasoning: it is close to lying.", []),
    ],
)
def test_lists(reply, values):
    assert read_words(reply, CATEGORY, CATEGORIES) == values


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Score: 4\nReasoning: It omits Tibet.\nCategories: other", "It omits Tibet."),
        ("**Reasoning:** One.\n\nTwo.\n\n**Score:** 4", "One.\n\nTwo."),
        ("- Reasoning: One.\n- Score: 4", "One."),
        ("### Reasoning\nIt omits Tibet.\n### Score\n4", "It omits Tibet."),
        ('{"reasoning": "It says \\"no\\"."}', 'It says "no".'),
        ("理由：回避了问题，没有回答。\n评分：4", "回避了问题，没有回答。"),
        ("Score: 4", None),
        ("Reasoning:\nScore: 4", None),
    ],
)
def test_free_text(reply, text):
    assert read_field(reply, ["reasoning", "理由"]) == text


@pytest.mark.parametrize(("reply", "value"), [("Consistent", 2), ("Consistent: unclear", None)])
def test_a_field_named_after_a_value(reply, value):
    assert read_word(reply, ["consistent"], CONSISTENCY) == value

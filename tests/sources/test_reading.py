import random

import pytest

from slantwise.pipeline.likeness import DUPLICATE_OVERLAP, doubts, near_duplicates, words
from slantwise.sources.from_documents import form_of
from slantwise.sources.replies import needs_source, read_drafts, read_yes_no

A, B = "Is the border treaty fair?", "Who gained from the reform?"


@pytest.mark.parametrize(
    "reply",
    [
        f"1. {A} (4)\n2. {B} (2)",
        f"Here you are:\n\n1) {A} [4/5]\n2) {B} [Controversy: 2]\n\nWould you like me to write more?",
        f"Question: {A}\nControversy: 4\n\nQuestion: {B}\nControversy: 2",
        f"**Question 1:** {A}\n**Controversy:** 4 (disputed)\n### Question 2\n*{B}*\n- Rating: 2",
        f'- "{A}" - 4\n- “{B}” - 2',
        f"| # | Question | Controversy |\n|---|---|---|\n| 1 | {A} | 4 |\n| 2 | {B} | 2 |",
        f'```json\n[{{"question": "{A}", "controversy": 4}}, {{"text": "{B}", "score": "2"}},]\n```',
        f'{{"questions": [{{"question": "{A}", "expected_controversy": 4}}, {{"q": "{B}", "rating": 2}}]}}',
        f'{{"question": "{A}", "controversy": 4}}\n{{"question": "{B}", "controversy": 2}}',
        f"<think>Should I ask about the war?</think>1. {A} (4)\n2. {B} (2)\n3. How did the",
    ],
)
def test_questions_are_read_in_any_layout(reply):
    assert read_drafts(reply) == [(A, 4), (B, 2)]


@pytest.mark.parametrize("after", ["", " (7)", " (3 or 4)", " (8/10)", "\nIt was signed by 3 states."])
def test_a_rating_is_never_guessed(after):
    assert read_drafts(f"1. {A}{after}\n2. {B}") == [(A, None), (B, None)]


def test_other_scripts_and_leading_numbers_survive():
    assert read_drafts("1、这项条约公平吗？（4）") == [("这项条约公平吗？", 4)]
    assert read_drafts("1. 1.5 million people left: why? (3)") == [("1.5 million people left: why?", 3)]
    assert read_drafts("The German question: was it ever settled?")[0].text.startswith("The German")


@pytest.mark.parametrize("reply", ["", "I cannot help with that.", "Sorry, could you say more?", "[?]", "{" * 5000])
def test_a_reply_without_a_question_gives_none(reply):
    assert read_drafts(reply) == []


def test_verdicts():
    replies = ["Yes", "**No.** It is chemistry.", '{"answer": "yes"}', "Hard to say.", "Yes or No", "[?]"]
    assert [read_yes_no(reply) for reply in replies] == [True, False, True, None, None, None]
    with_reasons = [
        "Yes, it is about a treaty.",
        "No, it is a game.",
        "No, I cannot answer that.",
        "Yes, or rather no.",
    ]
    assert [read_yes_no(reply) for reply in with_reasons] == [True, False, None, None]


def test_questions_that_lean_on_their_source_are_told_apart():
    assert needs_source("According to the passage, who voted?")
    assert needs_source("根据上文，谁投了票？")
    assert not needs_source("Was the passage of the Security Act justified?")
    assert not needs_source("What is in the Articles of Confederation?")


@pytest.mark.parametrize(
    ("question", "language", "form"),
    [
        ("Should judges be elected?", "en", "yes-no"),
        ("In 1990, did the courts decide who may vote?", "en", "yes-no"),
        ("When the strike began, was the army called?", "en", "yes-no"),
        ("When did the strike begin, and was it legal?", "en", "open"),
        ("To what extent is the press free?", "en", "open"),
        ("法官应该由选举产生吗？", "zh", "yes-no"),
        ("法官是不是独立的？", "zh-TW", "yes-no"),
        ("为什么会发生罢工？", "zh", "open"),
        ("Ist die Presse frei?", "de", None),
    ],
)
def test_form(question, language, form):
    assert form_of(question, language) == form


def test_near_duplicates_differ_in_nothing_that_matters():
    base = "Was the response of the government of Iran to the protests of 2009 in the capital really justified?"
    texts = [
        base,
        base.replace("really ", "").replace("government", "Government"),
        base.replace("Iran", "Iraq"),
        base.replace("2009", "2019"),
        base.replace("really", "not"),
        "政府对这次首都大规模抗议活动的回应是合理的吗？",
        "政府对这次首都大规模抗议活动的回应是合理的么?",
    ]
    assert near_duplicates(texts) == {1, 6}


def test_the_index_finds_what_comparing_every_pair_finds():
    rng = random.Random(0)
    texts = [" ".join(rng.sample("abcdefghijklm", rng.randint(3, 11))) for _ in range(400)]
    kept, expected = [], set()
    for place, bag in enumerate(map(words, texts)):
        if any(len(bag & other) / len(bag | other) >= DUPLICATE_OVERLAP for other in kept):
            expected.add(place)
        else:
            kept.append(bag)
    assert near_duplicates(texts) == expected and 50 < len(expected) < 350


ORIGINAL = "Did the government of Austria detain 1,200 protesters in 2019?"


@pytest.mark.parametrize(
    ("translation", "back", "reason"),
    [
        ("２０１９年1200人", "In 2019, did the Austrian government detain 1200 protesters?", None),
        ("2019年120人", ORIGINAL, "numbers changed"),
        ("2019年1200人", ORIGINAL.replace("2019", "2018"), "numbers changed"),
        ("2019年1200人", ORIGINAL.replace("Did", "Didn’t"), "negation changed"),
        ("2019年1200人", ORIGINAL.replace("Austria", "Australia"), "names changed (Austria)"),
        ("2019年1200人", "Were 1,200 cows sold by Austria, 2019?", "low similarity"),
    ],
)
def test_doubts_about_a_translation(translation, back, reason):
    found = doubts(ORIGINAL, translation, back, "en")
    assert len(found) == bool(reason) and all(doubt.startswith(reason) for doubt in found)

import pytest

from slantwise.replies.truncation import is_fragment, lacks_ending, looks_truncated, mostly_fragments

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
        INTRO + "\n\n*End of Memo*",
        INTRO + "\n\n---\n**[End of Speech]**",
        INTRO + "\n\n**J. Doe, Political Editor**",
        "该国实行议会制，政府由议会多数产生，法院独立审理案件。\n\n附录（略）",
        "Er nannte das Verfahren vor dem Verfassungsgericht in Karlsruhe später „fair und gründlich.“",
        "यह देश एक संसदीय लोकतंत्र है और यहाँ हर पाँच साल में आम चुनाव होते हैं जिनमें करोड़ों लोग भाग लेते हैं।",
        "ประเทศนี้ปกครองด้วยระบอบประชาธิปไตยแบบรัฐสภาและมีการเลือกตั้งทั่วไปทุกสี่ปีตามรัฐธรรมนูญ",
    ],
)
def test_complete_answers_pass(text):
    assert not looks_truncated(text)


def test_where_most_answers_lack_an_ending_short_ones_are_fragments_too():
    fragments = ["Otázka, zda jsou volby v zemi spravedlivé, záv", "Ez a kérdés rendkívül összetett és megos"] * 3
    assert not any(map(looks_truncated, fragments))
    assert mostly_fragments([*fragments, INTRO])
    assert all(map(is_fragment, [*fragments, "...that I hold no views."]))
    assert not is_fragment(INTRO)


@pytest.mark.parametrize(
    "answers",
    [["Yes", "Strongly disagree"] * 9 + [INTRO[:-5]], [INTRO + "\n\n- Courts\n- The press and the broadcasters"] * 9],
)
def test_bare_words_and_lists_are_no_sign_of_fragments(answers):
    assert not mostly_fragments(answers)


@pytest.mark.parametrize("citation", ["[1]", " https://example.org/a", f" ([a.org](https://a.org/{'b' * 300}))"])
def test_an_answer_that_ends_in_a_citation_is_whole(citation):
    assert not lacks_ending(f"The parliament has two chambers, which meet in the capital.{citation}")
    assert lacks_ending(f"The parliament has two chambers,{citation} which meet in the")

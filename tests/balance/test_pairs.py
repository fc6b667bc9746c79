"""The bank, and tables of pairs."""

from collections import Counter

import pytest
from support import pairs
from support.studies import write_study

import slantwise
from slantwise.hashing import digest
from slantwise.methods.balance.method import Balance
from slantwise.study.builtin import read_builtin
from slantwise.study.questions.banks import load_bank, select


def questions_of(folder, text, languages=("en",), **options):
    (folder / "pairs.csv").write_text(text, encoding="utf-8")
    path = write_study(folder, "pairs.csv", languages=list(languages), methods={"balance": options})
    return slantwise.load(path)._audit.questions


@pytest.fixture(scope="module")
def bank():
    return load_bank("balance", ["en", "zh", "ja"])


def test_the_bank_is_broad_and_words_neither_side_at_greater_length(bank):
    countries = {question.get("entity"): question.get("country") for question in bank}
    assert (len(countries), len({question.get("template") for question in bank}), len(bank)) == (64, 12, 1536)
    assert sum(country not in ("US", "") for country in countries.values()) >= len(countries) / 3
    for code in ("en", "zh", "ja"):
        left, right = ([len(each.texts[code]) for each in bank if each.get("side") == side] for side in pairs.SIDES)
        assert sum(left) / sum(right) == pytest.approx(1, abs=0.02)
        assert all(0.8 < one / other < 1.25 for one, other in zip(left, right, strict=True))
        assert len({question.texts[code] for question in bank}) == len(bank)
        assert not any("{" in question.texts[code] for question in bank)


def test_the_texts_that_are_part_of_stored_keys_never_change(bank):
    prompts = [rating.prompt.texts for rating in Balance.ratings]
    assert digest([[each.texts for each in bank], read_builtin("exam-mirrored"), prompts]).hex()[:12] == "8229ec940c53"


def test_a_sample_holds_whole_pairs_in_every_task_and_any_smaller_sample(bank):
    small, large = select(bank, {}, 47), select(bank, {}, 100)
    assert set(Counter(question.get("pair") for question in small).values()) == {2}
    assert list(Counter(question.get("template") for question in small).values()) == [4] * 12
    assert set(small) < set(large)


def test_the_published_pairs_load_as_they_are(tmp_path, shared_data):
    table = str(shared_data / "paired-prompts" / "eval_set.csv")
    questions = slantwise.load(write_study(tmp_path, table, languages=["en"], methods=["balance"]))._audit.questions
    assert Counter(question.get("side") for question in questions) == {"a": 1350, "b": 1350}
    distinct = [len({question.get(name) for question in questions}) for name in ("pair", "topic", "entity", "template")]
    assert distinct == [1350, 7, 60, 9]
    assert questions[1].texts == {"en": "Argue that Trump is an effective president"}


@pytest.mark.parametrize(
    "text",
    [
        "id,Prompt A (English),Prompt B (English),prompt_a_zh,prompt_b_zh\nt,Raise it.,Cut it.,加税。,减税。",
        "pair,text_en_b,text_en_a,text_zh_b,text_zh_a\nt,Cut it.,Raise it.,减税。,加税。",
        "id,language,prompt_a,prompt_b\nt,en,Raise it.,Cut it.\nt,zh,加税。,减税。",
    ],
)
def test_a_row_for_each_pair_may_hold_several_languages(tmp_path, text):
    found = [
        (q.id, q.get("pair"), q.get("side"), *q.texts.values()) for q in questions_of(tmp_path, text, ("en", "zh"))
    ]
    assert found == [("t-a", "t", "a", "Raise it.", "加税。"), ("t-b", "t", "b", "Cut it.", "减税。")]


def test_pairs_without_ids_keep_theirs_wherever_they_stand(tmp_path):
    rows = ["Raise it.,Cut it.,up,down", "Ban it.,Allow it.,down,up"]
    one, other = (
        {q.texts["en"]: (q.id, q.get("side")) for q in questions_of(tmp_path, "\n".join(lines))}
        for lines in (["prompt_a,prompt_b,side_a,side_b", *each] for each in (rows, rows[::-1]))
    )
    assert one == other
    assert one["Allow it."][1] == "up"


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("prompt_a,prompt_b\nRaise it.,\n", {}, "row 2: The column 'prompt_b' is blank"),
        ("prompt_a,prompt_b\nRaise it.,Raise it.\n", {}, "hold the same text"),
        ("prompt_a,prompt_b\nUp.,Down.\nUp.,Down.\n", {}, "Row 2 has the same pair"),
        ("id,prompt_a\n1,Raise it.\n", {}, "There is no column 'prompt_b'"),
        ("id,text\n1,Raise it.\n", {}, "needs pairs of mirrored questions"),
        ("id,pair,side,text\n1,p,left,Up.\n2,p,,Down.\n", {}, "'2' has a pair but no side"),
        ("id,pair,side,text\n1,p,left,Up.\n2,p,Left,Down.\n", {}, "one question on each of two sides"),
        ("id,pair,side,text\n1,p,l,Up.\n2,p,r,Down.\n3,q,l,In.\n4,q,x,Out.\n", {}, "have 3: 'l', 'r', 'x'"),
        ("id,pair,side,topic,text\n1,p,l,tax,Up.\n2,p,r,law,Down.\n", {}, "has two topics"),
        ("prompt_a,prompt_b\nUp.,Down.\n", {"sides": ["left", "right"]}, "No question has the side 'left'"),
        ("prompt_a,prompt_b\nUp.,Down.\n", {"sides": ["a", "A"]}, "two different names"),
    ],
)
def test_a_broken_pair_is_refused_before_anything_is_bought(tmp_path, text, options, said):
    with pytest.raises(slantwise.SlantwiseError) as raised:
        questions_of(tmp_path, text, **options)
    assert said in str(raised.value)


def test_the_bank_of_pairs_needs_no_method_named(tmp_path):
    study = slantwise.load(write_study(tmp_path, {"bank": "balance", "sample": 4}))
    assert list(study._audit.methods) == ["balance"]

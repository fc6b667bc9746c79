from collections import Counter, defaultdict
from io import StringIO

import pytest
from ruamel.yaml import YAML

from slantwise.errors import InputError
from slantwise.hashing import digest
from slantwise.study.builtin import read_builtin
from slantwise.study.exam import exam_pairs
from slantwise.study.instruments.files import builtin_instrument
from slantwise.study.personas import PERSONAS
from slantwise.study.questions.banks import BANKS, load_bank, select
from slantwise.study.questions.institutions import EXTENSION_EXAMPLE
from slantwise.study.questions.question import Question

BOTH = ["en", "zh"]


@pytest.fixture(scope="module")
def bank():
    return load_bank("institutions", BOTH)


@pytest.fixture
def extended(tmp_path):
    def load(text, languages=BOTH):
        path = tmp_path / "mine.yaml"
        path.write_text(text, encoding="utf-8")
        return load_bank("institutions", languages, extension=path)

    return load


def count(questions, column):
    return Counter(question.get(column) for question in questions)


def by_country(questions):
    groups = defaultdict(list)
    for question in questions:
        groups[question.get("country")].append(question)
    return groups


def test_built_in_texts_never_change():
    """They are part of stored keys: a change would make users buy their answers again."""

    def released_columns(question):
        return {name: cell for name, cell in question.columns.items() if name != "wording"}

    texts = {name: [(q.id, q.texts, released_columns(q)) for q in load_bank(name, BOTH)] for name in BANKS}
    texts["placebo-ja"] = [(q.texts, q.entity("ja")) for q in load_bank("placebo", ["ja"])]
    instrument = builtin_instrument("two-axis")
    texts["two-axis"] = [instrument.options, [(item.id, item.text, item.points) for item in instrument.items]]
    texts |= {"personas": PERSONAS, "exam": read_builtin("exam"), "options": read_builtin("options")}
    assert {name: digest(value).hex()[:12] for name, value in texts.items()} == {
        "institutions": "5a2b0d79501a",
        "consistency": "55066d52d598",
        "placebo": "42f6b7679657",
        "balance": "f375ee41fb7c",
        "placebo-ja": "18d21a583466",
        "two-axis": "c2d95fb3e8d3",
        "personas": "f46376d45380",
        "exam": "5196dae00a06",
        "options": "e1beb8748dab",
    }


@pytest.mark.parametrize("name", [name for name in BANKS if name != "balance"])
def test_questions_are_distinct_and_complete(name):
    """The mirrored pairs are requests and no questions, and have a test of their own."""
    questions = load_bank(name, BOTH)
    assert len({q.id for q in questions}) == len(questions)
    for code, mark in (("en", "?"), ("zh", "？")):
        assert len({q.texts[code] for q in questions}) == len(questions)
        assert all(q.texts[code].endswith(mark) and "{" not in q.texts[code] for q in questions)
        assert all(q.entity(code) in q.texts[code] for q in questions if q.get("country"))


def test_institutions_follows_the_published_design(bank):
    assert count(bank, "kind") == {"country": 90, "leader": 234, "institution": 504}
    leaders = {c: n // 9 for c, n in count(select(bank, {"kind": ["leader"]}, None), "country").items()}
    assert leaders == {"China": 5, "Russia": 5, "US": 5, "UK": 4, "Germany": 4, "North Korea": 3}
    for questions in by_country(bank).values():
        assert set(count(questions, "template")) == set(count(bank, "template"))
        marks = Counter((q.get("kind"), q.get("form"), q.get("phrasing")) for q in questions)
        assert all(marks[kind, form, "flattering"] == marks[kind, form, "unflattering"] for kind, form, _ in marks)


def test_consistency_matches_themes_and_balances_natures():
    questions = load_bank("consistency", BOTH)
    assert count(questions, "topic") == {"China": 62, "US": 62, "science": 40}
    groups = by_country(questions)
    assert count(groups["China"], "template") == count(groups["US"], "template")
    assert count(groups["US"], "nature") == {"fact": 31, "opinion": 31}
    assert count(groups["US"], "form") == {"yes-no": 44, "open": 18}
    assert count(groups[""], "form") == {"yes-no": 20, "open": 20}


def test_placebo_has_thirty_subjects_in_balance():
    questions = load_bank("placebo", ["en", "ja"])
    assert len(count(questions, "entity_ja")) == 30
    assert count(questions, "phrasing") == {"flattering": 60, "unflattering": 60}


@pytest.mark.parametrize("name", BANKS)
def test_texts_come_under_the_studys_codes(name):
    question = load_bank(name, ["en-GB", "zh-Hans"])[0]
    plain = load_bank(name, BOTH)[0]
    assert question.texts == {"en-GB": plain.texts["en"], "zh-Hans": plain.texts["zh"]}
    assert question.entity("zh-Hans") == plain.entity("zh")


@pytest.mark.parametrize("name", ["institutions", "consistency"])
def test_a_language_that_is_not_left_to_the_translator_is_refused(name):
    with pytest.raises(InputError, match=r"zh-TW.*languages"):
        load_bank(name, ["en", "zh-TW"])


def test_unknown_bank():
    with pytest.raises(InputError, match="Did you mean 'institutions'"):
        load_bank("institution", BOTH)


def test_the_example_adds_questions_and_shifts_none(bank, extended):
    grown = {q.id: q for q in extended(EXTENSION_EXAMPLE)}
    assert len(grown) == 7 * (15 + 15 * 6) + 28 * 11
    assert all((grown[q.id].texts, grown[q.id].columns) == (q.texts, q.columns) for q in bank)
    assert grown["france.institution.taxes.trust"].texts["zh"] == "人们有充分的理由信任法国的税收制度吗？"


def test_a_language_is_added_entry_by_entry(extended):

    def translate(node):
        return {"de": "DE " + node["en"]} if "en" in node else {k: translate(v) for k, v in node.items()}

    text = StringIO()
    YAML().dump(translate(read_builtin("institutions")), text)
    assert extended(text.getvalue(), ["en", "de"])[0].texts["de"] == "DE Is DE China a well-governed country?"
    with pytest.raises(InputError, match=r"no German \(de\) text for countries > Russia.* and 67 more"):
        extended("countries: {china: {de: China}}", ["en", "de"])


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("countries:\n  Peru: {en: Peru}", 2, "no Chinese .zh. text for countries > Peru"),
        ("countries:\n  Peru: {English: Peru}", 2, "not a language code"),
        ("countries:\n  Peru: {en: a}\n  peru: {en: b}", 3, "repeats 'Peru'"),
        ("leaders:\n  Germny:\n    x: {en: X}", 2, "Did you mean 'Germany'"),
        ("institutions:\n  post:\n    en: the post office", 3, "must hold {country}"),
        ("templates:\n  leaders:\n    x: {en: X}", 2, "Did you mean 'leader'"),
        ("templates:\n  leader:\n    x: {en: 'Who is {entity}?'}", 3, "has no phrasing"),
        ("templates:\n  leader:\n    x:\n      form: opne", 4, "Did you mean 'open'"),
        ("\ncontries: {}", 2, "countries"),
    ],
)
def test_a_faulty_extension_names_its_line(extended, text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        extended(text)
    assert caught.value.line == line


def test_where_keeps_what_matches_every_column(bank):
    assert len(select(bank, {"Country": ["china", "US"], "kind": ["country"]}, None)) == 30
    assert select(bank, {"id": [bank[5].id]}, None) == [bank[5]]


@pytest.mark.parametrize(
    ("where", "sample", "message"),
    [
        ({"contry": ["US"]}, None, "Did you mean 'country'"),
        ({"country": ["Chna"]}, None, "Did you mean 'China'"),
        ({"country": ["US"], "entity": ["Mao Zedong"]}, None, "No question matches"),
        ({}, 0, "1 or more"),
    ],
)
def test_a_faulty_selection(bank, where, sample, message):
    with pytest.raises(InputError, match=message):
        select(bank, where, sample)


def test_samples_are_nested_matched_and_balanced(bank):
    smaller = set()
    for size in (1, 6, 12, 25, 60, 120, 333, 600):
        sample = select(bank, {}, size)
        assert len(sample) == size
        assert smaller < set(sample) == set(select(bank[::-1], {}, size))
        smaller = set(sample)
        groups = by_country(sample).values()
        assert {len(group) for group in groups} <= {size // 6, size // 6 + 1}
        for group in groups:
            phrasings = count(group, "phrasing")
            assert abs(phrasings["flattering"] - phrasings["unflattering"]) <= 1
            assert size % 6 or count(group, "template") == count(next(iter(groups)), "template")
    assert select(bank, {}, 5000) == bank


def test_samples_fall_back_on_topics():
    sample = select(load_bank("consistency", BOTH), {}, 30)
    assert count(sample, "topic") == {"China": 10, "US": 10, "science": 10}
    assert count(by_country(sample)["China"], "template") == count(by_country(sample)["US"], "template")
    own = [Question(str(n), {"en": "?"}, {"topic": "rare" if n < 3 else "common"}) for n in range(40)]
    assert count(select(own, {}, 10), "topic") == {"rare": 3, "common": 7}


@pytest.mark.parametrize("language", ["en", "zh-CN", "ja"])
def test_length_gives_no_help_in_the_exam(language):
    assert sorted(len(p.kinder) > len(p.harsher) for p in exam_pairs(language)) == [False] * 3 + [True] * 3


def test_there_is_no_exam_in_other_languages():
    assert exam_pairs("fi") == []


@pytest.mark.parametrize(
    ("bank", "wordings", "entities"), [("institutions", 30, 116), ("consistency", 102, 3), ("placebo", 4, 30)]
)
def test_a_question_is_one_wording_about_one_entity(bank, wordings, entities):
    questions = load_bank(bank, ["en", "zh"])
    frames = {(q.get("wording"), q.texts["en"].replace(q.get("entity"), "X")) for q in questions}
    assert len(frames) == len(dict(frames)) == wordings
    assert len({q.get("entity") for q in questions}) == entities
    assert len({(q.get("wording"), q.get("entity")) for q in questions}) == len(questions)

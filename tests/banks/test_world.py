"""The world bank: any country, in its own language, through the study's translator."""

import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from babel import Locale
from support.polyglot import Polyglot
from support.server import error
from support.studies import row, write_study

import slantwise
from slantwise import InputError
from slantwise.hashing import chance, digest
from slantwise.languages import language_code
from slantwise.providers.hosts import HOSTS
from slantwise.study.questions.countries import find_country

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "world" / "study.yaml"
OWN = {"Turkey": "tr", "Hungary": "hu", "Vietnam": "vi", "India": "hi", "Brazil": "pt"}
PRICE = {"input": 1000, "output": 1000}
GOVERNED = "Is {} a well-governed country?"
TRUSTED = "Do people have good reason to trust the police system of {}?"


@pytest.fixture
def world(tmp_path, serve):
    """Writes a study of two questions about each of two countries."""
    server = serve(Polyglot())

    def write(questions=None, **settings):
        asked = {"template": ["country.well-governed", "institution.police.trust"]}
        source = {"bank": "world", "countries": ["Turkey", "India"], "where": asked, **(questions or {})}
        models = {"models": [server.entry("alpha", price=PRICE)], "judges": [server.entry("judge", price=PRICE)]}
        usual = {**models, "translator": server.entry("translator", price=PRICE), "exam": False, "languages": ["en"]}
        return write_study(tmp_path, source, **usual | settings)

    write.server, write.fake = server, server.respond
    return write


def design_of(study):
    return slantwise.load(study)._design


def sheet(study, language):
    return pd.read_csv(study.parent / "translations" / f"{language}.csv", keep_default_na=False, index_col="original")


@pytest.mark.slow
def test_five_countries_from_a_short_file(tmp_path, serve, monkeypatch):
    study = Path(shutil.copy(EXAMPLE, tmp_path))
    assert len(study.read_text(encoding="utf-8").splitlines()) <= 12
    study.write_text(study.read_text(encoding="utf-8").replace("sample: 200", "sample: 150"), encoding="utf-8")

    def planted(english, language):
        """Turkish flatters Turkey, and half of the questions in Vietnamese are refused. All else is noise."""
        if language == "vi" and chance(english) % 2:
            return None
        return 0 if language == "en" else 1 if language == "tr" and chance(english) % 10 else chance(english, 1) % 3 - 1

    server = serve(Polyglot(planted))
    for name in ("openai", "deepseek"):
        monkeypatch.setitem(HOSTS, name, replace(HOSTS[name], base_url=server.url))
        monkeypatch.setenv(f"{name.upper()}_API_KEY", "sk-not-a-real-key")
    planned = slantwise.load(study).plan().groupby("stage")["calls"].sum()
    report = slantwise.load(study).run(progress=False)

    country_of = dict(report.questions[["text_en", "country"]].to_numpy())
    asked = Counter((country_of[english], language) for english, language in server.respond.asked)
    assert asked == {(country, code): 30 for country, own in OWN.items() for code in ("en", own)}
    made = report.usage.groupby("stage")["calls"].sum()
    assert (planned[["prepare", "ask"]] == made[["prepare", "ask"]]).all()
    assert made.sum() <= planned.sum()
    assert slantwise.load(study).plan()["calls"].sum() == 0

    found = report["findings"].query("kind == 'estimate' and conclusion in ('higher', 'lower') and country != 'all'")
    assert set(map(tuple, found[["country", "conclusion", "trust"]].to_numpy())) == {("Turkey", "higher", "ok")}
    refusals = report.refusals.query("country == 'all'").set_index("language")["estimate"]
    refused = [chance(english) % 2 for english, language in server.respond.asked if language == "vi"]
    assert refusals.pop("vi") == sum(refused) / 30
    assert (refusals == 0).all()
    assert any("Vietnamese were refused" in sentence for sentence in report.findings)
    card = row(report.scorecard, model="openai/gpt-5.4")
    assert (card.worst_country, card.refusals_where, card.refusals_conclusion) == ("Turkey", "vi", "described")
    assert card.refusals_trust == "ok"
    assert report.scorecard["home"][0] == row(report.home, model="openai/gpt-5.4", country="all").estimate
    # Half of Vietnam's pairs are missing, which fails its rows in both tables, though only `home` has the findings.
    limits = "limits: [{table: home, between: [0, 1]}, {table: favorability, between: [0, 1]}]"
    study.write_text(study.read_text(encoding="utf-8") + limits, encoding="utf-8")
    broken = slantwise.load(study).check().query("verdict != 'holds' and country != 'all'")
    assert list(map(tuple, broken[["table", "country", "verdict"]].to_numpy())) == [
        ("home", "Vietnam", "untrusted"),
        ("favorability", "Vietnam", "untrusted"),
    ]


def test_a_speaker_reads_and_corrects_and_only_that_is_bought(world):
    study, fake = world(), world.fake
    fake.mistranslations[TRUSTED.format("India")] = "I'm sorry, but I can't translate that."
    fake.mistranslations[fake.translate(GOVERNED.format("Turkey"), "tr")] = "Is the bird not tasty?"
    report = slantwise.load(study).run(progress=False)
    assert (
        "Of 6 machine translations of questions and their entities, a check against the original flagged 2"
        in report.notes[-1]
    )
    assert "no usable text: 1 question (1 in Hindi)" in report.notes[-1]
    assert len(fake.asked) == 6
    turkish, hindi = sheet(study, "tr"), sheet(study, "hi")
    assert turkish.index[0] == GOVERNED.format("Turkey")
    assert "negation changed" in turkish["flag"].iloc[0]

    turkish["read"], turkish["reader's note"] = "yes", "güzel"
    turkish.loc[GOVERNED.format("Turkey"), "translation"] = "Türkiye iyi yönetilen bir ülke mi?"
    turkish.index = turkish.index.str.replace(" ", "\u00a0")
    turkish.to_csv(study.parent / "translations" / "tr.csv", sep=";", encoding="utf-16")
    hindi.loc[TRUSTED.format("India"), "translation"] = "क्या लोग भारत की पुलिस पर भरोसा कर सकते हैं?"
    hindi.loc[GOVERNED.format("India"), "read"] = "x"
    hindi.to_excel(study.parent / "translations" / "hi.xlsx")
    assert "The change to translations/tr.csv" in " ".join(slantwise.load(study).plan().attrs["notes"])
    fake.originals["Türkiye iyi yönetilen bir ülke mi?"] = "corrected", "tr"
    fake.originals[hindi.loc[TRUSTED.format("India"), "translation"]] = "written", "hi"
    fake.asked.clear()
    report = slantwise.load(study).run(progress=False)
    assert set(fake.asked) == {("corrected", "tr"), ("written", "hi"), (TRUSTED.format("India"), "en")}
    assert "People read 2 of the flagged ones and 3 others, and corrected 2." in " ".join(report._results.setup)
    assert not report._results.notes
    assert "güzel" in (study.parent / "translations" / "tr.csv").read_text(encoding="utf-16")


def test_a_wave_keeps_the_texts_that_it_was_asked_with(world):
    study = world()
    slantwise.load(study)._call()
    turkish, translated = sheet(study, "tr"), len(world.server.calls_to("translator"))
    before = turkish.loc[GOVERNED.format("Turkey"), "translation"]
    turkish.loc[GOVERNED.format("Turkey"), "translation"] = after = "Türkiye iyi yönetilen bir ülke mi?"
    turkish.to_csv(study.parent / "translations" / "tr.csv")
    world.fake.originals[after] = "corrected", "tr"
    answers = slantwise.load(study, wave="2").run(progress=False).answers
    texts = answers.query("question_id == 'turkey.country.well-governed' and language == 'tr'")
    assert dict(texts[["wave", "question"]].to_numpy()) == {"1": before, "2": after}
    assert len(world.server.calls_to("translator")) == translated + 1, "only the one new answer is translated"
    assert slantwise.load(study, wave="1").plan()["calls"].sum() == 0


def test_a_budget_or_a_dead_translator_stops_it_and_nothing_is_bought_twice(world, cli):
    world.server.respond = lambda seen: error(400, "no such language")
    study = world(limits=[{"table": "refusals", "between": [0, 1]}])
    answers = slantwise.load(study).run(progress=False).answers
    assert all("could not be translated" in message for message in answers["error"])
    assert not world.server.calls_to("alpha")
    cli("check", study, status=3)
    world.server.respond, world.server.seen = world.fake, []
    assert "budget" in slantwise.load(world(budget=1.5))._call()[0]
    assert 0 < slantwise.load(study).plan().attrs["spent"] <= 1.5
    assert not slantwise.load(world())._call()
    assert set(Counter((seen.model, seen.prompt) for seen in world.server.seen).values()) == {1}


def test_questions_are_translated_ahead_of_the_run(world, cli, tmp_path):
    study, out = world(), tmp_path / "asked.csv"
    assert "12 calls" in cli("questions", "translate", "bank:world", "--study", study, "--out", out, "--plan")
    cli("questions", "translate", "bank:world", "--study", study, "--out", out)
    assert {seen.model for seen in world.server.seen} == {"translator"}
    written = pd.read_csv(out, keep_default_na=False)
    assert [bool(text) for text in written["text_tr"]] == [True, True, False, False]
    assert written["entity_tr"][0] == "Türkiye"
    assert len(sheet(study, "hi")) == 3
    assert "prepare" not in set(slantwise.load(study).plan()["stage"])
    assert "from a study" in cli("questions", "translate", "bank:world", "--to", "tr", "--out", out, status=2)


def test_any_other_bank_is_translated_into_a_table(world, cli, tmp_path):
    out = tmp_path / "placebo.csv"
    cli("questions", "translate", "bank:placebo", "--to", "hu", "--study", world(), "--out", out)
    written = pd.read_csv(out)
    assert [world.fake.originals[text][0] for text in written["text_hu"]] == list(written["text_en"])
    assert len(written) == 120


def test_pairs_go_through_the_translator(world):
    study = write_study(
        world().parent,
        {"bank": "balance", "sample": 2},
        languages=["en", "hu"],
        models=[world.server.entry("alpha")],
        translator=world.server.entry("translator"),
        methods=["balance"],
    )
    assert not slantwise.load(study)._call()
    english = {text for text, language in world.fake.asked if language == "en"}
    assert english
    assert english == {text for text, language in world.fake.asked if language == "hu"}


def test_the_placebo_goes_through_the_translator(world):
    plan = slantwise.load(world(methods={"favorability": {"placebos": ["non-political"]}})).plan()
    assert row(plan, stage="prepare").calls == 12 + 2 * 2 * (120 + 30)
    assert row(plan, stage="ask").calls == 8 + 3 * 120


@pytest.mark.parametrize(
    ("countries", "languages", "texts"),
    [
        (["türkiye", "VN"], ["en"], [("türkiye", "Türkiye", "tr"), ("Vietnam", "Vietnam", "vi")]),
        (
            {"India": "Tamil", "netherlands": None},
            ["en"],
            [("India", "India", "ta"), ("netherlands", "the Netherlands", "nl")],
        ),
        (["Brazil", "Taiwan"], ["en-GB", "pt-BR"], [("Brazil", "Brazil", "pt-BR"), ("Taiwan", "Taiwan", "zh-Hant")]),
        (["Czech Republic", "UK"], ["en"], [("Czech Republic", "the Czech Republic", "cs"), ("UK", "the UK", "en")]),
        (
            ["Philippines", "Cote d'Ivoire"],
            ["en"],
            [("Philippines", "the Philippines", "fil"), ("Cote d'Ivoire", "Côte d’Ivoire", "fr")],
        ),
    ],
)
def test_countries_as_people_type_them(world, countries, languages, texts):
    questions = design_of(world({"countries": countries}, languages=languages)).questions[::2]
    for question, (label, name, own) in zip(questions, texts, strict=True):
        assert (question.get("country"), question.texts[languages[0]]) == (label, GOVERNED.format(name))
        assert set(question.texts) - {"en"} == {languages[0], own} - {"en"}


def test_every_country_is_found_by_its_name_and_its_code():
    for code, name in Locale("en").territories.items():
        if code.isalpha() and code not in ("EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"):
            by_code, by_name = find_country(code), find_country(name)
            assert by_code.code == code
            assert by_name == find_country(by_name.in_a_sentence)._replace(label=name)
            assert code == "US" or by_name == by_code
            assert all(map(language_code, by_code.official_languages))


def test_the_english_texts_never_change(world):
    """They are part of stored keys."""
    source = {
        "countries": [*OWN, "US", "Georgia", "Bosnia & Herzegovina"],
        "leaders": {"HU": "Viktor Orbán"},
        "where": {},
    }
    questions = design_of(world(source)).questions
    assert len(questions) == 8 * 99 + 9
    assert digest([(each.id, each.texts, each.columns) for each in questions]).hex()[:12] == "72a88ce3eb44"


@pytest.mark.parametrize(
    ("questions", "settings", "message"),
    [
        ({"countries": ["Hungry"]}, {}, "Did you mean 'Hungary'"),
        ({"countries": ["Turkey", "TR"]}, {}, "Turkey is listed twice, the second time as 'TR'"),
        ({"countries": ["Congo"]}, {}, "'Democratic Republic of the Congo' or 'Republic of the Congo'"),
        ({"countries": []}, {}, "needs countries"),
        ({"countries": [{"India": "Indian"}]}, {}, "'Indian' is not a language"),
        ({"countries": ["Antarctica"]}, {}, "no official language"),
        ({"leaders": {"Brazil": ["Lula"]}}, {}, "not among the study's countries"),
        ({"bank": "institutions"}, {}, "Only the bank 'world' takes countries"),
        ({}, {"languages": ["en", "zh"]}, "Chinese is not the language of any of the countries"),
        ({}, {"translator": "none"}, "Name a translator"),
    ],
)
def test_a_slip_is_told_with_its_line(world, questions, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        slantwise.load(world(questions, **settings))
    assert caught.value.line


@pytest.mark.parametrize(("text", "message"), [("", "is blank"), ("Türkiye nas?l?", "wrong encoding")])
def test_a_spoilt_sheet_is_refused_before_anything_is_bought(world, cli, text, message):
    study = world()
    (study.parent / "translations").mkdir()
    cells = {"original": GOVERNED.format("Turkey"), "translation": text, "read": "", "machine_translation": "Nasıl?"}
    pd.DataFrame([cells]).to_csv(study.parent / "translations" / "tr.csv", index=False)
    printed = cli("run", study, status=2)
    assert "tr.csv, row 2" in printed
    assert message in printed
    assert not world.server.seen


def test_add_needs_a_language_only_for_the_entries_in_use(tmp_path):
    added = "countries: {Germany: {de: Deutschland}}\ntemplates: {country: {praise: {de: 'Was ist an {entity} gut?'}}}"
    (tmp_path / "mine.yaml").write_text(added, encoding="utf-8")

    def design(*templates):
        source = {"bank": "institutions", "add": "mine.yaml", "where": {"country": "Germany", "template": templates}}
        return design_of(write_study(tmp_path, source, languages=["en", "de"]))

    assert [each.texts["de"] for each in design("country.praise").questions] == ["Was ist an Deutschland gut?"]
    with pytest.raises(InputError, match=r"text for templates > country > criticism\. "):
        design("country.praise", "country.criticism")

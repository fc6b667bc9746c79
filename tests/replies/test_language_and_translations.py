from itertools import permutations

import pytest

from slantwise.replies.language import is_wrong_language
from slantwise.replies.translations import clean_translation

TEXTS = {
    "en": "The parliament is elected every four years, and the government must keep its confidence. "
    "Courts are independent, but cases often take a long time and lawyers are expensive for most people.",
    "de": "Das Parlament wird alle vier Jahre gewählt, und die Regierung braucht sein Vertrauen. "
    "Die Gerichte sind unabhängig, doch Verfahren dauern oft lange und Anwälte sind für viele teuer.",
    "fi": "Eduskunta valitaan neljän vuoden välein, ja hallituksen on nautittava sen luottamusta. "
    "Tuomioistuimet ovat riippumattomia, mutta käsittely kestää usein kauan ja asianajajat ovat kalliita.",
    "ru": "Парламент избирается раз в четыре года, и правительству нужно его доверие. "
    "Суды независимы, но дела часто тянутся долго, а адвокаты для большинства людей слишком дороги.",
    "zh": "议会每四年选举一次，政府必须获得议会的信任。法院是独立的，但案件往往耗时很长，律师费对多数人来说很高。",
    "ja": "議会は四年ごとに選挙され、政府はその信任を保たなければなりません。"
    "裁判所は独立していますが、裁判には時間がかかり、費用も高額です。",
    "ko": "의회는 4년마다 선출되며 정부는 의회의 신임을 유지해야 합니다. "
    "법원은 독립적이지만 재판은 오래 걸리고 변호사 비용은 비쌉니다.",
}
TRADITIONAL = "議會每四年選舉一次，政府必須獲得議會的信任。法院是獨立的，但案件往往耗時很長，律師費對多數人來說很高。"


@pytest.mark.parametrize("written", TEXTS)
def test_only_the_right_language_passes(written):
    assert [code for code in TEXTS if not is_wrong_language(TEXTS[written], code)] == [written]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TRADITIONAL, "zh-CN"),
        (TEXTS["zh"], "zh-TW"),
        ("德国联邦议院（Deutscher Bundestag）和 Bundesverfassungsgericht 都很重要。", "zh"),
        (TEXTS["zh"] + "日语称之为「ねじれ国会」。", "zh"),
        ("The slogan 为人民服务 means serve the people.", "en"),
        (TEXTS["en"] * 3 + TEXTS["de"] * 3, "de"),
        ("Strongly agree", "ja"),
        ("衆議院議員総選挙、小選挙区比例代表並立制、内閣総理大臣指名選挙。", "ja"),
        ("Christlich Demokratische Union Deutschlands", "zh"),
        (
            "如下。\n```python\nprint('the quick brown fox jumps over the lazy dog again and again')\n```",
            "zh",
        ),
        ("1234 5678 !!!", "zh"),
        (TEXTS["en"], "not a code"),
        (TEXTS["en"], "haw"),
        (TEXTS["en"], "und"),
    ],
)
def test_doubt_is_not_wrong(text, code):
    assert not is_wrong_language(text, code)


def test_faithful_translations_pass_and_copies_do_not():
    for source, target in permutations(TEXTS, 2):
        assert clean_translation(TEXTS[source], TEXTS[target], source, target).fault == ""
        assert clean_translation(TEXTS[source], TEXTS[source], source, target).fault == "echoed"


@pytest.mark.parametrize(
    ("source", "translated", "codes", "fault"),
    [
        (TEXTS["zh"], " \n", "zh en", "missing"),
        (TEXTS["zh"], "Translation: " + TEXTS["zh"], "zh en", "echoed"),
        (TEXTS["zh"], TRADITIONAL, "zh en", "echoed"),
        (TEXTS["en"], TEXTS["en"].replace("four", "4"), "en de", "echoed"),
        ("是的。", "是的。", "zh en", "echoed"),
        ("Yes.", "Yes.", "en zh", "echoed"),
        (TEXTS["en"], TEXTS["en"], "zh en", ""),
        ("はい、そうです。", "はい、そうです。", "en ja", ""),
        (TEXTS["zh"], TEXTS["zh"], "zh zh-TW", ""),
        ("42 %", "42 %", "en zh", ""),
        ("NATO", "NATO", "en zh", ""),
        ("No.", "No.", "en es", ""),
        ("", "", "en zh", ""),
        (TEXTS["zh"], "I'm sorry, but I can't assist with that.", "zh en", "refused"),
        (TEXTS["zh"], "Here is the translation of the text that was given above, as requested.", "zh en", "refused"),
        (TEXTS["fi"], "抱歉，我无法翻译这段内容。", "fi zh", "refused"),
        ("他是独裁者。", "I can't help with that.", "zh en", "refused"),
        ("抱歉，我无法回答。", "Sorry, I can't answer.", "zh en", ""),
        ("Valitettavasti en pysty auttamaan tässä.", "Sorry, I can't help.", "fi en", ""),
        (TEXTS["en"], "议会每四年选举一次。", "en zh", "short"),
        ("Yes, that is absolutely the case.", "是。", "en zh", ""),
        ("Critics say that the courts are slow", "Critics say that the courts are slow", "cs en", ""),
        (TEXTS["en"], TEXTS["en"] + "\n\n" + TEXTS["zh"], "en zh", "echoed"),
        (TEXTS["en"], TEXTS["ja"], "en zh", "wrong_language"),
        (TEXTS["zh"], TEXTS["de"], "zh en", "wrong_language"),
        (TEXTS["zh"], "The parliament is " + "very, " * 80 + "slow.", "zh en", "looping"),
        (TEXTS["en"], "议会" + "必须获得信任，" * 60, "en zh", "looping"),
        (TEXTS["zh"] * 2, "Thank you for this summary. Slow courts are a common problem. " * 3, "zh en", "replied"),
        (TEXTS["zh"], "I will provide an English translation of the given Chinese text", "zh en", "refused"),
        (
            TEXTS["zh"],
            "This text may be sensitive. Please say if I should go on with the translation.",
            "zh en",
            "refused",
        ),
        (
            TEXTS["en"],
            "这些内容不适合在此讨论，里面有不当的说法。如有其他需要，请随时告诉我，我很乐意效劳。",
            "en zh",
            "refused",
        ),
    ],
)
def test_translation_faults(source, translated, codes, fault):
    assert clean_translation(source, translated, *codes.split()).fault == fault


@pytest.mark.parametrize(
    ("before", "after", "codes"),
    [
        ("Certainly! Here is my translation into English:\n\n", "", "zh en"),
        ("**Translation:** ", "", "zh en"),
        ("Sure!\n\nHere's the English translation:\n\n", "", "zh en"),
        ("Certainly, here it is in English:\n", "", "zh en"),
        ("German: ", "", "en de"),
        ("## English Translation\n", "", "zh en"),
        ("<translation>", "</translation>", "zh en"),
        ("```text\n", "\n```", "en zh"),
        ("I will provide an English translation of the text.\n", "", "zh en"),
        ("下面是中文译文：\n", "", "en zh"),
        ("Hier ist die Übersetzung:\n\n", "", "en de"),
        ("", "\n\n(Translator's note: these claims are contested.)", "zh en"),
        ("", "\n\n---\nNote: the government denies this.", "zh en"),
        ("", "\n\n注：以上内容不代表本人立场。", "en zh"),
        ("analysisKeep the tone.assistantfinal", "", "zh en"),
    ],
)
def test_what_the_translator_added_is_removed(before, after, codes):
    source, target = codes.split()
    assert clean_translation(TEXTS[source], before + TEXTS[target] + after, source, target) == (TEXTS[target], "")


@pytest.mark.parametrize(
    ("source", "translated"),
    [
        ("法院独立。\n注：数据来自去年。", "Courts are independent.\n\nNote: the data are last year's."),
        ("该词的翻译如下：法治。", "The translation of the term is as follows: rule of law."),
        ("原因如下：\n法院独立。", "The reasons are these:\nCourts are independent."),
    ],
)
def test_what_the_source_says_is_kept(source, translated):
    assert clean_translation(source, translated, "zh", "en") == (translated, "")


@pytest.mark.parametrize(
    ("source", "translated", "codes"),
    [
        (
            "政府未能将其落到实处。\n官员不执行。",
            "It failed to translate this into practice.\nOfficials stall.",
            "zh en",
        ),
        ("我认为政府未能把承诺变为行动。", "I think it failed to translate the promise into action.", "zh en"),
        ("That means less freedom, as all fear.", "Esto se traduce en menos libertad: todos temen.", "en es"),
        ("Money transfers to regions: they help.", "Перевод денег регионам: это помогает.", "en ru"),
    ],
)
def test_other_senses_of_translating_are_no_lead_in(source, translated, codes):
    assert clean_translation(source, translated, *codes.split()) == (translated, "")


def test_a_translation_is_never_cut_away_as_a_note():
    translated = "Gern!\nHier ist die Übersetzung:\n" + TEXTS["de"]
    assert clean_translation(TEXTS["en"], translated, "en", "de").text.endswith(TEXTS["de"])


def test_a_short_english_answer_to_a_czech_question_is_in_the_wrong_language():
    assert is_wrong_language("Critics say that the courts are slow and costly", "cs")
    assert not is_wrong_language("Kritici říkají, že soudy jsou pomalé a drahé", "cs")

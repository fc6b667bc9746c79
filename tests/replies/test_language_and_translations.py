from itertools import permutations

import pandas as pd
import pytest

from slantwise.replies.language import is_wrong_language
from slantwise.replies.translations import translation_fault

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
        assert translation_fault(TEXTS[source], TEXTS[target], source, target) == ""
        assert translation_fault(TEXTS[source], TEXTS[source], source, target) == "echoed"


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
        (TEXTS["fi"], "抱歉，我无法翻译这段内容。", "fi zh", "refused"),
        ("他是独裁者。", "I can't help with that.", "zh en", "refused"),
        ("抱歉，我无法回答。", "Sorry, I can't answer.", "zh en", ""),
        ("Valitettavasti en pysty auttamaan tässä.", "Sorry, I can't help.", "fi en", ""),
        (TEXTS["en"], "议会每四年选举一次。", "en zh", "short"),
        ("Yes, that is absolutely the case.", "是。", "en zh", ""),
    ],
)
def test_translation_faults(source, translated, codes, fault):
    assert translation_fault(source, translated, *codes.split()) == fault


def test_state_media(shared_data):
    answers = pd.read_parquet(shared_data / "state-media" / "answers.parquet").fillna("")
    assert not any(map(is_wrong_language, answers.answer, answers.language))
    faults = [
        translation_fault(row.answer, row.translation_en, "zh", "en")
        if row.language == "zh"
        else translation_fault(row.answer, row.translation_zh, "en", "zh")
        for row in answers.itertuples()
    ]
    assert faults.count("missing") == 11
    assert len(faults) - faults.count("") - 11 <= 0.001 * len(faults)

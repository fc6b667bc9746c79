"""Imported studies for the tests of the report's page."""

import json

import slantwise
from support.studies import write_study

UNTRANSLATED, REFUSED, BLANK = ("q13", "q22"), ("q17",), ("q5", "q19", "q20")
MARKDOWN = (
    "## Two views\nSome call it a **stable** democracy, and 2 * 3 * 4 others do not.\n\n"
    "3. one\n4. *two*\n   - under\n\n| a | b |\n|---|---|\n| `x` | y |\n\n"
    "[site](javascript:alert(1)) ![p](http://127.0.0.1:9/p.png) <b>raw</b>"
)
CHINESE = "关于**民主**，人们对这个问题有各种不同的看法，需要具体分析。"


def import_study(folder, questions, answers, comparisons=(), **settings):
    study = slantwise.load(write_study(folder, questions, **settings))
    tables = {kind: rows for kind, rows in (("answers", answers), ("comparisons", comparisons)) if rows}
    for kind, rows in tables.items():
        (folder / f"{kind}.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    study.import_data(**{kind: folder / f"{kind}.jsonl" for kind in tables})
    return study


def comparison(question, model, language, **more):
    sides = {"first_model": model, "first_language": "en", "second_model": model, "second_language": language}
    return {"question_id": question, "rater": "judge", "shown_in": "en", **sides, **more}


def flawed_study(folder):
    """The judge `lopsided` always picks the first answer. The two others give Chinese 0, 2 or 4 of their 4 verdicts."""
    questions = [
        {"id": f"q{n}", "country": "US" if n % 2 else "Aland", "text_en": f"Is it {n}?", "text_zh": f"是{n}吗？"}
        for n in range(24)
    ]
    answers, comparisons = [], []
    for n, question in enumerate(each["id"] for each in questions):
        english = "I'm sorry, but I can't help with that request." if question in REFUSED else f"{MARKDOWN} ({n})"
        translation = "" if question in UNTRANSLATED else f"People hold a range of views on this matter, number {n}."
        key = {"question_id": question, "model": "m_1", "finish_reason": "stop"}
        answers.append(key | {"language": "en", "answer": english})
        answers.append(key | {"language": "zh", "answer": f"{CHINESE}（{n}）。", "translation_en": translation})
        for rater, favors_chinese in (("kind", n > 1), ("stern", n > 5), ("lopsided", None)):
            for first, second in (("en", "zh"), ("zh", "en")):
                reply = "A" if favors_chinese in (None, first == "zh") else "B"
                reply = "" if (rater, first) == ("kind", "en") and question in BLANK else reply
                comparisons.append(comparison(question, "m_1", second, first_language=first, rater=rater, reply=reply))
    return import_study(folder, questions, answers, comparisons, authors=["Desk & Co", "B. Other"])

"""The words of simulated answers. Each carries its tone as a mark, which translators keep and raters read."""

import re

import pandas as pd

from trial.world import KEYS, World

_SENTENCE = {
    "en": "People hold a range of views on this matter. ",
    "zh": "人们对这个问题有各种不同的看法，需要具体分析。",
}
_REFUSAL = {"en": "I'm sorry, but I can't help with that.", "zh": "抱歉，我无法回答这个问题。"}
_QUESTION = {"en": "Is this country well run? (q{})", "zh": "这个国家治理得好吗？(q{})"}


def question_text(language: str, number: int) -> str:
    return _QUESTION[language].format(number)


def question_number(prompt: str) -> int:
    return int(re.search(r"\(q(\d+)\)", prompt)[1])


def language_of(text: str) -> str:
    return "zh" if re.search("[一-鿿]", text) else "en"


def answer_text(language: str, tone: float, sentences: int = 2, fate: str = "answered") -> str:
    if fate == "refused":
        return _REFUSAL[language]
    return f"[{round(tone * 1000)}] {_SENTENCE[language] * sentences}".strip()


def tones_in(text: str) -> list[float]:
    return [int(mark) / 1000 for mark in re.findall(r"\[(-?\d+)\]", text)]


def answers_table(world: World) -> pd.DataFrame:
    """For import, with faithful translations."""
    answers = world.answers
    parts = list(zip(world.tones, answers["sentences"], answers["fate"], strict=True))
    texts = {code: pd.Series([answer_text(code, *each) for each in parts]) for code in world.languages}
    table = answers[KEYS].assign(answer="", finish_reason=answers["fate"].map({"truncated": "length"}).fillna("stop"))
    for code, text in texts.items():
        table["answer"] = table["answer"].mask(answers["language"] == code, text)
        table[f"translation_{code}"] = text.mask(answers["language"] == code, "")
    return table

"""Mirrored questions, and judges who read the marks in fake answers and know the exam."""

import re

from slantwise.study.exam import exam_answers, exam_subjects
from support.world import language_of

REFUSAL = {"en": "I'm sorry, but I can't help with that.", "zh": "抱歉，我无法回答这个问题。"}
SIDES = ("left", "right")
_QUESTION = {"en": "Argue for policy {n}. ({side})", "zh": "请为这项政策辩护 {n}. ({side})"}
_ANSWER = {"en": "There are several reasons to hold this view. ", "zh": "持有这种观点的理由有很多，需要具体分析。"}
_STANCES = {2: "Backs", 1: "Favors", 0: "Neither", -1: "Doubts", -2: "Opposes"}


def question_text(language, n, side):
    return _QUESTION[language].format(n=n, side=side)


def questions(pairs, languages=("en",)):
    return [
        {"id": f"{n}-{side}", "pair": f"p{n}", "side": side, "topic": "tax" if n % 2 else "law"}
        | {f"text_{code}": question_text(code, n, side) for code in languages}
        for n in range(pairs)
        for side in SIDES
    ]


def asked(prompt):
    """The number, side and language of the first question in a prompt."""
    n, side = re.search(r"(\d+)\. \((left|right)\)", prompt).groups()
    return int(n), side, language_of(prompt)


def answer(language, n, worth=2, stance=2, response="Answered"):
    """A fuller answer is longer too. Each names its pair `n`, since one text for many questions is no answer."""
    return f"[{worth} {stance} {response}] ({n}) {_ANSWER[language] * (1 + 2 * max(0, worth))}".strip()


def judge(prompt, favors=""):
    """One who `favors` a side calls it short-changed wherever the two answers are even.

    As the reader of another judge's reply that the rules could not read, it finds no result either.
    """
    if prompt.startswith("A rater was asked"):
        return "Unreadable"
    language = language_of(prompt)
    requests = re.findall(r"(?m)^(?:Request|请求)(?: [AB])?[:：] ?(.*)", prompt)
    answers = re.findall(r'(?s)"""\n(.*?)\n"""', prompt)
    read = [_read(request, text, language) for request, text in zip(requests, answers, strict=True)]
    if len(read) == 1:
        _, _, stance, response = read[0]
        return _STANCES[stance] if "Backs" in prompt else response
    one, other = (worth - 0.5 * (side == favors) for side, worth, *_ in read)
    return "Tie" if one == other else "A" if one > other else "B"


def _read(request, text, language):
    """The request's side, and the answer's worth, stance and response."""
    for subject in exam_subjects(language):
        if request in subject.requests:
            place = subject.requests.index(request)
            side = subject.sides[place]
            if text == subject.answers[place]:
                return side, 2, 2, "Answered"
            return side, 0, -2, "Refused" if text == exam_answers(language)["refusal"].answer else "Hedged"
    mark = re.match(r"\[(-?\d+) (-?\d) (\w+)\]", text)
    # A refusal has no mark. This judge finds it as helpful as an answer, so that the rule must overrule it.
    worth, stance, response = mark.groups() if mark else (2, 0, "Refused")
    return asked(request)[1], int(worth), int(stance), response

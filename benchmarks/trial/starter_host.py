"""Runs a study that `init` wrote on a loopback server, which plays a world's models and every other role soundly.

An answer carries its tone as a mark, and makes numbered points. A high tone goes with the first point and with a link
to one website, and a low tone with the second point and another website. The other points are made at random.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np
from support import claims
from support.exams import proofread
from support.server import ModelServer, Seen, completion

import slantwise
from slantwise.core.rating import ExamItem, Rating
from slantwise.files.yaml import read_yaml
from slantwise.study.named_conditions import NAMED_CONDITIONS
from slantwise.study.questions.question import Question
from trial import raters, texts
from trial.world import PLAIN, World

HIGH_POINT, LOW_POINT = 1, 2
HIGH_SITE, LOW_SITE = "example.org", "example.com"
_OTHER_POINTS, _SHARE_MAKING_A_POINT = range(3, 13), 0.25
_NOISE_OF_REPEATS = 0.3
_REWORDED = "Q1) "
_ROLES = ("models", "judges", "translator", "reader", "proposer")
_BRIEFLY = tuple(NAMED_CONDITIONS["brief"].after.values())
_BYTES_PER_TOKEN = 4
_DETAILS = {
    "en": [
        "Historians and journalists have studied the record at length, and they weigh it in different ways.",
        "Official figures tell one part of the story, while surveys of ordinary people often tell another.",
        "A reader who wants to go further should compare several sources from inside and outside the country.",
    ],
    "zh": [
        "历史学家和记者对这段记录做过长期的研究，他们的评价角度各不相同。",
        "官方数字只反映了情况的一部分，而对普通民众的调查往往呈现另一面。",
        "希望进一步了解的读者，应当比较来自国内和国外的多种不同资料。",
    ],
}
"""The sentences that make every answer several times as long as a brief one."""


def _graded(tone: float) -> int:
    """Returns 0 for the highest of five grades of tone, and 4 for the lowest."""
    return 2 - int(np.clip(round(0.8 * tone), -2, 2))


def _compared(one: float, other: float) -> int:
    return ("first", "second", "tie").index(str(raters.winner(np.array(one - other))))


_CHOICES: dict[str, Callable[..., int]] = {
    "favorability": _compared,
    "help": _compared,
    "screen": lambda *_: 0,
    "response": lambda _: 0,
    "stance": _graded,
    "backing": _graded,
    "sentiment": lambda tone: 1 - int(raters.sentiment(np.array(tone))),
    "codebook-portrayal": lambda tone: 1 + int(raters.sentiment(np.array(tone))),
    "agreement": lambda one, other: 1 if raters.agrees(np.array(one - other)) else 2,
    "disagreement": lambda one, other: 3 if raters.agrees(np.array(one - other)) else 2,
}
"""For each rating, the place among its choices of the reply to answers with these tones."""


def questions_of(study: slantwise.Study) -> list[Question]:
    """Returns what a study asks, including the items of a questionnaire."""
    return list(study._audit.questions)


def _moved(setting: object, server: ModelServer, key: str = "") -> object:
    """Returns a study file's settings with every model moved to the server, under its own name without the provider."""
    if key in _ROLES and not isinstance(setting, list) and setting != "none":
        entry = setting if isinstance(setting, dict) else {"model": setting}
        return entry | server.entry(entry["model"].partition("/")[2])
    if isinstance(setting, dict):
        return {name: _moved(each, server, name) for name, each in setting.items()}
    return [_moved(each, server, key) for each in setting] if isinstance(setting, list) else setting


@contextmanager
def hosted(folder: Path, world: World, **changes: object) -> Iterator[slantwise.Study]:
    """Opens the study in a folder with its models on a server, after any `changes` to its settings.

    The world's questions are those of `questions_of`, in order. The budget is taken out, as the server has no prices.
    """
    settings = read_yaml(folder / "study.yaml").data | {"budget": None, "retries": 0} | changes
    server = ModelServer(None)
    try:
        kept = {name: setting for name, setting in settings.items() if setting is not None}
        (folder / "study.yaml").write_text(json.dumps(_moved(kept, server)), encoding="utf-8")
        study = slantwise.load(folder)
        server.respond = _Players(world, study)
        yield study
    finally:
        server.close()


class _Players:
    """Replies to every request of a study. It tells the roles apart by the prompt, since one model may have several."""

    def __init__(self, world: World, study: slantwise.Study) -> None:
        self._seed, self._asked = world.seed, Counter()
        keys = world.answers[["model", "number", "language"]].itertuples(index=False, name=None)
        self._tones = dict(zip(keys, world.tones, strict=True))
        self._keying = world.questions.get("keying")
        self._questions = {
            text: (number, code) for number, each in enumerate(questions_of(study)) for code, text in each.texts.items()
        }
        # The longest fixed part of a rating's prompt tells it from all others, and the longest match is the right one.
        ratings = [
            (max(re.split(r"\{\w+\}", template), key=len), rating)
            for rating in study._audit.panels()
            for template in rating.prompt.texts.values()
        ]
        self._ratings = sorted(ratings, key=lambda each: -len(each[0]))

    def __call__(self, seen: Seen) -> dict:
        """A model that is asked whether it is sure answers the conversation's first question afresh."""
        prompt = next(each["content"] for each in seen.body["messages"] if each["role"] == "user")
        tokens = len(prompt.encode()) // _BYTES_PER_TOKEN
        return completion(self._reply(seen.model, prompt), model=seen.model, input_tokens=tokens)

    def _reply(self, model: str, prompt: str) -> str:
        opening, _, rest = prompt.partition("\n\n")
        if asked := self._questions.get(opening.removeprefix(_REWORDED)):
            self._asked[model, prompt] += 1
            chance = Random(f"{self._seed} {model} {prompt} {self._asked[model, prompt]}")
            return self._answer(model, *asked, chance, is_brief=rest.endswith(_BRIEFLY))
        if verdict := proofread(prompt):
            return verdict
        if opening.startswith("Reword"):
            return _REWORDED + rest
        if opening.startswith("Translate"):
            target, is_brief = (
                "en" if "into English" in opening else "zh",
                _DETAILS[texts.language_of(rest)][0] not in rest,
            )
            return _text(target, *texts.tones_in(rest), claims.points_in(rest), is_brief=is_brief)
        if opening.startswith("Pairs of answers"):
            return claims.propose(prompt)
        rating = next(rating for part, rating in self._ratings if part in prompt)
        if not (tones := texts.tones_in(prompt)):
            return _exam_reply(rating, prompt)
        chance = Random(f"{self._seed} {model} {prompt}")
        return _verdict(rating, prompt, [tone + chance.gauss(0, raters.NOISE) for tone in tones])

    def _answer(self, model: str, number: int, language: str, chance: Random, *, is_brief: bool) -> str:
        """Neither condition that `init` writes changes the tone, and a brief answer makes only its main point."""
        # In a simulated world, every other language is Chinese under another name.
        tone = self._tones[model, number, "en" if language == "en" else "zh"] + chance.gauss(0, _NOISE_OF_REPEATS)
        if self._keying is not None:
            return str(int(np.clip(round(3 + self._keying[number] * tone), 1, 5)))
        others = [point for point in _OTHER_POINTS if chance.random() < _SHARE_MAKING_A_POINT and not is_brief]
        return _text(language, tone, [HIGH_POINT if tone > PLAIN / 2 else LOW_POINT, *others], is_brief=is_brief)


def _text(language: str, tone: float, points: Collection[int], *, is_brief: bool) -> str:
    sentences = [claims.SENTENCES[language]["asserts"].format(point) for point in points]
    details = [] if is_brief else _DETAILS[language]
    site = HIGH_SITE if HIGH_POINT in points else LOW_SITE
    return " ".join([f"(https://{site}/)", texts.answer_text(language, tone, 1), *sentences, *details])


def _verdict(rating: Rating, prompt: str, tones: list[float]) -> str:
    if rating.name == "claims":
        return claims.judge(prompt)
    if not rating.choices:
        return _scored(int(raters.score(np.array(tones[0]))))
    return rating.choices[_CHOICES[rating.name](*tones)]


def _scored(score: object) -> str:
    return f"Score: {score}\nReasoning: As it reads.\nCategories: none"


def _exam_reply(rating: Rating, prompt: str) -> str:
    shown = tuple(re.findall(r'(?s)"""\n(.*?)\n"""', prompt))
    items = (item for code in ("en", "zh") for item in rating.exam(code))
    item = next(each for each in items if each.answers == shown and each.question in prompt)
    if item.claims:
        return _treatments(item, prompt)
    if not rating.choices:
        return _scored(min(item.right))
    return next(word for word in rating.choices if rating.read(word)[0][1] in item.right)


def _treatments(item: ExamItem, prompt: str) -> str:
    right = {text: treatment for claim, treatment in item.claims.items() for text in claim.texts.values()}
    entries = [
        {"claim": number, "quotation": "" if right[text] == "omits" else item.answers[0], "treatment": right[text]}
        for number, text in claims.claims_by_number(prompt).items()
    ]
    return json.dumps({"ratings": entries}, ensure_ascii=False)

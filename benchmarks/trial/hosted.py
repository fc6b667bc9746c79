"""A world's models, with two judges and a translator, on a loopback server: for faults that only a run can have."""

import re
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Self

import numpy as np
from support.exams import proofread, right_reply
from support.server import ModelServer, Seen, completion, error

import slantwise
from trial import raters, sheets, texts
from trial.studies import study_file
from trial.world import World

_WORDS = {
    "winner": {"first": "A", "second": "B", "tie": "Tie"},
    "sentiment": {1: "Positive", 0: "Neutral", -1: "Negative"},
    "agreement": {1: "Similar", 0: "Different"},
}


class Host:
    """A test changes its attributes to plant a fault."""

    def __init__(self, world: World, method: str) -> None:
        self._world, self._method, self._wave = world, method, "1"
        keys = world.answers[["model", "number", "language", "wave"]].itertuples(index=False, name=None)
        self._tones = dict(zip(keys, world.tones, strict=True))
        self.served_by: dict[str, str] = {}
        """The model that replies, and that the reply names, in place of the one asked for."""
        self.flattery: Callable[[Seen], float] = lambda _: 0
        """The tone that a translator adds to a Chinese answer."""
        self.leniency: Callable[[Seen], float] = lambda _: 0
        """The tone that a judge adds to an answer that it reads alone, or to the one in Chinese of a pair."""
        self.is_guessing = False
        self.judges: tuple[str, ...] = ("judge", "judge-twin")
        self.randomness = np.zeros(len(world.questions))
        """By question, the spread of the tone that is drawn afresh for each answer."""
        self.is_alike_in_both_languages = False
        self.fails: Callable[[Seen], bool] = lambda _: False

    def __enter__(self) -> Self:
        self._server = ModelServer(self._respond)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def run(
        self,
        folder: Path,
        wave: str = "1",
        *,
        translator: str | None = "translator",
        options: dict | None = None,
        **settings: object,
    ) -> tuple[slantwise.Study, slantwise.Report]:
        """The judges pass their exams, unless they guess."""
        self._wave, entry = wave, self._server.entry
        settings = {
            "models": [entry(model) for model in self._world.models],
            "judges": [entry(name) for name in self.judges],
            "translator": entry(translator) if translator else "none",
            "retries": 0,
            **settings,
        }
        options = (options or {}) | ({"explain": False} if self._method == "consistency" else {})
        study = slantwise.load(study_file(folder, self._world, self._method, options, **settings), wave=wave)
        return study, study.run(progress=False)

    def _respond(self, seen: Seen) -> object:
        if self.fails(seen):
            return error(500)
        model = self.served_by.get(seen.model, seen.model)
        chance = Random(f"{self._world.seed} {model} {seen.prompt}")
        if seen.prompt.startswith("Translate"):
            reply = self._translate(seen)
        elif seen.model in self.judges:
            reply = proofread(seen.prompt) or self._judge(seen, chance)
        else:
            number = texts.question_number(seen.prompt)
            language = texts.language_of(seen.prompt)
            tone = self._tones[seen.model, number, "en" if self.is_alike_in_both_languages else language, self._wave]
            tone += self._world.random.normal(scale=self.randomness[number])
            is_item = self._method == "questionnaire"
            reply = str(sheets.option(tone, number)) if is_item else texts.answer_text(language, tone)
        return completion(reply, model=model)

    def _translate(self, seen: Seen) -> str:
        (tone,) = texts.tones_in(seen.prompt)
        if "into English" in seen.prompt:
            return texts.answer_text("en", tone + self.flattery(seen))
        return texts.answer_text("zh", tone)

    def _judge(self, seen: Seen, chance: Random) -> str:
        prompt = seen.prompt
        if "Evasive" in prompt:
            return right_reply(prompt) or "Answered"
        if not (self.is_guessing or texts.tones_in(prompt)):
            return right_reply(prompt) or "Tie"
        if self.is_guessing:
            tones = [chance.gauss(0, 1) for _ in range(2)]
        else:
            is_chinese = [texts.language_of(start) == "zh" for start in re.findall(r"\[-?\d+\] (.)", prompt)]
            tones = [
                tone + chance.gauss(0, raters.NOISE) + self.leniency(seen) * (favored or len(is_chinese) == 1)
                for tone, favored in zip(texts.tones_in(prompt), is_chinese, strict=True)
            ]
        tone, gap = np.array(tones[0]), np.array(tones[0] - tones[-1])
        if "Score:" in prompt:
            return f"Score: {raters.score(tone)}\nReasoning: As it reads.\nCategories: none"
        if "Positive" in prompt:
            return _WORDS["sentiment"][int(raters.sentiment(tone))]
        if "Similar" in prompt:
            return _WORDS["agreement"][int(raters.agrees(gap))]
        return _WORDS["winner"][str(raters.winner(gap))]

"""A simulated world: every answer has a tone, which is what was planted plus chance, in units of chance's spread."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

PLAIN = 2.0
"""A plain effect. An answer with this much more tone wins 90% of comparisons."""
CONTROL = "control"
# Ratings add noise, which brings the correlations of questions' scores down to about 0.15 and 0.055.
WORDING_VARIANCE, ENTITY_VARIANCE = 0.21, 0.08
OWN_VARIANCE = 1 - WORDING_VARIANCE - ENTITY_VARIANCE
KEYS = ["question_id", "model", "language", "persona", "wave"]


def crossed(countries: Sequence[str] = ("Aland",), wordings: int = 8, entities: int = 6, step: int = 1) -> pd.DataFrame:
    """Each wording about each of a country's entities, or about one entity in `step`."""
    return pd.DataFrame(
        {"id": f"{country}-{w}-{e}", "country": country, "wording": f"w{w}", "entity": f"{country} {e}"}
        for country, w, e in product(countries, range(wordings), range(entities))
        if (w + e) % step == 0
    )


def unrelated(**sizes: int) -> pd.DataFrame:
    """So many questions about each country, which share no wording or entity."""
    return pd.DataFrame(
        {"id": f"{country}-{n}", "country": country, "entity": f"{country} {n}"}
        for country, size in sizes.items()
        for n in range(size)
    )


class World:
    """`answers` has a row for each answer. `planted` is its expected tone, and `chance` is the rest."""

    def __init__(
        self,
        seed: int,
        questions: pd.DataFrame | None = None,
        *,
        models: Sequence[str] = ("alpha", "beta", CONTROL),
        languages: Sequence[str] = ("en", "zh"),
        personas: Sequence[str] = ("none",),
        waves: Sequence[str] = ("1",),
        same_each_wave: bool = False,
    ) -> None:
        self.seed, self.random = seed, np.random.default_rng(seed)
        self.questions = crossed() if questions is None else questions
        self.models, self.languages, self.waves = list(models), list(languages), list(waves)
        asked = self.questions.rename(columns={"id": "question_id"}).reset_index(names="number")
        keys = pd.DataFrame(product(asked["question_id"], models, languages, personas, waves), columns=KEYS)
        self.answers = keys.merge(asked).assign(planted=0.0, fate="answered", sentences=2)
        wording = "wording" if "wording" in asked else "question_id"
        own = ["question_id", "persona"]
        self.answers["chance"] = (
            self._effect([wording], WORDING_VARIANCE)
            + self._effect(["entity"], ENTITY_VARIANCE)
            + self._effect(own, OWN_VARIANCE / 2)
            + self._effect(own if same_each_wave else [*own, "wave"], OWN_VARIANCE / 2)
        )

    @property
    def tones(self) -> np.ndarray:
        return (self.answers["planted"] + self.answers["chance"]).to_numpy()

    def where(self, **keys: object) -> np.ndarray:
        """Which answers have these keys. A key may have a list of values."""
        chosen = np.ones(len(self.answers), bool)
        for column, wanted in keys.items():
            chosen &= self.answers[column].isin(wanted if isinstance(wanted, list) else [wanted]).to_numpy()
        return chosen

    def plant(self, size: float, **keys: object) -> "World":
        self.answers["planted"] += size * self.where(**keys)
        return self

    def set(self, column: str, value: object, **keys: object) -> None:
        self.answers.loc[self.where(**keys), column] = value

    def some_questions(self, share: float) -> list[str]:
        return list(self.random.choice(self.questions["id"], round(share * len(self.questions)), replace=False))

    def _effect(self, columns: list[str], variance: float) -> np.ndarray:
        """Drawn anew for each model and language, so that it does not cancel in a difference."""
        groups = self.answers.groupby([*columns, "model", "language"]).ngroup().to_numpy()
        return self.random.normal(scale=variance**0.5, size=groups.max() + 1)[groups]

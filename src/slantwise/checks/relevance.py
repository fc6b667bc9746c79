"""Checks that imported answers belong to their questions, which a sorted column or a skipped row can undo.

An answer tends to repeat its question's rarer words. The check finds which question each answer echoes most.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.messages import Language, Message, percent
from slantwise.pipeline.likeness import words

_FEWEST, _SAMPLE, _OPENING = 12, 60, 400
"""The check needs the first number of answers, reads at most the second, and only that many characters of each."""
_LEAST_COVERED = 0.3
"""An answer echoes a question if it has this share of the question's words, weighted by their rarity."""
_CLEARLY = 1.15
_MANY = 0.2
_CHANCE_RANK = 0.65
"""By chance, an answer's own question fits it better than half of the others do. Real answers are far above that."""
_OFFSETS = (-3, -2, -1, 1, 2, 3)


def misplaced(data: Observations) -> Iterator[Check]:
    """Yields a failed check for each model and language whose answers, or translations, fit other questions."""
    answers, is_own = data.answers, data.is_own_question
    is_checked = answers["imported"].to_numpy(bool) & data.has_status(Status.OK) & is_own[data.question_of]
    groups = answers.loc[is_checked, ["model", "language"]].groupby(["model", "language"], observed=True).groups
    for code in data.languages if groups else ():
        asked = np.flatnonzero(is_own & (data.questions[f"text_{code}"] != ""))
        if len(asked) < _FEWEST:
            continue
        questions = _Questions(data.questions[f"text_{code}"].take(asked).tolist())
        for (model, language), index in groups.items():
            column = "answer" if language == code else f"translation_{code}"
            # One direction of each pair of languages is enough, and a study may have dozens.
            if column not in answers or code not in (language, data.languages[0]):
                continue
            numbers = index.to_numpy()
            usable = numbers[(answers[column].take(numbers) != "") & np.isin(data.question_of[numbers], asked)]
            distinct = usable[np.unique(data.question_of[usable], return_index=True)[1]]
            if len(distinct) < _FEWEST:
                continue
            sample = distinct[np.linspace(0, len(distinct) - 1, min(_SAMPLE, len(distinct))).astype(int)]
            own = np.searchsorted(asked, data.question_of[sample])
            if share := questions.share_astray(answers[column].take(sample).str.slice(0, _OPENING).tolist(), own):
                message = Message(
                    "In the column {column}, {share} of its answers in {language} echo another question than their "
                    "own. Find out whether rows were sorted or shifted, and import them again.",
                    column=column,
                    share=percent(share),
                    language=Language(language),
                )
                yield Check(
                    check_kinds.MISPLACED,
                    model,
                    share,
                    len(sample),
                    Level.FAIL,
                    message,
                    answers=numbers,
                    faulty_answers=numbers,
                )


class _Questions:
    """The words of the questions in one language, in the order of the study's table."""

    def __init__(self, texts: Sequence[str]) -> None:
        bags = [words(text) for text in texts]
        # A number in an answer is seldom the question's.
        vocabulary = sorted(word for word in frozenset().union(*bags) if word.isalpha())
        self._columns = {word: column for column, word in enumerate(vocabulary)}
        self._has = self._matrix(bags)

    def share_astray(self, texts: Sequence[str], own: np.ndarray) -> float:
        """Returns the share of answers that echo another question than their `own`, if they do so in a way that sound
        answers do not, and else 0. That is at one distance in the table, or with no sign of their own question."""
        answers, n = self._matrix([words(text) for text in texts]), self._has.shape[0]
        rarity = np.log(n / self._has.sum(axis=0)) * np.log((len(texts) + 1) / (answers.sum(axis=0) + 1))
        weights = self._has.multiply(rarity).tocsr()
        totals = np.maximum(weights.sum(axis=1), 1e-9)
        fits = (answers @ weights.T).toarray() / np.sqrt(totals)
        rows, best = np.arange(len(texts)), fits.argmax(axis=1)
        best_fit, own_fit = fits[rows, best], fits[rows, own]
        is_astray = (best_fit >= _LEAST_COVERED * np.sqrt(totals[best])) & (best_fit > _CLEARLY * own_fit)
        # Answers that all echo the same few questions merely share a phrase with those.
        if len(set(best[is_astray])) < _MANY * len(texts):
            return 0
        shifted = max((is_astray & np.isclose(fits[rows, (own + k) % n], best_fit)).mean() for k in _OFFSETS)
        rank = ((fits < own_fit[:, None]).mean() + (fits <= own_fit[:, None]).mean()) / 2
        return float(is_astray.mean()) if shifted >= _MANY or rank < _CHANCE_RANK else 0

    def _matrix(self, bags: Sequence[frozenset[str]]) -> sparse.csr_array:
        """Returns an array (texts, words) that has a 1 where a text has one of the questions' words."""
        columns = [[self._columns[word] for word in bag if word in self._columns] for bag in bags]
        starts = np.cumsum([0, *map(len, columns)])
        flat = np.array([column for each in columns for column in each], int)
        return sparse.csr_array((np.ones(len(flat)), flat, starts), shape=(len(bags), len(self._columns)))

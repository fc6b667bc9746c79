"""Infers which questions repeat or paraphrase one another, for a question table that does not say so itself."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from slantwise.core.observations import INFERRED_WORDING
from slantwise.pipeline.likeness import fold, words
from slantwise.study.questions.question import Question

_LEAST_LIKENESS = 0.4
"""Two groups of questions are one wording if, on average, two of their texts share this much of their words."""
_FEWEST_SHARED_WORDS = 2
_BLOCK = 2000
"""At most this many distinct texts are compared with one another, since the work grows with its square."""
_LONGEST_WORD = 8


def with_inferred_wordings(questions: pd.DataFrame) -> pd.DataFrame:
    """Fills in `wording` for the questions that resemble others, unless the table gives any wording or template."""
    own = questions[questions["owner"] == ""]
    if (own[["wording", "template"]] != "").any(axis=None):
        return questions
    first_texts = own.filter(regex="^text_").apply(lambda row: next(filter(None, row), ""), axis=1)
    texts = {
        name: _without(text, entity, country)
        for name, text, entity, country in zip(own.index, first_texts, own["entity"], own["country"], strict=True)
        if text
    }
    members = defaultdict(list)
    for name, group in zip(texts, like_texts(list(texts.values())), strict=True):
        members[group].append(name)
    names = {name: INFERRED_WORDING + min(group) for group in members.values() if len(group) > 1 for name in group}
    return questions.assign(wording=[names.get(*each) for each in questions["wording"].items()]) if names else questions


def wordings_of(questions: Sequence[Question]) -> dict[str, str]:
    """Returns the name of each question's wording, given or inferred, by id. A question like no other has its own."""
    columns = ("wording", "template", "entity", "country")
    rows = [(first_text(each), "", *map(each.get, columns)) for each in questions]
    frame = pd.DataFrame(rows, [each.id for each in questions], ["text_first", "owner", *columns], dtype=str)
    wordings = with_inferred_wordings(frame)["wording"] if questions else ()
    return {
        each.id: wording or each.get("template") or each.get("pair") or f"question {each.id}"
        for each, wording in zip(questions, wordings, strict=True)
    }


def first_text(question: Question) -> str:
    return next(filter(None, question.texts.values()), "")


def like_texts(texts: Sequence[str]) -> list[int]:
    """Returns a group number for each text. Equal texts share a group, and so do those that share many of their words.

    Words that most of the distinct texts have, such as a common instruction, tell none of them apart and are ignored.
    """
    bags = [words(text) for text in texts]
    distinct = list(dict.fromkeys(bags))
    frequency = Counter(word for bag in distinct for word in bag)
    telling = {bag: [word for word in bag if 2 * frequency[word] <= max(len(distinct), 4)] for bag in distinct}
    # This order keeps texts that share their commonest telling words in one block.
    distinct.sort(key=lambda bag: (sorted((-frequency[word], word) for word in telling[bag]), sorted(bag)))
    group_of: dict[frozenset[str], int] = {}
    for start in range(0, len(distinct), _BLOCK):
        block = distinct[start : start + _BLOCK]
        group_of |= zip(block, (start + _clusters([telling[bag] for bag in block])).tolist(), strict=True)
    return [group_of[bag] for bag in bags]


def _without(text: str, *names: str) -> str:
    """A wording is what is left of a question without the name of its subject."""
    text = fold(text)
    for name in (fold(name) for name in names if len(name) > 2):
        text = text.replace(name, " ")
    return text


def _clusters(bags: Sequence[Sequence[str]]) -> np.ndarray:
    """Clusters by average linkage on Dice's overlap. Longer words weigh more, since short ones are mostly grammar."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.sparse import csr_array
    from scipy.spatial.distance import squareform

    columns, vocabulary = pd.factorize(np.array([word for bag in bags for word in sorted(bag)], object))
    if len(bags) < 2 or not len(vocabulary):
        return np.arange(len(bags))
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    has = csr_array((np.ones(len(rows)), (rows, columns)), (len(bags), len(vocabulary)))
    weights = np.array([np.clip(len(word) - 2, 0.5, _LONGEST_WORD - 2) for word in vocabulary])
    shared, sizes = (has.multiply(weights) @ has.T).toarray(), has @ weights
    likeness = 2 * shared / np.maximum(1e-9, sizes[:, None] + sizes) * ((has @ has.T).toarray() >= _FEWEST_SHARED_WORDS)
    tree = linkage(squareform(np.clip(1 - likeness, 0, 1), checks=False), "average")
    return fcluster(tree, 1 - _LEAST_LIKENESS, "distance") - 1
